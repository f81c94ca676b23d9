"""Playing a puzzle: any line that meets the objective is right, and one that is known to be lost is stopped.

Counting shows at once that some positions are lost. For the rest, whoever shows the drill has `unexplored`
searched, and passes the outcome to `learn`.
"""

from tetris_core.game.events import Lock
from tetris_core.game.movement import Step
from tetris_drills.drill import DrillVerdict, Status
from tetris_drills.line_drill import Line, LineDrill
from tetris_drills.puzzle_objectives import Combo, PuzzlePosition
from tetris_drills.puzzles import Puzzle
from tetris_model import BoardData


class PuzzleDrill(LineDrill):
    def __init__(self, puzzle: Puzzle) -> None:
        super().__init__()
        self.puzzle = puzzle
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
    def line(self) -> Line | None:
        return self._lines.get(self.position)

    def learn(self, position: PuzzlePosition, line: Line | None) -> None:
        if line is None:
            self._lines[position] = None
        else:
            self._keep_line(position, line)
        if self.verdict.status == Status.GOING:
            self.give_verdict(self._standing())

    def judge(self, lock: Lock) -> DrillVerdict:
        super().judge(lock)
        return self._standing()

    def rewound(self) -> None:
        super().rewound()
        self.verdict = self._standing()

    def _keep_line(self, position: PuzzlePosition, line: Line) -> None:
        for played, step in enumerate(line):
            self._lines.setdefault(position, line[played:])
            position = position.after(step)

    def _standing(self) -> DrillVerdict:
        position = self.position
        objective = self.puzzle.objective
        if objective.reached(position):
            return DrillVerdict(Status.DONE, "solved")
        if isinstance(objective, Combo) and position.cleared_nothing:
            return DrillVerdict(Status.WRONG, "combo_broken", cells=self.locks[-1].placement.cells)
        if not position.queue or self.model.ending:
            return DrillVerdict(Status.WRONG, "no_pieces_left")
        if objective.hopeless(position) or self._lines.get(position, ()) is None:
            last = self.locks[-1]
            return DrillVerdict(Status.WRONG, "out_of_reach", cells=() if last.rows else last.placement.cells)
        return DrillVerdict()
