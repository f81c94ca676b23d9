"""What every drill has: a game to play, a verdict on each piece, and ways back and on.

An exercise is GOING until a piece makes it WRONG or DONE. `undo` and `retry` make it GOING again.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from types import MappingProxyType
from typing import NamedTuple

from tetris_core.game.events import Lock
from tetris_core.game.finesse import check_finesse
from tetris_core.game.movement import Placement, Presses, Step
from tetris_core.game.state import GameState
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Cells, Piece
from tetris_model import BoardData

DRILL_RULES = make_rules("modern", mode="practice")


class Status(Enum):
    GOING = auto()
    WRONG = auto()
    DONE = auto()


class DrillVerdict(NamedTuple):
    """How the exercise stands. Its page turns the code `reason` and the `blanks` into a sentence."""

    status: Status = Status.GOING
    reason: str = ""
    blanks: Mapping[str, object] = MappingProxyType({})
    cells: Cells = ()  # the ones at fault, on the board as it is now


class TargetOutline(NamedTuple):
    """Where a piece should go, on the board as it is now."""

    piece: Piece
    cells: Cells
    label: str = ""

    @classmethod
    def of(cls, at: Placement) -> "TargetOutline":
        return cls(at.piece, at.cells, at.piece.name)


@dataclass
class DrillTally:
    """How many exercises went right. Only the first outcome of each counts."""

    tried: int = 0
    right: int = 0
    streak: int = 0
    best_streak: int = 0

    def count(self, right: bool) -> None:
        self.tried += 1
        self.right += right
        self.streak = self.streak + 1 if right else 0
        self.best_streak = max(self.best_streak, self.streak)


class Drill(ABC):
    """Exercises on a game of its own. Whoever plays `model` passes each of its locks to `note_lock`."""

    def __init__(self) -> None:
        self.model = BoardData(DRILL_RULES)
        self.tally = DrillTally()
        self.verdict = DrillVerdict()
        self.locks: list[Lock] = []  # of this exercise so far, less those taken back
        self.presses: Presses | None = None  # a person's, for the lock that is being judged
        self.counted = False  # whether this exercise is in the tally
        self.is_try = True  # False keeps it out of the tally, as when its answer is known
        self.first_try: bool | None = None  # whether it went right at once; None until that is known
        self.waiting = False  # for a search, which the next verdict or exercise depends on
        self._states = [self.model.state.copy()]  # at the start, and after each lock

    @abstractmethod
    def judge(self, lock: Lock) -> DrillVerdict:
        """Return the verdict on a lock, which is already the last of `locks`. `model` has moved on."""

    def next_exercise(self) -> None:
        """Make another exercise and `begin` it. A drill that has only one starts that again."""
        self.retry()

    def outlines(self) -> tuple[TargetOutline, ...]:
        return ()

    def hint(self) -> None:  # noqa: B027
        """Give a hint, if the drill has any."""

    def show_solution(self) -> None:  # noqa: B027
        """Show the next step of a solution, if the drill has one."""

    def rewound(self) -> None:  # noqa: B027
        """Reset what a drill keeps beside `locks`, once the exercise has begun or gone back."""

    @property
    def advice(self) -> Step | None:
        """The next move of a solution, if the player has asked for it."""
        return None

    @property
    def advised_presses(self) -> Presses:
        """The presses for the advice, from the spawn. An outline does not show how to tuck or spin."""
        step = self.advice
        return check_finesse(self.model.snapshot(), step, ()).best if step else ()

    @property
    def state_before(self) -> GameState:
        """The game at the moment when the piece of the last lock spawned."""
        return self._states[max(0, len(self.locks) - 1)]

    @property
    def can_undo(self) -> bool:
        return bool(self.locks) or self.model.hold_spent

    def begin(self, model: BoardData) -> None:
        self.model = model
        self.counted = False
        self.is_try = True
        self.first_try = None
        self._states = [model.state.copy()]
        self._go_back_to(0)

    def note_lock(self, lock: Lock) -> None:
        self.locks.append(lock)
        self._states.append(self.model.state.copy())
        self.give_verdict(self.judge(lock))

    def give_verdict(self, verdict: DrillVerdict) -> None:
        self.verdict = verdict
        if verdict.status != Status.GOING:
            self.count_outcome(verdict.status == Status.DONE)

    def count_outcome(self, right: bool) -> None:
        """Add the outcome to the tally, unless this exercise has had one."""
        if not self.counted:
            self.counted = True
            self.first_try = right
            if self.is_try:
                self.tally.count(right)

    def saw_solution(self) -> None:
        """Note a look at the answer, which is a miss. From before the first piece, it was never a try."""
        if not (self.locks or self.counted):
            self.is_try = False
        self.count_outcome(False)

    def undo(self) -> None:
        """Take back the last piece; or only the hold, if the piece in play came by one."""
        only_held = self.model.hold_spent and not self._states[-1].hold_spent
        self._go_back_to(len(self.locks) if only_held else max(0, len(self.locks) - 1))

    def retry(self) -> None:
        """Start the same exercise again."""
        self._go_back_to(0)

    def _go_back_to(self, pieces: int) -> None:
        del self.locks[pieces:]
        del self._states[pieces + 1 :]
        self.model.restore(self._states[-1])
        self.verdict = DrillVerdict()
        self.waiting = False
        self.rewound()
