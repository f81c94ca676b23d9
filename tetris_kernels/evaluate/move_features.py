"""Features of a move itself, for the 16 moves of a batch at once."""

from tetris_kernels.evaluate.batch import Batch
from tetris_kernels.jit.decorators import inline
from tetris_kernels.jit.simd import Lanes, Reals, load, popcount, to_reals
from tetris_kernels.movegen.encoding import SHAPE_BITS, y_of
from tetris_kernels.movegen.position import piece_height

_EVERY_COLUMN = 0x1111  # a product with this copies four bits to each column of a shape


@inline
def lines(batch: Batch) -> Lanes:
    return popcount(load(batch.cleared, 0))


@inline
def landing_height(batch: Batch) -> Reals:
    moves = load(batch.moves, 0)
    return to_reals(2 * y_of(moves) + piece_height(moves) - 1) * 0.5


@inline
def eroded_cells(batch: Batch) -> Lanes:
    moves = load(batch.moves, 0)
    cleared_beside_piece = (load(batch.cleared, 0) >> y_of(moves)) & 15
    own_cells = (cleared_beside_piece * _EVERY_COLUMN) & moves & SHAPE_BITS
    return lines(batch) * popcount(own_cells)
