"""The network that forecasts an NES game from a board, for each piece that may come to be played on it.

It has two outputs for each piece: the points to be scored over par, and the log of the chance of topping out.
It sees all that a risk network does, and then `NesInputs`.
"""

import numpy as np

from tetris_core.rules.pieces import STANDARD_WIDTH
from tetris_core.strategy.network_kinds import (
    GRID,
    MOBILITIES,
    NES,
    RISK,
    SECOND_GRID,
    TETRIS_ROWS,
    TUCKS,
    NesInputs,
)
from tetris_core.strategy.stakes import FIRST_STAGES, REACTIONS, SPEEDS, TAP_SPEEDS, rows_a_tap
from tetris_kernels.evaluate import board_features as board
from tetris_kernels.evaluate.batch import Batch, column
from tetris_kernels.evaluate.network import NetworkBuffers, leaky_relu
from tetris_kernels.evaluate.network_inputs import input_setter, pair, row_cells
from tetris_kernels.evaluate.risk_network import list_risk_inputs, sum_rounded_rows
from tetris_kernels.jit.bits import bit_length, trailing_ones
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import (
    LANES,
    ONES,
    Lanes,
    Singles,
    lane_mask,
    load,
    maximum,
    minimum,
    popcount,
    store,
    to_singles,
    upper_half,
    weigh_pair,
    where,
    words,
)
from tetris_kernels.movegen.constants import HAS_FRAMES

NES_INPUTS = len(NES.input_sizes)
POINTS_UNIT = 250.0  # before the level multiplies them, so that the outputs stay near 1
LEAST_CHANCE = (
    1e-4  # it is added before the log is taken, so that chances too small to matter are not learned
)
_AT = NesInputs(*NES.first_inputs[len(RISK.inputs) :])
_turn_on = input_setter(NES)
_UNITS = NES.units
_SPAWN_COLUMN = 5
_TOP_ROW = 19
_ROWS_A_TAP = np.array([[rows_a_tap(taps, *speed) for speed in SPEEDS] for taps in TAP_SPEEDS])
_SIXTEENTHS_A_TAP = np.ceil(16 * _ROWS_A_TAP).astype(np.int64)
_MOBILITY = np.abs(np.log(_ROWS_A_TAP[..., None] / np.array(MOBILITIES))).argmin(axis=-1)
_ROWS_UNSEEN = np.array([[min(speed.fallen(frames), 20) for speed in SPEEDS] for frames in REACTIONS])
_FIRST_STAGES = np.array(FIRST_STAGES)


@inline
def _by_speed(speed: Lanes, first: int, second: int, third: int, fourth: int) -> Lanes:
    return where(speed < 2, where(speed == 0, first, second), where(speed == 2, third, fourth))


@inline
def _way_in(batch: Batch, x: int, y: Lanes, side: int) -> Lanes:
    """What lies to one side of a hole in row y: a filled cell, a cave, a slit, a flat or a slope."""
    if not 0 <= x + side < STANDARD_WIDTH:
        return words(0)
    near = load(batch.heights, x + side)
    far = load(batch.heights, x + 2 * side) if 0 <= x + 2 * side < STANDARD_WIDTH else words(32)
    is_open = where(far > y, 2, where((near == y) & (far == y), 3, 4))
    return where((column(batch, x + side) >> y) & 1, 0, where(near > y, 1, is_open))


@inline
def _list_tucks(network: NetworkBuffers, batch: Batch) -> None:
    """List the highest of the columns' top holes: how deep and tall each is, and its ways in."""
    for place in range(TUCKS):
        store(batch.markers, place, words(0))
    for x in range(STANDARD_WIDTH):
        holes = load(batch.holes, x)
        if not lane_mask(holes):
            continue
        y = bit_length(holes) - 1
        size = y - bit_length(column(batch, x) & ((1 << y) - 1))
        shape = pair(
            pair(words((x == 0) + 2 * (x == STANDARD_WIDTH - 1)), load(batch.heights, x) - y - 2, 5), size, 3
        )
        ways_in = _way_in(batch, x, y, -1) * 5 + _way_in(batch, x, y, 1)
        pushed = where(holes, (y << 16) | (1 + shape * 25 + ways_in), 0)
        for place in range(TUCKS):  # a sorted list, with the highest holes first
            listed = load(batch.markers, place)
            store(batch.markers, place, maximum(pushed, listed))
            pushed = minimum(pushed, listed)
    for place in range(TUCKS):
        _turn_on(network, _AT.tuck + place, load(batch.markers, place) & 0xFFFF)


@inline
def _clearance(batch: Batch, sixteenths: Lanes, side: int) -> Lanes:
    """The fewest rows by which a piece that is tapped toward one wall passes over the stack."""
    least = words(_TOP_ROW)
    for taps in range(_SPAWN_COLUMN if side < 0 else STANDARD_WIDTH - 1 - _SPAWN_COLUMN):
        row = _TOP_ROW - ((sixteenths * taps) >> 4)
        least = minimum(least, row - load(batch.heights, _SPAWN_COLUMN + side * taps))
    return least


@routine
def list_nes_inputs(network: NetworkBuffers, batch: Batch, stage: Lanes, taps: int, reaction: int) -> None:
    """For each board, the row that each input turns on. `taps` and `reaction` are those of a Situation."""
    if not HAS_FRAMES:
        return
    list_risk_inputs(network, batch)
    _list_tucks(network, batch)
    speed = 0 - (stage >= _FIRST_STAGES[1]) - (stage >= _FIRST_STAGES[2]) - (stage >= _FIRST_STAGES[3])
    classes, falls, unseen_rows = _MOBILITY[taps], _SIXTEENTHS_A_TAP[taps], _ROWS_UNSEEN[reaction]
    mobility = _by_speed(speed, classes[0], classes[1], classes[2], classes[3])
    sixteenths = _by_speed(speed, falls[0], falls[1], falls[2], falls[3])
    unseen = _by_speed(speed, unseen_rows[0], unseen_rows[1], unseen_rows[2], unseen_rows[3])
    until = _by_speed(speed, _FIRST_STAGES[1], _FIRST_STAGES[2], _FIRST_STAGES[3], _FIRST_STAGES[4]) - stage

    floor = board.lowest_column(batch)
    well = words(0)
    for x in range(STANDARD_WIDTH):
        _turn_on(network, _AT.column + x, pair(mobility, load(batch.heights, x), 21))
        well = where(load(batch.heights, x) == floor, x, well)
    others = words(ONES)
    for x in range(STANDARD_WIDTH):
        others &= where(well == x, ONES, column(batch, x))
    ready = trailing_ones((others >> floor) & 0xFF)
    for up in range(TETRIS_ROWS):
        _turn_on(network, _AT.tetris_row + up, row_cells(batch, floor, up))
    holed = board.hole_rows(batch)
    roof = bit_length(holed)
    for up in range(2):
        _turn_on(
            network,
            _AT.roof_row + up,
            where(holed, row_cells(batch, roof - 1, up), (1 << STANDARD_WIDTH) - 1),
        )

    side = where(well == 0, 0, where(well == STANDARD_WIDTH - 1, 2, 1))
    full_rows = (load(batch.cells, 0) * 205) >> 11  # a division by ten: 205 / 2048 is near enough
    _turn_on(network, _AT.well, pair(pair(well, ready, 9), mobility >> 1, len(MOBILITIES) // 2))
    _turn_on(network, _AT.floor, pair(pair(pair(side, floor, 13), ready, 5), 0 - (roof > floor), 2))
    for wall in range(2):
        clearance = _clearance(batch, sixteenths, 2 * wall - 1)
        _turn_on(network, _AT.access + wall, pair(pair(side, ready >> 2, 2), clearance + 4, 18))
    _turn_on(network, _AT.load, pair(mobility, load(batch.cells, 0) >> 2, 46))
    _turn_on(network, _AT.holes, pair(pair(mobility >> 1, board.holes(batch), 13), popcount(holed), 7))
    _turn_on(network, _AT.sight, pair(pair(unseen, full_rows >> 1, 8), mobility >> 1, len(MOBILITIES) // 2))
    tens = (stage * 205) >> 11
    _turn_on(network, _AT.stage, pair(words(2 * taps + (reaction > 0)), tens, 44))
    _turn_on(network, _AT.until, pair(pair(pair(speed, until, 25), ready >> 1, 3), words(taps >> 1), 3))
    _turn_on(
        network,
        _AT.landing,
        pair(pair(pair(speed, maximum(until, 0) >> 2, 8), full_rows, 14), words(taps >> 1), 3),
    )


@inline
def _exp(x: Singles) -> Singles:
    """A short series for exp(x / 64), squared six times."""
    x = maximum(minimum(x, 0.0), -12.0) * (1 / 64)
    result = 1.0 + x * (1.0 + x * (0.5 + x * (1 / 6)))
    for _ in range(6):
        result *= result
    return result


@inline
def run_nes_layers(network: NetworkBuffers, lane: int) -> tuple[Singles, Singles]:
    """For one board, the points over par in POINTS_UNIT and the chance of topping out. A lane is a piece."""
    sum_rounded_rows(network, lane, NES_INPUTS)
    units = network.rounded_units
    low = high = direct = words(0)
    for two in range(_UNITS // 2):
        low += weigh_pair(load(network.paired, 2 * two), units, two)
        high += weigh_pair(load(network.paired, 2 * two + 1), units, two)
        direct += weigh_pair(load(network.paired_output, two), units, two)
    second = network.units[0]
    for group, sums in enumerate((low, high)):
        biases = load(network.second, 2 * _UNITS + group)
        store(second, group, leaky_relu(to_singles(sums) * (1 / (GRID * SECOND_GRID)) + biases))
    even = to_singles(direct) * (1 / (GRID * SECOND_GRID))
    odd = load(network.output, _UNITS + 2 * LANES)  # the biases. Two sums keep more adders busy
    for unit in range(0, 2 * LANES, 2):
        even += load(network.output, _UNITS + unit) * second[unit]
        odd += load(network.output, _UNITS + unit + 1) * second[unit + 1]
    outputs = even + odd
    return outputs, maximum(_exp(upper_half(outputs)) - LEAST_CHANCE, 0.0)
