"""Calls a user's own feature, which is a C function of an array of cells, for each board of a batch."""

from typing import Any

import numpy as np

from tetris_core.rules.options import MAX_HEIGHT
from tetris_kernels.evaluate.batch import Batch
from tetris_kernels.evaluate.budget import Budget, is_stopped
from tetris_kernels.feature_table import MAX_FEATURES
from tetris_kernels.jit.decorators import routine
from tetris_kernels.jit.simd import LANES, call_feature, load, store_bytes
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.constants import WIDTH


class PluginSlots(Record):
    """Users' own features."""

    addresses: Any = array(np.int64, MAX_FEATURES)  # by slot
    columns: Any = array(np.uint32, LANES)  # the board that one is being shown
    cells: Any = array(np.int8, MAX_HEIGHT * WIDTH + LANES)
    running: int  # the slot of the one that is being called, or 0
    calls: int
    failed: int  # the slot of the last one that gave no usable value


@routine
def call_plugin(plugins: PluginSlots, batch: Batch, budget: Budget, slot: int, largest: float) -> None:
    """Fill the slot's values. One not below `largest` stops the search, and leaves its board in place."""
    assert plugins.addresses[slot], "this slot holds no plug-in"
    for lane in range(batch.live):
        value = 0.0
        if not is_stopped(budget):
            for x in range(WIDTH):
                plugins.columns[x] = batch.columns[x + 1, lane]
            for line in range(batch.height):  # each line writes over the spare bytes of the one before
                y = batch.height - 1 - line
                store_bytes(plugins.cells, line * WIDTH, (load(plugins.columns, 0) >> y) & 1)
            plugins.running = slot
            plugins.calls += 1
            value = call_feature(plugins.addresses[slot], plugins.cells, batch.height)
            plugins.running = 0
            if not abs(value) < largest:
                plugins.failed = slot
                budget.plugin_failed = True
                value = 0.0
        batch.values[slot, lane] = value
