"""A drill of several moves, whose hints follow a line that is known to work."""

from abc import abstractmethod
from enum import Enum, auto

from tetris_core.game.events import Lock
from tetris_core.game.movement import Step
from tetris_drills.drill import Drill, DrillVerdict, Status, TargetOutline
from tetris_model import BoardData

Line = tuple[Step, ...]


class Help(Enum):
    NONE = auto()
    HINT = auto()  # for one piece
    SOLUTION = auto()  # for each piece in turn


class LineDrill(Drill):
    help = Help.NONE
    was_helped = False  # at any time in this exercise

    @property
    @abstractmethod
    def line(self) -> Line | None:
        """The moves that reach the goal from the position in play, if they are known."""

    @property
    def advice(self) -> Step | None:
        line = self.line
        return line[0] if line and self.help != Help.NONE else None

    def begin(self, model: BoardData) -> None:
        self.was_helped = False
        super().begin(model)

    def judge(self, lock: Lock) -> DrillVerdict:
        if self.help == Help.HINT:
            self.help = Help.NONE
        return DrillVerdict()

    def rewound(self) -> None:
        self.help = Help.NONE

    def outlines(self) -> tuple[TargetOutline, ...]:
        return (TargetOutline.of(self.advice.placement),) if self.advice else ()

    def hint(self) -> None:
        """Outline one move. It keeps as much of the player's own line as can still be won."""
        if self.verdict.status != Status.DONE:
            while self.verdict.status == Status.WRONG or self.model.hold_spent:
                self.undo()
            self._help_with(Help.HINT)

    def show_solution(self) -> None:
        """The first call outlines a move, and each later one plays it and outlines the next."""
        step = self.advice
        if step and self.help == Help.SOLUTION:
            if self.model.hold_spent:
                self.undo()
                self.help = Help.SOLUTION
            self.model.place(*step, verify=False)
        else:
            self.retry()
            self._help_with(Help.SOLUTION)

    def _help_with(self, kind: Help) -> None:
        self.help = kind
        self.was_helped = True
        self.count_outcome(False)
