"""How long jobs report their progress. This base class ignores it all."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tetris_core.game.outcomes import Outcomes


class GamesPlayed(NamedTuple):
    games: int
    of_games: int
    pieces: int  # those of games in progress too, where they can be seen
    outcomes: Sequence[Outcomes]  # of the tasks that have ended; in a long run, only of the latest
    seconds_left: float = 0  # of the whole job; 0 if that is not known


class ProgressListener:
    def stage(self, title: str, done: float = 0, total: int = 1) -> None:
        """A stage begins, with `done` of the job's `total` behind it."""

    def games(self, progress: GamesPlayed) -> None:
        """How far the games of this stage are."""

    def result(self, result: dict[str, Any]) -> None:
        """A stage has ended with this."""

    def note(self, text: str) -> None:
        """Something that the user should know."""
