"""How long jobs report their progress. This base class ignores it all."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tetris_lab.measure.workers import Progress


class ProgressListener:
    def stage(self, title: str, done: int = 0, total: int = 1) -> None:
        """Part `done + 1` of `total` begins."""

    def games(self, progress: "Progress") -> None:
        """How far the games of this stage are."""

    def result(self, result: dict[str, Any]) -> None:
        """A stage has ended with this."""

    def note(self, text: str) -> None:
        """Something that the user should know."""
