"""Looks three pieces ahead, along the most promising moves. It averages over a piece that is not in view."""

DEPTH = 3
FOLLOWED = 3  # moves of each position
DEAD = -1e6


def reward(move):
    """What the move itself earns."""
    return move.features["eroded_cells"] - move.features["landing_height"]


def at_once(move):
    """The reward, and the worth of the board that the move leaves."""
    features = move.features
    roughness = features["row_transitions"] + features["column_transitions"] + features["wells"]
    return reward(move) - roughness - 4 * features["holes"]


def scores(position, depth):
    if depth == 1:
        return {move: move.note(at_once(move)) for move in position.moves()}
    promising = sorted(position.moves(), key=at_once, reverse=True)[:FOLLOWED]
    return {move: move.note(reward(move) + worth(move.after, depth - 1)) for move in promising}


def worth(position, depth):
    if position.piece is None:
        return sum(chance * worth(position.dealt(piece), depth) for piece, chance in position.chances.items())
    return max(scores(position, depth).values(), default=DEAD)


def choose(position):
    return scores(position, DEPTH)
