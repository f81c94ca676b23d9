"""The value of a position some placements deep, averaged over the pieces not yet seen (expectimax)."""

from tetris_kernels.evaluate.budget import is_spent
from tetris_kernels.evaluate.garbage import advance
from tetris_kernels.evaluate.score import DEATH_PENALTY, move_with_score, score_best, score_moves
from tetris_kernels.jit.decorators import inline, kernel, routine
from tetris_kernels.jit.exponents import exp, log
from tetris_kernels.movegen.encoding import QUEUE_BITS
from tetris_kernels.movegen.moves import list_moves, locks_out
from tetris_kernels.movegen.position import Position
from tetris_kernels.search.buffers import ESTIMATING, WORST, Search, begin_plan
from tetris_kernels.search.transpositions import position_key, recall_value, remember_choice, remember_value

HOLD_BLIND = 1  # in the place of a move: hold, and see which piece comes


@inline
def guesses(search: Search, level: int, bag: int) -> tuple[int, int, int]:
    """Which of the bag's pieces to try for an unseen one: the first, how many, and their total weight.

    An estimate starts a rollout for each piece. A rollout then supposes one fixed piece at a time, but for
    the plan's last. So it costs 7 times the plan's length, not 7 to that power.
    """
    randomizer = search.evaluator.randomizer
    count = int(randomizer.piece_counts[bag])
    if search.rollout > 0 and level < search.depth - 1:
        nth = (search.rollout + 3 * level) % count
        return nth, 1, int(randomizer.weights[bag, nth])
    return 0, count, int(randomizer.ticket_counts[bag])


@inline
def reveal(search: Search, position: Position, bag: int, nth: int, rollout: int) -> int:
    """Suppose that this one of the bag's pieces comes. Returns its weight."""
    randomizer = search.evaluator.randomizer
    search.rollout = nth + 1 if rollout == ESTIMATING else rollout
    position.queue = randomizer.pieces[bag, nth]
    position.bag = randomizer.next_bags[bag, position.queue]
    return int(randomizer.weights[bag, nth])


@inline
def conceal(search: Search, position: Position, bag: int, rollout: int) -> None:
    """Undo `reveal`."""
    search.rollout = rollout
    position.queue = 0
    position.bag = bag


@inline
def _can_hold_blind(search: Search, position: Position) -> bool:
    return search.movegen.may_hold and not (
        position.hold or position.hold_spent or position.queue >> QUEUE_BITS
    )


@inline
def all_visible(search: Search, position: Position) -> bool:
    """Whether every piece that could be played here is visible."""
    return position.queue != 0 and not _can_hold_blind(search, position)


@inline
def hold_blind(position: Position) -> None:
    position.hold = position.queue
    position.queue = 0
    position.hold_spent = 1


@inline
def undo_hold_blind(position: Position) -> None:
    position.queue = position.hold
    position.hold = 0
    position.hold_spent = 0


@inline
def choice_key(search: Search, level: int) -> int:
    position = search.plies[level].position
    return position_key(position, search.cache.salt + 2 * level + position.hold_spent) + search.rollout


@inline
def survives(score: float) -> bool:
    return score > -DEATH_PENALTY / 8


@inline
def chance_of_dying(search: Search, score: float) -> float:
    """Return the chance that a score stands for, where risk is the only feature. A plan that dies gives 1."""
    return exp(min(0.0, -score / search.risk_scale))


@routine
def _average_over_pieces(search: Search, level: int, board_score: float) -> float:
    position = search.plies[level].position
    bag = position.bag
    total = 0.0
    chances = 0.0
    hope = False
    rollout = search.rollout
    first, count, weights = guesses(search, level, bag)
    for nth in range(first, first + count):
        weight = reveal(search, position, bag, nth, rollout)
        value = look_ahead(search, level, board_score)
        total += weight * value
        if search.risk_scale:  # it is chances that average, not their logs
            hope |= survives(value)
            chances += weight * chance_of_dying(search, value)
    conceal(search, position, bag, rollout)
    return -search.risk_scale * log(chances / weights) if hope else total / weights


@routine
def look_ahead(search: Search, level: int, board_score: float) -> float:
    """The best score that the rest of the plan can add to its rewards so far.

    `board_score` is that of the board as it is, which counts if no move is left.
    """
    ply = search.plies[level]
    left = search.depth - level
    position = ply.position
    budget = search.evaluator.budget
    if not position.queue:
        return _average_over_pieces(search, level, board_score)
    if is_spent(budget) or not list_moves(search.movegen, ply.position, ply.legal):
        ply.choice = 0
        return board_score - (left + 1) * DEATH_PENALTY
    best = score_moves(search.evaluator, ply, left) if left > 1 else score_best(search.evaluator, ply)
    choice = move_with_score(ply, best)
    if left > 1:
        favourite = choice
        best = WORST
        for index in range(ply.legal.count):
            move = ply.legal.moves[index]
            value = ply.scores[index]
            if search.greedy and move != favourite:
                continue
            if not locks_out(move, search.movegen.height):
                after = search.plies[level + 1].position
                advance(search.evaluator.bonuses, position, move, after)
                key = position_key(after, search.cache.salt + left) + search.rollout
                known, value, nodes = recall_value(search.cache, key)
                if known:
                    budget.nodes += nodes
                else:
                    before = budget.nodes
                    value = look_ahead(search, level + 1, ply.board_scores[index])
                    remember_value(search.cache, key, value, budget.nodes - before)
                value += ply.rewards[index]
            if value > best or (value == best and move < choice):
                best = value
                choice = move

    if _can_hold_blind(search, position):
        hold_blind(position)
        value = look_ahead(search, level, board_score)
        undo_hold_blind(position)
        if value > best:
            best = value
            choice = HOLD_BLIND
    ply.choice = choice
    # The last moves of a full search are too many to keep, and quick to find again.
    if search.root.explaining and (search.greedy or left > 1):
        remember_choice(search.cache, choice_key(search, level), choice)
    return best


@routine
def score_plan(search: Search, index: int) -> None:
    """Find the best plan that starts with this root move."""
    now = search.plies[0]
    then = search.plies[1]
    move = now.legal.moves[index]
    begin_plan(search, index)
    if search.depth == 1 or locks_out(move, search.movegen.height):
        search.root.plan_scores[index] = now.scores[index]
        return
    advance(search.evaluator.bonuses, now.position, move, then.position)
    search.root.plan_scores[index] = now.rewards[index] + look_ahead(search, 1, now.board_scores[index])
    if then.position.queue and then.choice != HOLD_BLIND:
        search.root.plan_moves[index, 1] = then.choice


@kernel
def search_exhaustively(search: Search, begin: int, stride: int) -> None:
    """Find the best plan of every `stride`th root move, so that threads can share them."""
    for index in range(begin, search.root.count, stride):
        score_plan(search, index)
