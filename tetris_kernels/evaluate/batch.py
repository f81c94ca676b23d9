"""The boards that 16 moves leave, with a lane for each. A column is a word with bit y for row y.

Most stacks are low, and then a column fits 16 bits, which halves the work. So a batch has room for its boards
in narrow lanes too. A function that takes `Boards` is written once, and compiled for both widths.
"""

from typing import Any, TypeVar

import numpy as np

from tetris_kernels.feature_table import MAX_FEATURES
from tetris_kernels.jit.bits import NARROW_ROWS, bit_length, clear_lowest, fill_down, tally, tally_sum
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import (
    LANES,
    ONES,
    Lanes,
    Same,
    any_lane,
    count_bits,
    fitted,
    load,
    minimum,
    store,
    widen,
    zeros_like,
)
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.constants import HAS_FRAMES, WIDTH
from tetris_kernels.movegen.encoding import EVERY_COLUMN, SHAPE_BITS, x_of, y_of
from tetris_kernels.movegen.position import (
    NES_HEIGHT,
    TALLEST_PIECE,
    Position,
    piece_rows,
    without_lowest_row,
)

_SETUP_KINDS = 7
_GAP_KINDS = 3
_PIECE_CELLS = 4
_EVEN_WIDTH = WIDTH + WIDTH % 2  # for features that take the columns in pairs


class NarrowBoards(Record):
    """Each field is that of a Batch, for boards that keep to NARROW_ROWS."""

    stacks: Any = array(np.uint16, WIDTH + 1, LANES)
    columns: Any = array(np.uint16, _EVEN_WIDTH + 2, LANES)
    heights: Any = array(np.uint16, WIDTH, LANES)
    holes: Any = array(np.uint16, WIDTH, LANES)
    cells: Any = array(np.uint16, LANES)
    moves: Any = array(np.uint32, LANES)
    cleared: Any = array(np.uint16, LANES)
    lines: Any = array(np.uint16, LANES)
    markers: Any = array(np.uint16, _EVEN_WIDTH, LANES)
    setups: Any = array(np.uint16, _SETUP_KINDS, LANES)
    gaps: Any = array(np.uint16, _GAP_KINDS, LANES)
    height: int

    def __init__(self, memory: Any = None) -> None:
        super().__init__(memory)
        self.columns[[0, WIDTH + 1]] = 0xFFFF


class Batch(Record):
    """The boards that 16 moves leave, a lane for each."""

    narrow: NarrowBoards
    stacks: Any = array(np.uint32, WIDTH + 1, LANES)  # the columns before the move, then their count of cells
    columns: Any = array(np.uint32, _EVEN_WIDTH + 2, LANES)  # with a wall on either side
    heights: Any = array(np.uint32, WIDTH, LANES)
    holes: Any = array(np.uint32, WIDTH, LANES)
    cells: Any = array(np.uint32, LANES)  # how many are filled
    moves: Any = array(np.uint32, LANES)
    cleared: Any = array(np.uint32, LANES)  # a bit for each row
    lines: Any = array(np.uint32, LANES)  # how many those are
    markers: Any = array(np.uint32, _EVEN_WIDTH, LANES)  # working space for one feature at a time
    counts: Any = array(np.uint16, MAX_FEATURES, LANES)  # of the common features, by slot
    values: Any = array(np.float64, MAX_FEATURES, LANES)  # of the others
    setups: Any = array(np.uint32, _SETUP_KINDS, LANES)  # the counts that setups.find_setups makes
    gaps: Any = array(np.uint32, _GAP_KINDS, LANES)  # and the rows that lack one, two and three cells
    is_narrow: bool  # whether `narrow` holds the same boards
    left: int  # the placements that the plan has to go, with this one
    height: int  # of the well
    rising: bool  # whether garbage does
    live: int  # the lanes from here on only pad the batch

    def __init__(self, memory: Any = None) -> None:
        super().__init__(memory)
        self.columns[[0, WIDTH + 1]] = ONES


Boards = TypeVar("Boards", Batch, NarrowBoards)


@inline
def column(boards: Boards, x: int) -> Same:
    """Columns -1 and WIDTH are the walls."""
    return load(boards.columns, x + 1)


@inline
def step(boards: Boards, x: int) -> Same:
    """The change in height from column x to the next."""
    return load(boards.heights, x + 1) - load(boards.heights, x)


@inline
def _find_heights_and_holes(boards: Boards) -> None:
    for x in range(WIDTH):
        cells = column(boards, x)
        store(boards.heights, x, bit_length(cells))
        store(boards.holes, x, fill_down(cells) ^ cells)


@inline
def measure_columns(batch: Batch) -> None:
    """Find what most features are made from, for columns that were written by hand."""
    _find_heights_and_holes(batch)
    cells = zeros_like(batch.columns)
    for x in range(WIDTH):
        cells += tally(column(batch, x))
    store(batch.cells, 0, tally_sum(cells))
    batch.is_narrow = False


@inline
def spread_stack(boards: Boards, position: Position) -> None:
    """Give every lane the position's stack to lock its move on."""
    cells = 0
    for x in range(WIDTH):
        store(boards.stacks, x, position.columns[x])
        cells += count_bits(position.columns[x])
    store(boards.stacks, WIDTH, cells)


@inline
def lock_boards(boards: Boards, moves: Lanes) -> None:
    """Lock each move on its lane's stack, clear the lines, and measure what is left."""
    # A shape has four bits a column. From the high half of a word, one shift slides it to its place among
    # any four columns in the low half. A negative shift gives 0.
    shape = (moves & SHAPE_BITS) << 16
    offset = x_of(moves) << 2
    lift = fitted(1 << y_of(moves), boards.columns)  # a product shifts narrow lanes, as AVX2 cannot
    full = fitted(ONES, boards.columns)
    for x in range(WIDTH):
        four_columns = fitted(shape >> (16 * (x // 4 + 1) - offset), boards.columns)
        locked = (((four_columns >> (4 * (x & 3))) & 15) * lift) | load(boards.stacks, x)
        store(boards.columns, x + 1, locked)
        full &= locked
    store(boards.moves, 0, moves)
    store(boards.cleared, 0, full)
    lines = zeros_like(boards.columns)
    while any_lane(full):
        for x in range(WIDTH):
            store(boards.columns, x + 1, without_lowest_row(column(boards, x), full))
        lines -= full != 0  # a comparison that holds is -1
        full = clear_lowest(full) >> 1
    store(boards.lines, 0, lines)
    store(boards.cells, 0, load(boards.stacks, WIDTH) + _PIECE_CELLS - lines * WIDTH)
    _find_heights_and_holes(boards)


@inline
def fits_narrow(stack_height: int, moves: Lanes) -> bool:
    if stack_height + TALLEST_PIECE <= NARROW_ROWS:  # no piece rests above the stack
        return True
    return stack_height <= NARROW_ROWS and not any_lane((piece_rows(moves) << y_of(moves)) >> NARROW_ROWS)


@inline
def widen_boards(batch: Batch) -> None:
    """Copy the narrow boards to the wide ones."""
    narrow = batch.narrow
    batch.is_narrow = True
    for x in range(WIDTH):
        store(batch.columns, x + 1, widen(column(narrow, x)))
        store(batch.heights, x, widen(load(narrow.heights, x)))
        store(batch.holes, x, widen(load(narrow.holes, x)))
    store(batch.cells, 0, widen(load(narrow.cells, 0)))
    store(batch.moves, 0, load(narrow.moves, 0))
    store(batch.cleared, 0, widen(load(narrow.cleared, 0)))
    store(batch.lines, 0, widen(load(narrow.lines, 0)))


@inline
def widen_setups(batch: Batch) -> None:
    for kind in range(_SETUP_KINDS):
        store(batch.setups, kind, widen(load(batch.narrow.setups, kind)))
    for kind in range(_GAP_KINDS):
        store(batch.gaps, kind, widen(load(batch.narrow.gaps, kind)))


@inline
def _lock_at_the_top(batch: Batch, moves: Lanes) -> None:
    """As `lock_boards`, but cells above the well are lost, and so is its floor if its top row clears."""
    rows_inside = (1 << minimum(NES_HEIGHT - y_of(moves), 4)) - 1
    lock_boards(batch, moves & (((rows_inside * EVERY_COLUMN) & SHAPE_BITS) | (ONES ^ SHAPE_BITS)))
    store(batch.moves, 0, moves)
    for x in range(WIDTH):
        store(batch.columns, x + 1, column(batch, x) >> (load(batch.cleared, 0) >> (NES_HEIGHT - 1)))
    measure_columns(batch)


@routine
def lock_batch(batch: Batch, position: Position, moves: Lanes) -> None:
    """Fill the wide boards, which hold a stack of any height."""
    spread_stack(batch, position)
    if HAS_FRAMES and any_lane((piece_rows(moves) << y_of(moves)) >> (NES_HEIGHT - 1)):
        _lock_at_the_top(batch, moves)
    else:
        lock_boards(batch, moves)
    batch.is_narrow = False
