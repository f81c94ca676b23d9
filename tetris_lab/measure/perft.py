"""Perft: no hold, no half turns, and placements that fill the same cells count once."""

from concurrent.futures import ThreadPoolExecutor

from tetris_core.errors import InputError
from tetris_core.game.pieces import Piece, parse_queue
from tetris_core.rules import MAX_HEIGHT
from tetris_core.strategy.limits import MAX_DEPTH
from tetris_kernels.host.workspace import Workspace, write_position
from tetris_kernels.jit.decorators import prepare
from tetris_lab.kernels.perft import count_ways
from tetris_model import BoardData

LONGEST_QUEUE = MAX_DEPTH + 1


def check_queue(queue: str) -> tuple[Piece, ...]:
    pieces = parse_queue(queue)
    if not 1 <= len(pieces) <= LONGEST_QUEUE:
        raise InputError(f"perft needs a queue of 1 to {LONGEST_QUEUE} pieces, not {len(pieces)}")
    return pieces


def perft(queue: str, board: str = "") -> int:
    """The number of ways to lock the pieces of `queue` in turn on the board."""
    pieces = check_queue(queue)
    search = Workspace().search
    write_position(
        search.data, BoardData.from_text(board, height=MAX_HEIGHT).snapshot()._replace(active=None), pieces
    )
    prepare()
    with ThreadPoolExecutor(1) as thread:  # the main thread stays free to hear Ctrl-C
        try:
            return thread.submit(count_ways, search, 0).result()
        finally:
            search.node_limit = -1
