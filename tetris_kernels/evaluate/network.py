"""The forward pass that all kinds of network share: from the rows that a board turns on, to the outputs."""

from typing import Any

import numpy as np

from tetris_core.strategy.limits import MAX_DEPTH
from tetris_core.strategy.network_kinds import (
    BIAS_WEIGHTS,
    GRID,
    MOST_INPUTS,
    MOST_OUTPUTS,
    MOST_ROWS,
    MOST_UNITS,
    SECOND_GRID,
    SECOND_UNITS,
    USUAL_UNITS,
)
from tetris_core.strategy.stakes import RATES_SHAPE, STAGES
from tetris_kernels.jit.decorators import inline
from tetris_kernels.jit.simd import (
    LANES,
    Same,
    Shorts,
    Singles,
    load,
    maximum,
    minimum,
    single_sum,
    singles,
    store,
    to_shorts,
    to_singles,
    widen,
    zeros_like,
)
from tetris_kernels.jit.structs import Record, array

SECOND_GROUPS = SECOND_UNITS // LANES  # a group is the 16 units that one vector holds
_USUAL_GROUPS = USUAL_UNITS // LANES
LEAK_BITS = 3
LEAK = 1 / (1 << LEAK_BITS)
LARGEST_STEPS = 32767.0
_ROUNDER = 1.5 * 2**23  # a single this large has no fraction


class NetworkBuffers(Record):
    """A network's weights, and its work on one batch. A small kind leaves the end of each array alone."""

    first: Any = array(np.float32, MOST_ROWS * MOST_UNITS)
    rounded: Any = array(np.int16, MOST_ROWS * MOST_UNITS)  # the same, in steps of the grid
    second: Any = array(np.float32, MOST_UNITS + 1, SECOND_UNITS)
    paired: Any = array(np.uint32, MOST_UNITS // 2, SECOND_UNITS)  # the same, rounded, two rows to a word
    output: Any = array(np.float32, MOST_OUTPUTS * (MOST_UNITS + SECOND_UNITS + BIAS_WEIGHTS))
    paired_output: Any = array(
        np.uint32, MOST_UNITS // 2, LANES
    )  # its first rows, if it has outputs by piece
    rates: Any = array(np.float64, *RATES_SHAPE)  # of such a network, and the points to come that they give
    to_come: Any = array(np.float64, *RATES_SHAPE[:2], STAGES)
    bound: Any = array(np.float32, MOST_ROWS)
    inputs: Any = array(np.uint32, MOST_INPUTS, LANES)
    spare_rows: Any = array(np.uint32, LANES)  # of the well, above the ceiling that the inputs tell of
    units: Any = array(np.float32, LANES, MOST_UNITS + SECOND_UNITS)
    rounded_units: Any = array(np.int16, MOST_UNITS)
    results: Any = array(np.float64, MOST_OUTPUTS, LANES)
    interest: Any = array(np.float64, MAX_DEPTH + 2)  # what a reward gains by coming n pieces sooner
    discount: float
    height: int  # of the lowest well that it was trained in
    tallest: int
    is_format_1: bool
    is_league: bool
    lazy: bool  # whether only the least of the coming results must be exact
    least: float  # of those so far


class Networks(Record):
    """One in each role, by the role's name."""

    risk: NetworkBuffers
    attack: NetworkBuffers
    dig: NetworkBuffers
    nes: NetworkBuffers
    can_spin: bool  # whether this search can make a T-spin


@inline
def leaky_relu(sums: Singles) -> Singles:
    """A leaky ReLU. With an ordinary one, most units die early in training."""
    return maximum(sums, sums * LEAK)


@inline
def first_layer(network: NetworkBuffers, rows: Same, grid: int, lane: int, inputs: int, groups: int) -> None:
    """Sum the rows that the board turns on, four vectors at a time. A weight of 1 is `grid` in them."""
    units = network.units[lane]
    for group in range(0, groups, 4):
        a = b = c = d = zeros_like(rows)
        for index in range(inputs):
            at = network.inputs[index, lane] * groups + group
            a += load(rows, at)
            b += load(rows, at + 1)
            c += load(rows, at + 2)
            d += load(rows, at + 3)
        store(units, group, leaky_relu(to_singles(a) * (1 / grid)))
        store(units, group + 1, leaky_relu(to_singles(b) * (1 / grid)))
        store(units, group + 2, leaky_relu(to_singles(c) * (1 / grid)))
        store(units, group + 3, leaky_relu(to_singles(d) * (1 / grid)))


@inline
def _in_steps(weights: Singles, grid: float) -> Shorts:
    steps = maximum(minimum(weights * grid, LARGEST_STEPS), -LARGEST_STEPS)
    return to_shorts((steps + _ROUNDER) - _ROUNDER)


@inline
def round_weights(network: NetworkBuffers, group: int) -> None:
    """Bring one vector of the rounded first layer up to date."""
    store(network.rounded, group, _in_steps(load(network.first, group), GRID))


@inline
def pair_weights(network: NetworkBuffers, groups: int) -> None:
    """Bring the rounded second layer up to date."""
    for pair in range(groups * LANES // 2):
        for group in range(SECOND_GROUPS):
            even = _in_steps(load(network.second, 2 * pair * SECOND_GROUPS + group), SECOND_GRID)
            odd = _in_steps(load(network.second, (2 * pair + 1) * SECOND_GROUPS + group), SECOND_GRID)
            store(network.paired, pair * SECOND_GROUPS + group, widen(even) | (widen(odd) << 16))


@inline
def pair_outputs(network: NetworkBuffers, groups: int) -> None:
    """The same for the weights from the first layer to outputs by piece."""
    for pair in range(groups * LANES // 2):
        even = _in_steps(load(network.output, 2 * pair), SECOND_GRID)
        odd = _in_steps(load(network.output, 2 * pair + 1), SECOND_GRID)
        store(network.paired_output, pair, widen(even) | (widen(odd) << 16))


@inline
def second_layer(network: NetworkBuffers, lane: int, groups: int) -> None:
    units = network.units[lane]
    second = network.second
    width = groups * LANES
    low = load(second, 2 * width)
    high = load(second, 2 * width + 1)
    odd_low = odd_high = singles(0.0)  # more sums at once keep more adders busy
    for unit in range(0, width, 2):
        low += load(second, 2 * unit) * units[unit]
        high += load(second, 2 * unit + 1) * units[unit]
        odd_low += load(second, 2 * unit + 2) * units[unit + 1]
        odd_high += load(second, 2 * unit + 3) * units[unit + 1]
    store(units, groups, leaky_relu(low + odd_low))
    store(units, groups + 1, leaky_relu(high + odd_high))


@inline
def output_layer(network: NetworkBuffers, lane: int, output: int, groups: int) -> float:
    units = network.units[lane]
    unit_groups = groups + SECOND_GROUPS
    weights = output * (unit_groups + 1)
    total = load(network.output, weights + unit_groups)
    for group in range(unit_groups):
        total += load(units, group) * load(network.output, weights + group)
    return single_sum(total)


@inline
def sum_bound(network: NetworkBuffers, lane: int, inputs: int) -> float:
    total = np.float32(0)
    for index in range(inputs):
        total += network.bound[network.inputs[index, lane]]
    return float(total)


@inline
def forward(network: NetworkBuffers, boards: int, inputs: int, outputs: int, rounded: bool) -> None:
    """Fill `network.results` for the first lanes. Each kind inlines this, so its sizes are constants."""
    for lane in range(boards):
        if rounded:
            first_layer(network, network.rounded, GRID, lane, inputs, _USUAL_GROUPS)
        else:
            first_layer(network, network.first, 1, lane, inputs, _USUAL_GROUPS)
    for lane in range(boards):
        second_layer(network, lane, _USUAL_GROUPS)
        for output in range(outputs):
            network.results[output, lane] = output_layer(network, lane, output, _USUAL_GROUPS)
