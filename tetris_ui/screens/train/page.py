"""What the Train view asks of a page of its card."""

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QWidget

from tetris_core.translation import tr, translatable
from tetris_drills.drill import Drill, DrillVerdict, TargetOutline
from tetris_ui.board.scene import Scene


class DrillPage(QWidget):
    """The view plays the page's drill, and shows the verdict and Undo, Retry and Next under the page."""

    changed = pyqtSignal()  # the page has changed its drill, or what is to be drawn

    next_title = translatable("Next")
    hint_title = translatable("hint")
    solution_title = ""  # empty if the page has no solution to show

    def __init__(self) -> None:
        super().__init__()
        self.drill: Drill | None = None
        self.banner = ""  # across the board, as while there is no drill

    def title(self) -> str:
        """Beside the well, in the place of the mode's."""
        return ""

    def verdict_text(self, verdict: DrillVerdict) -> str:
        return ""

    def outlines(self) -> tuple[TargetOutline, ...]:
        return self.drill.outlines() if self.drill else ()

    def figures(self) -> tuple[tuple[str, str], ...]:
        """The (label, value) rows beside the well."""
        if not self.drill:
            return ()
        tally = self.drill.tally
        return (
            (tr("First try"), f"{tally.right} / {tally.tried}"),
            (tr("Streak"), str(tally.streak)),
            (tr("Best streak"), str(tally.best_streak)),
        )

    def next_exercise(self) -> None:
        if self.drill:
            self.drill.next_exercise()

    def hint(self) -> None:
        """The hint key was pressed."""

    def show_solution(self) -> None:
        """The key that hands a game to the AI was pressed."""

    def adjusted(self, scene: Scene) -> Scene:
        """The last word on what the board shows."""
        return scene

    def refresh(self) -> None:
        """The drill may have changed: by a lock, an undo, a retry or a new exercise."""

    def shut_down(self) -> None:
        """The window is closing."""
