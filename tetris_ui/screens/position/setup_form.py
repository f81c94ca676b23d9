"""What a position has beside its board and its pieces: the rules, their level and the back-to-back chain."""

from itertools import pairwise

from PyQt5.QtCore import QSignalBlocker, pyqtSignal
from PyQt5.QtWidgets import QFormLayout, QSpinBox, QWidget

from tetris_core.game.state import GameState
from tetris_core.rules import FRAME_OPTIONS, OPTIONS, Rules, make_rules
from tetris_core.rules.rule_sets import RULE_SETS
from tetris_core.translation import tr
from tetris_ui.common import widgets
from tetris_ui.panels.choices import rule_set_titles
from tetris_ui.profile.edited_position import LONGEST_CHAIN
from tetris_ui.screens.position.nes_fields import NesFields


class SetupForm(QWidget):
    edited = pyqtSignal()

    def __init__(self, nes_rules: Rules) -> None:
        """`nes_rules` has the level and the hands to start with, whenever a game of frames is chosen."""
        super().__init__()
        self.nes = NesFields(nes_rules, self.edited.emit)
        self.rule_set = widgets.choice(tr("Rules"), rule_set_titles())
        self.rows = _option_box(tr("Height"), "height")
        self.columns = _option_box(tr("Width"), "width")
        # It counts as the board does, to which the first difficult clear is not yet back to back.
        self.chain = widgets.whole_box(tr("B2B"), -1, LONGEST_CHAIN - 1, -1, at_lowest=tr("none"))
        self.chain.setPrefix("×")
        self.chain.setToolTip(
            tr("The back-to-back count: ×0 after one tetris or spin. Under TETR.IO's rules ×4 has a surge")
        )
        self._left = widgets.form(self.rule_set)
        self._right = widgets.form()
        self._has_frames: bool | None = None
        self.setLayout(widgets.across(self._left, self._right, spacing=10, stretch=(1,)))
        self.rule_set.activated.connect(self.edited)
        for box in (self.rows, self.columns, self.chain):
            box.valueChanged.connect(self.edited)

    @property
    def back_to_back(self) -> int:
        """The difficult clears in a row so far."""
        return self.chain.value() + 1

    def applied_to(self, rules: Rules) -> Rules:
        """These rules, which are of the chosen rule set, with the options that the form has fields for."""
        if rules.rule_set.frames:
            return make_rules(rules, **{name: getattr(self.nes.rules, name) for name in FRAME_OPTIONS})
        return make_rules(rules, height=self.rows.value(), width=self.columns.value())

    def show_state(self, state: GameState) -> None:
        rules = state.rules
        with QSignalBlocker(self):
            self.rule_set.setCurrentIndex(self.rule_set.findData(rules.name))
            self.rows.setValue(rules.height)
            self.columns.setValue(rules.width)
            self.chain.setValue(state.back_to_back - 1)
        self.chain.setEnabled(rules.rule_set.has_bonuses)
        if rules.rule_set.frames:
            self.nes.show(rules, state.lines)
        self._show_fields()

    def _show_fields(self) -> None:
        """A game of frames has no chain and no choice of size. Its own fields take their places."""
        has_frames = RULE_SETS[self.rule_set.currentData()].frames is not None
        if has_frames == self._has_frames:
            return
        self._has_frames = has_frames
        usual = (self.chain, self.rows, self.columns)
        shown, hidden = (self.nes.fields, usual) if has_frames else (usual, self.nes.fields)
        for place, field in enumerate(hidden):
            _take_out(field, self._right if place else self._left)
            field.setParent(self)
            field.hide()
        for place, field in enumerate(shown):
            (self._right if place else self._left).addRow(field.accessibleName(), field)
            field.show()
        for first, second in pairwise((self.rule_set, *shown)):
            self.setTabOrder(first, second)


def _take_out(field: QWidget, form: QFormLayout) -> None:
    """Remove its row, if it has one. A hidden row would still take its spacing."""
    if label := form.labelForField(field):
        form.takeRow(field)
        label.hide()
        label.deleteLater()


def _option_box(title: str, name: str) -> QSpinBox:
    values = OPTIONS[name].values
    return widgets.whole_box(title, min(values), max(values), OPTIONS[name].default)
