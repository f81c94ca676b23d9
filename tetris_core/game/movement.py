"""How one piece moves over a stack: pure functions, shared by the model and the planners."""

from enum import StrEnum
from typing import NamedTuple

from tetris_core.game import bitboard
from tetris_core.game.bitboard import SHAPES, STRIDE
from tetris_core.rules import Rules, TopOut
from tetris_core.rules.pieces import (
    FIFTH_KICK,
    HIGHEST_Y,
    KICKS,
    ORIENTATIONS,
    SPAWN_X,
    T_CORNERS,
    WIDTH,
    Cells,
    Piece,
)
from tetris_core.rules.scoring import Spin


class Key(StrEnum):
    LEFT = "left"
    RIGHT = "right"
    CW = "cw"
    CCW = "ccw"
    HALF_TURN = "half_turn"
    DOWN = "down"  # one row
    SOFT_DROP = "soft_drop"  # all the way, without locking
    HARD_DROP = "hard_drop"
    HOLD = "hold"


TURNS = {Key.CW: 1, Key.HALF_TURN: 2, Key.CCW: 3}
SHIFTS = {Key.LEFT: (-1, 0), Key.RIGHT: (1, 0), Key.DOWN: (0, -1)}


class Placement(NamedTuple):
    """A piece at a place, falling or at rest. `spin` is what locking there would count as."""

    piece: Piece
    rotation: int
    x: int
    y: int
    spin: Spin = Spin.NONE

    @property
    def cells(self) -> Cells:
        return tuple((self.x + dx, self.y + dy) for dx, dy in ORIENTATIONS[self.piece][self.rotation].cells)

    @property
    def bits(self) -> int:
        return SHAPES[self.piece][self.rotation] << STRIDE * self.x + self.y

    @property
    def top(self) -> int:
        """The first row above the piece."""
        return self.y + ORIENTATIONS[self.piece][self.rotation].height

    def locks_like(self, other: "Placement") -> bool:
        return self.bits == other.bits and self.spin == other.spin


class Step(NamedTuple):
    """One move: a placement, and whether a hold comes first."""

    placement: Placement
    hold: bool = False


def fits(stack: int, at: Placement) -> bool:
    last_x = WIDTH - ORIENTATIONS[at.piece][at.rotation].width
    return 0 <= at.x <= last_x and 0 <= at.y <= HIGHEST_Y and not stack & at.bits


def shift(stack: int, at: Placement, dx: int, dy: int) -> Placement | None:
    moved = Placement(at.piece, at.rotation, at.x + dx, at.y + dy)
    return moved if fits(stack, moved) else None


def landing(stack: int, at: Placement) -> Placement:
    bits, y = at.bits, at.y
    while y > 0 and not stack & (bits := bits >> 1):
        y -= 1
    return at if y == at.y else Placement(at.piece, at.rotation, at.x, y)


def spawn(stack: int, piece: Piece, rules: Rules) -> Placement | None:
    """Where a new piece starts; None is a block out."""
    above = Placement(piece, 0, SPAWN_X[piece], rules.height)
    if not fits(stack, above):
        return None
    return (rules.rule_set.steered and shift(stack, above, 0, -1)) or above


def rotate(stack: int, at: Placement, turns: int, rules: Rules) -> Placement | None:
    rotation = (at.rotation + turns) % 4
    kicks = KICKS[at.piece, at.rotation, turns]
    if not rules.rule_set.has_kicks:
        last_x = WIDTH - ORIENTATIONS[at.piece][rotation].width
        return Placement(at.piece, rotation, max(0, min(at.x + kicks[0][0], last_x)), at.y)
    for test, (dx, dy) in enumerate(kicks):
        turned = Placement(at.piece, rotation, at.x + dx, at.y + dy)
        if fits(stack, turned):
            if at.piece == Piece.T and rules.rule_set.has_spins:
                return turned._replace(spin=t_spin(stack, turned, test))
            return turned
    return None


def t_spin(stack: int, at: Placement, test: int) -> Spin:
    """What a T counts as that was turned to this place by this kick test."""
    corners = [bitboard.is_solid(stack, at.x + dx, at.y + dy) for dx, dy in T_CORNERS[at.rotation]]
    if sum(corners) < 3:
        return Spin.NONE
    return Spin.FULL if (corners[0] and corners[1]) or test == FIFTH_KICK else Spin.MINI


def steer(
    stack: int, at: Placement, key: Key, rules: Rules, instant_gravity: bool = False
) -> Placement | None:
    """Where a shift, turn or soft drop takes the piece; None if the key does nothing."""
    moved: Placement | None
    if key in TURNS:
        allowed = key != Key.HALF_TURN or rules.half_turns
        moved = rotate(stack, at, TURNS[key], rules) if allowed else None
    elif not rules.rule_set.steered and key in (Key.DOWN, Key.SOFT_DROP):
        moved = None
    elif key == Key.SOFT_DROP:
        moved = landed if (landed := landing(stack, at)) != at else None
    else:
        moved = shift(stack, at, *SHIFTS[key])
    return landing(stack, moved) if moved and instant_gravity else moved


def tops_out(at: Placement, rules: Rules) -> bool:
    """Whether locking here ends the game: by a lock out, or by sticking out."""
    return at.y >= rules.height if rules.rule_set.top_out == TopOut.LOCK_OUT else at.top > rules.height


def straight_drops(stack: int, piece: Piece, rules: Rules) -> list[Placement]:
    """The piece dropped from above the well in every distinct way, less those that top out."""
    drops = (
        landing(stack, Placement(piece, rotation, x, rules.height))
        for rotation, orientation in enumerate(ORIENTATIONS[piece])
        if orientation.twin == rotation
        for x in range(WIDTH + 1 - orientation.width)
    )
    return [drop for drop in drops if not tops_out(drop, rules)]
