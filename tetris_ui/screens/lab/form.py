"""The Lab view's settings, and the command that they stand for."""

from functools import partial
from pathlib import Path
from typing import Any

from PyQt5.QtWidgets import QComboBox, QWidget

from tetris_core.rules import MAX_HEIGHT, MIN_HEIGHT, MODES, RULE_NAMES
from tetris_core.strategy.features import describe
from tetris_core.strategy.limits import MAX_DEPTH
from tetris_core.strategy.own_features import loaded
from tetris_core.strategy.reading import bundled_strategies
from tetris_core.strategy.value import feature_names
from tetris_lab.learn.tuning.plan import METHOD_TITLES
from tetris_lab.measure.spec import OBJECTIVES
from tetris_ui.common import widgets

CURRENT = "the AI's own"
JOBS = {
    "bench": "How good is a strategy?",
    "compare": "Is one strategy really better than another?",
    "sweep": "What does one weight do?",
    "tune": "Search for better weights.",
}
_GAME = ("rules", "mode", "height", "depth", "seed", "max-pieces")
_FIELDS = {
    "bench": ("strategy", "games", *_GAME),
    "compare": ("strategy", "rival", "objective", "games", *_GAME),
    "sweep": ("strategy", "feature", "from", "to", "step", "games", *_GAME),
    "tune": ("start", "method", "objective", "generations", *_GAME),
}


class LabForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.job, strategies = "bench", [CURRENT, *bundled_strategies()]
        self.jobs = {
            job: widgets.toggle(job.capitalize(), about, action=partial(self.choose, job))
            for job, about in JOBS.items()
        }
        self.fields: dict[str, Any] = {
            "strategy": widgets.choice("Strategy", strategies, "dellacherie"),
            "rival": widgets.choice("Against", strategies, "dt10"),
            "start": widgets.choice("Start from", {"": "zero weights"} | {name: name for name in strategies}),
            "method": widgets.choice("Method", METHOD_TITLES),
            "objective": widgets.choice("Objective", OBJECTIVES),
            "feature": widgets.choice(
                "Feature", {name: describe(name).label for name in feature_names()}, "holes"
            ),
            "from": widgets.real_box("From", -10),
            "to": widgets.real_box("To", 0),
            "step": widgets.real_box("Step", 1),
            "generations": widgets.whole_box("Generations", 0, 100_000, 0, at_lowest="the method's own"),
            "games": widgets.whole_box("Games", 1, 100_000, 500),
            "rules": widgets.choice("Rules", RULE_NAMES, "research"),
            "mode": widgets.choice("Mode", {mode: goal.title for mode, goal in MODES.items()}),
            "height": widgets.whole_box("Height", MIN_HEIGHT, MAX_HEIGHT, 10),
            "depth": widgets.whole_box("Depth", 1, MAX_DEPTH, 1),
            "seed": widgets.whole_box("Seed", 0, 2**31 - 1, 0),
            "max-pieces": widgets.whole_box("Cap", 0, 2**31 - 1, 0, " pieces", "automatic"),
        }
        self._form, self._about = widgets.form(), widgets.label(style="muted")
        for field in self.fields.values():
            field.setParent(self)
        self.setLayout(
            widgets.down(
                widgets.across(*self.jobs.values(), spacing=4),
                self._about,
                widgets.scrolling(widgets.down(self._form, None)),
            )
        )
        self.choose(self.job)

    def choose(self, job: str) -> None:
        self.job = job
        self._about.setText(JOBS[job])
        for name, control in self.jobs.items():
            control.setChecked(name == job)
        while self._form.rowCount():
            taken: Any = self._form.takeRow(0)
            taken.fieldItem.widget().hide()
            taken.labelItem.widget().hide()
            taken.labelItem.widget().deleteLater()
        for name in _FIELDS[job]:
            self._form.addRow(self.fields[name].accessibleName(), self.fields[name])
        for name, field in self.fields.items():
            field.setVisible(name in _FIELDS[job])

    def showEvent(self, event: Any) -> None:
        for name in loaded:
            if self.fields["feature"].findData(name) < 0:
                self.fields["feature"].addItem(name, name)

    def values(self, current: Path) -> dict[str, Any]:
        """`current` is the file that holds the AI's own strategy."""
        fields = {name: self.fields[name] for name in _FIELDS[self.job]}
        values = {
            name: field.currentData() if isinstance(field, QComboBox) else field.value()
            for name, field in fields.items()
        }
        return {name: str(current) if value == CURRENT else value for name, value in values.items()}


def command_for(job: str, values: dict[str, Any]) -> list[str]:
    positional = {"compare": ("strategy", "rival"), "sweep": ("feature",)}.get(job, ())
    unset = [name for name in ("start", "generations", "max-pieces") if not values.get(name)]
    flags = [f"--{name}={value}" for name, value in values.items() if name not in (*positional, *unset)]
    flags += [f"--plugin={path}" for path in dict.fromkeys(plugin.path for plugin in loaded.values())]
    return [job, *flags, *(values[name] for name in positional)]
