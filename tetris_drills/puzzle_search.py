"""A depth-first search of every legal line of a puzzle. It never waits for numba."""

from collections.abc import Iterator

from tetris_core.game.movement import Step
from tetris_core.plain.perfect_clears import Cancelled, check_cancelled
from tetris_core.rules import Rules
from tetris_drills.puzzle_objectives import Branch, Objective, PuzzlePosition
from tetris_lab.openers.building import placements_by_bits
from tetris_lab.openers.ordering import SearchGaveUpError

Line = tuple[Step, ...]


class LineSearch:
    def __init__(
        self, objective: Objective, rules: Rules, budget: int, cancelled: Cancelled = lambda: False
    ) -> None:
        """`budget` counts the moves that may be tried, so a search ends alike on every machine."""
        self.objective = objective
        self._rules = rules
        self._budget = budget
        self._cancelled = cancelled
        self._dead_ends: set[PuzzlePosition] = set()

    def solve(self, position: PuzzlePosition, may_hold: bool = True) -> Line | None:
        """Return a line that reaches the objective. None is the proof that there is none."""
        if self.objective.reached(position):
            return ()
        if not position.queue or position in self._dead_ends or self.objective.hopeless(position):
            return None
        for step, after in self.objective.worth_trying(self.moves(position, may_hold)):
            rest = self.solve(after)
            if rest is not None:
                return (step, *rest)
        if may_hold:
            self._dead_ends.add(position)
        return None

    def moves(self, position: PuzzlePosition, may_hold: bool = True) -> Iterator[Branch]:
        check_cancelled(self._cancelled)
        current = position.queue[0]
        choices = [(current, False)]
        if may_hold and position.hold != current:
            choices.append((position.hold, True))
        for piece, hold in choices:
            if self.objective.can_use(position, piece):
                found = placements_by_bits(piece, position.stack, self._rules).values()
                lowest_first = sorted(found, key=lambda at: at.y)  # so that the line found is a natural one
                steps = [Step(at, hold) for at in self.objective.usable(position, lowest_first)]
                self._budget -= len(steps)
                if self._budget < 0:
                    raise SearchGaveUpError
                yield from ((step, position.after(step)) for step in steps)
