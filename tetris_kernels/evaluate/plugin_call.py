"""Calls a user's own feature, which is a C function of an array of cells, for each board of a batch."""

from tetris_core.game.pieces import WIDTH
from tetris_kernels.jit.decorators import routine
from tetris_kernels.jit.simd import call_feature, row, set_bytes
from tetris_kernels.search.buffers import DEATH_PENALTY, Search

_LARGEST_TERM = DEATH_PENALTY / 8


@routine
def call_plugin(search: Search, slot: int) -> None:
    """Fill the slot's values. A value that is no use stops the search, and leaves its board in place."""
    batch, plugs = search.batch, search.plugs
    for lane in range(batch.live):
        value = 0.0
        if search.node_limit >= 0:
            for x in range(WIDTH):
                plugs.columns[x] = batch.columns[x + 1, lane]
            for line in range(batch.height):  # each line writes over the spare bytes of the one before
                set_bytes(plugs.cells, line * WIDTH, row(plugs.columns, 0) >> batch.height - 1 - line & 1)
            plugs.running, plugs.calls = slot, plugs.calls + 1
            value = call_feature(plugs.addresses[slot], plugs.cells, batch.height)
            plugs.running = 0
            if not abs(value * search.weights[slot]) < _LARGEST_TERM:
                plugs.failed, search.node_limit, value = slot, -1, 0.0
        batch.values[slot, lane] = value
