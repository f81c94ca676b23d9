"""A race's splits: what it had cost, in time or in pieces, at every tenth line and at the finish."""

from tetris_core.game.state import GameState
from tetris_core.rules import Rules

SPLIT_LINES = 10


def split_marks(rules: Rules) -> list[int]:
    """Where the splits are taken, in lines or in rows of garbage. Empty if the game is no race."""
    finish = rules.game_mode.lines or rules.garbage_goal
    return [*range(SPLIT_LINES, finish, SPLIT_LINES), finish] if finish else []


def race_cost(rules: Rules, pieces: int, time_ms: float) -> int:
    return pieces if rules.game_mode.counts_pieces else round(time_ms)


class Splits:
    def __init__(self, start: GameState) -> None:
        """A game that starts in the middle of a race has no splits for the marks behind it."""
        self._marks = [mark for mark in split_marks(start.rules) if mark > _distance(start)]
        self.costs: dict[int, int] = {}  # by mark

    def note(self, state: GameState) -> None:
        """Record the splits that the last lock has reached."""
        while self._marks and self._marks[0] <= _distance(state):
            self.costs[self._marks.pop(0)] = race_cost(state.rules, state.pieces, state.time_ms)


def _distance(state: GameState) -> int:
    rules = state.rules
    return state.lines if rules.game_mode.lines else rules.garbage_goal - state.garbage_left
