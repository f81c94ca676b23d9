"""Listing the moves of a position."""

from tetris_core.rules.pieces import HIGHEST_Y
from tetris_kernels.jit.bits import clear_lowest
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import (
    LANES,
    any_lane,
    fitted,
    lane_mask,
    leading_zeros,
    load,
    lowest_bit,
    maximum,
    store,
    widen,
    zeros_like,
)
from tetris_kernels.jit.structs import Record
from tetris_kernels.movegen.constants import HAS_FRAMES, HAS_LOCK_OUT, ROTATION, WIDTH
from tetris_kernels.movegen.encoding import HOLD_FLAG, QUEUE_BITS, Y_SHIFT, front_of, y_of
from tetris_kernels.movegen.flood import Flood, append_reachable
from tetris_kernels.movegen.position import (
    TALLEST_PIECE,
    MoveList,
    Position,
    batches,
    ceiling,
    overlaps,
    piece_height,
    stack_height,
)
from tetris_kernels.movegen.tables import DROP_BATCHES, DROP_COUNT, DROPS, SPAWN_MOVE, SPAWN_ROW, UNDERSIDES
from tetris_kernels.movegen.taps import Pace, Taps, list_tapped

_FALLS_AT_ONCE = ROTATION.spawn.falls_at_once
_CLUTCH = ROTATION.spawn.clutch
_TURNING_ROOM = ROTATION.turning_room


class MoveGen(Record):
    """All that listing moves needs: the switches of the rules, and room to work in."""

    flood: Flood
    taps: Taps
    pace: Pace
    height: int
    steered: bool
    may_hold: bool


@inline
def at_spawn(piece: int, height: int) -> int:
    """Where the piece appears in a well of this height, before any fall."""
    return SPAWN_MOVE[piece] | (max(0, height + SPAWN_ROW[piece]) << Y_SHIFT)


@inline
def free_spawn(position: Position, piece: int, height: int) -> int:
    """Where the piece appears, which a clutch clear lets be higher than usual; 0 is a block out."""
    start = at_spawn(piece, ceiling(position, height))
    while overlaps(position, start):
        if not (_CLUTCH and position.combo and y_of(start) + position.risen < HIGHEST_Y):
            return 0
        start += 1 << Y_SHIFT
    return start


@inline
def spawn(movegen: MoveGen, position: Position, piece: int) -> int:
    """Where the piece starts, as a move; 0 is a block out."""
    if not movegen.steered:
        return at_spawn(piece, ceiling(position, movegen.height))
    start = free_spawn(position, piece, movegen.height)
    falls = _FALLS_AT_ONCE or movegen.flood.instant_gravity
    while falls and y_of(start) and not overlaps(position, start - (1 << Y_SHIFT)):
        start -= 1 << Y_SHIFT
        falls = movegen.flood.instant_gravity
    return start


@inline
def _keep_under(listed: MoveList, limit: int) -> None:
    """Take out the drops that stick out above the limit."""
    legal = 0
    for batch in range(batches(listed)):
        moves = load(listed.moves, batch)
        legal |= lane_mask(y_of(moves) + piece_height(moves) <= limit) << (batch * LANES)
    legal &= (1 << listed.count) - 1
    listed.count = 0
    while legal:
        listed.moves[listed.count] = listed.moves[lowest_bit(legal)]
        listed.count += 1
        legal = clear_lowest(legal)


@inline
def list_drops(position: Position, listed: MoveList, piece: int, limit: int) -> None:
    """Set the list to the straight drops from above the stack that stay under the limit."""
    store(listed.heights, 0, fitted(32 - leading_zeros(load(position.columns, 0)), listed.heights))
    listed.count = DROP_COUNT[piece]
    highest_y = zeros_like(UNDERSIDES)
    for batch in range(batches(listed)):
        table = piece * DROP_BATCHES + batch
        y = zeros_like(UNDERSIDES)
        for x in range(WIDTH):
            y = maximum(y, listed.heights[x] - load(UNDERSIDES, table * WIDTH + x))
        store(listed.moves, batch, load(DROPS, table) | (widen(y) << Y_SHIFT))
        highest_y = maximum(highest_y, y)
    if any_lane(highest_y + TALLEST_PIECE > limit):
        _keep_under(listed, limit)


@inline
def swapped_in(movegen: MoveGen, position: Position) -> int:
    """The piece that a hold would bring; 0 if there is no hold, or it cannot be seen."""
    if not movegen.may_hold or position.hold_spent:
        return 0
    return position.hold if position.hold else front_of(position.queue >> QUEUE_BITS)


@inline
def _has_open_sky(flood: Flood, position: Position, start: int) -> bool:
    return not flood.instant_gravity and y_of(start) >= stack_height(position) + _TURNING_ROOM


@routine
def list_moves(movegen: MoveGen, position: Position, listed: MoveList) -> int:
    """List the legal moves of the current piece, and of the one that a hold would bring."""
    flood = movegen.flood
    piece = front_of(position.queue)
    listed.count = 0
    fresh = spawn(movegen, position, piece)
    start = position.start if position.start else fresh
    if not start:
        return 0
    if HAS_FRAMES:
        list_tapped(movegen.taps, movegen.pace, position, listed, start)
        return listed.count
    if not movegen.steered:
        list_drops(position, listed, piece, movegen.height)
    elif flood.straight and start == fresh and _has_open_sky(flood, position, start):
        list_drops(position, listed, piece, 32)
    else:
        append_reachable(flood, position, listed, start, 0)
    other = swapped_in(movegen, position)
    if other and (position.hold != piece or start != fresh):  # else the hold would change nothing
        start = spawn(movegen, position, other)
        if start:
            append_reachable(flood, position, listed, start, HOLD_FLAG)
    return listed.count


@inline
def locks_out(move: int, height: int) -> bool:
    return HAS_LOCK_OUT and y_of(move) >= height
