"""What the risk network sees of 16 boards. `RiskInputs` in network_kinds.py lists it.

Only two inputs know where the ceiling is. So what is learned in one well holds in all.
"""

import numpy as np

from tetris_core.rules.pieces import STANDARD_WIDTH
from tetris_core.strategy.network_kinds import (
    COUNTED_ROWS,
    DRAWN_ROWS,
    FULLNESSES,
    HEADROOMS,
    RISK,
    ROOFS,
    SIDES,
    SPACES,
    STEPS,
    WINDOWS,
    RiskInputs,
)
from tetris_kernels.evaluate import board_features as board
from tetris_kernels.evaluate.batch import Batch, Boards, NarrowBoards, column, step
from tetris_kernels.evaluate.network import NetworkBuffers
from tetris_kernels.jit.bits import fill_down, tally, tally_sum
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import Same, fitted, load, maximum, minimum, popcount, store, widen
from tetris_kernels.movegen.constants import WITHOUT_NETWORKS

RISK_INPUTS = len(RISK.input_sizes)
_AT = RiskInputs(*RISK.places)
_LAST_VALUE = np.array(RISK.input_sizes) - 1
_FIRST_ROW = np.array(RISK.first_rows)
_WALL = SIDES - 1
_USUAL_FULL_ROWS = 3  # the cells that a good player's board holds, in rows
_LEAST_HEADROOM = 2


@inline
def _turn_on(network: NetworkBuffers, index: int, value: Same) -> None:
    store(network.inputs, index, widen(minimum(value, _LAST_VALUE[index]) + _FIRST_ROW[index]))


@inline
def _has(rows: Same, row: Same) -> Same:
    """1 or 0."""
    return 0 - ((rows & row) != 0)  # a comparison that holds is -1


@inline
def _clip(value: Same, least: int, most: int) -> Same:
    """Counted from the least."""
    return minimum(maximum(value, least), most) - least


@inline
def _gaps_in(boards: Boards, rows: Same) -> Same:
    gaps = fitted(0, boards.columns)
    for x in range(STANDARD_WIDTH):
        gaps += tally(rows & ~column(boards, x))
    return tally_sum(gaps)


@inline
def _list_shape(boards: Boards, network: NetworkBuffers) -> None:
    for x in range(WINDOWS):
        steps = fitted(0, boards.columns)
        for each in range(x, x + 3):
            steps = steps * STEPS + _clip(step(boards, each), -4, 4)
        _turn_on(network, _AT.window + x, steps)

    o_beds = s_beds = z_beds = two_up = two_down = fitted(0, boards.columns)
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
    """An awkward step is harmless if its row is about to clear, so the two are seen together."""
    one = two = three = four = five = fitted(0, boards.columns)  # the rows with so many gaps, or more
    for x in range(STANDARD_WIDTH):
        empty = ~column(boards, x)
        five |= four & empty
        four |= three & empty
        three |= two & empty
        two |= one & empty
        one |= empty
    for x in range(STANDARD_WIDTH):
        holes = load(boards.holes, x)
        next_row = (column(boards, x) | holes) + 1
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
    """The lowest of them are the next to clear."""
    sound = ~holed
    gaps = fitted(0, boards.columns)
    for nth in range(COUNTED_ROWS):
        row = sound & (0 - sound)  # negation flips every bit above the lowest
        sound ^= row
        cells = fitted(0, boards.columns)
        for x in range(STANDARD_WIDTH):
            cells = cells * 2 + _has(column(boards, x), row)
        if nth < DRAWN_ROWS:
            _turn_on(network, _AT.sound_row + nth, cells * 2 + _has(lids, row))
        gaps = (gaps * 6 + _clip(STANDARD_WIDTH - popcount(cells), 1, 6)) * 2 + _has(lids, row)
    _turn_on(network, _AT.sound_gaps, gaps)


@inline
def _list_digs(boards: Boards, network: NetworkBuffers, holed: Same, lids: Same) -> None:
    """A hole opens once its lids are cleared, and their gaps tell how much work that is."""
    buried = fill_down(holed)
    top_holed = buried ^ (buried >> 1)
    first_lids = place = fitted(0, boards.columns)
    for x in range(STANDARD_WIDTH):
        here = (load(boards.holes, x) & top_holed) != 0
        first_lids |= here & column(boards, x) & ~buried
        place = maximum(place, here & (x + 1))
    _turn_on(network, _AT.first_dig, minimum(_gaps_in(boards, first_lids), 31) * (STANDARD_WIDTH + 1) + place)
    _turn_on(network, _AT.whole_dig, minimum(_gaps_in(boards, lids), 63) * 8 + minimum(popcount(holed), 7))


@inline
def _seen_ceiling(boards: Boards, network: NetworkBuffers, rising: int) -> Same:
    """Far below a ceiling the learned risks are too flat to choose by, so the ceiling is brought down.

    It follows the count of cells, which the placements of one piece share unless they clear lines.
    """
    own = max(boards.height, network.height)  # a lower well is judged as if it were the trained one
    if rising or not network.height:  # a network that is still learning sees every well as it is
        return fitted(own, boards.columns)
    full_rows = (load(boards.cells, 0) * 205) >> 11  # a division by ten
    over_stack = maximum(full_rows - _USUAL_FULL_ROWS, 0) + network.height
    return minimum(maximum(over_stack, board.highest_column(boards) + _LEAST_HEADROOM), own)


@inline
def _list_inputs(boards: Boards, network: NetworkBuffers, rising: int) -> None:
    holed = board.hole_rows(boards)
    lids = fitted(0, boards.columns)
    for x in range(STANDARD_WIDTH):
        lids |= column(boards, x) & (0 - load(boards.holes, x))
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
