"""The choice among the kinds of search."""

from tetris_core.strategy.limits import EXHAUSTIVE_DEPTH
from tetris_kernels.evaluate.score import move_with_score
from tetris_kernels.jit.decorators import kernel
from tetris_kernels.search.beam import search_beam
from tetris_kernels.search.buffers import Search
from tetris_kernels.search.expectimax import search_exhaustively
from tetris_kernels.search.root import best_move, open_root, wants_best_at_once
from tetris_kernels.search.two_piece import search_two_pieces
from tetris_kernels.search.visible_clear import offer_visible_clear


@kernel
def choose_move(search: Search, lines: int, hole_streak: int) -> int:
    """The best move of the root position; 0 if there is none."""
    root = search.root
    if not open_root(search, lines, hole_streak):
        return 0
    if wants_best_at_once(search):
        return move_with_score(search.plies[0], root.best_at_once)
    if search.depth == 2:
        search_two_pieces(search)
    elif search.depth <= EXHAUSTIVE_DEPTH:
        search_exhaustively(search, 0, 1)
    else:
        search_beam(search)
        offer_visible_clear(search)
    return best_move(search)
