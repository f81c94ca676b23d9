"""The one feature that tries a piece on the board."""

from tetris_kernels.evaluate.batch import Batch, column
from tetris_kernels.jit.bits import clear_lowest
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import LANES, Lanes, count_bits, lane_mask, load, lowest_bit, store, words
from tetris_kernels.jit.structs import Record
from tetris_kernels.movegen.constants import SPINS, WIDTH
from tetris_kernels.movegen.encoding import T_PIECE, spin_of
from tetris_kernels.movegen.flood import Flood, append_reachable
from tetris_kernels.movegen.moves import at_spawn
from tetris_kernels.movegen.position import MoveList, Position, overlaps, play

_NEEDS_CORNERS = T_PIECE not in SPINS.immobile


class Probe(Record):
    flood: Flood
    before: Position
    after: Position
    listed: MoveList


@inline
def three_of(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> Lanes:
    """Return the bits that three or more have: both of one pair, and one of the other."""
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
def t_slots(batch: Batch, probe: Probe) -> Lanes:
    """Steer a T over each board that might have a slot, and count the spins that clear two lines."""
    hopeful = lane_mask(_may_have_t_slot(batch) if _NEEDS_CORNERS else words(1))
    store(batch.markers, 0, words(0))
    while hopeful:
        lane = lowest_bit(hopeful)
        hopeful = clear_lowest(hopeful)
        for x in range(LANES):
            probe.before.columns[x] = batch.columns[min(x, WIDTH) + 1, lane]
        start = at_spawn(T_PIECE, batch.height)
        probe.listed.count = 0
        if not overlaps(probe.before, start):
            append_reachable(probe.flood, probe.before, probe.listed, start, 0)
        for index in range(probe.listed.count):
            move = probe.listed.moves[index]
            if spin_of(move):
                batch.markers[0, lane] += count_bits(play(probe.before, move, probe.after)) == 2
    return load(batch.markers, 0)
