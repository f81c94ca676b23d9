"""What happens only at the root of a search: the two options, the choice, and the explanation."""

from tetris_core.strategy.limits import DRIFT_LINES, ESCAPE_HEIGHT, ESCAPE_HOLES, ESCAPE_STREAK
from tetris_kernels.evaluate import board_features as board
from tetris_kernels.evaluate.score import SLOT, batches, lock_batch, score_moves
from tetris_kernels.jit.decorators import inline, kernel
from tetris_kernels.jit.simd import leading_zeros, load, popcount, store, word_sum
from tetris_kernels.movegen.flood import stack_height
from tetris_kernels.movegen.moves import batch_of, list_moves
from tetris_kernels.search.buffers import DEATH_PENALTY, Position, Search
from tetris_kernels.search.expectimax import trace


@inline
def count_holes(position: Position) -> int:
    columns = load(position.columns, 0)
    return word_sum(32 - leading_zeros(columns) - popcount(columns))


@kernel
def open_root(search: Search, lines: int, hole_streak: int) -> int:
    """Apply drift and escape, then list and score the root's moves. Returns how many there are."""
    root = search.plies[0]
    if search.drift_step:
        drifted = max(search.hole_weight - lines // DRIFT_LINES * search.drift_step, -search.drift_limit)
        search.weights[SLOT.holes] = min(drifted, search.hole_weight)
    search.escaping = (
        search.escape
        and hole_streak >= ESCAPE_STREAK
        and stack_height(root.position) >= ESCAPE_HEIGHT
        and count_holes(root.position) >= ESCAPE_HOLES
    )
    search.cache_salt += 16  # more than the depth, which is added to it
    if search.only_move:
        root.moves[0] = search.only_move
        root.count = 1
    if search.only_move or list_moves(search, root):
        search.best_at_once = score_moves(search, root, search.depth)
    if search.escaping:
        for index in range(batches(root)):
            lock_batch(search.batch, root.position, batch_of(root, index))
            store(search.holes, index, board.holes(search.batch))
    search.root_moves = root.count
    return root.count


@inline
def _escape_rank(search: Search, index: int) -> int:
    """Escape prefers the fewest holes, but never a plan that dies."""
    if not search.escaping:
        return 0
    safe = search.plan_scores[index] > -DEATH_PENALTY / 2 and not search.pruned[index]
    return search.holes[index] if safe else 1000


@inline
def _beats(search: Search, index: int, other: int) -> bool:
    if _escape_rank(search, index) != _escape_rank(search, other):
        return _escape_rank(search, index) < _escape_rank(search, other)
    if search.plan_scores[index] != search.plan_scores[other]:
        return search.plan_scores[index] > search.plan_scores[other]
    if search.pruned[index] != search.pruned[other]:
        return search.pruned[other] != 0
    return search.plan_moves[index, 0] < search.plan_moves[other, 0]


@kernel
def best_move(search: Search) -> int:
    best = 0
    for index in range(1, search.root_moves):
        if _beats(search, index, best):
            best = index
    return search.plan_moves[best, 0]


@kernel
def explain(search: Search, count: int) -> None:
    """Rank the root's moves, and measure the features of each one and of its plan."""
    for index in range(count):
        place = index
        while place and _beats(search, index, search.ranking[place - 1]):
            search.ranking[place] = search.ranking[place - 1]
            place -= 1
        search.ranking[place] = index
        for order in range(search.features):
            search.totals[index, order] = 0.0
        search.lines_cleared[index] = trace(search, index, 0, 1.0, True)
        for order in range(search.features):
            search.first_values[index, order] = search.plies[0].values[order]
