"""The risk network of format 1, which is still played and trained for those who have one."""

import numpy as np

from tetris_core.rules.pieces import STANDARD_WIDTH
from tetris_core.strategy.network_kinds import (
    COLUMN_KINDS,
    FORMAT_1_RISK,
    HEADROOMS,
    ROW_KINDS,
    SPACES,
    TOP_ROWS,
    WINDOWS,
)
from tetris_kernels.evaluate import board_features as board
from tetris_kernels.evaluate.batch import Batch, column
from tetris_kernels.evaluate.network import NetworkBuffers, forward
from tetris_kernels.evaluate.network_inputs import column_kind, window
from tetris_kernels.jit.decorators import routine
from tetris_kernels.jit.simd import load, maximum, minimum, popcount, store, where, words
from tetris_kernels.movegen.constants import WITHOUT_NETWORKS

_INPUTS = len(FORMAT_1_RISK.input_sizes)
_OUTPUTS = FORMAT_1_RISK.outputs
_ROUNDED = FORMAT_1_RISK.rounded_layers > 0
_LAST_VALUE = np.array(FORMAT_1_RISK.input_sizes) - 1
_FIRST_ROW = np.array(FORMAT_1_RISK.first_rows)
_FIRST_WINDOW = STANDARD_WIDTH
_FIRST_TOP_ROW = STANDARD_WIDTH + WINDOWS
_FIRST_TOTAL = STANDARD_WIDTH + WINDOWS + TOP_ROWS


@routine
def list_format_1_inputs(network: NetworkBuffers, batch: Batch) -> None:
    """For each board of the batch, the row of the first layer that each input turns on."""
    if WITHOUT_NETWORKS:
        return
    inputs = network.inputs
    peak = board.highest_column(batch)
    ceiling = max(batch.height, network.height)  # a lower well is judged as if it were this high
    covers = words(0)
    filled = words(0)
    space = words(0)
    for x in range(STANDARD_WIDTH):
        cells = column(batch, x)
        holes = load(batch.holes, x)
        height = load(batch.heights, x)
        headroom = maximum(ceiling - height, 0)
        store(inputs, x, headroom * COLUMN_KINDS + column_kind(batch, x))
        covers |= cells & (0 - holes)
        filled += popcount(cells)
        space += headroom
    for x in range(WINDOWS):
        store(inputs, _FIRST_WINDOW + x, window(batch, x))
    for down in range(TOP_ROWS):
        y = peak - (down + 1)
        open_cells = words(0)
        holes = words(0)
        for x in range(STANDARD_WIDTH):
            open_cells -= load(batch.heights, x) <= y  # a comparison that holds is -1
            holes += (load(batch.holes, x) >> y) & 1
        kind = (open_cells * 4 + minimum(holes, 3)) * 2 + ((covers >> y) & 1)
        store(inputs, _FIRST_TOP_ROW + down, where(y < 0, ROW_KINDS - 1, kind))

    holed = board.hole_rows(batch)
    holed_rows = minimum(popcount(holed), 15)
    store(inputs, _FIRST_TOTAL, board.small_steps(batch))
    store(inputs, _FIRST_TOTAL + 1, (holed << (32 - peak)) >> (32 - TOP_ROWS))
    store(inputs, _FIRST_TOTAL + 2, (board.row_transitions(batch) - 2 * batch.height) >> 1)
    store(inputs, _FIRST_TOTAL + 3, (board.column_transitions(batch) - STANDARD_WIDTH) >> 1)
    store(inputs, _FIRST_TOTAL + 4, board.holes(batch))
    store(inputs, _FIRST_TOTAL + 5, board.hole_depth(batch))
    store(inputs, _FIRST_TOTAL + 6, board.wells(batch))
    store(inputs, _FIRST_TOTAL + 7, filled)
    store(inputs, _FIRST_TOTAL + 8, holed_rows * HEADROOMS + maximum(ceiling - peak, 0))
    store(inputs, _FIRST_TOTAL + 9, (holed_rows + 16 * batch.rising) * 16 + minimum(popcount(covers), 15))
    store(inputs, _FIRST_TOTAL + 10, space + SPACES * batch.rising)
    for index in range(_INPUTS):
        store(inputs, index, minimum(load(inputs, index), _LAST_VALUE[index]) + _FIRST_ROW[index])


@routine
def predict_format_1_risks(network: NetworkBuffers, batch: Batch) -> None:
    list_format_1_inputs(network, batch)
    forward(network, batch.live, _INPUTS, _OUTPUTS, _ROUNDED)
