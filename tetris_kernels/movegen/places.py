"""What each key does to all the places of a piece at once, with a grid of places for each rotation.

A place is that of the piece's centre, since there most pieces have the same kicks, and share their code.
tetris_core/game/reach.py does the same in plain Python.
"""

from collections import defaultdict
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

from tetris_core.rules.pieces import HIGHEST_Y, ORIENTATIONS, T_CORNERS, Cells, Piece
from tetris_core.rules.rotation import ANTICLOCKWISE, CLOCKWISE, HALF_TURN
from tetris_kernels.jit.grids import Grid, Grids, unrolled, unrolled_for
from tetris_kernels.movegen.constants import ROTATION, SPINS, WIDTH

_ROTATIONS = range(4)
_EACH_ROTATION = {rotation: rotation for rotation in _ROTATIONS}
_EACH_PIECE = {piece: piece for piece in Piece}


class _CentredTurn(NamedTuple):
    old: int
    new: int
    kicks: Cells  # how the centre moves in each test


_Turns = tuple[_CentredTurn, ...]


def _from_centre(piece: Piece, rotation: int, cells: Cells) -> Cells:
    centre_x, centre_y = ORIENTATIONS[piece][rotation].centre
    return tuple((x - centre_x, y - centre_y) for x, y in cells)


def _turns_of(piece: Piece, *directions: int) -> _Turns:
    turns = []
    for (owner, old, direction), (new, kicks) in ROTATION.turns.items():
        if owner == piece and direction in directions and kicks:
            old_x, old_y = ORIENTATIONS[piece][old].centre
            new_x, new_y = ORIENTATIONS[piece][new].centre
            turns.append(
                _CentredTurn(old, new, tuple((dx - old_x + new_x, dy - old_y + new_y) for dx, dy in kicks))
            )
    return tuple(turns)


_QUARTER_TURNS = {piece: _turns_of(piece, CLOCKWISE, ANTICLOCKWISE) for piece in Piece}
_HALF_TURNS = {piece: _turns_of(piece, HALF_TURN) for piece in Piece}


def _sink(places: Grid, free: Grid) -> Grid:
    """The carry fall: adding a place to its run of free places clears the run from there down."""
    return places | (free & ~(free + places))


def _resting(places: Grid, free: Grid) -> Grid:
    return places & ~free.moved(0, 1)


def _arrivals(turns: _Turns, places: Grids, free: Grids, turned: int, only_test: int | None = None) -> Grid:
    """The places of one rotation that these turns lead to, each by the first kick that fits."""
    sources = defaultdict(list)  # rotations with the same kicks are turned together
    for turn in turns:
        if turn.new == turned:
            sources[turn.kicks].append(places[turn.old])
    kicked = defaultdict(list)  # by dx, since moving the columns costs more than moving the rows
    for kicks, grids in sources.items():
        untested = reduce(or_, grids)
        for test, (dx, dy) in enumerate(kicks):
            fits = free[turned].moved(-dx, 0).moved(0, -dy)
            if only_test in (None, test):
                kicked[dx].append((untested & fits).moved(0, dy))
            untested &= ~fits
    return reduce(
        or_, (reduce(or_, grids).moved(dx, 0) for dx, grids in kicked.items()), free[turned].band(())
    )


@unrolled_for(_EACH_PIECE)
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
        is_state = rotation in ROTATION.rotations[piece]
        free.append((inside | sticking_out) & allowed if is_state else filled.band(()))
    return tuple(free)


@unrolled
def everywhere(like: Grids) -> Grids:
    return tuple(grid.band(range(grid.rows)) for grid in like)


@unrolled_for(_EACH_ROTATION)
def alone_in(rotation: int, places: Grid) -> Grids:
    return tuple(places if each == rotation else places.band(()) for each in _ROTATIONS)


@unrolled_for(_EACH_ROTATION)
def outside(rotation: int, places: Grids) -> Grids:
    return tuple(places[each].band(()) if each == rotation else places[each] for each in _ROTATIONS)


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
def step_down(places: Grids, free: Grids) -> Grids:
    return tuple(each.moved(0, -1) & room for each, room in zip(places, free, strict=True))


@unrolled
def in_any_rotation(places: Grids) -> Grid:
    return reduce(or_, places)


def _turned(turns: _Turns, places: Grids, free: Grids) -> Grids:
    return tuple(_arrivals(turns, places, free, turned) for turned in _ROTATIONS)


quarter_turns = unrolled(_turned, _QUARTER_TURNS)
half_turns = unrolled(_turned, _HALF_TURNS)


@unrolled_for(_EACH_PIECE)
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


def _three_corners(filled: Grid) -> Grid:
    a, b, c, d = _t_corners(filled, 0)
    return (a & b & (c | d)) | (c & d & (a | b))


def _immobile(free: Grid) -> Grid:
    return ~(free.moved(1, 0) | free.moved(-1, 0) | free.moved(0, 1) | free.moved(0, -1))


@unrolled_for(_EACH_PIECE)
def spins_among(piece: Piece, filled: Grid, turned: Grids, free: Grids) -> Grids:
    """Those of the places that the piece has turned into which count as spins."""
    cornered = _three_corners(filled) if SPINS.t_corners and piece == Piece.T else filled.band(())
    if piece not in SPINS.immobile:
        return tuple(places & cornered for places in turned)
    return tuple(places & (cornered | _immobile(room)) for places, room in zip(turned, free, strict=True))


@unrolled_for({piece: SPINS.t_corners and piece == Piece.T for piece in Piece})
def full_if_spun(has_corners: bool, filled: Grid, places: Grids, free: Grids) -> Grids:
    """Where a spin from the places is no mini: both front corners are filled, or it took the full kick."""
    if not has_corners:
        return tuple(filled.band(()) for _ in _ROTATIONS)
    full = []
    for turned in _ROTATIONS:
        front_left, front_right, _, _ = _t_corners(filled, turned)
        is_full = front_left & front_right
        if SPINS.full_kick is not None:
            turns = tuple(turn for turn in _QUARTER_TURNS[Piece.T] if turn.old in SPINS.full_kick_from)
            is_full |= _arrivals(turns, places, free, turned, SPINS.full_kick)
        full.append(is_full & _three_corners(filled))
    return tuple(full)
