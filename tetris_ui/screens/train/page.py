"""What the Train view asks of a page of its card, and the simplest page, which starts a race in Play."""

from functools import partial
from typing import Any, Generic, TypeVar

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QPushButton, QWidget

from tetris_core.rules import Rules
from tetris_core.rules.modes import SOLO_MODES
from tetris_core.translation import tr, translatable
from tetris_drills.drill import DRILL_RULES, Drill, TargetOutline
from tetris_ui.board.scene import Scene
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext

D = TypeVar("D", bound=Drill)


class DrillPage(QWidget, Generic[D]):
    """The view plays the page's drill, and shows the verdict and Undo, Retry and Next under the page."""

    changed = pyqtSignal()  # the page has changed its drill, or what is to be drawn
    commanded = pyqtSignal(str)  # a button stands for the key of this action

    has_board = True  # a page without one takes the whole view
    next_title = translatable("Next")
    hint_title = translatable("hint")
    why_not_counted = translatable("answer seen")  # of an exercise that is no first try
    solution_title = ""  # empty if the page has no solution to show

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.drill: D | None = None
        self.banner = ""  # across the board, as while there is no drill

    @property
    def results_name(self) -> str:
        """The name that its drill's results and streak are stored under. Empty if they are not."""
        return ""

    @property
    def part(self) -> "DrillPage[Any]":
        """The page itself, or the part of it that holds the drill."""
        return self

    @property
    def follows_rules(self) -> bool:
        """Whether the choice of rules applies to it."""
        return True

    @property
    def rules(self) -> Rules:
        """The rule set that is chosen for the drills, in the usual well."""
        settings = self._context.settings
        return settings.rules_named(settings.drill_rules, mode=DRILL_RULES.mode)

    def title(self) -> str:
        """Return the title beside the well, which replaces the mode's."""
        return ""

    def verdict_text(self, drill: D) -> str:
        return ""

    def outlines(self, drill: D) -> tuple[TargetOutline, ...]:
        return drill.outlines()

    def figures(self, drill: D) -> tuple[tuple[str, str], ...]:
        """The (label, value) rows beside the well."""
        tally = drill.tally
        first_tries = (tr("First try"), f"{tally.right} / {tally.tried}")
        return (
            first_tries if drill.is_try else (tr("Not counted"), tr(self.why_not_counted)),
            (tr("Streak"), str(tally.streak)),
            (tr("Best streak"), str(tally.best_streak)),
        )

    def next_exercise(self) -> None:
        if self.drill:
            self.drill.next_exercise()

    def hint(self, drill: D) -> None:
        drill.hint()

    def adjusted(self, drill: D, scene: Scene) -> Scene:
        """Return the scene with the page's own changes."""
        return scene

    def refresh(self) -> None:
        """Update the page after a lock, an undo, a retry or a new exercise."""

    def shut_down(self) -> None:
        """Store what the page keeps between runs."""


class RacesPage(DrillPage[Drill]):
    race_asked = pyqtSignal(str)  # a mode

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.banner = tr("Choose a race")
        self.buttons: dict[str, QPushButton] = {}
        layout = widgets.down(
            widgets.label(tr("Races are played in Play, and Progress charts your results."), "muted", True),
            spacing=18,
        )
        for name, mode in SOLO_MODES.items():
            if mode.is_race:
                self.buttons[name] = widgets.button(
                    tr("Start"), partial(self.race_asked.emit, name), style="primary", name=tr(mode.title)
                )
                title = widgets.across(widgets.label(tr(mode.title), "lead"), None, self.buttons[name])
                description = widgets.label(tr(mode.description), wrap=True)
                layout.addLayout(widgets.down(title, description, spacing=2))
        layout.addStretch(1)
        self.setLayout(layout)
