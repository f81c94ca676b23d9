"""Frozen views of a game: what a player knows, what one lock did, and everything."""

from dataclasses import dataclass
from typing import NamedTuple

from tetris_core.game import movement
from tetris_core.game.movement import Placement
from tetris_core.game.pieces import Piece
from tetris_core.game.scoring import Clear
from tetris_core.rules import INSTANT_GRAVITY_LEVEL, Rules, level_for


class Snapshot(NamedTuple):
    """What a player can know. It is all that the AI is ever shown."""

    rules: Rules
    stack: int
    active: Placement | None  # None once the game is over
    previews: tuple[Piece, ...]
    hold: Piece | None
    hold_spent: bool
    bag: int  # the pieces that can follow the previews
    lines: int
    combo: int  # clears in a row so far
    back_to_back: bool
    hole_streak: int  # moves in a row that added holes
    clocked: bool  # whether gravity acts

    @property
    def level(self) -> int:
        return level_for(self.lines)

    @property
    def instant_gravity(self) -> bool:
        return self.clocked and self.rules.gravity and self.level >= INSTANT_GRAVITY_LEVEL

    def start(self, hold: bool) -> Placement | None:
        """Where the piece to be played is now, or will be after a hold."""
        if not hold:
            return self.active
        piece = self.hold or (self.previews[0] if self.previews else None)
        start = movement.spawn(self.stack, piece, self.rules) if piece else None
        return movement.landing(self.stack, start) if start and self.instant_gravity else start


class Lock(NamedTuple):
    """One piece locking, and all that followed from it."""

    placement: Placement
    held: bool
    rows: tuple[int, ...]  # the rows it cleared
    clear: Clear
    drop_points: int
    garbage: tuple[int, ...]  # the hole of each row pushed in afterwards
    time_ms: float


@dataclass(frozen=True)
class GameState:
    """The whole of a game at one moment, hidden pieces included: for undo, saving and replays."""

    rules: Rules
    seed: int
    cells: bytes
    queue: tuple[Piece, ...]  # the current piece first
    piece_rng: int
    bag: int
    garbage_rng: int
    garbage_rows: int = 0
    active: Placement | None = None  # None: the current piece has yet to spawn
    hold: Piece | None = None
    hold_spent: bool = False
    lines: int = 0
    score: int = 0
    attack: int = 0
    pieces: int = 0
    combo: int = 0
    back_to_back: bool = False
    hole_streak: int = 0
    drop_points: int = 0  # of the current piece, so far
    time_ms: float = 0.0
    ending: str = ""  # why the game is over; empty while it is not
