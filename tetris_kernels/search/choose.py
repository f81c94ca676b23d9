"""The choice among the kinds of search, and the commonest one: the twin of the search in tetris_ai.py.

That has the same two loops, with the inner one 16 moves wide.
"""

from tetris_core.strategy.limits import EXHAUSTIVE_DEPTH
from tetris_kernels.evaluate.garbage import advance
from tetris_kernels.evaluate.pool import can_pool, has_room, score_or_pool, score_pool
from tetris_kernels.evaluate.score import move_with_score, score_best
from tetris_kernels.jit.decorators import inline, kernel, routine
from tetris_kernels.movegen.constants import HAS_FRAMES
from tetris_kernels.movegen.moves import list_moves, locks_out
from tetris_kernels.search.beam import search_beam
from tetris_kernels.search.buffers import Search, begin_plan
from tetris_kernels.search.expectimax import all_visible, score_plan, search_exhaustively
from tetris_kernels.search.forecast import forecast_root
from tetris_kernels.search.root import best_move, open_root, wants_best_at_once
from tetris_kernels.search.visible_clear import offer_visible_clear


@inline
def _list_replies(search: Search, move: int) -> bool:
    """Play a root move and list those of the next piece. False if the game ends, or that piece is unseen."""
    then = search.plies[1]
    if locks_out(move, search.movegen.height):
        return False
    advance(search.evaluator.bonuses, search.plies[0].position, move, then.position)
    return all_visible(search, then.position) and list_moves(search.movegen, then.position, then.legal) > 0


@routine
def _credit_pool(search: Search) -> None:
    """Score the replies that wait, and let each improve the plan of its root move."""
    pool = search.evaluator.pool
    for lane in range(score_pool(search.evaluator)):
        first = pool.owners[lane]
        score = search.plies[0].rewards[first] + pool.ply.scores[lane]
        search.root.plan_scores[first] = max(search.root.plan_scores[first], score)


@routine
def _search_two_pieces(search: Search) -> None:
    """Give each root move, already scored on its own, the score of the best pair that starts with it."""
    now = search.plies[0]
    then = search.plies[1]
    for first in range(now.legal.count):  # every placement of the current piece
        if not _list_replies(search, now.legal.moves[first]):
            score_plan(search, first)  # expectimax knows what to do about both
            continue
        if not has_room(search.evaluator.pool, then):
            _credit_pool(search)
        if can_pool(search.evaluator, then.position):  # either way, every placement of the next piece
            best = score_or_pool(search.evaluator, then, first)
        else:
            best = score_best(search.evaluator, then)
        begin_plan(search, first)
        search.root.plan_scores[first] = now.rewards[first] + best
    _credit_pool(search)


@kernel
def choose_move(search: Search, lines: int, hole_streak: int) -> int:
    """The best move of the root position; 0 if there is none."""
    root = search.root
    if HAS_FRAMES and search.forecasts.in_use:
        return forecast_root(search)
    if not open_root(search, lines, hole_streak):
        return 0
    if wants_best_at_once(search):
        return move_with_score(search.plies[0], root.best_at_once)
    if search.depth == 2:
        _search_two_pieces(search)
    elif search.depth <= EXHAUSTIVE_DEPTH:
        search_exhaustively(search, 0, 1)
    else:
        search_beam(search)
        offer_visible_clear(search)
    return best_move(search)
