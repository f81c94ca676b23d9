"""The dialogs for a new game, the high scores and hosting a bot."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QHeaderView,
    QLabel,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from tetris_core.rules import FIXED_BY_FRAMES, FRAME_OPTIONS, HANDS_OPTIONS, OPTIONS, Rules, make_rules
from tetris_core.rules.modes import MODES
from tetris_core.rules.options import MAX_PREVIEWS
from tetris_core.system.files import read_text
from tetris_core.text.seeds import parse_seed
from tetris_core.translation import tr
from tetris_lab.replay.reading import MAX_BYTES
from tetris_play.agents.config import MAX_BUDGET_MS, split_command
from tetris_ui.board.scene import clock_text, tetris_rate_text
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.choices import category_titles, mode_titles, rule_set_note, rule_set_titles
from tetris_ui.panels.dialog import Dialog
from tetris_ui.profile.scores import SHORT_LABELS, option_label, rules_text

_RATE_COLUMN = 3


class NewGameDialog(Dialog):
    """It has a field for each option of the rules, and shows those that matter in the chosen mode."""

    def __init__(self, context: AppContext, rules: Rules, start: Callable[[Rules, int | None], None]) -> None:
        """It opens on `rules`: those of the game in Play."""
        super().__init__(context, tr("New game"))
        self._start = start
        last_frames = rules if rules.rule_set.frames else context.settings.frame_rules
        self.mode = widgets.choice(tr("Mode"), mode_titles(), rules.mode)
        self.rules = widgets.choice(tr("Rules"), rule_set_titles(), rules.name)
        self.options = {
            name: _option_field(name, getattr(last_frames if name in FRAME_OPTIONS else rules, name))
            for name in dict.fromkeys([*SHORT_LABELS, *OPTIONS])
            if OPTIONS[name].has_flag and name not in ("mode", "source")  # the rules and mode set the source
        }
        for name, field in self.options.items():
            field.setToolTip(tr(OPTIONS[name].help))
        self._about_hands = widgets.label(tr("THE HANDS OF THE AI AND THE HINT"), "heading")
        self.seed = widgets.text_box(tr("Seed"), tr("random"), 40)
        self.seed.setToolTip(tr("the same seed gives the same pieces; nes takes TetrisGYM's six hex digits"))
        self._about = widgets.label(style="muted", wrap=True)
        self._about_rules = widgets.label(style="muted", wrap=True)
        for label in (self._about, self._about_rules):
            label.setFixedHeight(32)  # two lines
        self._labels: dict[QWidget, QWidget] = {}
        self.lay_out(self._rows(), None, accept=tr("Start"))
        self.mode.currentIndexChanged.connect(self._describe)
        self.options["sprint_lines"].valueChanged.connect(self._describe)
        self.rules.currentIndexChanged.connect(self._take_defaults)
        self.rules.currentIndexChanged.connect(self._describe)
        self._describe()

    def apply(self) -> None:
        options = {name: value_of(field) for name, field in self.options.items() if self._is_open(name)}
        rules = make_rules(self.rules.currentData(), mode=self.mode.currentData(), **options)
        seed = self.seed.text().strip()
        self._start(rules, parse_seed(seed, rules) if seed else None)

    def _rows(self) -> QGridLayout:
        """Each field beside its name. It is a grid, since a form would keep the spacing of hidden rows."""
        hands = [self.options[name] for name in HANDS_OPTIONS]
        others = [field for field in self.options.values() if field not in hands]
        game = (self.mode, self._about, self.rules, self._about_rules, *others, self.seed)
        grid = QGridLayout()
        grid.setSpacing(6)
        grid.setColumnStretch(1, 1)
        for row, part in enumerate((*game, self._about_hands, *hands)):
            columns = 2 if part is self._about_hands else 1
            grid.addWidget(part, row, 2 - columns, 1, columns)
            if not isinstance(part, (QCheckBox, QLabel)):
                self._labels[part] = widgets.label(part.accessibleName(), align=Qt.AlignmentFlag.AlignVCenter)
                grid.addWidget(self._labels[part], row, 0)
        return grid

    def _is_open(self, option: str) -> bool:
        """Whether the chosen rule set leaves the option to the user."""
        rule_set = make_rules(self.rules.currentData()).rule_set
        return OPTIONS[option].belongs_to(rule_set) and not (rule_set.frames and option in FIXED_BY_FRAMES)

    def _take_defaults(self) -> None:
        usual = self.context.settings.rules_named(self.rules.currentData())
        self.options["previews"].setMaximum(MAX_PREVIEWS)
        self.options["previews"].setValue(usual.previews)
        self.options["half_turns"].setChecked(usual.half_turns)

    def _describe(self) -> None:
        lines = self.options["sprint_lines"].value()
        mode = make_rules(mode=self.mode.currentData(), sprint_lines=lines).game_mode
        self._about.setText(tr(mode.description))
        self._about_rules.setText(rule_set_note(self.rules.currentData()))
        for name, field in self.options.items():
            for part in filter(None, (field, self._labels.get(field))):
                part.setVisible(self._is_open(name) and OPTIONS[name].matters_in(mode))
        rules = make_rules(self.rules.currentData())
        self._about_hands.setVisible(bool(rules.rule_set.frames))
        if rules.rule_set.frames:
            self.options["previews"].setMaximum(rules.previews)
        is_gym = rules.randomizer.has_register
        self.seed.setPlaceholderText(tr("random, or six hex digits") if is_gym else tr("random"))


def _option_field(name: str, value: Any) -> Any:
    option = OPTIONS[name]
    label = option_label(name)
    if isinstance(option.values, range):
        return widgets.whole_box(label, option.values[0], option.values[-1], value)
    if isinstance(value, bool):
        return widgets.check_box(label, value)
    return widgets.choice(label, {each: str(each) for each in option.values}, value)


def value_of(field: Any) -> Any:
    """What a drop-down list, a check box, a number box or a slider is set to."""
    if isinstance(field, QComboBox):
        return field.currentData()
    return field.isChecked() if isinstance(field, QCheckBox) else field.value()


class ScoresDialog(Dialog):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("High scores"))
        self._scores = context.user_data.scores.all()
        ranked = {mode: title for mode, title in mode_titles().items() if MODES[mode].ranked}
        self.mode = widgets.choice(tr("Mode"), ranked, context.play_rules.mode)
        self.category = widgets.choice(tr("Who played"), category_titles(), self._first_category())
        self.table = widgets.named(QTreeWidget(), tr("Scores"))
        self.table.setHeaderLabels(
            [tr("Rules"), tr("Score"), tr("Lines"), tr("Tetris rate"), tr("Pieces"), tr("Time"), tr("Date")]
        )
        self.table.setRootIsDecorated(False)
        self.table.setToolTip(tr("Double-click a game to review it"))
        self.table.itemActivated.connect(self._review)
        header: Any = self.table.header()
        header.setSectionResizeMode(QHeaderView.ResizeToContents)
        self.table.setMinimumSize(680, 260)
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
        self.table.hideColumn(_RATE_COLUMN)
        for score in sorted(self._scores, key=lambda score: score.rules):
            if (score.mode, score.category) == (self.mode.currentData(), self.category.currentData()):
                counts = [f"{count:,}" for count in (score.score, score.lines, score.pieces)]
                texts = [rules_text(score.rules), *counts, clock_text(score.time_ms, 2), score.date]
                texts.insert(_RATE_COLUMN, tetris_rate_text(score.tetris_lines, score.lines))
                if score.tetris_lines is not None:
                    self.table.showColumn(_RATE_COLUMN)
                row = QTreeWidgetItem(self.table, texts)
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
            "Any program that speaks the Tetris Bot Protocol can play here, under modern or TETR.IO rules. "
            "The command is run as you type it."
        )
        self.lay_out(
            widgets.label(about, wrap=True),
            widgets.form(self.command, self.think_ms),
            accept=tr("Run and watch"),
        )

    def apply(self) -> None:
        command = split_command(self.command.text())
        player = replace(self.context.settings.stored_player, bot=command, think_ms=self.think_ms.value())
        self.context.change_settings(player=player)
        self.context.watching_asked.emit()
