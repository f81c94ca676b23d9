"""Fills the lanes that would only pad a batch.

A piece has 9, 17 or 34 drops, so the last batch of a position is nearly empty. Where only each position's
best score is wanted, the moves left over from several positions wait in a pool, and share one batch.
"""

from tetris_kernels.evaluate.batch import spread_stack
from tetris_kernels.evaluate.score import Evaluator, Ply, Pool, score_batches
from tetris_kernels.jit.bits import NARROW_ROWS
from tetris_kernels.jit.decorators import inline
from tetris_kernels.jit.simd import LANES, fitted, lane_numbers, load, store, where
from tetris_kernels.movegen.constants import WIDTH
from tetris_kernels.movegen.position import TALLEST_PIECE, Position, stack_height
from tetris_kernels.movegen.tables import LOWEST_SPAWN_ROW


@inline
def can_pool(evaluator: Evaluator, position: Position) -> bool:
    """Whether a score depends on nothing but the stack and the move, and every board will be narrow."""
    if evaluator.rare_slots or evaluator.reads_position:
        return False
    if position.risen or position.incoming or position.garbage_to_come:
        return False
    return stack_height(position) + TALLEST_PIECE <= min(
        NARROW_ROWS, evaluator.batch.height + LOWEST_SPAWN_ROW
    )


@inline
def has_room(pool: Pool, ply: Ply) -> bool:
    return pool.ply.legal.count + ply.legal.count % LANES <= LANES


@inline
def score_or_pool(evaluator: Evaluator, ply: Ply, owner: int) -> float:
    """Return the best score of the ply's full batches, at a plan's end. Its other moves join the pool."""
    pool = evaluator.pool
    boards = evaluator.batch.narrow
    spread_stack(boards, ply.position)
    waiting = pool.ply.legal
    free = fitted(lane_numbers(), pool.stacks) >= waiting.count
    for row in range(WIDTH + 1):
        store(pool.stacks, row, where(free, load(boards.stacks, row), load(pool.stacks, row)))
    full_batches = ply.legal.count // LANES
    for index in range(full_batches * LANES, ply.legal.count):
        waiting.moves[waiting.count] = ply.legal.moves[index]
        pool.owners[waiting.count] = owner
        waiting.count += 1
    evaluator.budget.nodes += ply.legal.count
    return score_batches(evaluator, ply, 0, full_batches, 1)


@inline
def score_pool(evaluator: Evaluator) -> int:
    """Fill `pool.ply.scores` and empty the pool. Returns how many moves it held."""
    pool = evaluator.pool
    count = pool.ply.legal.count
    if count:
        for row in range(WIDTH + 1):
            store(evaluator.batch.narrow.stacks, row, load(pool.stacks, row))
        score_batches(evaluator, pool.ply, 0, 1, 1)
        pool.ply.legal.count = 0
    return count
