"""Features of a move itself, for the 16 moves of a batch at once."""

from tetris_kernels.evaluate.batch import Boards
from tetris_kernels.jit.decorators import inline
from tetris_kernels.jit.simd import Same, any_lane, fitted, load, popcount, widen
from tetris_kernels.movegen.encoding import EVERY_COLUMN, SHAPE_BITS, y_of
from tetris_kernels.movegen.position import piece_height


@inline
def _shapes(boards: Boards) -> Same:
    return fitted(load(boards.moves, 0) & SHAPE_BITS, boards.columns)


@inline
def lines(boards: Boards) -> Same:
    return load(boards.lines, 0)


@inline
def landing_height(boards: Boards) -> Same:
    """Return the height of the piece's middle, in half rows."""
    return fitted(2 * y_of(load(boards.moves, 0)), boards.columns) + piece_height(_shapes(boards)) - 1


@inline
def eroded_cells(boards: Boards) -> Same:
    if not any_lane(lines(boards)):
        return lines(boards)
    from_piece_up = widen(load(boards.cleared, 0)) >> y_of(load(boards.moves, 0))
    cleared_beside_piece = fitted(from_piece_up, boards.columns) & 15
    return lines(boards) * popcount((cleared_beside_piece * EVERY_COLUMN) & _shapes(boards))
