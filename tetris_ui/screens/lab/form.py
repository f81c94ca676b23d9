"""The Lab view's settings, and the command that they stand for."""

from functools import partial
from pathlib import Path
from typing import Any

from PyQt5.QtWidgets import QComboBox, QGridLayout, QLineEdit, QWidget

from tetris_core.rules.modes import SOLO_MODES
from tetris_core.rules.options import MAX_HEIGHT, MIN_HEIGHT, MIN_WIDTH
from tetris_core.rules.pieces import MAX_WIDTH, STANDARD_WIDTH
from tetris_core.strategy.features import describe
from tetris_core.strategy.limits import MAX_DEPTH
from tetris_core.strategy.own_features import loaded
from tetris_core.strategy.value import feature_names
from tetris_core.translation import in_context, tr, translatable
from tetris_lab.learn.tuning.config import METHOD_TITLES
from tetris_lab.measure.charts import OBJECTIVE_TITLES
from tetris_lab.measure.spec import PACE, usual_objective
from tetris_play.agents.config import MAX_BUDGET_MS
from tetris_play.agents.titles import PRESETS
from tetris_play.contestants import LEVELS
from tetris_ui.common import widgets
from tetris_ui.panels.choices import mode_titles, rule_set_titles, strategy_titles

CURRENT = "*current*"  # stands for the strategy that the AI plays; no bundled one has this name
BOT = "bot:"  # the arena takes this, with a command after it, as a player
_JOBS = {  # by command: a title, and what it is for
    "bench": (translatable("Bench"), translatable("How good is a strategy?")),
    "compare": (translatable("Compare"), translatable("Is one strategy really better than another?")),
    "sweep": (translatable("Sweep"), translatable("What does one weight do?")),
    "tune": (translatable("Tune"), translatable("Search for better weights.")),
    "arena": (translatable("Arena"), translatable("Who wins a match with garbage?")),
}
_JOBS_IN_A_ROW = 3
_GAME = ("rules", "mode", "height", "width", "depth", "seed", "max-pieces")
_FIELDS = {
    "bench": ("strategy", "games", *_GAME),
    "compare": ("strategy", "rival", "objective", "games", *_GAME),
    "sweep": ("strategy", "feature", "from", "to", "step", "games", *_GAME),
    "tune": ("start", "method", "objective", "generations", *_GAME),
    "arena": ("player", "opponent", "bot", "matches", "think-ms", "width", "seed", "max-pieces"),
}
_POSITIONAL = {"compare": ("strategy", "rival"), "sweep": ("feature",), "arena": ("player", "opponent")}


class LabForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.job = "bench"
        strategies = {CURRENT: tr("the AI's own")} | strategy_titles()
        levels = {f"level:{each.number}": tr("level {number}", number=each.number) for each in LEVELS}
        self.jobs = {
            job: widgets.toggle(tr(title), tr(about), action=partial(self.choose, job))
            for job, (title, about) in _JOBS.items()
        }
        self.fields: dict[str, Any] = {
            "strategy": widgets.choice(tr("Strategy"), strategies, "dellacherie"),
            "rival": widgets.choice(tr("Against"), strategies, "dt10"),
            "player": widgets.choice(tr("Player"), strategies | levels, PRESETS["attack"].strategy),
            "opponent": widgets.choice(tr("Against"), strategies | levels | {BOT: tr("a bot")}, "dt10"),
            "bot": widgets.text_box(tr("Bot"), tr("its command")),
            "matches": widgets.whole_box(tr("Games"), 1, 100_000, 20),
            "think-ms": widgets.whole_box(tr("Thinking time"), 1, MAX_BUDGET_MS, 20, tr(" ms")),
            "start": widgets.choice(tr("Start from"), {"": tr("zero weights")} | strategies),
            "method": widgets.choice(
                tr("Method"), {method: tr(title) for method, title in METHOD_TITLES.items()}
            ),
            "objective": widgets.choice(
                tr("Objective"), {name: tr(title) for name, title in OBJECTIVE_TITLES.items()}
            ),
            "feature": widgets.choice(
                tr("Feature"), {name: tr(describe(name).label) for name in feature_names()}, "holes"
            ),
            "from": widgets.real_box(tr("From"), -10),
            "to": widgets.real_box(tr("To"), 0),
            "step": widgets.real_box(tr(in_context("between the values of a sweep", "Step")), 1),
            "generations": widgets.whole_box(
                tr("Generations"), 0, 100_000, 0, at_lowest=tr("the method's own")
            ),
            "games": widgets.whole_box(tr("Games"), 1, 100_000, 500),
            "rules": widgets.choice(tr("Rules"), rule_set_titles(), "research"),
            "mode": widgets.choice(tr("Mode"), mode_titles()),
            "height": widgets.whole_box(tr("Height"), MIN_HEIGHT, MAX_HEIGHT, 10),
            "width": widgets.whole_box(tr("Width"), MIN_WIDTH, MAX_WIDTH, STANDARD_WIDTH),
            "depth": widgets.whole_box(tr("Depth"), 1, MAX_DEPTH, 1),
            "seed": widgets.whole_box(tr("Seed"), 0, 2**31 - 1, 0),
            "max-pieces": widgets.whole_box(tr("Cap"), 0, 2**31 - 1, 0, tr(" pieces"), tr("automatic")),
        }
        self._about = widgets.label(style="muted")
        self._labels = {name: widgets.label(field.accessibleName()) for name, field in self.fields.items()}
        form = QGridLayout()  # unlike a QFormLayout, it closes up around hidden rows
        form.setColumnStretch(1, 1)
        for row, (name, field) in enumerate(self.fields.items()):
            form.addWidget(self._labels[name], row, 0)
            form.addWidget(field, row, 1)
        buttons = list(self.jobs.values())
        self.setLayout(
            widgets.down(
                widgets.across(*buttons[:_JOBS_IN_A_ROW], spacing=4),
                widgets.across(*buttons[_JOBS_IN_A_ROW:], spacing=4),
                self._about,
                widgets.scrolling(widgets.down(form, None)),
            )
        )
        self.fields["opponent"].currentIndexChanged.connect(self._offer_a_command)
        self.fields["mode"].currentIndexChanged.connect(self._suit_the_objective)
        self._offer_a_command()
        self.choose(self.job)

    def _suit_the_objective(self) -> None:
        """Switch between lines and pace as the mode asks. Score and attack suit any mode."""
        objective = self.fields["objective"]
        if objective.currentData() in ("lines", PACE):
            usual = usual_objective(SOLO_MODES[self.fields["mode"].currentData()])
            objective.setCurrentIndex(objective.findData(usual))

    def _offer_a_command(self) -> None:
        self.fields["bot"].setEnabled(self.fields["opponent"].currentData() == BOT)

    def choose(self, job: str) -> None:
        self.job = job
        _, about = _JOBS[job]
        self._about.setText(tr(about))
        for name, control in self.jobs.items():
            control.setChecked(name == job)
        for name, field in self.fields.items():
            field.setVisible(name in _FIELDS[job])
            self._labels[name].setVisible(name in _FIELDS[job])

    def showEvent(self, event: Any) -> None:
        for name in loaded:
            if self.fields["feature"].findData(name) < 0:
                self.fields["feature"].addItem(name, name)

    def values(self, current: Path) -> dict[str, Any]:
        """`current` is the file that holds the AI's own strategy."""
        values = {name: _value_of(self.fields[name]) for name in _FIELDS[self.job]}
        if self.job == "arena":
            values["games"] = values.pop("matches")
            command = values.pop("bot")
            if values["opponent"] == BOT:
                values["opponent"] += command
        return {name: str(current) if value == CURRENT else value for name, value in values.items()}


def _value_of(field: Any) -> Any:
    if isinstance(field, QComboBox):
        return field.currentData()
    return field.text() if isinstance(field, QLineEdit) else field.value()


def command_for(job: str, values: dict[str, Any]) -> list[str]:
    positional = _POSITIONAL.get(job, ())
    unset = [name for name in ("start", "generations", "max-pieces") if not values.get(name)]
    flags = [f"--{name}={value}" for name, value in values.items() if name not in (*positional, *unset)]
    flags += [f"--plugin={path}" for path in dict.fromkeys(plugin.path for plugin in loaded.values())]
    return [job, *flags, *(values[name] for name in positional)]
