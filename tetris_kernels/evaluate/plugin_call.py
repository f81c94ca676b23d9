"""Calls a user's own feature, which is a C function of an array of cells, for each board of a batch."""

from tetris_core.game.pieces import WIDTH
from tetris_kernels.jit.decorators import routine
from tetris_kernels.jit.simd import call_feature, load, store_bytes
from tetris_kernels.search.buffers import DEATH_PENALTY, Search

_LARGEST_TERM = DEATH_PENALTY / 8


@routine
def call_plugin(search: Search, slot: int) -> None:
    """Fill the slot's values. A value that is no use stops the search, and leaves its board in place."""
    batch = search.batch
    plugins = search.plugins
    for lane in range(batch.live):
        value = 0.0
        if search.node_limit >= 0:
            for x in range(WIDTH):
                plugins.columns[x] = batch.columns[x + 1, lane]
            for line in range(batch.height):  # each line writes over the spare bytes of the one before
                store_bytes(
                    plugins.cells, line * WIDTH, (load(plugins.columns, 0) >> (batch.height - 1 - line)) & 1
                )
            plugins.running = slot
            plugins.calls = plugins.calls + 1
            value = call_feature(plugins.addresses[slot], plugins.cells, batch.height)
            plugins.running = 0
            if not abs(value * search.weights[slot]) < _LARGEST_TERM:
                plugins.failed = slot
                search.node_limit = -1
                value = 0.0
        batch.values[slot, lane] = value
