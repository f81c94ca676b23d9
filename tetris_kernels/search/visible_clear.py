"""Looks for a perfect clear among the visible pieces, and offers it to the root as one more plan.

The boards on the way to one look poor, so a beam drops them. But they must all stay under a low line,
which leaves few enough for a depth-first search.
"""

from tetris_kernels.evaluate.garbage import advance
from tetris_kernels.evaluate.score import score_moves
from tetris_kernels.jit.decorators import inline, kernel, routine
from tetris_kernels.jit.simd import count_bits
from tetris_kernels.movegen.constants import WIDTH
from tetris_kernels.movegen.encoding import y_of
from tetris_kernels.movegen.moves import list_moves
from tetris_kernels.movegen.position import Position, is_empty, piece_rows, stack_height
from tetris_kernels.search.beam import finish_plan
from tetris_kernels.search.buffers import Search, is_new
from tetris_kernels.search.expectimax import look_ahead
from tetris_kernels.search.transpositions import position_key

_MOST_LINES = 6
_TRIES_PER_PLAN = 30  # positions for each plan of the beam; at most, that adds about a third to its time


@inline
def _empty_cells(position: Position, lines: int) -> int:
    """Count the empty cells under the line; 0 if a wall cuts off some that whole pieces cannot fill."""
    rows = (1 << lines) - 1
    empty = 0
    for x in range(WIDTH):
        empty += lines - count_bits(position.columns[x])
        if empty % 4 and ((position.columns[x] | position.columns[x + 1]) & rows) == rows:
            return 0
    return empty


@routine
def _solve(search: Search, level: int, lines: int) -> bool:
    """Whether the ply's moves lead to a perfect clear. Each ply's choice is then the index of its move."""
    ply = search.plies[level]
    then = search.plies[level + 1]
    for index in range(ply.legal.count):
        move = ply.legal.moves[index]
        if (piece_rows(move) << y_of(move)) >> lines:  # it sticks out above the line
            continue
        ply.choice = index
        left = lines - count_bits(advance(search.evaluator.bonuses, ply.position, move, then.position))
        if is_empty(then.position):
            return True
        if then.position.risen or not then.position.queue or level + 1 == search.depth:
            continue
        if _empty_cells(then.position, left) and is_new(search.beam, position_key(then.position, 0)):
            search.beam.tries -= 1
            if search.beam.tries < 0:
                return False
            if list_moves(search.movegen, then.position, then.legal) and _solve(search, level + 1, left):
                return True
    return False


@inline
def _offer_solution(search: Search) -> None:
    """Credit the clear to its root move. After it, the plan goes on with the best move at every turn."""
    plan = search.beam.spare
    plan.root = search.plies[0].choice
    reward = 0.0
    for level in range(search.depth):
        ply = search.plies[level]
        index = ply.choice
        if level:
            score_moves(search.evaluator, ply, search.depth - level)
        move = plan.moves[level] = ply.legal.moves[index]
        if level + 1 == search.depth:
            finish_plan(search, plan, level, move, reward + ply.scores[index])
            return
        reward += ply.rewards[index]
        if is_empty(search.plies[level + 1].position):
            rest = look_ahead(search, level + 1, ply.board_scores[index])
            finish_plan(search, plan, level, move, reward + rest)
            return


@kernel
def offer_visible_clear(search: Search) -> None:
    """Look for a perfect clear, but only for a learned attacker: other weights were tuned without it."""
    if not (search.evaluator.predicts_attack and search.evaluator.bonuses.counted):
        return
    position = search.plies[0].position
    search.beam.tries = _TRIES_PER_PLAN * search.beam.width
    for lines in range(max(1, stack_height(position)), _MOST_LINES + 1):
        search.beam.round += 1
        if 0 < _empty_cells(position, lines) <= 4 * search.depth and _solve(search, 0, lines):
            _offer_solution(search)
            return
