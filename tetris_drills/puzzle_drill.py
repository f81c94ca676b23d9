"""Playing a puzzle: any line that meets the objective is right, and one that is known to be lost is stopped.

Counting shows at once that some positions are lost. For the rest, whoever shows the drill has `unexplored`
searched, and passes the outcome to `learn`.
"""

from enum import Enum, auto

from tetris_core.game.events import Lock
from tetris_core.game.finesse import check_finesse
from tetris_core.game.movement import Presses, Step
from tetris_drills.drill import Drill, DrillVerdict, Status, TargetOutline
from tetris_drills.puzzle_objectives import PuzzlePosition
from tetris_drills.puzzles import Line, Puzzle
from tetris_model import BoardData


class Help(Enum):
    NONE = auto()
    HINT = auto()  # for one piece
    SOLUTION = auto()  # for each piece in turn


class PuzzleDrill(Drill):
    def __init__(self, puzzle: Puzzle) -> None:
        super().__init__()
        self.puzzle = puzzle
        self.help = Help.NONE
        self._lines: dict[PuzzlePosition, Line | None] = {}  # None: it is proven that there is none
        self._keep_line(puzzle.start, puzzle.solution)
        self.begin(BoardData.from_state(puzzle.state))

    @property
    def position(self) -> PuzzlePosition:
        position = self.puzzle.start
        for lock in self.locks:
            position = position.after(Step(lock.placement, lock.held))
        return position

    @property
    def unexplored(self) -> PuzzlePosition | None:
        """The position in play, unless it is known whether the objective can be reached from it."""
        is_known = self.verdict.status != Status.GOING or self.position in self._lines
        return None if is_known else self.position

    @property
    def advice(self) -> Step | None:
        """The next move of a line that works, if the player has asked for it."""
        line = self._lines.get(self.position)
        return line[0] if line and self.help != Help.NONE else None

    @property
    def advised_presses(self) -> Presses:
        """The presses for the advice, from the spawn. An outline does not show how to tuck or spin."""
        step = self.advice
        return check_finesse(self.model.snapshot(), step, ()).best if step else ()

    def learn(self, position: PuzzlePosition, line: Line | None) -> None:
        if line is None:
            self._lines[position] = None
        else:
            self._keep_line(position, line)
        if self.verdict.status == Status.GOING:
            self.give_verdict(self._standing())

    def judge(self, lock: Lock) -> DrillVerdict:
        if self.help == Help.HINT:
            self.help = Help.NONE
        return self._standing()

    def rewound(self) -> None:
        self.help = Help.NONE
        self.verdict = self._standing()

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
        self.count_outcome(False)

    def _keep_line(self, position: PuzzlePosition, line: Line) -> None:
        for played, step in enumerate(line):
            self._lines.setdefault(position, line[played:])
            position = position.after(step)

    def _standing(self) -> DrillVerdict:
        position = self.position
        objective = self.puzzle.objective
        if objective.reached(position):
            return DrillVerdict(Status.DONE, "solved")
        if not position.queue or self.model.ending:
            return DrillVerdict(Status.WRONG, "no_pieces_left")
        if objective.hopeless(position) or self._lines.get(position, ()) is None:
            last = self.locks[-1]
            return DrillVerdict(Status.WRONG, "out_of_reach", cells=() if last.rows else last.placement.cells)
        return DrillVerdict()
