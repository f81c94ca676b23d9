"""All of a position but its board: the queue, the hold, the back-to-back chain, the rules and their level."""

from itertools import pairwise

from PyQt5.QtCore import QSignalBlocker, pyqtSignal
from PyQt5.QtWidgets import QFormLayout, QSpinBox, QWidget

from tetris_core.game.well import Well, board_rows, width_of
from tetris_core.rules import FRAME_OPTIONS, OPTIONS, Rules, make_rules
from tetris_core.rules.pieces import MAX_QUEUE, Piece, parse_queue, queue_text
from tetris_core.rules.rule_sets import RULE_SETS, TopOut
from tetris_core.translation import tr
from tetris_lab.formats.convert import BoardSetup
from tetris_ui.common import widgets
from tetris_ui.panels.choices import rule_set_titles
from tetris_ui.profile.edited_position import LONGEST_CHAIN, EditedPosition
from tetris_ui.screens.position.nes_fields import NesFields


class SetupForm(QWidget):
    edited = pyqtSignal()  # anything but the width, which the board must follow first

    def __init__(self, rules: Rules, nes_rules: Rules) -> None:
        """`nes_rules` has the level and the hands to start with, whenever a game of frames is chosen."""
        super().__init__()
        self.nes = NesFields(nes_rules, self.edited.emit)
        self.queue = widgets.text_box(tr("Queue"), tr("such as TIOLJ"), MAX_QUEUE)
        self.queue.setText("TI")
        self.hold = widgets.choice(tr("Hold"), {0: tr("empty")} | {int(piece): piece.name for piece in Piece})
        self.hold.setMinimumContentsLength(3)
        self.rule_set = widgets.choice(tr("Rules"), rule_set_titles(), rules.name)
        self.rows = _option_box(tr("Height"), "height")
        self.columns = _option_box(tr("Width"), "width")
        self.columns.setValue(rules.width)
        # It counts as the board does, to which the first difficult clear is not yet back to back.
        self.chain = widgets.whole_box(tr("B2B"), -1, LONGEST_CHAIN - 1, -1, at_lowest=tr("none"))
        self.chain.setPrefix("×")
        self.chain.setToolTip(
            tr("The back-to-back count: ×0 after one tetris or spin. Under TETR.IO's rules ×4 has a surge")
        )
        self._left = widgets.form(self.queue, self.rule_set)
        self._right = widgets.form()
        self._has_frames: bool | None = None
        self.setLayout(widgets.across(self._left, self._right, spacing=10, stretch=(1,)))
        self._show_fields()
        self.rule_set.activated.connect(self._rules_chosen)
        for signal in (self.queue.textEdited, self.hold.activated):
            signal.connect(self.edited)
        self.rows.valueChanged.connect(self.edited)
        self.chain.valueChanged.connect(self.edited)

    @property
    def rules(self) -> Rules:
        if self._has_frames:
            return self.nes.rules
        return make_rules(self.rule_set.currentData(), height=self.rows.value(), width=self.columns.value())

    @property
    def back_to_back(self) -> int:
        """The difficult clears in a row so far."""
        return self.chain.value() + 1

    def set_back_to_back(self, clears: int) -> None:
        with QSignalBlocker(self.chain):
            self.chain.setValue(min(clears, LONGEST_CHAIN) - 1)

    def position_on(self, cells: bytes) -> BoardSetup:
        hold = Piece(self.hold.currentData()) if self.hold.currentData() else None
        return BoardSetup(cells, parse_queue(self.queue.text()), hold)

    def to_store(self, cells: bytes) -> EditedPosition:
        hold = self.hold.currentText() if self.hold.currentData() else ""
        rules = self.rules
        options = {name: value for name, value in rules.own_options().items() if name in FRAME_OPTIONS}
        return EditedPosition(
            board_rows(cells),
            self.queue.text(),
            hold,
            rules.name,
            rules.height,
            width_of(cells),
            self.back_to_back,
            options,
            self.nes.lines.value() if self._has_frames else 0,
        )

    def restore(self, stored: EditedPosition) -> bytes:
        """Fill the form from a stored position, and return its cells."""
        cells = bytes(Well.from_rows(*stored.board, width=stored.width).cells)
        hold = Piece[stored.hold] if stored.hold else None
        rules = make_rules(stored.rules, height=stored.height, **stored.options)
        self.fill(BoardSetup(cells, (), hold), rules, stored.lines)
        self.set_back_to_back(stored.back_to_back)
        self.queue.setText(stored.queue)
        self.queue.setCursorPosition(0)
        return cells

    def fill(self, position: BoardSetup, rules: Rules | None, lines: int = 0) -> None:
        """Show a position's hold and width. A queue or rules that are not given stay as they were typed."""
        if position.queue:
            self.queue.setText(queue_text(position.queue))
            self.queue.setCursorPosition(0)
        self.hold.setCurrentIndex(position.hold or 0)
        if rules:
            self.rule_set.setCurrentIndex(self.rule_set.findData(rules.name))
            if rules.rule_set.frames:
                self.nes.show(rules, lines)
        self._show_fields()
        height = rules.height if rules else self.rows.value()
        if not rules or rules.rule_set.top_out != TopOut.BLOCK_OUT:  # else a stack may stand above the well
            height = max(height, len(board_rows(position.cells)))
        with QSignalBlocker(self.rows), QSignalBlocker(self.columns):
            self.columns.setValue(width_of(position.cells))
            self.rows.setValue(height)

    def _rules_chosen(self) -> None:
        self._show_fields()
        if self._has_frames and self.columns.value() != self.rules.width:
            self.columns.setValue(self.rules.width)  # the board follows, and is analysed
        else:
            self.edited.emit()

    def _show_fields(self) -> None:
        """A game of frames has no hold, chain or choice of size. Its own fields take their places."""
        has_frames = RULE_SETS[self.rule_set.currentData()].frames is not None
        if has_frames == self._has_frames:
            return
        self._has_frames = has_frames
        usual = (self.hold, self.rows, self.columns, self.chain)
        shown, hidden = (self.nes.fields, usual) if has_frames else (usual, self.nes.fields)
        for field, form in zip(hidden, (self._left, *[self._right] * 3), strict=True):
            _take_out(field, form)
            field.setParent(self)
            field.hide()
        for field, form in zip(shown, (self._left, *[self._right] * 3), strict=True):
            form.addRow(field.accessibleName(), field)
            field.show()
        for first, second in pairwise((self.queue, self.rule_set, *shown)):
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
