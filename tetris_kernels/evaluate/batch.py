"""The boards that 16 moves leave, with a lane for each. A column is a word with bit y for row y."""

from typing import Any

import numpy as np

from tetris_core.game.pieces import WIDTH
from tetris_kernels.feature_table import MAX_FEATURES
from tetris_kernels.jit.decorators import inline
from tetris_kernels.jit.simd import LANES, ONES, Lanes, lane_mask, leading_zeros, load, store, words
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.encoding import SHAPE_BITS, x_of, y_of
from tetris_kernels.movegen.position import Position, without_lowest_row


class Batch(Record):
    """The boards that 16 moves leave, a lane for each."""

    columns: Any = array(np.uint32, WIDTH + 2, LANES)  # with a wall on either side
    heights: Any = array(np.uint32, WIDTH, LANES)
    holes: Any = array(np.uint32, WIDTH, LANES)
    moves: Any = array(np.uint32, LANES)
    cleared: Any = array(np.uint32, LANES)  # a bit for each row
    markers: Any = array(np.uint32, WIDTH, LANES)  # working space for one feature at a time
    values: Any = array(np.float64, MAX_FEATURES, LANES)
    setups: Any = array(np.uint32, 8, LANES)  # the counts that attack_features.find_setups makes
    gaps: Any = array(np.uint32, 3, LANES)  # and the rows that it finds to lack one, two and three cells
    left: int  # the placements that the plan has to go, with this one
    height: int  # of the well
    rising: bool  # whether garbage does
    live: int  # the lanes from here on only pad the batch

    def __init__(self, memory: Any = None) -> None:
        super().__init__(memory)
        self.columns[[0, WIDTH + 1]] = ONES


@inline
def column(batch: Batch, x: int) -> Lanes:
    """Columns -1 and 10 are the walls."""
    return load(batch.columns, x + 1)


@inline
def step(batch: Batch, x: int) -> Lanes:
    """The change in height from column x to the next."""
    return load(batch.heights, x + 1) - load(batch.heights, x)


@inline
def measure_columns(batch: Batch) -> None:
    """Find the heights and the holes, which most features are made from."""
    for x in range(WIDTH):
        sky = leading_zeros(column(batch, x))
        store(batch.heights, x, 32 - sky)
        store(batch.holes, x, (ONES >> sky) & ~column(batch, x))


@inline
def lock_batch(batch: Batch, position: Position, moves: Lanes) -> None:
    # Slide each shape to its place, at four bits a column: one word for columns 0 to 7, one for the rest.
    shape = moves & SHAPE_BITS
    offset = x_of(moves) << 2
    y = y_of(moves)
    left = shape << offset
    right = (shape << 8) >> (40 - offset)
    full = words(ONES)
    for x in range(WIDTH):
        column = ((((left if x < 8 else right) >> ((4 * x) & 31)) & 15) << y) | position.columns[x]
        store(batch.columns, x + 1, column)
        full &= column
    store(batch.moves, 0, moves)
    store(batch.cleared, 0, full)
    while lane_mask(full):
        for x in range(WIDTH):
            store(batch.columns, x + 1, without_lowest_row(load(batch.columns, x + 1), full))
        full = (full & (full - 1)) >> 1
    measure_columns(batch)
