"""Monte Carlo rollouts: plays a few random futures after each promising move, and takes the best mean."""

from greedy import score

CANDIDATES = 4
ROLLOUTS = 6
PIECES = 4  # in one rollout
DEAD = -1000


def rollout(move, dice):
    """The sum of the scores that greedy play collects from this move on."""
    total = score(move)
    for _ in range(PIECES):
        position = move.after
        if position.piece is None:
            chances = position.chances
            position = position.dealt(dice.choices(list(chances), list(chances.values()))[0])
        if position.game_over:
            return total + DEAD
        move = max(position.moves(), key=score)
        total += score(move)
    return total


def choose(position):
    dice = position.random
    start = dice.getstate()
    means = {}
    for move in sorted(position.moves(), key=score, reverse=True)[:CANDIDATES]:
        dice.setstate(start)  # every move meets the same pieces, so that luck cannot decide between them
        means[move] = sum(rollout(move, dice) for _ in range(ROLLOUTS)) / ROLLOUTS
    return means
