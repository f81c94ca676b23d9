"""Perft: no hold, no half turns, and placements that fill the same cells count once."""

from concurrent.futures import ThreadPoolExecutor

from tetris_core.errors import InputError
from tetris_core.rules.options import MAX_HEIGHT
from tetris_core.rules.pieces import Piece, parse_queue
from tetris_core.translation import tr
from tetris_kernels.games.perft import LONGEST_QUEUE, Perft, count_ways
from tetris_kernels.host.loading import write_position
from tetris_kernels.jit.decorators import prepare
from tetris_kernels.movegen.position import Position
from tetris_model import BoardData


def check_queue(queue: str) -> tuple[Piece, ...]:
    pieces = parse_queue(queue)
    if not 1 <= len(pieces) <= LONGEST_QUEUE:
        raise InputError(
            tr(
                "perft needs a queue of 1 to {most} pieces, not {count}",
                most=LONGEST_QUEUE,
                count=len(pieces),
            )
        )
    return pieces


def perft(queue: str, board: str = "") -> int:
    """The number of ways to lock the pieces of `queue` in turn on the board."""
    pieces = check_queue(queue)
    seen = BoardData.from_text(board, height=MAX_HEIGHT).snapshot()
    work = Perft()
    write_position(Position(work.positions[:1]), seen._replace(active=None), pieces)
    prepare()
    with ThreadPoolExecutor(1) as thread:  # the main thread stays free to hear Ctrl-C
        try:
            return thread.submit(count_ways, work, 0).result()
        finally:
            work.stopped = True
