"""Every place that a piece can come to rest by shifts, falls and turns.

A flood fill over all places at once: each round presses every key in every place that has been reached.
Usually the stack is low and the piece is well above it. Then the fill starts from the straight drops, in
grids of half the size.
"""

from typing import Any, TypeAlias

import numpy as np

from tetris_core.rules.pieces import ORIENTATIONS, Piece
from tetris_kernels.jit.bits import clear_lowest, isolate_lowest
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.grids import LOW_ROWS, TALL_ROWS, WORD_BITS, low_grid, store_grid, tall_grid
from tetris_kernels.jit.simd import (
    LANES,
    Lanes,
    Same,
    any_lane,
    count_bits,
    lane_mask,
    lane_numbers,
    load,
    lowest_bit,
    where,
)
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.constants import ROTATION, SPINS, WIDTH
from tetris_kernels.movegen.encoding import (
    FULL,
    MINI,
    SPIN_SHIFT,
    T_PIECE,
    X_SHIFT,
    Y_SHIFT,
    piece_of,
    rotation_of,
    spin_of,
    x_of,
    y_of,
)
from tetris_kernels.movegen.places import (
    alone_in,
    beyond,
    drop,
    everywhere,
    free_places,
    full_if_spun,
    half_turns,
    landings,
    outside,
    overlap,
    quarter_turns,
    resting,
    sink,
    spins_among,
    step_left,
    step_right,
    union,
)
from tetris_kernels.movegen.position import MoveList, Position
from tetris_kernels.movegen.tables import AT_ORIGIN, TURNED_ANTICLOCKWISE

Places: TypeAlias = Same  # a grid for each rotation, all low or all tall

LANDED, SPUN, FULL_IF_SPUN = range(3)

CENTRES = np.array([[(0, 0)] * 4] + [[each.centre for each in ORIENTATIONS[piece]] for piece in Piece])

# A move is the sum of two entries: one for its orientation, and one for its bit in a word of a stored grid.
_CENTRED = AT_ORIGIN - (CENTRES[..., 0] << X_SHIFT) - (CENTRES[..., 1] << Y_SHIFT)
_BITS = np.arange(WORD_BITS, dtype=np.uint32)
_PLACE_OF_BIT = np.array(
    [((_BITS // rows) << X_SHIFT) + ((_BITS % rows) << Y_SHIFT) for rows in (LOW_ROWS, TALL_ROWS)]
)
# A kick lifts a piece by this much at most, so one that touches a low stack stays inside a low grid.
_LIFT = max(2, ROTATION.tallest_kick)
LOW_STACK = LOW_ROWS - 1 - _LIFT
OPEN_SKY = ROTATION.turning_room + _LIFT  # so far above the stack, a piece reaches every column and rotation
_SPINNING_PIECES = sum(1 << piece for piece in Piece if SPINS.can_spin(piece))
_T_CORNERS = SPINS.t_corners
_ONLY_T_SPINS = not SPINS.immobile


class Landings(Record):
    words: Any = array(np.int64, 3, 4, LANES)  # stored grids, by kind and rotation


@inline
def keep(places: Places, landings: Landings, kind: int) -> None:
    store_grid(landings.words, 4 * kind, places[0])
    store_grid(landings.words, 4 * kind + 1, places[1])
    store_grid(landings.words, 4 * kind + 2, places[2])
    store_grid(landings.words, 4 * kind + 3, places[3])


@inline
def _well_words(rows: int) -> int:
    return (WIDTH * rows + WORD_BITS - 1) // WORD_BITS


@inline
def append_landed(landings: Landings, rows: int, listed: MoveList, piece: int, flag: int) -> None:
    """List the landings by rotation, then x, then y. The grids that were kept had this many rows."""
    count = np.uint64(listed.count)  # an unsigned index needs no test for Python's negative ones
    for rotation in range(4):
        for word in range(_well_words(rows)):
            move = _CENTRED[piece, rotation] + ((word * WORD_BITS // rows) << X_SHIFT) + flag
            landed = landings.words[LANDED, rotation, word]
            while landed:
                listed.moves[count] = move + _PLACE_OF_BIT[rows // TALL_ROWS, lowest_bit(landed)]
                count += np.uint64(1)
                landed = clear_lowest(landed)
    listed.count = int(count)


@inline
def _mark_spins(landings: Landings, rows: int, listed: MoveList, first: int) -> None:
    """Add the spins to the moves listed from index `first` on. Counting the landings before one finds it."""
    for rotation in range(4):
        for word in range(_well_words(rows)):
            landed = landings.words[LANDED, rotation, word]
            spun = landings.words[SPUN, rotation, word] & landed
            while spun:
                bit = isolate_lowest(spun)
                spun ^= bit
                spin = FULL if landings.words[FULL_IF_SPUN, rotation, word] & bit else MINI
                listed.moves[first + count_bits(landed & (bit - 1))] |= spin << SPIN_SHIFT
            first += count_bits(landed)


class Flood(Record):
    landings: Landings
    straight: bool  # turn, slide and drop, in that order
    instant_gravity: bool
    half_turns: bool
    spins: bool


@inline
def _shift(reached: Places, free: Places, steerable: Places) -> Places:
    """Add a step to either side, and the fall from there."""
    moving = overlap(reached, steerable)
    shifted = union(step_left(moving, free), step_right(moving, free))
    return sink(union(reached, shifted), free)


@inline
def _turn(places: Places, free: Places, piece: int, may_half_turn: bool) -> Places:
    turned = quarter_turns(piece, places, free)
    if may_half_turn:
        turned = union(turned, half_turns(piece, places, free))
    return turned


@inline
def _fill(
    reached: Places, free: Places, steerable: Places, wanted: Places, piece: int, may_half_turn: bool
) -> Places:
    """Go on until all the wanted places are reached, or a round finds nothing. Keys act where `steerable`."""
    reached = _shift(_shift(reached, free, steerable), free, steerable)
    while any_lane(beyond(wanted, reached)):
        before = reached
        # This adds nothing. It keeps LLVM from preparing every kick for a loop that seldom runs twice.
        free = union(free, reached)
        turned = _turn(overlap(reached, steerable), free, piece, may_half_turn)
        reached = _shift(sink(union(reached, turned), free), free, steerable)
        if not any_lane(beyond(reached, before)):
            break
    return reached


@inline
def is_low(columns: Lanes, start: int) -> bool:
    """Whether the stack is low enough for a low grid, and far enough under the piece."""
    rows = min(LOW_STACK, y_of(start) - OPEN_SKY)
    return rows >= 0 and not lane_mask(columns >> rows) & ((1 << WIDTH) - 1)


@inline
def fill_from_sky(free: Places, piece: int, spins: bool, may_half_turn: bool) -> Places:
    """Flood from the straight drops. Without spins, it ends once all resting places are reached."""
    wanted = free if spins else resting(free, free)
    return _fill(drop(free), free, everywhere(free), wanted, piece, may_half_turn)


@inline
def spinning_piece(flood: Flood, piece: int) -> int:
    """The piece, or 0 if it cannot spin. Where only a T can, LLVM then leaves out the other pieces' kicks."""
    if not (flood.spins and (_SPINNING_PIECES >> piece) & 1):
        return 0
    return T_PIECE if _ONLY_T_SPINS else piece


@routine
def _append_low(flood: Flood, position: Position, listed: MoveList, piece: int, flag: int) -> None:
    spinner = spinning_piece(flood, piece)
    filled = low_grid(load(position.columns, 0))
    free = free_places(piece, filled)
    # Only a turn can lead to a place that allows no move. So just a T's corners need to know how it came.
    by_corners = _T_CORNERS and spinner == T_PIECE
    reached = fill_from_sky(free, piece, by_corners, flood.half_turns)
    keep(landings(piece, reached, free), flood.landings, LANDED)
    first = listed.count
    append_landed(flood.landings, LOW_ROWS, listed, piece, flag)
    if spinner:
        turned = _turn(reached, free, T_PIECE, flood.half_turns) if by_corners else reached
        keep(spins_among(spinner, filled, turned, free), flood.landings, SPUN)
        keep(full_if_spun(spinner, filled, reached, free), flood.landings, FULL_IF_SPUN)
        _mark_spins(flood.landings, LOW_ROWS, listed, first)


@inline
def _settle(places: Places, free: Places, flood: Flood) -> Places:
    """Where the places are by the time of the next key."""
    return resting(sink(places, free), free) if flood.instant_gravity else places


@inline
def _slide(places: Places, free: Places, flood: Flood) -> Places:
    """All that shifting one way reaches. At instant gravity, the way back can end somewhere else."""
    left = places
    right = places
    for _ in range(WIDTH - 1):
        left = _settle(step_left(left, free), free, flood)
        right = _settle(step_right(right, free), free, flood)
        places = union(places, union(left, right))
    return places


@routine
def _append_tall(flood: Flood, position: Position, listed: MoveList, start: int, flag: int) -> None:
    piece = piece_of(start)
    rotation = rotation_of(start)
    filled = tall_grid(load(position.columns, 0))
    free = free_places(piece, filled)
    x = x_of(start) + CENTRES[piece, rotation, 0]
    y = y_of(start) + CENTRES[piece, rotation, 1]
    origin = overlap(alone_in(rotation, tall_grid(where(lane_numbers() == x, 1 << y, 0))), free)
    may_half_turn = flood.half_turns and not flood.straight
    if flood.straight:  # once either way, or twice clockwise, and before any shift
        turnable = outside(rotation, free)
        turning = origin
        turned = origin
        for _ in range(2):
            turning = union(origin, outside(TURNED_ANTICLOCKWISE[piece, rotation], turned))
            turned = _settle(quarter_turns(piece, turning, turnable), free, flood)
        reached = sink(_slide(union(origin, turned), free, flood), free)
    else:
        turnable = free
        steerable = resting(free, free) if flood.instant_gravity else free
        reached = _fill(sink(origin, free), free, steerable, free, piece, may_half_turn)
        turning = overlap(reached, steerable)
    keep(landings(piece, reached, free), flood.landings, LANDED)
    first = listed.count
    append_landed(flood.landings, TALL_ROWS, listed, piece, flag)
    spinner = spinning_piece(flood, piece)
    if spinner:
        spun = _turn(turning, turnable, spinner, may_half_turn)
        spun = union(spun, origin) if spin_of(start) else spun
        full = full_if_spun(spinner, filled, turning, turnable)
        keep(spins_among(spinner, filled, spun, free), flood.landings, SPUN)
        keep(union(full, origin) if spin_of(start) == FULL else full, flood.landings, FULL_IF_SPUN)
        _mark_spins(flood.landings, TALL_ROWS, listed, first)


@inline
def append_reachable(flood: Flood, position: Position, listed: MoveList, start: int, flag: int) -> None:
    """Add every resting place to the list, each set of cells once, with the best spin that it can have."""
    if not (flood.straight or flood.instant_gravity) and is_low(load(position.columns, 0), start):
        _append_low(flood, position, listed, piece_of(start), flag)
    else:
        _append_tall(flood, position, listed, start, flag)
