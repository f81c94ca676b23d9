"""The learned evaluator: the log of the discounted chance of topping out from a board.

Inputs are measured down from the ceiling or from the top of the stack, so one network serves any height.
"""

from typing import Any

import numpy as np

from tetris_core.game.pieces import WIDTH
from tetris_core.strategy.network import (
    COLUMN_KINDS,
    FIRST_UNITS,
    HEADROOMS,
    INPUT_SIZES,
    INPUTS,
    ROW_KINDS,
    SECOND_UNITS,
    SHAPES,
    SPACES,
    STEPS,
    TOP_ROWS,
)
from tetris_kernels.evaluate import board_features as board
from tetris_kernels.evaluate.batch import Batch, column, step
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import (
    LANES,
    Lanes,
    Reals,
    Singles,
    leading_zeros,
    load,
    maximum,
    minimum,
    popcount,
    single_sum,
    singles,
    store,
    where,
    words,
)
from tetris_kernels.jit.structs import Record, array

GROUPS = FIRST_UNITS // LANES  # the vectors that hold the first layer
LEAK = 0.125
_LAST_VALUE = np.array(INPUT_SIZES) - 1
_FIRST_ROW = np.cumsum((0, *INPUT_SIZES))
_WINDOWS = WIDTH - 3
_FIRST_WINDOW = WIDTH
_FIRST_TOP_ROW = WIDTH + _WINDOWS
_FIRST_TOTAL = WIDTH + _WINDOWS + TOP_ROWS


class NetworkBuffers(Record):
    """A network's weights, and its work on one batch."""

    first: Any = array(np.float32, *SHAPES["first"])
    second: Any = array(np.float32, *SHAPES["second"])
    output: Any = array(np.float32, *SHAPES["output"])
    inputs: Any = array(np.uint32, INPUTS, LANES)
    units: Any = array(np.float32, LANES, FIRST_UNITS + SECOND_UNITS)
    risks: Any = array(np.float64, LANES)
    lowest_well: int  # a lower one is judged as if it were this high


@inline
def _clipped_step(batch: Batch, x: int) -> Lanes:
    return maximum(minimum(step(batch, x) + STEPS // 2, STEPS - 1), 0)


@routine
def list_inputs(network: NetworkBuffers, batch: Batch) -> None:
    """For each board of the batch, the row of the first layer that each input turns on."""
    inputs = network.inputs
    peak = board.highest_column(batch)
    ceiling = max(batch.height, network.lowest_well)
    covers = words(0)
    filled = words(0)
    space = words(0)
    for x in range(WIDTH):
        cells = column(batch, x)
        holes = load(batch.holes, x)
        height = load(batch.heights, x)
        roof = minimum(height - 32 + leading_zeros(holes), 4)
        kind = where(holes, roof + ((popcount(holes) > 1) & 4), 0)
        headroom = maximum(ceiling - height, 0)
        store(inputs, x, headroom * COLUMN_KINDS + kind)
        covers |= cells & (0 - holes)
        filled += popcount(cells)
        space += headroom
    for x in range(_WINDOWS):
        window = _clipped_step(batch, x) * STEPS + _clipped_step(batch, x + 1)
        store(inputs, _FIRST_WINDOW + x, window * STEPS + _clipped_step(batch, x + 2))
    for down in range(TOP_ROWS):
        y = peak - (down + 1)
        open_cells = words(0)
        holes = words(0)
        for x in range(WIDTH):
            open_cells -= load(batch.heights, x) <= y  # a comparison that holds is -1
            holes += (load(batch.holes, x) >> y) & 1
        kind = (open_cells * 4 + minimum(holes, 3)) * 2 + ((covers >> y) & 1)
        store(inputs, _FIRST_TOP_ROW + down, where(y < 0, ROW_KINDS - 1, kind))

    holed = board.hole_rows(batch)
    holed_rows = minimum(popcount(holed), 15)
    store(inputs, _FIRST_TOTAL, board.small_steps(batch))
    store(inputs, _FIRST_TOTAL + 1, (holed << (32 - peak)) >> (32 - TOP_ROWS))
    store(inputs, _FIRST_TOTAL + 2, (board.row_transitions(batch) - 2 * batch.height) >> 1)
    store(inputs, _FIRST_TOTAL + 3, (board.column_transitions(batch) - WIDTH) >> 1)
    store(inputs, _FIRST_TOTAL + 4, board.holes(batch))
    store(inputs, _FIRST_TOTAL + 5, board.hole_depth(batch))
    store(inputs, _FIRST_TOTAL + 6, board.wells(batch))
    store(inputs, _FIRST_TOTAL + 7, filled)
    store(inputs, _FIRST_TOTAL + 8, holed_rows * HEADROOMS + maximum(ceiling - peak, 0))
    store(inputs, _FIRST_TOTAL + 9, (holed_rows + 16 * batch.rising) * 16 + minimum(popcount(covers), 15))
    store(inputs, _FIRST_TOTAL + 10, space + SPACES * batch.rising)
    for index in range(INPUTS):
        store(inputs, index, minimum(load(inputs, index), _LAST_VALUE[index]) + _FIRST_ROW[index])


@inline
def leaky_relu(sums: Singles) -> Singles:
    """A leaky ReLU. With a plain one, most units die early in training."""
    return maximum(sums, sums * LEAK)


@inline
def first_layer(network: NetworkBuffers, lane: int) -> None:
    """Sum the rows that the board turns on, four vectors at a time."""
    first = network.first
    units = network.units[lane]
    for group in range(0, GROUPS, 4):
        a = b = c = d = singles(0.0)
        for index in range(INPUTS):
            at = network.inputs[index, lane] * GROUPS + group
            a = a + load(first, at)
            b = b + load(first, at + 1)
            c = c + load(first, at + 2)
            d = d + load(first, at + 3)
        store(units, group, leaky_relu(a))
        store(units, group + 1, leaky_relu(b))
        store(units, group + 2, leaky_relu(c))
        store(units, group + 3, leaky_relu(d))


@inline
def other_layers(network: NetworkBuffers, lane: int) -> float:
    units = network.units[lane]
    second = network.second
    low = load(second, 2 * FIRST_UNITS)
    high = load(second, 2 * FIRST_UNITS + 1)
    odd_low = odd_high = singles(0.0)  # more sums at once keep more adders busy
    for unit in range(0, FIRST_UNITS, 2):
        low += load(second, 2 * unit) * units[unit]
        high += load(second, 2 * unit + 1) * units[unit]
        odd_low += load(second, 2 * unit + 2) * units[unit + 1]
        odd_high += load(second, 2 * unit + 3) * units[unit + 1]
    store(units, GROUPS, leaky_relu(low + odd_low))
    store(units, GROUPS + 1, leaky_relu(high + odd_high))
    total = load(network.output, GROUPS + 2)
    for group in range(GROUPS + 2):
        total += load(units, group) * load(network.output, group)
    return single_sum(total)


@routine
def forward(network: NetworkBuffers, batch: Batch) -> None:
    """Fill `network.risks` for the batch's live lanes."""
    list_inputs(network, batch)
    for lane in range(batch.live):
        first_layer(network, lane)
    for lane in range(batch.live):
        network.risks[lane] = other_layers(network, lane)


@inline
def risk(batch: Batch, network: NetworkBuffers) -> Reals:
    forward(network, batch)
    return load(network.risks, 0)
