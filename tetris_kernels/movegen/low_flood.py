"""The flood fill for the usual case: a low stack, with the piece well above it and free to move.

It finds what flood.py does, in a tenth of the time. Each rotation's places fit one grid, and a place is
that of the piece's centre, where all pieces but the I have the same kicks.
"""

from collections import defaultdict
from functools import reduce
from operator import and_, or_
from typing import Any

import numpy as np

from tetris_core.game.movement import Placement
from tetris_core.game.pieces import FIFTH_KICK, KICKS, ORIENTATIONS, T_CORNERS, WIDTH, Cells, Piece
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.grids import (
    COLUMNS_PER_WORD,
    GRID_ROWS,
    WORDS_PER_GRID,
    Grid,
    Grids,
    HeldGrids,
    any_set,
    store_grids,
    to_grid,
    unrolled,
)
from tetris_kernels.jit.simd import LANES, Lanes, count_bits, lane_mask, load, lowest_bit
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.encoding import (
    FULL,
    MINI,
    SPIN_SHIFT,
    T_PIECE,
    X_SHIFT,
    Y_SHIFT,
    encode,
    y_of,
)
from tetris_kernels.movegen.position import MoveList, Position

# A kick lifts a piece by two rows at most, so one that touches such a stack stays inside the grid.
LOW_STACK = GRID_ROWS - 3
OPEN_SKY = 4  # this far above the stack, a piece can reach every column in every rotation

_ROTATIONS = range(4)
_I_PIECE = int(Piece.I)
_WELL_WORDS = -(-WIDTH // COLUMNS_PER_WORD)


def _place(x: int, y: int) -> int:
    return (x << X_SHIFT) + (y << Y_SHIFT)


# A move is the sum of two entries: one for its orientation, and one for its bit in a word of a stored grid.
_CENTRED = np.zeros((len(Piece) + 1, 4), np.int64)
for _piece in Piece:
    for _rotation, _orientation in enumerate(ORIENTATIONS[_piece]):
        _CENTRED[_piece, _rotation] = encode(Placement(_piece, _rotation, 0, 0)) - _place(
            *_orientation.centre
        )
_PLACE_OF_BIT = np.array([_place(*divmod(bit, GRID_ROWS)) for bit in range(64)], np.uint32)


class LowFlood(Record):
    """Stored grids, by rotation."""

    landed: Any = array(np.int64, 4, WORDS_PER_GRID)
    spun: Any = array(np.int64, 4, WORDS_PER_GRID)  # the T-spins among them
    full: Any = array(np.int64, 4, WORDS_PER_GRID)  # those of the T-spins that are no minis


def _from_centre(piece: Piece, rotation: int, cells: Cells) -> Cells:
    centre_x, centre_y = ORIENTATIONS[piece][rotation].centre
    return tuple((x - centre_x, y - centre_y) for x, y in cells)


def _kicks(piece: Piece, rotation: int, turned: int) -> Cells:
    """How the centre moves in each test."""
    old_x, old_y = ORIENTATIONS[piece][rotation].centre
    new_x, new_y = ORIENTATIONS[piece][turned].centre
    tests = KICKS[piece, rotation, (turned - rotation) % 4]
    return tuple((dx - old_x + new_x, dy - old_y + new_y) for dx, dy in tests)


def _sink(places: Grid, free: Grid) -> Grid:
    """The carry fall: adding a place to its run of free places clears the run from there down."""
    return places | (free & ~(free + places))


def _resting(places: Grid, free: Grid) -> Grid:
    return places & ~free.moved(0, 1)


def _arrivals(piece: Piece, reached: Grids, free: Grids, turned: int, first_test: int = 0) -> Grid:
    """The places of one rotation that a turn leads to, each by the first kick that fits."""
    sources = defaultdict(list)  # rotations with the same kicks are turned together
    for rotation in ((turned - 1) % 4, (turned + 1) % 4):
        sources[_kicks(piece, rotation, turned)].append(reached[rotation])
    kicked = defaultdict(list)  # by dx, since moving the columns costs more than moving the rows
    for kicks, places in sources.items():
        untested = reduce(or_, places)
        for test, (dx, dy) in enumerate(kicks):
            fits = free[turned].moved(-dx, -dy)
            if test >= first_test:
                kicked[dx].append((untested & fits).moved(0, dy))
            untested &= ~fits
    return reduce(or_, (reduce(or_, places).moved(dx, 0) for dx, places in kicked.items()))


def _turn(piece: Piece, reached: Grids, free: Grids) -> Grids:
    more = list(reached)
    for turned in (1, 3, 0, 2):
        more[turned] = _sink(more[turned] | _arrivals(piece, tuple(more), free, turned), free[turned])
    return tuple(more)


@unrolled
def _turn_i(reached: Grids, free: Grids) -> Grids:
    return _turn(Piece.I, reached, free)


@unrolled
def _turn_other(reached: Grids, free: Grids) -> Grids:
    return _turn(Piece.T, reached, free)


@unrolled
def _free_places(piece: Piece, filled: Grid) -> Grids:
    free = []
    for rotation, orientation in enumerate(ORIENTATIONS[piece]):
        cells = _from_centre(piece, rotation, orientation.cells)
        inside = reduce(and_, ((~filled).moved(-dx, -dy) for dx, dy in cells))
        left, bottom = orientation.centre
        columns = range(left, left + WIDTH + 1 - orientation.width)
        rows = range(GRID_ROWS + 1 + bottom - orientation.height, GRID_ROWS)
        sticking_out = filled.only((x, y) for x in columns for y in rows)
        # No turn moves an O, so its first rotation stands for all.
        free.append(filled.only(()) if piece is Piece.O and rotation else inside | sticking_out)
    return tuple(free)


@unrolled
def _drop(free: Grids) -> Grids:
    top_row = free[0].only((x, GRID_ROWS - 1) for x in range(LANES))
    return tuple(room & ~(room + top_row) for room in free)


@unrolled
def _shift(reached: Grids, free: Grids) -> Grids:
    """One step to either side, and the fall from there."""
    return tuple(
        _sink(places | ((places.moved(1, 0) | places.moved(-1, 0)) & room), room)
        for places, room in zip(reached, free, strict=True)
    )


@unrolled
def _beyond(some: Grids, others: Grids) -> Grid:
    """The places that are among the first grids alone, in any rotation."""
    return reduce(or_, (one & ~other for one, other in zip(some, others, strict=True)))


@unrolled
def _landings(piece: Piece, reached: Grids, free: Grids) -> Grids:
    """Each set of cells once, in its lowest rotation."""
    landed = list(map(_resting, reached, free))
    for rotation, orientation in enumerate(ORIENTATIONS[piece]):
        if orientation.twin != rotation:
            x, y = orientation.centre
            twin_x, twin_y = ORIENTATIONS[piece][orientation.twin].centre
            landed[rotation] &= ~landed[orientation.twin].moved(x - twin_x, y - twin_y)
    return tuple(landed)


def _t_corners(filled: Grid, rotation: int) -> list[Grid]:
    """For each corner, the places of a T at which it is filled, or is wall or floor. The front two first."""
    return [~(~filled).moved(-dx, -dy) for dx, dy in _from_centre(Piece.T, rotation, T_CORNERS[rotation])]


@unrolled
def _t_spins(filled: Grid, reached: Grids, free: Grids) -> Grids:
    a, b, c, d = _t_corners(filled, 0)
    cornered = (a & b & (c | d)) | (c & d & (a | b))
    return tuple(
        _resting(cornered & _arrivals(Piece.T, reached, free, rotation), free[rotation])
        for rotation in _ROTATIONS
    )


@unrolled
def _full_if_spun(filled: Grid, reached: Grids, free: Grids) -> Grids:
    full = []
    for rotation in _ROTATIONS:
        front_left, front_right, _, _ = _t_corners(filled, rotation)
        full.append((front_left & front_right) | _arrivals(Piece.T, reached, free, rotation, FIFTH_KICK))
    return tuple(full)


@inline
def is_low(columns: Lanes, start: int) -> bool:
    """Whether the stack is low enough for a grid, and far enough under the piece."""
    rows = min(LOW_STACK, y_of(start) - OPEN_SKY)
    return rows >= 0 and not lane_mask(columns >> rows) & ((1 << WIDTH) - 1)


@inline
def _reach(piece: int, free: HeldGrids) -> HeldGrids:
    """It ends at once if no free place lies under an overhang."""
    reached: HeldGrids = _shift(_shift(_drop(free), free), free)
    while any_set(_beyond(free, reached)):
        before = reached
        reached = _turn_i(reached, free) if piece == _I_PIECE else _turn_other(reached, free)
        reached = _shift(reached, free)
        if not any_set(_beyond(reached, before)):
            break
    return reached


@inline
def low_landings(columns: Lanes, piece: int) -> HeldGrids:
    free = _free_places(piece, to_grid(columns))
    landed: HeldGrids = _landings(piece, _reach(piece, free), free)
    return landed


@inline
def _mark_spins(flood: LowFlood, listed: MoveList, first: int) -> None:
    """A move's place in the list is the number of landings before it."""
    for rotation in range(4):
        for word in range(_WELL_WORDS):
            landed = flood.landed[rotation, word]
            spun = flood.spun[rotation, word]
            while spun:
                bit = spun & -spun
                spun ^= bit
                spin = FULL if flood.full[rotation, word] & bit else MINI
                listed.moves[first + count_bits(landed & (bit - 1))] |= spin << SPIN_SHIFT
            first += count_bits(landed)


@routine
def append_low(
    flood: LowFlood, position: Position, listed: MoveList, piece: int, flag: int, spins: bool
) -> None:
    """Add every resting place to the list, by rotation, x and y. The stack must be low."""
    filled = to_grid(load(position.columns, 0))
    free = _free_places(piece, filled)
    reached = _reach(piece, free)
    store_grids(flood.landed, _landings(piece, reached, free))
    first = listed.count
    count = np.uint64(first)  # an unsigned index needs no test for Python's negative ones
    for rotation in range(4):
        for word in range(_WELL_WORDS):
            move = _CENTRED[piece, rotation] + ((word * COLUMNS_PER_WORD) << X_SHIFT) + flag
            landed = flood.landed[rotation, word]
            while landed:
                listed.moves[count] = move + _PLACE_OF_BIT[lowest_bit(landed)]
                count += np.uint64(1)
                landed &= landed - 1
    listed.count = int(count)
    if spins and piece == T_PIECE:
        store_grids(flood.spun, _t_spins(filled, reached, free))
        store_grids(flood.full, _full_if_spun(filled, reached, free))
        _mark_spins(flood, listed, first)
