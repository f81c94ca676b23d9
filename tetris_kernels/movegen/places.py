"""What each key does to all the places of a piece at once, with a grid of places for each rotation.

A place is that of the piece's centre, since there all pieces but the I and the O have the same kicks.
tetris_core/game/placements.py does the same in plain Python.
"""

from collections import defaultdict
from enum import IntEnum
from functools import reduce
from operator import and_, or_

from tetris_core.rules.pieces import (
    FIFTH_KICK,
    HIGHEST_Y,
    KICKS,
    ORIENTATIONS,
    T_CORNERS,
    WIDTH,
    Cells,
    Piece,
)
from tetris_kernels.jit.grids import Grid, Grids, unrolled

_QUARTER_TURNS = (1, 3)
_HALF_TURN = (2,)


class KickTable(IntEnum):
    """By the number of a piece that has it."""

    I = Piece.I  # noqa: E741
    O = Piece.O  # noqa: E741
    OTHERS = Piece.T


class Rotation(IntEnum):
    NORTH = 0
    EAST = 1
    SOUTH = 2
    WEST = 3


def _from_centre(piece: Piece, rotation: int, cells: Cells) -> Cells:
    centre_x, centre_y = ORIENTATIONS[piece][rotation].centre
    return tuple((x - centre_x, y - centre_y) for x, y in cells)


def _kicks(table: KickTable, rotation: int, turns: int) -> Cells:
    """How the centre moves in each test."""
    piece = Piece(table)
    old_x, old_y = ORIENTATIONS[piece][rotation].centre
    new_x, new_y = ORIENTATIONS[piece][(rotation + turns) % 4].centre
    return tuple((dx - old_x + new_x, dy - old_y + new_y) for dx, dy in KICKS[piece, rotation, turns])


def _sink(places: Grid, free: Grid) -> Grid:
    """The carry fall: adding a place to its run of free places clears the run from there down."""
    return places | (free & ~(free + places))


def _resting(places: Grid, free: Grid) -> Grid:
    return places & ~free.moved(0, 1)


def _arrivals(
    table: KickTable, places: Grids, free: Grids, turned: int, ways: tuple[int, ...], first_test: int = 0
) -> Grid:
    """The places of one rotation that these turns lead to, each by the first kick that fits."""
    sources = defaultdict(list)  # rotations with the same kicks are turned together
    for turns in ways:
        rotation = (turned - turns) % 4
        sources[_kicks(table, rotation, turns)].append(places[rotation])
    kicked = defaultdict(list)  # by dx, since moving the columns costs more than moving the rows
    for kicks, grids in sources.items():
        untested = reduce(or_, grids)
        for test, (dx, dy) in enumerate(kicks):
            fits = free[turned].moved(-dx, 0).moved(0, -dy)
            if test >= first_test:
                kicked[dx].append((untested & fits).moved(0, dy))
            untested &= ~fits
    return reduce(or_, (reduce(or_, grids).moved(dx, 0) for dx, grids in kicked.items()))


@unrolled
def free_places(piece: Piece, filled: Grid) -> Grids:
    """Where no cell meets the stack, a wall or the floor. Nothing may be filled near the grid's top."""
    empty = ~filled
    free = []
    for rotation, orientation in enumerate(ORIENTATIONS[piece]):
        cells = _from_centre(piece, rotation, orientation.cells)
        inside = reduce(and_, (empty.moved(-dx, 0).moved(0, -dy) for dx, dy in cells))
        left, bottom = orientation.centre
        columns = range(left, left + WIDTH + 1 - orientation.width)
        sticking_out = filled.band(range(filled.rows + 1 + bottom - orientation.height, filled.rows), columns)
        allowed = filled.band(range(min(filled.rows, HIGHEST_Y + 1 + bottom)))
        free.append((inside | sticking_out) & allowed)
    return tuple(free)


@unrolled
def everywhere(like: Grids) -> Grids:
    return tuple(grid.band(range(grid.rows)) for grid in like)


@unrolled
def alone_in(rotation: Rotation, places: Grid) -> Grids:
    return tuple(places if each is rotation else places.band(()) for each in Rotation)


@unrolled
def outside(rotation: Rotation, places: Grids) -> Grids:
    return tuple(places[each].band(()) if each is rotation else places[each] for each in Rotation)


@unrolled
def union(some: Grids, others: Grids) -> Grids:
    return tuple(map(or_, some, others))


@unrolled
def overlap(some: Grids, others: Grids) -> Grids:
    return tuple(map(and_, some, others))


@unrolled
def beyond(some: Grids, others: Grids) -> Grid:
    """The places that are among the first grids alone, in any rotation."""
    return reduce(or_, (one & ~other for one, other in zip(some, others, strict=True)))


@unrolled
def sink(places: Grids, free: Grids) -> Grids:
    """The places, and all that they fall through."""
    return tuple(map(_sink, places, free))


@unrolled
def resting(places: Grids, free: Grids) -> Grids:
    return tuple(map(_resting, places, free))


@unrolled
def drop(free: Grids) -> Grids:
    """All that a piece falls through from the grid's top row."""
    return tuple(room & ~(room + room.band([room.rows - 1])) for room in free)


@unrolled
def step_left(places: Grids, free: Grids) -> Grids:
    return tuple(each.moved(-1, 0) & room for each, room in zip(places, free, strict=True))


@unrolled
def step_right(places: Grids, free: Grids) -> Grids:
    return tuple(each.moved(1, 0) & room for each, room in zip(places, free, strict=True))


@unrolled
def quarter_turns(table: KickTable, places: Grids, free: Grids) -> Grids:
    return tuple(_arrivals(table, places, free, turned, _QUARTER_TURNS) for turned in Rotation)


@unrolled
def half_turns(table: KickTable, places: Grids, free: Grids) -> Grids:
    return tuple(_arrivals(table, places, free, turned, _HALF_TURN) for turned in Rotation)


@unrolled
def landings(piece: Piece, reached: Grids, free: Grids) -> Grids:
    """The places that rest: each set of cells once, in its lowest rotation."""
    landed = list(map(_resting, reached, free))
    for rotation, orientation in enumerate(ORIENTATIONS[piece]):
        for lower, twin in enumerate(ORIENTATIONS[piece][:rotation]):
            if twin.cells == orientation.cells:
                right = orientation.centre[0] - twin.centre[0]
                up = orientation.centre[1] - twin.centre[1]
                landed[rotation] &= ~landed[lower].moved(right, up)
    return tuple(landed)


def _t_corners(filled: Grid, rotation: int) -> list[Grid]:
    """For each corner, the places of a T at which it is filled, or is wall or floor. The front two first."""
    corners = _from_centre(Piece.T, rotation, T_CORNERS[rotation])
    return [~(~filled).moved(-dx, 0).moved(0, -dy) for dx, dy in corners]


@unrolled
def t_spins(filled: Grid, turned: Grids) -> Grids:
    """Those of the places that a T has turned into which have three corners filled."""
    a, b, c, d = _t_corners(filled, Rotation.NORTH)
    cornered = (a & b & (c | d)) | (c & d & (a | b))
    return tuple(places & cornered for places in turned)


@unrolled
def full_if_spun(filled: Grid, places: Grids, free: Grids) -> Grids:
    """Where a spin from the places is no mini: both front corners are filled, or it took the fifth kick."""
    full = []
    for turned in Rotation:
        front_left, front_right, _, _ = _t_corners(filled, turned)
        by_fifth_kick = _arrivals(KickTable.OTHERS, places, free, turned, _QUARTER_TURNS, FIFTH_KICK)
        full.append((front_left & front_right) | by_fifth_kick)
    return tuple(full)
