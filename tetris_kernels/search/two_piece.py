"""The compiled twin of the search in tetris_ai.py, and the choice among the kinds of search."""

from tetris_core.strategy.limits import EXHAUSTIVE_DEPTH
from tetris_kernels.evaluate.score import batches, move_with_score, score_batch
from tetris_kernels.jit.decorators import kernel
from tetris_kernels.jit.simd import highest, load, maximum, reals
from tetris_kernels.movegen.moves import list_moves, play
from tetris_kernels.search.beam import search_beam
from tetris_kernels.search.buffers import Search
from tetris_kernels.search.expectimax import HOLD_BLIND, WORST, locks_out, look_ahead, next_is_plain
from tetris_kernels.search.root import best_move, open_root


@kernel
def search_plans(search: Search, begin: int, stride: int) -> None:
    """Give the root's moves the scores of their best plans. Threads take every `stride`th move."""
    now = search.plies[0]
    then = search.plies[1]
    for first in range(begin, now.count, stride):  # every placement of the current piece
        move = now.moves[first]
        score = now.scores[first]
        for level in range(search.depth):
            search.plan_moves[first, level] = 0 if level else move
        if search.depth > 1 and not locks_out(search, move):
            play(now.position, move, then.position)  # lock it, and clear its lines
            if search.depth == 2 and next_is_plain(search, then.position) and list_moves(search, then):
                best = reals(WORST)
                for second in range(batches(then)):  # every placement of the next piece, 16 at a time
                    score_batch(search, then, second, 1)
                    best = maximum(best, load(then.scores, second))
                search.nodes += then.count
                score = now.rewards[first] + highest(best)
            else:  # a deeper plan, a piece that cannot be seen yet, or no room for it
                score = now.rewards[first] + look_ahead(search, 1, now.board_scores[first])
                if then.position.queue and then.choice != HOLD_BLIND:
                    search.plan_moves[first, 1] = then.choice
        search.plan_scores[first] = score


@kernel
def choose_move(search: Search, lines: int, hole_streak: int) -> int:
    """The best move of the root position; 0 if there is none."""
    if not open_root(search, lines, hole_streak):
        return 0
    if search.depth == 1 and not search.escaping and not search.explaining:
        return move_with_score(search.plies[0], search.best_at_once)
    if search.depth <= EXHAUSTIVE_DEPTH:
        search_plans(search, 0, 1)
    else:
        search_beam(search)
    return best_move(search)
