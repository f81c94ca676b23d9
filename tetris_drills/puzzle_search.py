"""A depth-first search of every legal line of a puzzle. It is plain Python, so it never waits for numba."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from tetris_core.errors import SearchCancelledError
from tetris_core.game import movement
from tetris_core.game.movement import Placement, Step
from tetris_core.game.placements import resting_places
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece
from tetris_core.translation import tr
from tetris_drills.puzzle_goals import Branch, PuzzleGoal, PuzzlePosition

Line = tuple[Step, ...]


class SearchTooLongError(Exception):
    """The budget ran out, so nothing is proven either way."""


class LineSearch:
    def __init__(
        self, goal: PuzzleGoal, rules: Rules, budget: int, cancelled: Callable[[], bool] = lambda: False
    ) -> None:
        """`budget` counts the moves that may be tried, so a search ends alike on every machine."""
        self.goal = goal
        self._rules = rules
        self._budget = budget
        self._cancelled = cancelled
        self._dead_ends: set[PuzzlePosition] = set()

    def solve(self, position: PuzzlePosition, may_hold: bool = True) -> Line | None:
        """A line that reaches the goal; None is the proof that there is none."""
        if self.goal.reached(position):
            return ()
        if not position.queue or position in self._dead_ends or self.goal.hopeless(position):
            return None
        for step, after in self.goal.worth_trying(self.moves(position, may_hold)):
            rest = self.solve(after)
            if rest is not None:
                return (step, *rest)
        if may_hold:
            self._dead_ends.add(position)
        return None

    def moves(self, position: PuzzlePosition, may_hold: bool = True) -> Iterator[Branch]:
        if self._cancelled():
            raise SearchCancelledError(tr("the search was cancelled"))
        current = position.queue[0]
        choices = [(current, False)]
        if may_hold and position.hold != current:
            choices.append((position.hold, True))
        for piece, hold in choices:
            if not self.goal.can_use(position, piece):
                continue
            places = self.goal.usable(position, _resting_places(position.stack, piece, self._rules))
            self._budget -= len(places)
            if self._budget < 0:
                raise SearchTooLongError
            for placement in places:
                step = Step(placement, hold)
                yield step, position.after(step)


@lru_cache(maxsize=1024)  # finding them is most of the work, and one board is searched with several deals
def _resting_places(stack: int, piece: Piece, rules: Rules) -> tuple[Placement, ...]:
    """Lowest first, which makes the line that is found a natural one."""
    start = movement.spawn(stack, piece, rules)
    places = resting_places(stack, start, rules) if start else []
    return tuple(sorted(places, key=lambda at: at.y))
