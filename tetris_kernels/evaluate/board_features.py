"""Features of a board, for the 16 boards of a batch at once.

A column is a word with bit y for row y. tests/oracle.py has the slow, obvious version of each.
"""

from tetris_kernels.evaluate.batch import Boards, column, step
from tetris_kernels.jit.bits import low_bit, tally, tally_sum, trailing_ones
from tetris_kernels.jit.decorators import inline
from tetris_kernels.jit.simd import (
    Reals,
    Same,
    absolute,
    any_lane,
    load,
    maximum,
    minimum,
    popcount,
    square_root,
    store,
    to_reals,
    widen,
    zeros_like,
)
from tetris_kernels.movegen.constants import WIDTH

_SHALLOW_WELL = 4 if WIDTH <= 14 else 3  # most are no deeper. Eight pairs of four would overflow a tally


@inline
def inner_row_transitions(boards: Boards) -> Same:
    """Neighbouring columns differ in just the rows where their XOR has a bit."""
    changes = zeros_like(boards.columns)
    well = (1 << boards.height) - 1
    for x in range(WIDTH - 1):
        changes += tally((column(boards, x) ^ column(boards, x + 1)) & well)
    return tally_sum(changes)


@inline
def row_transitions(boards: Boards) -> Same:
    """Twice the gaps, since a row starts and ends with a wall.

    Two neighbours cannot both start a gap in one row, so one count serves a pair of columns.
    """
    well = (1 << boards.height) - 1
    starts = zeros_like(boards.columns)
    for x in range(2, WIDTH, 2):
        here = column(boards, x)
        starts += tally(((column(boards, x - 1) & ~here) | (here & ~column(boards, x + 1))) & well)
    beside_wall = boards.height - popcount(column(boards, 0) & column(boards, 1) & well)
    return 2 * (tally_sum(starts) + beside_wall)


@inline
def column_transitions(boards: Boards) -> Same:
    """One at the top of each column, and two more for each cell that lies right on a hole."""
    roofs = zeros_like(boards.columns)
    for x in range(WIDTH):
        roofs += tally(column(boards, x) & (load(boards.holes, x) << 1))
    return WIDTH + 2 * tally_sum(roofs)


@inline
def inner_column_transitions(boards: Boards) -> Same:
    changes = zeros_like(boards.columns)
    pairs = (1 << (boards.height - 1)) - 1
    for x in range(WIDTH):
        changes += tally((column(boards, x) ^ (column(boards, x) >> 1)) & pairs)
    return tally_sum(changes)


@inline
def holes(boards: Boards) -> Same:
    """Each cell under the top of its column is either filled or a hole."""
    return aggregate_height(boards) - load(boards.cells, 0)


@inline
def _sink_markers(boards: Boards, x: int) -> Same:
    markers = (load(boards.markers, x) >> 1) & ~column(boards, x)
    store(boards.markers, x, markers)
    return markers


@inline
def wells(boards: Boards) -> Same:
    """Put a marker in each well cell, and count it once for every row that it can sink through.

    Markers side by side would each have sunk past the other's wall, so one count serves a pair of columns.
    """
    counted = zeros_like(boards.columns)
    sinking = zeros_like(boards.columns)
    for x in range(0, WIDTH, 2):
        left = column(boards, x)
        right = column(boards, x + 1)
        in_left = column(boards, x - 1) & ~left & right
        in_right = left & ~right & column(boards, x + 2)
        for _ in range(_SHALLOW_WELL):  # these rounds need no branch
            counted += tally(in_left | in_right)
            in_left = (in_left >> 1) & ~left
            in_right = (in_right >> 1) & ~right
        store(boards.markers, x, in_left)
        store(boards.markers, x + 1, in_right)
        sinking |= in_left | in_right
    total = tally_sum(counted)
    while any_lane(sinking):
        counted = zeros_like(boards.columns)
        sinking = zeros_like(boards.columns)
        for x in range(0, WIDTH, 2):
            counted += tally(load(boards.markers, x) | load(boards.markers, x + 1))
            sinking |= _sink_markers(boards, x) | _sink_markers(boards, x + 1)
        total += tally_sum(counted)
    return total


lingering_holes = holes  # the same count, summed over a plan's moves


@inline
def hole_depth(boards: Boards) -> Same:
    """Every cell is above a hole, but for those under the lowest gap of their column."""
    covers = load(boards.cells, 0)
    for x in range(WIDTH):
        covers -= trailing_ones(column(boards, x))
    return covers


@inline
def hole_rows(boards: Boards) -> Same:
    rows = zeros_like(boards.columns)
    for x in range(WIDTH):
        rows |= load(boards.holes, x)
    return rows


@inline
def small_steps(boards: Boards) -> Same:
    """A bit for each of the steps -2 to 2 that occurs."""
    seen = zeros_like(boards.columns)
    for x in range(WIDTH - 1):
        seen |= low_bit(step(boards, x) + 2)
    return seen & 0b11111


@inline
def highest_column(boards: Boards) -> Same:
    height = zeros_like(boards.columns)
    for x in range(WIDTH):
        height = maximum(height, load(boards.heights, x))
    return height


@inline
def lowest_column(boards: Boards) -> Same:
    height = load(boards.heights, 0)
    for x in range(WIDTH):
        height = minimum(height, load(boards.heights, x))
    return height


@inline
def aggregate_height(boards: Boards) -> Same:
    total = zeros_like(boards.columns)
    for x in range(WIDTH):
        total += load(boards.heights, x)
    return total


@inline
def bumpiness(boards: Boards) -> Same:
    total = zeros_like(boards.columns)
    for x in range(WIDTH - 1):
        total += absolute(step(boards, x))
    return total


@inline
def rows_with_holes(boards: Boards) -> Same:
    return popcount(hole_rows(boards))


@inline
def diversity(boards: Boards) -> Same:
    return popcount(small_steps(boards))


@inline
def height_range(boards: Boards) -> Same:
    return highest_column(boards) - lowest_column(boards)


@inline
def height_penalty(boards: Boards) -> Reals:
    peak = to_reals(widen(highest_column(boards)))
    return peak * square_root(peak)
