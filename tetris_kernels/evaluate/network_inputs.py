"""Inputs that more than one kind of network has."""

from tetris_core.rules.options import MAX_PREVIEWS
from tetris_core.rules.pieces import Piece
from tetris_core.rules.randomizers import ALL_PIECES
from tetris_core.strategy.network_kinds import STEPS
from tetris_kernels.evaluate.batch import Batch, column, step
from tetris_kernels.jit.decorators import inline
from tetris_kernels.jit.simd import Lanes, leading_zeros, load, maximum, minimum, where, words
from tetris_kernels.movegen.encoding import HOLD_FLAG, QUEUE_BITS, front_of
from tetris_kernels.movegen.position import Position

_STAND_IN = int(Piece.O)  # for a held piece that is not known
_LONGEST_QUEUE = MAX_PREVIEWS + 1


@inline
def column_kind(batch: Batch, x: int) -> Lanes:
    """0 without a hole; else how many cells lie on the top hole, up to 4, plus 4 if there are more holes."""
    holes = load(batch.holes, x)
    roof = minimum(load(batch.heights, x) - 32 + leading_zeros(holes), 4)
    return where(holes, roof + where(holes & (holes - 1), 4, 0), 0)


@inline
def _clipped_step(batch: Batch, x: int) -> Lanes:
    return maximum(minimum(step(batch, x) + STEPS // 2, STEPS - 1), 0)


@inline
def window(batch: Batch, x: int) -> Lanes:
    """The three steps between the four columns from x on, as one number."""
    first_two = _clipped_step(batch, x) * STEPS + _clipped_step(batch, x + 1)
    return first_two * STEPS + _clipped_step(batch, x + 2)


@inline
def pair(major: Lanes, minor: Lanes, minor_values: int) -> Lanes:
    """Two numbers as one. The second is clipped to its range."""
    return major * minor_values + minimum(maximum(minor, 0), minor_values - 1)


@inline
def row_gaps(batch: Batch, y: Lanes, rows: int) -> Lanes:
    """Two bits for each of some rows from y up: whether it lacks one, two or three cells, or more."""
    three = load(batch.gaps, 2)
    mask = (1 << rows) - 1
    low_bits = ((load(batch.gaps, 0) | three) >> y) & mask
    high_bits = ((load(batch.gaps, 1) | three) >> y) & mask
    return (high_bits << rows) | low_bits


@inline
def surface(batch: Batch, x: int) -> Lanes:
    """The four cells on either side of a column's top, and the gaps of two rows there."""
    height = load(batch.heights, x)
    left = (column(batch, x - 1) >> height) & 15
    right = (column(batch, x + 1) >> height) & 15
    return (row_gaps(batch, height, 2) << 8) | (left << 4) | right


@inline
def bag_before(queue: int, bag: int) -> int:
    """What was left of the bag before the queue was dealt: put its pieces back, last first."""
    for place in range(_LONGEST_QUEUE - 1, -1, -1):
        piece = front_of(queue >> (QUEUE_BITS * place))
        if piece:
            bit = 1 << (piece - 1)
            bag = bit if bag & bit else bag | bit  # a bag holds a piece once, so this one ended another
    return bag or ALL_PIECES


@inline
def pieces_after(batch: Batch, position: Position) -> tuple[Lanes, Lanes]:
    """The held piece after each move, and what is left of the bag if no preview is looked at."""
    queue = position.queue >> QUEUE_BITS
    kept = position.hold
    if not kept:  # an empty hold offers the same choices as one with the next piece in it
        kept = front_of(queue) or _STAND_IN
        queue >>= QUEUE_BITS
    hold = where(load(batch.moves, 0) & HOLD_FLAG, front_of(position.queue), kept)
    return hold, words(bag_before(queue, position.bag))
