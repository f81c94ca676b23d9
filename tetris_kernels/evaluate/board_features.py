"""Features of a board, for the 16 boards of a batch at once.

A column is a word with bit y for row y. tests/oracle.py has the slow, obvious version of each.
"""

from tetris_core.game.pieces import WIDTH
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import (
    LANES,
    ONES,
    Lanes,
    absolute,
    count_bits,
    lane_mask,
    leading_zeros,
    load,
    lowest_bit,
    maximum,
    minimum,
    popcount,
    store,
    words,
)
from tetris_kernels.movegen.flood import append_reachable
from tetris_kernels.movegen.moves import at_spawn, overlaps, play
from tetris_kernels.movegen.tables import SPIN_SHIFT, T_PIECE
from tetris_kernels.search.buffers import Batch, Search


@inline
def column(batch: Batch, x: int) -> Lanes:
    """Columns -1 and 10 are the walls."""
    return load(batch.columns, x + 1)


@inline
def step(batch: Batch, x: int) -> Lanes:
    """The change in height from column x to the next."""
    return load(batch.heights, x + 1) - load(batch.heights, x)


@inline
def measure_columns(batch: Batch) -> None:
    """Find the heights and the holes, which most features are made from."""
    for x in range(WIDTH):
        sky = leading_zeros(column(batch, x))
        store(batch.heights, x, 32 - sky)
        store(batch.holes, x, (ONES >> sky) & ~column(batch, x))


@inline
def inner_row_transitions(batch: Batch) -> Lanes:
    """Neighbouring columns differ in just the rows where their XOR has a bit."""
    total = words(0)
    well = (1 << batch.height) - 1
    for x in range(WIDTH - 1):
        total += popcount((column(batch, x) ^ column(batch, x + 1)) & well)
    return total


@inline
def row_transitions(batch: Batch) -> Lanes:
    well = (1 << batch.height) - 1
    beside_walls = popcount(~column(batch, 0) & well) + popcount(~column(batch, WIDTH - 1) & well)
    return inner_row_transitions(batch) + beside_walls


@inline
def column_transitions(batch: Batch) -> Lanes:
    """Compare each cell with the one below it. The 1 that is shifted in is the floor."""
    total = words(0)
    for x in range(WIDTH):
        total += popcount(column(batch, x) ^ ((column(batch, x) << 1) | 1))
    return total


@inline
def inner_column_transitions(batch: Batch) -> Lanes:
    total = words(0)
    pairs = (1 << (batch.height - 1)) - 1
    for x in range(WIDTH):
        total += popcount((column(batch, x) ^ (column(batch, x) >> 1)) & pairs)
    return total


@inline
def holes(batch: Batch) -> Lanes:
    total = words(0)
    for x in range(WIDTH):
        total += popcount(load(batch.holes, x))
    return total


@inline
def wells(batch: Batch) -> Lanes:
    """Put a marker in each well cell, and count it once for every row that it can sink through."""
    total = words(0)
    left = words(0)
    for x in range(WIDTH):
        empty = ~column(batch, x)
        markers = column(batch, x - 1) & column(batch, x + 1) & empty
        for _ in range(3):  # most wells are shallow, and these rounds need no branch
            total += popcount(markers)
            markers = (markers >> 1) & empty
        store(batch.markers, x, markers)
        left |= markers
    while lane_mask(left):
        left = words(0)
        for x in range(WIDTH):
            markers = load(batch.markers, x)
            total += popcount(markers)
            markers = (markers >> 1) & ~column(batch, x)
            store(batch.markers, x, markers)
            left |= markers
    return total


@inline
def hole_depth(batch: Batch) -> Lanes:
    """Negating the holes flips each bit above the lowest one, which sets all that are not holes."""
    total = words(0)
    for x in range(WIDTH):
        total += popcount(column(batch, x) & (0 - load(batch.holes, x)))
    return total


@inline
def hole_rows(batch: Batch) -> Lanes:
    rows = words(0)
    for x in range(WIDTH):
        rows |= load(batch.holes, x)
    return rows


@inline
def small_steps(batch: Batch) -> Lanes:
    """A bit for each of the steps -2 to 2 that occurs."""
    seen = words(0)
    for x in range(WIDTH - 1):
        seen |= 1 << (step(batch, x) + 2)
    return seen & 0b11111


@inline
def highest_column(batch: Batch) -> Lanes:
    height = words(0)
    for x in range(WIDTH):
        height = maximum(height, load(batch.heights, x))
    return height


@inline
def lowest_column(batch: Batch) -> Lanes:
    height = words(32)
    for x in range(WIDTH):
        height = minimum(height, load(batch.heights, x))
    return height


@inline
def aggregate_height(batch: Batch) -> Lanes:
    total = words(0)
    for x in range(WIDTH):
        total += load(batch.heights, x)
    return total


@inline
def bumpiness(batch: Batch) -> Lanes:
    total = words(0)
    for x in range(WIDTH - 1):
        total += absolute(step(batch, x))
    return total


@inline
def three_of(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> Lanes:
    return (a & b & (c | d)) | (c & d & (a | b))


@inline
def _may_have_t_slot(batch: Batch) -> Lanes:
    """Whether some empty cell has three filled corners and room for a T, beside a row that lacks one cell."""
    one_gap = words(0)
    more_gaps = words(0)
    centres = words(0)
    for x in range(WIDTH):
        left = column(batch, x - 1)
        empty = ~column(batch, x)
        right = column(batch, x + 1)
        more_gaps |= one_gap & empty
        one_gap |= empty
        corners = three_of(left >> 1, right >> 1, (left << 1) | 1, (right << 1) | 1)
        centres |= empty & corners & three_of(~left, ~right, empty >> 1, empty << 1)
    one_gap &= ~more_gaps
    return centres & ((one_gap << 1) | (one_gap >> 1))


@routine
def t_slots(search: Search) -> Lanes:
    """Steer a T over each board that might have a slot, and count the spins that clear two lines."""
    batch = search.batch
    probe = search.probe
    hopeful = lane_mask(_may_have_t_slot(batch))
    store(batch.markers, 0, words(0))
    while hopeful:
        lane = lowest_bit(hopeful)
        hopeful &= hopeful - 1
        for x in range(LANES):
            probe.position.columns[x] = batch.columns[min(x, WIDTH) + 1, lane]
        start = at_spawn(T_PIECE, search.height)
        probe.count = 0
        if not overlaps(probe.position, start):
            append_reachable(search.probe_flood, probe, start, 0)
        for index in range(probe.count):
            move = probe.moves[index]
            if (move >> SPIN_SHIFT) & 3:
                batch.markers[0, lane] += count_bits(play(probe.position, move, search.probed)) == 2
    return load(batch.markers, 0)
