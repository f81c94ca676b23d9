"""The dialogs for a new game, the high scores and hosting a bot. None blocks the event loop."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QDialog, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from tetris_core.errors import TetrisError
from tetris_core.game.prng import check_seed
from tetris_core.rules import Rules, make_rules
from tetris_core.rules.modes import MODES
from tetris_core.rules.options import MAX_CHEESE_ROWS, MAX_HEIGHT, MAX_PREVIEWS, MAX_SPRINT_LINES, MIN_HEIGHT
from tetris_core.system.decoding import parse_whole
from tetris_core.system.files import read_text
from tetris_core.translation import tr
from tetris_lab.replay.reading import MAX_BYTES
from tetris_play.agents.config import MAX_BUDGET_MS, split_command
from tetris_ui.board.scene import clock_text
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.shortcuts import run_missed_shortcut
from tetris_ui.panels.choices import category_titles, mode_titles, rule_set_titles
from tetris_ui.profile.scores import rules_text

_LEAST_WIDTH = 348


class Dialog(QDialog):
    """It stays open, and says why, if `apply` refuses what was entered."""

    def __init__(self, context: AppContext, title: str) -> None:
        super().__init__(context.window)
        self.context = context
        self.problem = widgets.label(style="warning", wrap=True)
        self.setWindowTitle(title)
        self.finished.connect(self.deleteLater)
        self.problem.hide()

    def lay_out(self, *parts: widgets.Part, accept: str = "", beside: Sequence[QWidget] = ()) -> None:
        """`beside` are more buttons, at the left of the last row."""
        self.ok = widgets.button(accept or tr("Close"), self.accept, style="primary")
        self.ok.setDefault(True)
        buttons = [widgets.button(tr("Cancel"), self.reject)] if accept else []
        layout = widgets.down(
            *parts, self.problem, widgets.across(*beside, None, *buttons, self.ok), margin=16, spacing=10
        )
        layout.addStrut(_LEAST_WIDTH)  # a minimum width of the dialog's own would overrule the layout's
        self.setLayout(layout)

    def apply(self) -> None:
        """Act on what was entered."""

    def keyPressEvent(self, event: Any) -> None:
        if not run_missed_shortcut(self, event):
            super().keyPressEvent(event)

    def accept(self) -> None:
        try:
            self.apply()
        except TetrisError as error:
            widgets.tell(self.problem, str(error))
        else:
            super().accept()


class NewGameDialog(Dialog):
    def __init__(self, context: AppContext, start: Callable[[Rules, int | None], None]) -> None:
        super().__init__(context, tr("New game"))
        self._start = start
        rules = context.settings.rules
        self.mode = widgets.choice(tr("Mode"), mode_titles(), rules.mode)
        self.rules = widgets.choice(tr("Rules"), rule_set_titles(), rules.name)
        self.rows = widgets.whole_box(tr("Height"), MIN_HEIGHT, MAX_HEIGHT, rules.height)
        self.previews = widgets.whole_box(tr("Previews"), 0, MAX_PREVIEWS, rules.previews)
        self.garbage = widgets.whole_box(tr("Garbage every"), 1, 1000, rules.garbage_every, tr(" pieces"))
        self.sprint_lines = widgets.whole_box(tr("Lines"), 1, MAX_SPRINT_LINES, rules.sprint_lines)
        self.cheese_rows = widgets.whole_box(tr("Garbage rows"), 1, MAX_CHEESE_ROWS, rules.cheese_rows)
        self.seed = widgets.text_box(tr("Seed"), tr("random"), 40)
        self.half_turns = widgets.check_box(tr("Half turns"), rules.half_turns)
        self._about = widgets.label(style="muted", wrap=True)
        self._about.setFixedHeight(32)  # two lines
        self._fields = widgets.form(
            self.mode,
            self.sprint_lines,
            self.cheese_rows,
            self.garbage,
            self.rules,
            self.rows,
            self.previews,
            self.seed,
            self.half_turns,
        )
        self._fields.insertRow(1, "", self._about)
        self.lay_out(self._fields, None, accept=tr("Start"))
        self.mode.currentIndexChanged.connect(self._describe)
        self.sprint_lines.valueChanged.connect(self._describe)
        self.rules.currentIndexChanged.connect(
            lambda: self.previews.setValue(make_rules(self.rules.currentData()).previews)
        )
        self._describe()

    def apply(self) -> None:
        numbers = {
            "height": self.rows.value(),
            "previews": self.previews.value(),
            "garbage_every": self.garbage.value(),
            "cheese_rows": self.cheese_rows.value(),
            "sprint_lines": self.sprint_lines.value(),
        }
        rules = make_rules(
            self.rules.currentData(),
            mode=self.mode.currentData(),
            half_turns=self.half_turns.isChecked(),
            **numbers,
        )
        seed = self.seed.text().strip()
        self._start(rules, check_seed(parse_whole(tr("seed"), seed)) if seed else None)

    def _describe(self) -> None:
        goal = make_rules(mode=self.mode.currentData(), sprint_lines=self.sprint_lines.value()).game_mode
        self._about.setText(tr(goal.description))
        for box, applies in (
            (self.sprint_lines, bool(goal.lines)),
            (self.cheese_rows, goal.refill is not None),
            (self.garbage, goal.garbage_rises),
        ):
            label: Any = self._fields.labelForField(box)
            label.setVisible(applies)
            box.setVisible(applies)


class ScoresDialog(Dialog):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("High scores"))
        self._scores = context.user_data.scores.all()
        ranked = {mode: title for mode, title in mode_titles().items() if MODES[mode].ranked}
        self.mode = widgets.choice(tr("Mode"), ranked, context.settings.rules.mode)
        self.category = widgets.choice(tr("Who played"), category_titles(), self._first_category())
        self.table = widgets.named(QTreeWidget(), tr("Scores"))
        self.table.setHeaderLabels(
            [tr("Rules"), tr("Score"), tr("Lines"), tr("Pieces"), tr("Time"), tr("Date")]
        )
        self.table.setRootIsDecorated(False)
        self.table.setToolTip(tr("Double-click a game to review it"))
        self.table.itemActivated.connect(self._review)
        header: Any = self.table.header()
        header.setSectionResizeMode(QHeaderView.ResizeToContents)
        self.table.setMinimumSize(480, 260)
        self._nothing = widgets.label(tr("No such game yet."), "muted")
        self.lay_out(widgets.across(self.mode, self.category), self.table, self._nothing)
        for control in (self.mode, self.category):
            control.currentIndexChanged.connect(self._fill)
        self._fill()

    def _first_category(self) -> str | None:
        """The first that has a game of the mode, so that the table does not open empty."""
        filled = {score.category for score in self._scores if score.mode == self.mode.currentData()}
        return next((category for category in category_titles() if category in filled), None)

    def _fill(self) -> None:
        self.table.clear()
        for score in sorted(self._scores, key=lambda score: score.rules):
            if (score.mode, score.category) == (self.mode.currentData(), self.category.currentData()):
                row = QTreeWidgetItem(
                    self.table,
                    [
                        rules_text(score.rules),
                        f"{score.score:,}",
                        f"{score.lines:,}",
                        f"{score.pieces:,}",
                        clock_text(score.time_ms, 2),
                        score.date,
                    ],
                )
                row.setData(0, Qt.ItemDataRole.UserRole, score.game)
        self._nothing.setHidden(self.table.topLevelItemCount() > 0)

    def _review(self, row: QTreeWidgetItem) -> None:
        replays = self.context.user_data.replays
        files = replays.files(row.data(0, Qt.ItemDataRole.UserRole))
        if not files:
            widgets.tell(self.problem, tr("The replay of this game is no longer stored."))
            return
        self.accept()
        path = replays.folder / files[0]
        with self.context.reading():
            self.context.review_asked.emit(read_text(path, MAX_BYTES), str(path))


class BotDialog(Dialog):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("Host a bot"))
        self.command = widgets.text_box(tr("Command"), "tetris-lab tbp --strategy neural")
        self.think_ms = widgets.whole_box(
            tr("Thinking time"), 0, MAX_BUDGET_MS, context.settings.player.think_ms, tr(" ms")
        )
        about = tr(
            "Any program that speaks the Tetris Bot Protocol can play here, under modern rules. "
            "The command is run as you type it."
        )
        self.lay_out(
            widgets.label(about, wrap=True),
            widgets.form(self.command, self.think_ms),
            accept=tr("Run and watch"),
        )

    def apply(self) -> None:
        command = split_command(self.command.text())
        player = replace(self.context.settings.player, bot=command, think_ms=self.think_ms.value())
        self.context.change_settings(player=player)
        self.context.watching_asked.emit()
