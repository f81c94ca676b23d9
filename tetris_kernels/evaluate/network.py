"""The learned evaluator: the log of the discounted chance of topping out from a board.

Inputs are measured down from the ceiling or from the top of the stack, so one network serves any height.
"""

import numpy as np

from tetris_core.game.pieces import WIDTH
from tetris_core.strategy.network import (
    COLUMN_KINDS,
    FIRST_UNITS,
    HEADROOMS,
    INPUT_SIZES,
    INPUTS,
    ROW_KINDS,
    SPACES,
    STEPS,
    TOP_ROWS,
)
from tetris_kernels.evaluate import board_features as board
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import (
    LANES,
    Lanes,
    Singles,
    greater,
    leading_zeros,
    lesser,
    popcount,
    row,
    set_row,
    single_sum,
    singles,
    where,
    words,
)
from tetris_kernels.search.buffers import Batch, Brain

GROUPS = FIRST_UNITS // LANES  # the vectors that hold the first layer
LEAK = 0.125
_LAST_VALUE = np.array(INPUT_SIZES) - 1
_FIRST_ROW = np.cumsum((0, *INPUT_SIZES))
_WINDOWS = WIDTH - 3
_FIRST_WINDOW, _FIRST_TOP_ROW, _FIRST_TOTAL = WIDTH, WIDTH + _WINDOWS, WIDTH + _WINDOWS + TOP_ROWS


@inline
def _clipped_step(batch: Batch, x: int) -> Lanes:
    return greater(lesser(board.step(batch, x) + STEPS // 2, STEPS - 1), 0)


@routine
def list_inputs(brain: Brain, batch: Batch) -> None:
    """For each board of the batch, the row of the first layer that each input turns on."""
    inputs, peak = brain.inputs, board.highest_column(batch)
    ceiling = max(batch.height, brain.lowest_well)
    covers, filled, space = words(0), words(0), words(0)
    for x in range(WIDTH):
        column, holes, height = board.column(batch, x), row(batch.holes, x), row(batch.heights, x)
        roof = lesser(height - 32 + leading_zeros(holes), 4)
        kind = where(holes, roof + ((popcount(holes) > 1) & 4), 0)
        headroom = greater(ceiling - height, 0)
        set_row(inputs, x, headroom * COLUMN_KINDS + kind)
        covers |= column & (0 - holes)
        filled += popcount(column)
        space += headroom
    for x in range(_WINDOWS):
        window = _clipped_step(batch, x) * STEPS + _clipped_step(batch, x + 1)
        set_row(inputs, _FIRST_WINDOW + x, window * STEPS + _clipped_step(batch, x + 2))
    for down in range(TOP_ROWS):
        y, open_cells, holes = peak - (down + 1), words(0), words(0)
        for x in range(WIDTH):
            open_cells -= row(batch.heights, x) <= y  # a comparison that holds is -1
            holes += row(batch.holes, x) >> y & 1
        kind = (open_cells * 4 + lesser(holes, 3)) * 2 + (covers >> y & 1)
        set_row(inputs, _FIRST_TOP_ROW + down, where(y < 0, ROW_KINDS - 1, kind))

    holed = board.hole_rows(batch)
    holed_rows = lesser(popcount(holed), 15)
    set_row(inputs, _FIRST_TOTAL, board.small_steps(batch))
    set_row(inputs, _FIRST_TOTAL + 1, holed << 32 - peak >> 32 - TOP_ROWS)
    set_row(inputs, _FIRST_TOTAL + 2, board.row_transitions(batch) - 2 * batch.height >> 1)
    set_row(inputs, _FIRST_TOTAL + 3, board.column_transitions(batch) - WIDTH >> 1)
    set_row(inputs, _FIRST_TOTAL + 4, board.holes(batch))
    set_row(inputs, _FIRST_TOTAL + 5, board.hole_depth(batch))
    set_row(inputs, _FIRST_TOTAL + 6, board.wells(batch))
    set_row(inputs, _FIRST_TOTAL + 7, filled)
    set_row(inputs, _FIRST_TOTAL + 8, holed_rows * HEADROOMS + greater(ceiling - peak, 0))
    set_row(inputs, _FIRST_TOTAL + 9, (holed_rows + 16 * batch.rising) * 16 + lesser(popcount(covers), 15))
    set_row(inputs, _FIRST_TOTAL + 10, space + SPACES * batch.rising)
    for index in range(INPUTS):
        set_row(inputs, index, lesser(row(inputs, index), _LAST_VALUE[index]) + _FIRST_ROW[index])


@inline
def bend(sums: Singles) -> Singles:
    """A leaky ReLU. With a plain one, most units die early in training."""
    return greater(sums, sums * LEAK)


@inline
def first_layer(brain: Brain, lane: int) -> None:
    """Sum the rows that the board turns on, four vectors at a time."""
    first, units = brain.first, brain.units[lane]
    for group in range(0, GROUPS, 4):
        a = b = c = d = singles(0.0)
        for index in range(INPUTS):
            at = brain.inputs[index, lane] * GROUPS + group
            a, b = a + row(first, at), b + row(first, at + 1)
            c, d = c + row(first, at + 2), d + row(first, at + 3)
        set_row(units, group, bend(a))
        set_row(units, group + 1, bend(b))
        set_row(units, group + 2, bend(c))
        set_row(units, group + 3, bend(d))


@inline
def other_layers(brain: Brain, lane: int) -> float:
    units, second = brain.units[lane], brain.second
    low, high = row(second, 2 * FIRST_UNITS), row(second, 2 * FIRST_UNITS + 1)
    odd_low = odd_high = singles(0.0)  # more sums at once keep more adders busy
    for unit in range(0, FIRST_UNITS, 2):
        low += row(second, 2 * unit) * units[unit]
        high += row(second, 2 * unit + 1) * units[unit]
        odd_low += row(second, 2 * unit + 2) * units[unit + 1]
        odd_high += row(second, 2 * unit + 3) * units[unit + 1]
    set_row(units, GROUPS, bend(low + odd_low))
    set_row(units, GROUPS + 1, bend(high + odd_high))
    total = row(brain.output, GROUPS + 2)
    for group in range(GROUPS + 2):
        total += row(units, group) * row(brain.output, group)
    return single_sum(total)


@routine
def judge(brain: Brain, batch: Batch) -> None:
    """Fill `brain.risks` for the batch's live lanes."""
    list_inputs(brain, batch)
    for lane in range(batch.live):
        first_layer(brain, lane)
    for lane in range(batch.live):
        brain.risks[lane] = other_layers(brain, lane)
