"""Whether a tile can be played now: its gaps are cleared, it rests on something, and a piece can get there.

Pieces come from open sky above the field. tetris_core/game/reach.py is the same flood on a whole well.
"""

from typing import Any

import numpy as np

from tetris_core.rules.pieces import STANDARD_WIDTH, Piece
from tetris_core.rules.rotation import HALF_TURN
from tetris_core.rules.spins import Spin
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import count_bits, lowest_bit, mix
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.constants import SPINS
from tetris_kernels.search.perfect_clear.tables import (
    BETWEEN_WALLS,
    CORNERS,
    FIELD_CELLS,
    FIELD_ROWS,
    FIRST_COLUMN,
    KICK_LEAVES,
    KICK_SHIFT,
    KICK_STAYS,
    KICK_TESTS,
    LAST_COLUMN,
    OFFSETS,
    TILES,
    TOP_ROW,
    TURNED,
    TWIN,
)

UNPLAYABLE = -1
T_PIECE = int(Piece.T)

_FLOOD_SLOTS = 1 << 13
_FRONT_CORNERS = 0b11
_ANY_TEST = -1
_FULL_KICK = KICK_TESTS if SPINS.full_kick is None else SPINS.full_kick
_NO_SPIN = int(Spin.NONE)
_MINI_SPIN = int(Spin.MINI)
_FULL_SPIN = int(Spin.FULL)


class ReachEntry(Record):
    """Where one piece can get to on one field."""

    key: int  # the field, and above it the piece
    round: int
    reached: Any = array(np.int64, 4)  # by rotation


class FieldReach(Record):
    steered: bool  # if not, pieces only drop straight
    half_turns: bool
    round: int  # counts the searches, so that nothing has to be wiped between them
    free: Any = array(np.int64, 4)  # by rotation, the places where the piece in hand fits
    floods: Any = array(ReachEntry, _FLOOD_SLOTS)  # many tilings pass through the same field


@inline
def full_rows(filled: int) -> int:
    """The first bit of each. Every step lengthens the run of cells that a bit vouches for: 2, 4, 8, 10."""
    filled &= filled >> 1
    filled &= filled >> 2
    filled &= filled >> 4
    filled &= filled >> 2
    return filled & FIRST_COLUMN


@inline
def without_rows(filled: int, rows: int) -> int:
    while rows:
        below = (rows & -rows) - 1
        filled = (filled & below) | ((filled >> STANDARD_WIDTH) & ~below)
        rows = (rows & (rows - 1)) >> STANDARD_WIDTH
    return filled


@inline
def _shifted(places: int, distance: int) -> int:
    return places << distance if distance >= 0 else places >> -distance


@inline
def _spread(places: int, free: int) -> int:
    """All that shifts and falls reach from the places."""
    before = 0
    while places != before:
        before = places
        sideways = ((places << 1) & ~FIRST_COLUMN) | ((places >> 1) & ~LAST_COLUMN)
        places |= (sideways | (places >> STANDARD_WIDTH)) & free
    return places


@inline
def _find_free_places(reach: FieldReach, field: int, piece: int) -> None:
    for rotation in range(4):
        free = BETWEEN_WALLS[piece, rotation]
        for cell in range(4):
            free &= ~(field >> OFFSETS[piece, rotation, cell])
        reach.free[rotation] = free


@inline
def _kicked(reach: FieldReach, places: int, piece: int, rotation: int, turns: int, only_test: int) -> int:
    """Where a turn takes the places, by this kick test or by _ANY_TEST."""
    kicked = 0
    if turns == HALF_TURN and not reach.half_turns:
        return kicked
    free = reach.free[TURNED[piece, rotation, turns]]
    for test in range(KICK_TESTS):
        shift = KICK_SHIFT[piece, rotation, turns, test]
        fits = _shifted(free, -shift) & KICK_STAYS[piece, rotation, turns, test]
        if only_test in (_ANY_TEST, test):
            kicked |= _shifted(places & fits, shift)
        places &= ~(fits | KICK_LEAVES[piece, rotation, turns, test])
    return kicked


@routine
def _flood(reach: FieldReach, field: int, piece: int) -> int:
    """The slot of `floods` that holds the answer."""
    key = field | (piece << FIELD_CELLS)
    slot = mix(key) & (_FLOOD_SLOTS - 1)
    flood = reach.floods[slot]
    if flood.key == key and flood.round == reach.round:
        return slot
    flood.key = key
    flood.round = reach.round
    _find_free_places(reach, field, piece)
    for rotation in range(4):
        flood.reached[rotation] = reach.free[rotation] & TOP_ROW
    pending = 0b1111
    while pending:
        rotation = lowest_bit(pending)
        pending &= pending - 1
        flood.reached[rotation] = _spread(flood.reached[rotation], reach.free[rotation])
        for turns in range(1, 4):
            turned = TURNED[piece, rotation, turns]
            kicked = _kicked(reach, flood.reached[rotation], piece, rotation, turns, _ANY_TEST)
            if kicked & ~flood.reached[turned]:
                flood.reached[turned] |= kicked
                pending |= 1 << turned
    return slot


@inline
def _is_solid(field: int, x: int, y: int) -> bool:
    return (
        x < 0
        or x >= STANDARD_WIDTH
        or y < 0
        or (y < FIELD_ROWS and (field >> (STANDARD_WIDTH * y + x)) & 1 == 1)
    )


@routine
def best_spin(reach: FieldReach, field: int, rotation: int, x: int, y: int) -> int:
    """The most that a T can count as when it locks in this place."""
    corners = 0
    for corner in range(4):
        if _is_solid(field, x + CORNERS[rotation, corner, 0], y + CORNERS[rotation, corner, 1]):
            corners |= 1 << corner
    if count_bits(corners) < 3:
        return _NO_SPIN
    flood = reach.floods[_flood(reach, field, T_PIECE)]
    _find_free_places(reach, field, T_PIECE)
    by_any_test = 0
    by_full_kick = 0
    for before in range(4):
        for turns in range(1, 4):
            if TURNED[T_PIECE, before, turns] == rotation:
                by_any_test |= _kicked(reach, flood.reached[before], T_PIECE, before, turns, _ANY_TEST)
                if turns != HALF_TURN:
                    by_full_kick |= _kicked(reach, flood.reached[before], T_PIECE, before, turns, _FULL_KICK)
    place = 1 << (STANDARD_WIDTH * y + x)
    if not by_any_test & place:
        return _NO_SPIN
    return _FULL_SPIN if by_full_kick & place or (corners & _FRONT_CORNERS) == _FRONT_CORNERS else _MINI_SPIN


@inline
def row_now(tile: int, cleared: int) -> int:
    """The tile's lowest row, once the cleared rows are gone."""
    y: int = TILES[tile]["y"]
    return y - count_bits(cleared & ((1 << (STANDARD_WIDTH * y)) - 1))


@inline
def playable_rotation(reach: FieldReach, tile: int, filled: int, field: int, y: int) -> int:
    """Or UNPLAYABLE. `filled` still has its full rows; `field` does not, and there the tile is in row `y`."""
    found = TILES[tile]
    if found["gaps"] & ~filled:
        return UNPLAYABLE
    if y and not field & (found["shape"] << (STANDARD_WIDTH * (y - 1))):
        return UNPLAYABLE
    rotation: int = found["rotation"]
    if not field & (found["shadow"] << (STANDARD_WIDTH * y)):
        return rotation
    if not reach.steered:
        return UNPLAYABLE
    flood = reach.floods[_flood(reach, field, found["piece"])]
    place = 1 << (STANDARD_WIDTH * y + found["x"])
    if flood.reached[rotation] & place:
        return rotation
    opposite = rotation ^ 2
    if TWIN[found["piece"], opposite] == rotation and flood.reached[opposite] & place:
        return opposite
    return UNPLAYABLE
