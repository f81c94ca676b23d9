"""Listing the moves of a position, and playing one."""

from tetris_core.game.pieces import WIDTH
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import (
    LANES,
    Lanes,
    count_bits,
    lane_mask,
    lane_numbers,
    leading_zeros,
    load,
    lowest_bit,
    maximum,
    popcount,
    store,
    where,
    words,
)
from tetris_kernels.movegen.flood import append_reachable, stack_height
from tetris_kernels.movegen.tables import (
    AT_ORIGIN,
    DROP_BATCHES,
    DROP_COUNT,
    DROP_ROWS,
    DROPS,
    HOLD_FLAG,
    PIECE_SHIFT,
    QUEUE_BITS,
    SHAPE_BITS,
    SPAWN_COLUMN,
    SPIN_SHIFT,
    X_SHIFT,
    Y_SHIFT,
)
from tetris_kernels.search.buffers import Ply, Position, Search


@inline
def piece_column(moves: Lanes, x: Lanes) -> Lanes:
    """The cells that each move puts in column x. Left of the piece the shift is negative, which gives 0."""
    return (((moves & SHAPE_BITS) >> ((x << 2) - ((moves >> (X_SHIFT - 2)) & 60))) & 15) << (
        (moves >> Y_SHIFT) & 31
    )


@inline
def piece_height(moves: Lanes) -> Lanes:
    shape = moves & SHAPE_BITS
    return popcount((shape | (shape >> 4) | (shape >> 8)) & 15)


@inline
def overlaps(position: Position, move: int) -> bool:
    return lane_mask(piece_column(words(move), lane_numbers()) & load(position.columns, 0)) != 0


@inline
def at_spawn(piece: int, y: int) -> int:
    return AT_ORIGIN[piece, 0] | (SPAWN_COLUMN[piece] << X_SHIFT) | (y << Y_SHIFT)


@inline
def spawn(search: Search, position: Position, piece: int) -> int:
    """Where the piece starts, as a move; 0 is a block out."""
    start = at_spawn(piece, search.height)
    if not search.srs:
        return start
    if overlaps(position, start):
        return 0
    while (start >> Y_SHIFT) & 31 and not overlaps(position, start - (1 << Y_SHIFT)):
        start -= 1 << Y_SHIFT
        if not search.flood.instant_gravity:
            break
    return start


@inline
def list_drops(ply: Ply, piece: int, ceiling: int) -> None:
    """Set the ply's moves to the straight drops from above the stack that stay under the ceiling."""
    count = DROP_COUNT[piece]
    sticking_out = 0
    store(ply.moves, DROP_BATCHES, 32 - leading_zeros(load(ply.position.columns, 0)))
    for batch in range((count + LANES - 1) // LANES):
        table = (piece * DROP_BATCHES + batch) * DROP_ROWS
        y = words(0)
        for x in range(WIDTH):
            y = maximum(y, ply.moves[DROP_BATCHES * LANES + x] - load(DROPS, table + 1 + x))
        moves = load(DROPS, table)
        store(ply.moves, batch, moves | (y << Y_SHIFT))
        sticking_out |= lane_mask(y + piece_height(moves) > ceiling) << (batch * LANES)
    ply.count = count
    if sticking_out:
        legal = ~sticking_out & ((1 << count) - 1)
        ply.count = 0
        while legal:
            ply.moves[ply.count] = ply.moves[lowest_bit(legal)]
            ply.count += 1
            legal &= legal - 1


@inline
def swapped_in(search: Search, position: Position) -> int:
    """The piece that a hold would bring; 0 if there is no hold, or it cannot be seen."""
    if not search.may_hold or position.hold_spent:
        return 0
    return position.hold if position.hold else (position.queue >> QUEUE_BITS) & 7


@routine
def list_moves(search: Search, ply: Ply) -> int:
    """List the legal moves of the current piece, and of the one that a hold would bring."""
    position = ply.position
    flood = search.flood
    piece = position.queue & 7
    ply.count = 0
    fresh = spawn(search, position, piece)
    start = position.start if position.start else fresh
    if not start:
        return 0
    if not search.srs:
        list_drops(ply, piece, search.height)
    elif (
        flood.straight
        and not flood.instant_gravity
        and ((start >> Y_SHIFT) & 31) >= stack_height(position) + 2
    ):
        list_drops(ply, piece, 32)
    else:
        append_reachable(flood, ply, start, 0)
    other = swapped_in(search, position)
    if other and (position.hold != piece or start != fresh):  # else the hold would change nothing
        start = spawn(search, position, other)
        if start:
            append_reachable(flood, ply, start, HOLD_FLAG)
    return ply.count


@inline
def batch_of(ply: Ply, batch: int) -> Lanes:
    """16 of the ply's moves. The first move stands in for any past the last, so no lane is idle."""
    return where(lane_numbers() < ply.count - batch * LANES, load(ply.moves, batch), ply.moves[0])


@inline
def without_lowest_row(column: Lanes, rows: Lanes) -> Lanes:
    below = (rows - 1) & ~rows  # all ones if there is no such row
    return (column & below) | ((column >> 1) & ~below)


@inline
def queue_after(position: Position, move: int) -> int:
    takes_two = move & HOLD_FLAG and not position.hold
    return position.queue >> (2 * QUEUE_BITS if takes_two else QUEUE_BITS)


@routine
def play(before: Position, move: int, after: Position) -> int:
    """Lock a move and clear its lines. `after` may be `before`. Returns a bit for each row cleared."""
    columns = load(before.columns, 0) | piece_column(words(move), lane_numbers())
    y = (move >> Y_SHIFT) & 31
    cleared = 0
    for dy in range(4):
        cleared |= (lane_mask(~columns & (1 << (y + dy))) == 0) << (y + dy)
    rows = cleared
    while rows:
        columns = where(lane_numbers() < WIDTH, without_lowest_row(columns, words(rows)), columns)
        rows = (rows & (rows - 1)) >> 1
    store(after.columns, 0, columns)

    hold = before.queue & 7 if move & HOLD_FLAG else before.hold
    after.queue = queue_after(before, move)
    after.hold = hold
    after.hold_spent = 0
    after.bag = before.bag
    after.start = 0
    after.combo = before.combo + 1 if cleared else 0
    difficult = count_bits(cleared) == 4 or ((move >> SPIN_SHIFT) & 3) != 0
    after.back_to_back = difficult if cleared else before.back_to_back != 0
    return cleared


@inline
def piece_of(move: int) -> int:
    return (move >> PIECE_SHIFT) & 7


@inline
def copy_position(source: Position, target: Position) -> None:
    store(target.columns, 0, load(source.columns, 0))
    target.queue = source.queue
    target.hold = source.hold
    target.hold_spent = source.hold_spent
    target.bag = source.bag
    target.combo = source.combo
    target.back_to_back = source.back_to_back
    target.start = source.start
