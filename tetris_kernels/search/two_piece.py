"""The compiled twin of the search in tetris_ai.py: the same two loops, with the inner one 16 moves wide."""

from tetris_kernels.evaluate.garbage import advance
from tetris_kernels.evaluate.score import score_moves
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.movegen.moves import list_moves, locks_out
from tetris_kernels.search.buffers import Search, begin_plan
from tetris_kernels.search.expectimax import all_visible, score_plan


@inline
def _list_replies(search: Search, move: int) -> bool:
    """Play a root move and list those of the next piece. False if the game ends, or that piece is unseen."""
    then = search.plies[1]
    if locks_out(move, search.movegen.height):
        return False
    advance(search.evaluator.bonuses, search.plies[0].position, move, then.position)
    return all_visible(search, then.position) and list_moves(search.movegen, then.position, then.legal) > 0


@routine
def search_two_pieces(search: Search) -> None:
    """Give each root move, already scored on its own, the score of the best pair that starts with it."""
    now = search.plies[0]
    then = search.plies[1]
    for first in range(now.legal.count):  # every placement of the current piece
        if not _list_replies(search, now.legal.moves[first]):
            score_plan(search, first)  # expectimax knows what to do about both
            continue
        best = score_moves(search.evaluator, then, 1)  # every placement of the next piece
        begin_plan(search, first)
        search.root.plan_scores[first] = now.rewards[first] + best
