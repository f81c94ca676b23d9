"""What puzzles ask of an agent. Both are plain Python, which the window runs in a child process."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tetris_core.rules import Rules
from tetris_drills.puzzle_goals import PuzzlePosition
from tetris_drills.puzzle_search import Line, LineSearch, SearchTooLongError
from tetris_drills.puzzles import KINDS, Puzzle, make_puzzle
from tetris_play.agents.agent import Request, Searcher

_MOST_MOVES = 30_000  # of a search that follows a player's move


@dataclass(frozen=True)
class PuzzleRequest(Request[Puzzle]):
    kind: str
    level: str
    seed: int
    half_turns: bool = False

    needs_kernels = False

    def answer(self, searcher: Searcher) -> Iterator[Puzzle]:
        yield make_puzzle(self.kind, self.level, self.seed, self.half_turns, lambda: searcher.cancelled)


class Outlook(NamedTuple):
    position: PuzzlePosition
    line: Line | None
    proven: bool = True  # False: the search gave up, so there may be a line all the same


@dataclass(frozen=True)
class OutlookRequest(Request[Outlook]):
    """Can the goal of this kind of puzzle still be reached, and how?"""

    kind: str
    position: PuzzlePosition
    rules: Rules

    needs_kernels = False

    def answer(self, searcher: Searcher) -> Iterator[Outlook]:
        kind = KINDS[self.kind]
        try:
            for goal in dict.fromkeys((kind.shown_goal, kind.goal)):
                search = LineSearch(goal, self.rules, _MOST_MOVES, lambda: searcher.cancelled)
                line = search.solve(self.position)
                if line is not None:
                    break
        except SearchTooLongError:
            yield Outlook(self.position, None, proven=False)
        else:
            yield Outlook(self.position, line)
