"""Whether a tile can be played now: its gaps are cleared, it rests on something, and a piece can get there.

Pieces come from open sky above the field. tetris_core/game/reach.py is the same flood on a whole well.
"""

from itertools import product
from typing import Any

import numpy as np

from tetris_core.rules.pieces import ORIENTATIONS, STANDARD_WIDTH, Piece
from tetris_core.rules.rotation import HALF_TURN
from tetris_kernels.jit.bits import clear_lowest, isolate_lowest
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import count_bits, lowest_bit, mix
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.constants import ROTATION
from tetris_kernels.search.perfect_clear.tables import FIELD_CELLS, FIELD_ROWS, ROW, SLOTS, TILES, field_of

UNPLAYABLE = -1

_FLOOD_SLOTS = 1 << 13
KICK_TESTS = max(len(turn.kicks) for turn in ROTATION.turns.values())
TOP_ROW = ROW << (FIELD_CELLS - STANDARD_WIDTH)
FIRST_COLUMN = sum(1 << (STANDARD_WIDTH * y) for y in range(FIELD_ROWS))
LAST_COLUMN = FIRST_COLUMN << (STANDARD_WIDTH - 1)


def _columns(first: int, last: int) -> int:
    return field_of(product(range(max(0, first), min(STANDARD_WIDTH - 1, last) + 1), range(FIELD_ROWS)))


def _rows(first: int, last: int) -> int:
    return sum(ROW << (STANDARD_WIDTH * y) for y in range(max(0, first), min(FIELD_ROWS - 1, last) + 1))


# A place is the bit of the bottom-left corner of a piece's box. These are by piece and rotation.
OFFSETS = np.zeros((SLOTS, 4, 4), np.int64)  # from a place to each of the four cells
BETWEEN_WALLS = np.zeros((SLOTS, 4), np.int64)  # the places where the piece meets no wall
TWIN = np.zeros((SLOTS, 4), np.int64)

TURNED = np.zeros((SLOTS, 4, 4), np.int64)  # the new rotation, by piece, rotation and turns

# These are by piece, rotation, turns and test. A test that does not exist has no places.
KICK_SHIFT = np.zeros((SLOTS, 4, 4, KICK_TESTS), np.int64)
KICK_STAYS = np.zeros_like(KICK_SHIFT)  # the places from which the kick ends in the field
KICK_LEAVES = np.zeros_like(KICK_SHIFT)  # those from which it ends above it, where there is always room


def _fill_movement_tables(piece: Piece, rotation: int) -> None:
    orientation = ORIENTATIONS[piece][rotation]
    OFFSETS[piece, rotation] = [STANDARD_WIDTH * y + x for x, y in orientation.cells]
    BETWEEN_WALLS[piece, rotation] = _columns(0, STANDARD_WIDTH - orientation.width)
    TWIN[piece, rotation] = orientation.twin
    for turns in (1, 2, 3):
        turned, kicks = ROTATION.turns[piece, rotation, turns]
        TURNED[piece, rotation, turns] = turned
        last_x = STANDARD_WIDTH - ORIENTATIONS[piece][turned].width
        for test, (dx, dy) in enumerate(kicks):
            clear_of_walls = _columns(-dx, last_x - dx)
            KICK_SHIFT[piece, rotation, turns, test] = STANDARD_WIDTH * dy + dx
            KICK_STAYS[piece, rotation, turns, test] = clear_of_walls & _rows(-dy, FIELD_ROWS - 1 - dy)
            KICK_LEAVES[piece, rotation, turns, test] = clear_of_walls & _rows(FIELD_ROWS - dy, FIELD_ROWS)


for _piece in Piece:
    for _rotation in ROTATION.rotations[_piece]:
        _fill_movement_tables(_piece, _rotation)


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
    """Return the first bit of each full row. The ANDs lengthen the run that a bit vouches for to 10."""
    filled &= filled >> 1
    filled &= filled >> 2
    filled &= filled >> 4
    filled &= filled >> 2
    return filled & FIRST_COLUMN


@inline
def without_rows(filled: int, rows: int) -> int:
    while rows:
        below = isolate_lowest(rows) - 1
        filled = (filled & below) | ((filled >> STANDARD_WIDTH) & ~below)
        rows = clear_lowest(rows) >> STANDARD_WIDTH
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
def _kicked(reach: FieldReach, places: int, piece: int, rotation: int, turns: int) -> int:
    """Return where a turn takes the places, each by the first kick that fits."""
    kicked = 0
    if turns == HALF_TURN and not reach.half_turns:
        return kicked
    free = reach.free[TURNED[piece, rotation, turns]]
    for test in range(KICK_TESTS):
        shift = KICK_SHIFT[piece, rotation, turns, test]
        fits = _shifted(free, -shift) & KICK_STAYS[piece, rotation, turns, test]
        kicked |= _shifted(places & fits, shift)
        places &= ~(fits | KICK_LEAVES[piece, rotation, turns, test])
    return kicked


@routine
def _flood(reach: FieldReach, field: int, piece: int) -> int:
    """Flood the field for the piece, unless that is known. Return the slot of `floods` with the answer."""
    key = field | (piece << FIELD_CELLS)
    slot = mix(key) & (_FLOOD_SLOTS - 1)
    flood = reach.floods[slot]
    if flood.key == key and flood.round == reach.round:
        return slot
    flood.key = key
    flood.round = reach.round
    for rotation in range(4):
        free = BETWEEN_WALLS[piece, rotation]
        for cell in range(4):
            free &= ~(field >> OFFSETS[piece, rotation, cell])
        reach.free[rotation] = free
        flood.reached[rotation] = free & TOP_ROW
    pending = 0b1111
    while pending:
        rotation = lowest_bit(pending)
        pending = clear_lowest(pending)
        flood.reached[rotation] = _spread(flood.reached[rotation], reach.free[rotation])
        for turns in range(1, 4):
            turned = TURNED[piece, rotation, turns]
            kicked = _kicked(reach, flood.reached[rotation], piece, rotation, turns)
            if kicked & ~flood.reached[turned]:
                flood.reached[turned] |= kicked
                pending |= 1 << turned
    return slot


@inline
def row_now(tile: int, cleared: int) -> int:
    """The tile's lowest row, once the cleared rows are gone."""
    y: int = TILES[tile]["y"]
    return y - count_bits(cleared & ((1 << (STANDARD_WIDTH * y)) - 1))


@inline
def playable_rotation(reach: FieldReach, tile: int, filled: int, field: int, y: int) -> int:
    """Return the rotation in which the tile can be played now, or UNPLAYABLE.

    `filled` still has its full rows. `field` does not, and there the tile is in row `y`.
    """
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
