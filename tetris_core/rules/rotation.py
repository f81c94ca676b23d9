"""Rotation systems: the states of each piece, the kicks between them, and where a piece spawns."""

from collections.abc import Mapping
from typing import NamedTuple

from tetris_core.errors import InputError
from tetris_core.rules.pieces import NORTH, ORIENTATIONS, Cells, Piece, corner_of, from_corner, parse_queue
from tetris_core.translation import tr

CLOCKWISE, HALF_TURN, ANTICLOCKWISE = 1, 2, 3  # in clockwise quarter turns
BOX = 4  # all the states of a piece fit a square this large, and a turn moves a piece no further

KickTable = Mapping[tuple[int, int], Cells]  # (old state, new state) -> the offsets to try, x right and y up


class Spawn(NamedTuple):
    """Where a new piece appears. It is centred between the walls."""

    row: int = 0  # of the y = 0 of its first state, counted from the first row above the well
    rounds_right: bool = False  # where it cannot be centred exactly
    falls_at_once: bool = True  # by one row, if there is room
    clutch: bool = False  # after a clear, a piece whose place is taken appears at the first free height


GUIDELINE_SPAWN = Spawn()


class Turn(NamedTuple):
    """What one key does to a piece in one rotation."""

    rotation: int  # the new one
    kicks: Cells  # how the corner of the piece's box moves in each test


Turns = Mapping[tuple[Piece, int, int], Turn]  # by piece, rotation and clockwise quarter turns


class RotationSystem:
    """How pieces turn and spawn.

    `states` has the cells of each piece in clockwise order, the spawn state first. A turn tries the new
    state in place, and then at each offset of its row in `kicks`. The keys of `kicks` are piece letters.
    """

    def __init__(
        self,
        states: Mapping[Piece, tuple[Cells, ...]],
        kicks: Mapping[str, KickTable],
        spawn: Spawn = GUIDELINE_SPAWN,
    ) -> None:
        self.states = states
        self.spawn = spawn
        self.rotations = {piece: _rotations_of(piece, states.get(piece, ())) for piece in Piece}
        self.turns: dict[tuple[Piece, int, int], Turn] = {}
        tables = {piece: table for letters, table in kicks.items() for piece in parse_queue(letters)}
        for piece in Piece:
            self._add_turns(piece, tables.get(piece, {}))
        bottoms = [[corner_of(cells)[1] for cells in states[piece]] for piece in Piece]
        self.turning_room = max(max(rows) - min(rows) for rows in bottoms)  # empty rows under a piece
        offsets = [offset for table in kicks.values() for row in table.values() for offset in row]
        self.tallest_kick = max((abs(dy) for _, dy in offsets), default=0)
        if not all(map(self._spawns_well, Piece)):
            raise InputError(tr("a piece must spawn within two rows of the well's top, with room to turn"))

    def __repr__(self) -> str:
        return f"<RotationSystem {self.states} {self.turns} {self.spawn}>"

    def distinct_rotations(self, piece: Piece) -> list[int]:
        """The piece's rotations, less each that has the same cells as a lower one."""
        return sorted({ORIENTATIONS[piece][rotation].twin for rotation in self.rotations[piece]})

    def spawn_place(self, piece: Piece, width: int, height: int) -> tuple[int, int, int]:
        """The rotation, x and y at which the piece appears, before any fall."""
        rotation = self.rotations[piece][0]
        spare_columns = width - ORIENTATIONS[piece][rotation].width
        x = (spare_columns + self.spawn.rounds_right) // 2
        return rotation, x, height + self.spawn.row + corner_of(self.states[piece][0])[1]

    def _spawns_well(self, piece: Piece) -> bool:
        """Whether it is near the top, and all its states are between the walls of the narrowest well."""
        _, x, y = self.spawn_place(piece, BOX, 0)
        origin = x - corner_of(self.states[piece][0])[0]
        return abs(y) <= 2 and all(0 <= origin + dx < BOX for cells in self.states[piece] for dx, _ in cells)

    def _add_turns(self, piece: Piece, table: KickTable) -> None:
        states = self.states[piece]
        for old, rotation in enumerate(self.rotations[piece]):
            for turn, step in ((CLOCKWISE, 1), (HALF_TURN, 2), (ANTICLOCKWISE, -1)):
                new = (old + step) % len(states)
                old_x, old_y = corner_of(states[old])
                new_x, new_y = corner_of(states[new])
                offsets = ((0, 0), *table.get((old, new), ())) if new != old else ()
                kicks = tuple((dx + new_x - old_x, dy + new_y - old_y) for dx, dy in offsets)
                if any(abs(distance) > BOX for kick in kicks for distance in kick):
                    raise InputError(tr("a kick moves the {piece} by more than 4 cells", piece=piece.name))
                self.turns[piece, rotation, turn] = Turn(self.rotations[piece][new], kicks)


def _rotations_of(piece: Piece, states: tuple[Cells, ...]) -> tuple[int, ...]:
    """The rotation that each state is. With fewer than four states, twins count as the lower of the two."""
    shapes = [orientation.cells for orientation in ORIENTATIONS[piece]]
    given = [from_corner(cells) for cells in states]
    spans = [
        max(axis) - min(axis) for axis in zip(*(cell for cells in states for cell in cells), strict=True)
    ]
    if given and set(given) <= set(shapes) and max(spans) < BOX:
        rotations = tuple(map(shapes.index, given))
        clockwise = tuple((rotations[0] + turns) % 4 for turns in range(4))
        if given == [shapes[rotation] for rotation in clockwise]:
            return clockwise
        if rotations == tuple(rotation for rotation in clockwise if rotation in rotations):
            return rotations
    raise InputError(
        tr(
            "the states of the {piece} must be clockwise turns of its shape, in one box of 4 by 4",
            piece=piece.name,
        )
    )


def quarter_turns(cells: Cells, pivot: tuple[float, float] = (0, 0)) -> tuple[Cells, ...]:
    """The cells, and the three states that follow as they turn clockwise round the pivot."""
    pivot_x, pivot_y = pivot
    states = [cells]
    for _ in range(3):
        turned = ((pivot_x + (y - pivot_y), pivot_y - (x - pivot_x)) for x, y in states[-1])
        states.append(tuple((round(x), round(y)) for x, y in turned))
    return tuple(states)


_SRS_PIVOTS = {Piece.I: (0.5, -0.5), Piece.O: (0.5, 0.5)}
SRS_STATES = {piece: quarter_turns(NORTH[piece], _SRS_PIVOTS.get(piece, (0, 0))) for piece in Piece}
_SRS_KICKS = {
    "JLSTZ": {
        (0, 1): ((-1, 0), (-1, 1), (0, -2), (-1, -2)),
        (2, 1): ((-1, 0), (-1, 1), (0, -2), (-1, -2)),
        (1, 0): ((1, 0), (1, -1), (0, 2), (1, 2)),
        (1, 2): ((1, 0), (1, -1), (0, 2), (1, 2)),
        (0, 3): ((1, 0), (1, 1), (0, -2), (1, -2)),
        (2, 3): ((1, 0), (1, 1), (0, -2), (1, -2)),
        (3, 0): ((-1, 0), (-1, -1), (0, 2), (-1, 2)),
        (3, 2): ((-1, 0), (-1, -1), (0, 2), (-1, 2)),
    },
    "I": {
        (0, 1): ((-2, 0), (1, 0), (-2, -1), (1, 2)),
        (3, 2): ((-2, 0), (1, 0), (-2, -1), (1, 2)),
        (1, 0): ((2, 0), (-1, 0), (2, 1), (-1, -2)),
        (2, 3): ((2, 0), (-1, 0), (2, 1), (-1, -2)),
        (1, 2): ((-1, 0), (2, 0), (-1, 2), (2, -1)),
        (0, 3): ((-1, 0), (2, 0), (-1, 2), (2, -1)),
        (2, 1): ((1, 0), (-2, 0), (1, -2), (-2, 1)),
        (3, 0): ((1, 0), (-2, 0), (1, -2), (-2, 1)),
    },
}
_JSTRIS_HALF_TURNS = {(0, 2): ((0, 1),), (1, 3): ((1, 0),), (2, 0): ((0, -1),), (3, 1): ((-1, 0),)}
_UP_RIGHT_LEFT = dict.fromkeys(_JSTRIS_HALF_TURNS, ((0, 1), (1, 0), (-1, 0)))


def _srs_with(half_turns: KickTable) -> RotationSystem:
    """The Super Rotation System, which has no kicks of its own for half turns."""
    return RotationSystem(SRS_STATES, {key: {**table, **half_turns} for key, table in _SRS_KICKS.items()})


SRS = _srs_with(_JSTRIS_HALF_TURNS)

# TETR.IO's SRS+ kicks an I alike at both walls, and has kicks for half turns.
_SRS_PLUS_KICKS = {
    "JLSTZ": {
        **_SRS_KICKS["JLSTZ"],
        (0, 2): ((0, 1), (1, 1), (-1, 1), (1, 0), (-1, 0)),
        (2, 0): ((0, -1), (-1, -1), (1, -1), (-1, 0), (1, 0)),
        (1, 3): ((1, 0), (1, 2), (1, 1), (0, 2), (0, 1)),
        (3, 1): ((-1, 0), (-1, 2), (-1, 1), (0, 2), (0, 1)),
    },
    "I": {
        (0, 1): ((1, 0), (-2, 0), (-2, -1), (1, 2)),
        (1, 0): ((-1, 0), (2, 0), (-1, -2), (2, 1)),
        (1, 2): ((-1, 0), (2, 0), (-1, 2), (2, -1)),
        (2, 1): ((-2, 0), (1, 0), (-2, 1), (1, -2)),
        (2, 3): ((2, 0), (-1, 0), (2, 1), (-1, -2)),
        (3, 2): ((1, 0), (-2, 0), (1, 2), (-2, -1)),
        (3, 0): ((1, 0), (-2, 0), (1, -2), (-2, 1)),
        (0, 3): ((-1, 0), (2, 0), (2, -1), (-1, 2)),
        **_JSTRIS_HALF_TURNS,
    },
}
_TETRIO_SPAWN = Spawn(row=1, falls_at_once=False, clutch=True)
SRS_PLUS = RotationSystem(SRS_STATES, _SRS_PLUS_KICKS, _TETRIO_SPAWN)

# The NES turns a piece round one cell, with no kicks. A piece spawns flat side up, in the well's top row.
NES_ROTATION = RotationSystem(
    {
        **{piece: quarter_turns(quarter_turns(NORTH[piece])[2]) for piece in (Piece.T, Piece.J, Piece.L)},
        Piece.Z: (((-1, 0), (0, 0), (0, -1), (1, -1)), ((1, 1), (1, 0), (0, 0), (0, -1))),
        Piece.S: (((0, 0), (1, 0), (-1, -1), (0, -1)), ((0, 1), (0, 0), (1, 0), (1, -1))),
        Piece.I: (((-2, 0), (-1, 0), (0, 0), (1, 0)), ((0, 2), (0, 1), (0, 0), (0, -1))),
        Piece.O: (((-1, 0), (0, 0), (-1, -1), (0, -1)),),
    },
    kicks={},
    spawn=Spawn(row=-1, rounds_right=True, falls_at_once=False),
)

ROTATION_SYSTEMS = {
    "srs": SRS,
    "srs-up-right-left": _srs_with(_UP_RIGHT_LEFT),  # that of replays in formats 1 and 2
    "srs+no-clutch": RotationSystem(SRS_STATES, _SRS_PLUS_KICKS, _TETRIO_SPAWN._replace(clutch=False)),
}
