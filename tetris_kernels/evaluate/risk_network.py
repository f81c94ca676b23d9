"""The network that predicts the log of the discounted chance of topping out from a board.

A board's risk is the larger of the layers' output and a cheap linear bound, which is trained to lie just
below it. That allows lazy evaluation with exactly the same choice: a board whose bound is already above
the least risk so far cannot be the best, so its layers are skipped. Four boards in five are.

`RiskInputs` lists its inputs. Only two know of the ceiling, so what is learned in one well holds in all.
"""

import math

from tetris_core.rules.pieces import STANDARD_WIDTH
from tetris_core.strategy.network_kinds import (
    COUNTED_ROWS,
    DRAWN_ROWS,
    FULLNESSES,
    GRID,
    HEADROOMS,
    RISK,
    ROOFS,
    SECOND_GRID,
    SIDES,
    SPACES,
    WINDOWS,
    RiskInputs,
)
from tetris_kernels.evaluate import board_features as board
from tetris_kernels.evaluate.batch import Batch, Boards, NarrowBoards, column, step
from tetris_kernels.evaluate.format_1_network import predict_format_1_risks
from tetris_kernels.evaluate.network import LEAK_BITS, NetworkBuffers, Networks, leaky_relu, sum_bound
from tetris_kernels.evaluate.network_inputs import input_setter, lids_over, window
from tetris_kernels.jit.bits import fill_down, isolate_lowest, tally, tally_sum
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import (
    LANES,
    Reals,
    Same,
    divide_down,
    fitted,
    load,
    maximum,
    minimum,
    popcount,
    single_sum,
    singles,
    store,
    to_shorts,
    to_singles,
    weigh_pair,
    widen,
    words,
    zeros_like,
)
from tetris_kernels.movegen.constants import WITHOUT_NETWORKS

RISK_INPUTS = len(RISK.input_sizes)
_AT = RiskInputs(*RISK.first_inputs)
_turn_on = input_setter(RISK)
_WALL = SIDES - 1
_USUAL_FULL_ROWS = 3  # the cells that a good player's board holds, in rows
_LEAST_HEADROOM = 2
_UNITS = RISK.units
_GROUPS = _UNITS // LANES
# For each row over a ceiling that follows the stack. With less than the network gives, a tower would pay.
_SAFETY_OF_A_ROW = 1.5
_NO_TIE = 1e-6  # scores are rounded, so a risk that is higher by less might still tie


@inline
def _has(rows: Same, row: Same) -> Same:
    """Return 1 where the row is among the rows, and else 0."""
    return 0 - ((rows & row) != 0)  # a comparison that holds is -1


@inline
def _clip(value: Same, least: int, most: int) -> Same:
    """Return the value clipped to the range, and counted from its least."""
    return minimum(maximum(value, least), most) - least


@inline
def _gaps_in(boards: Boards, rows: Same) -> Same:
    gaps = zeros_like(boards.columns)
    for x in range(STANDARD_WIDTH):
        gaps += tally(rows & ~column(boards, x))
    return tally_sum(gaps)


@inline
def _list_shape(boards: Boards, network: NetworkBuffers) -> None:
    for x in range(WINDOWS):
        _turn_on(network, _AT.window + x, window(boards, x))

    o_beds = s_beds = z_beds = two_up = two_down = zeros_like(boards.columns)
    for x in range(STANDARD_WIDTH - 1):
        rise = step(boards, x)
        o_beds -= rise == 0
        s_beds -= rise == -1
        z_beds -= rise == 1
        two_up |= rise == 2
        two_down |= rise == -2
    for x in range(STANDARD_WIDTH - 2):
        s_beds -= (step(boards, x) == 0) & (step(boards, x + 1) == 1)
        z_beds -= (step(boards, x) == -1) & (step(boards, x + 1) == 0)
    beds = (minimum(o_beds, 4) * 5 + minimum(s_beds, 4)) * 5 + minimum(z_beds, 4)
    _turn_on(network, _AT.beds, beds * 4 + (two_up & 2) + (two_down & 1))

    _turn_on(network, _AT.row_transitions, (board.row_transitions(boards) >> 1) - boards.height)
    _turn_on(network, _AT.column_transitions, (board.column_transitions(boards) - STANDARD_WIDTH) >> 1)
    _turn_on(network, _AT.wells, board.wells(boards))


@inline
def _list_tops(boards: Boards, network: NetworkBuffers, holed: Same, lids: Same) -> None:
    """List each column's top with its next rows, since a step is harmless if its row is about to clear."""
    one = two = three = four = five = zeros_like(boards.columns)  # the rows with so many gaps, or more
    for x in range(STANDARD_WIDTH):
        empty = ~column(boards, x)
        five |= four & empty
        four |= three & empty
        three |= two & empty
        two |= one & empty
        one |= empty
    for x in range(STANDARD_WIDTH):
        holes = load(boards.holes, x)
        next_row = (column(boards, x) | holes) + 1  # the carry runs to the first cell over the top
        left = _clip(0 - step(boards, x - 1), -2, 3) if x else fitted(_WALL, boards.columns)
        right = _clip(step(boards, x), -2, 3) if x < STANDARD_WIDTH - 1 else fitted(_WALL, boards.columns)
        seen = left * SIDES + right
        for up in range(2):
            row = next_row << up
            fullness = _has(~five | holed, row) + _has(~three | holed, row) + _has(~two | holed, row)
            seen = seen * FULLNESSES + fullness + _has(holed, row)
        seen = seen * 2 + _has(lids, next_row)
        under_one = next_row >> 2
        roof = _has(holes, holes) + _has(holes, under_one | (under_one >> 1)) + _has(holes, under_one)
        _turn_on(network, _AT.top + x, seen * ROOFS + roof)


@inline
def _list_sound_rows(boards: Boards, network: NetworkBuffers, holed: Same, lids: Same) -> None:
    """List the lowest rows without a hole, which are the next to clear."""
    sound = ~holed
    gaps = zeros_like(boards.columns)
    for nth in range(COUNTED_ROWS):
        row = isolate_lowest(sound)
        sound ^= row
        cells = zeros_like(boards.columns)
        for x in range(STANDARD_WIDTH):
            cells = cells * 2 + _has(column(boards, x), row)
        if nth < DRAWN_ROWS:
            _turn_on(network, _AT.sound_row + nth, cells * 2 + _has(lids, row))
        gaps = (gaps * 6 + _clip(STANDARD_WIDTH - popcount(cells), 1, 6)) * 2 + _has(lids, row)
    _turn_on(network, _AT.sound_gaps, gaps)


@inline
def _list_digs(boards: Boards, network: NetworkBuffers, holed: Same, lids: Same) -> None:
    """List the gaps in the rows over the holes, which tell how much work it is to open them."""
    buried = fill_down(holed)
    top_holed = buried ^ (buried >> 1)  # a solid run differs from its half in the highest bit alone
    first_lids = place = zeros_like(boards.columns)
    for x in range(STANDARD_WIDTH):
        here = (load(boards.holes, x) & top_holed) != 0
        first_lids |= here & column(boards, x) & ~buried
        place = maximum(place, here & (x + 1))
    _turn_on(network, _AT.first_dig, minimum(_gaps_in(boards, first_lids), 31) * (STANDARD_WIDTH + 1) + place)
    _turn_on(network, _AT.whole_dig, minimum(_gaps_in(boards, lids), 63) * 8 + minimum(popcount(holed), 7))


@inline
def _seen_ceiling(boards: Boards, network: NetworkBuffers, rising: int) -> Same:
    """Return the ceiling that the network is shown: the real one, unless it never learned so tall a well.

    It then follows the count of cells, which the placements of one piece share unless they clear lines.
    """
    own = max(boards.height, network.height)  # a lower well is judged as if it were the trained one
    if rising or not network.height or own <= network.tallest:  # while it learns, it has no height
        return fitted(own, boards.columns)
    full_rows = (load(boards.cells, 0) * 205) >> 11  # a division by ten: 205 / 2048 is near enough
    over_stack = maximum(full_rows - _USUAL_FULL_ROWS, 0) + network.height
    return minimum(maximum(over_stack, board.highest_column(boards) + _LEAST_HEADROOM), own)


@inline
def _list_inputs(boards: Boards, network: NetworkBuffers, rising: int) -> None:
    holed = board.hole_rows(boards)
    lids = lids_over(boards, ~zeros_like(boards.columns))
    _list_shape(boards, network)
    _list_tops(boards, network, holed, lids)
    _list_sound_rows(boards, network, holed, lids)
    _list_digs(boards, network, holed, lids)

    ceiling = _seen_ceiling(boards, network, rising)
    store(network.spare_rows, 0, widen(maximum(boards.height - ceiling, 0)))
    holed_rows = minimum(popcount(holed), 15)
    space = maximum(STANDARD_WIDTH * ceiling - board.aggregate_height(boards), 0)
    headroom = maximum(ceiling - board.highest_column(boards), 0)
    _turn_on(network, _AT.space, space + SPACES * rising)
    _turn_on(network, _AT.cells, load(boards.cells, 0))
    _turn_on(network, _AT.headroom, holed_rows * HEADROOMS + headroom)
    _turn_on(network, _AT.lids, (holed_rows + 16 * rising) * 16 + minimum(popcount(lids), 15))


@routine
def _list_narrow_inputs(boards: NarrowBoards, network: NetworkBuffers, rising: int) -> None:
    if WITHOUT_NETWORKS:
        return
    _list_inputs(boards, network, rising)


@routine
def list_risk_inputs(network: NetworkBuffers, batch: Batch) -> None:
    """For each board of the batch, the row of the first layer that each input turns on."""
    if WITHOUT_NETWORKS:
        return
    if batch.is_narrow:
        _list_narrow_inputs(batch.narrow, network, batch.rising)
    else:
        _list_inputs(batch, network, batch.rising)


@inline
def sum_rounded_rows(network: NetworkBuffers, lane: int, inputs: int) -> None:
    """Sum the rows that the board turns on. A row is eight vectors, and their sums stay in registers."""
    rounded = network.rounded
    a = b = c = d = e = f = g = h = to_shorts(singles(0.0))
    for index in range(inputs):
        at = network.inputs[index, lane] * _GROUPS
        a += load(rounded, at)
        b += load(rounded, at + 1)
        c += load(rounded, at + 2)
        d += load(rounded, at + 3)
        e += load(rounded, at + 4)
        f += load(rounded, at + 5)
        g += load(rounded, at + 6)
        h += load(rounded, at + 7)
    for group, sums in enumerate((a, b, c, d, e, f, g, h)):
        store(network.rounded_units, group, maximum(sums, divide_down(sums, LEAK_BITS)))


@routine
def _run_layers(network: NetworkBuffers, lane: int) -> float:
    """Return the output for one board. In 16-bit whole numbers, a vector instruction does twice the work."""
    sum_rounded_rows(network, lane, RISK_INPUTS)
    units = network.rounded_units
    low = high = words(0)
    for pair in range(_UNITS // 2):
        low += weigh_pair(load(network.paired, 2 * pair), units, pair)
        high += weigh_pair(load(network.paired, 2 * pair + 1), units, pair)
    total = singles(0.0)
    for group in range(_GROUPS):
        total += to_singles(load(units, group)) * load(network.output, group)
    total = total * (1 / GRID) + load(network.output, _GROUPS + 2)
    for group, sums in enumerate((low, high)):
        second = to_singles(sums) * (1 / (GRID * SECOND_GRID)) + load(network.second, 2 * _UNITS + group)
        total += leaky_relu(second) * load(network.output, _GROUPS + group)
    return single_sum(total)


@inline
def _spared(network: NetworkBuffers, lane: int) -> float:
    return float(network.spare_rows[lane] * _SAFETY_OF_A_ROW)


@inline
def begin_lazy(network: NetworkBuffers) -> None:
    """Start lazy evaluation: until `lazy` is cleared, a result that cannot be least stays at its bound."""
    network.lazy = True
    network.least = math.inf


@inline
def _refine(network: NetworkBuffers, lane: int) -> None:
    """Raise the lane's result from its bound to its risk, if that can matter."""
    risks = network.results[0]
    if not network.lazy or risks[lane] < network.least + _NO_TIE:
        risks[lane] = max(risks[lane], _run_layers(network, lane) - _spared(network, lane))
        network.least = min(network.least, risks[lane])


@routine
def predict_risks(network: NetworkBuffers, batch: Batch) -> None:
    if network.is_format_1:
        predict_format_1_risks(network, batch)
        return
    list_risk_inputs(network, batch)
    bounds = network.results[0]
    for lane in range(batch.live):
        bounds[lane] = sum_bound(network, lane, RISK_INPUTS) - _spared(network, lane)
    favourite = 0
    for lane in range(batch.live):
        favourite = lane if bounds[lane] < bounds[favourite] else favourite
    _refine(network, favourite)  # first, since it rules out most of the others
    for lane in range(batch.live):
        if lane != favourite:
            _refine(network, lane)


@inline
def risk(batch: Batch, networks: Networks) -> Reals:
    predict_risks(networks.risk, batch)
    return load(networks.risk.results, 0)
