"""Solutions as pictures and as fumen."""

from collections.abc import Iterable

from tetris_core.game import bitboard
from tetris_core.game.well import Well, stack_of, width_of
from tetris_core.plain.perfect_clears import Solution, tiles_of
from tetris_core.rules.pieces import Piece, queue_text
from tetris_lab.formats.fumen import Page, encode_fumen


def play_order(solution: Solution) -> str:
    return queue_text(tuple(step.placement.piece for step in solution))


def with_pieces(cells: bytes, tiles: Iterable[tuple[Piece, int]]) -> bytes:
    """Return the cells with each piece drawn in at its bits. Full rows stay."""
    drawn = bytearray(cells)
    for piece, bits in tiles:
        for x, y in bitboard.to_cells(bits):
            drawn[y * width_of(cells) + x] = piece
    return bytes(drawn)


def solution_cells(cells: bytes, solution: Solution) -> bytes:
    """Return the board with every piece drawn in, as if no line were cleared."""
    return with_pieces(cells, tiles_of(stack_of(cells), solution))


def solution_pages(cells: bytes, solution: Solution) -> list[Page]:
    """A page for each step: the board before it, and the piece in its place."""
    well = Well(cells)
    pages = []
    for step in solution:
        pages.append(Page(bytes(well.cells), step.placement))
        well.lock(step.placement)
    return pages


def solution_fumen(cells: bytes, solution: Solution) -> str:
    """One solution, a page a piece."""
    return encode_fumen(solution_pages(cells, solution))


def solutions_fumen(cells: bytes, solutions: Iterable[Solution]) -> str:
    """Many solutions, a page each, with the order of play as its comment."""
    return encode_fumen(Page(solution_cells(cells, each), comment=play_order(each)) for each in solutions)
