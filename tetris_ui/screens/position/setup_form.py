"""All of a position but its board: the queue, the hold and the rules."""

from PyQt5.QtCore import QSignalBlocker, pyqtSignal
from PyQt5.QtWidgets import QWidget

from tetris_core.game.well import Well, board_rows
from tetris_core.rules import Rules, make_rules
from tetris_core.rules.options import MAX_HEIGHT, MIN_HEIGHT
from tetris_core.rules.pieces import MAX_QUEUE, Piece, parse_queue, queue_text
from tetris_core.translation import tr
from tetris_lab.formats.convert import BoardSetup
from tetris_ui.common import widgets
from tetris_ui.panels.choices import rule_set_titles
from tetris_ui.profile.edited_position import EditedPosition


class SetupForm(QWidget):
    edited = pyqtSignal()

    def __init__(self, rule_set: str) -> None:
        super().__init__()
        self.queue = widgets.text_box(tr("Queue"), tr("such as TIOLJ"), MAX_QUEUE)
        self.queue.setText("TI")
        self.hold = widgets.choice(tr("Hold"), {0: tr("empty")} | {int(piece): piece.name for piece in Piece})
        self.hold.setMinimumContentsLength(3)
        self.rule_set = widgets.choice(tr("Rules"), rule_set_titles(), rule_set)
        self.rows = widgets.whole_box(tr("Height"), MIN_HEIGHT, MAX_HEIGHT, 20)
        layout = widgets.across(
            widgets.form(self.queue, self.rule_set), widgets.form(self.hold, self.rows), spacing=10
        )
        layout.setStretch(0, 1)
        self.setLayout(layout)
        changes = (
            self.queue.textEdited,
            self.hold.activated,
            self.rule_set.activated,
            self.rows.valueChanged,
        )
        for signal in changes:
            signal.connect(self.edited)

    @property
    def rules(self) -> Rules:
        return make_rules(self.rule_set.currentData(), height=self.rows.value())

    def position_on(self, cells: bytes) -> BoardSetup:
        hold = Piece(self.hold.currentData()) if self.hold.currentData() else None
        return BoardSetup(cells, parse_queue(self.queue.text()), hold)

    def to_store(self, cells: bytes) -> EditedPosition:
        hold = self.hold.currentText() if self.hold.currentData() else ""
        return EditedPosition(board_rows(cells), self.queue.text(), hold, self.rules.name, self.rules.height)

    def restore(self, stored: EditedPosition) -> bytes:
        """Fill the form from a stored position, and return its cells."""
        cells = bytes(Well.from_rows(*stored.board).cells)
        hold = Piece[stored.hold] if stored.hold else None
        self.fill(BoardSetup(cells, (), hold), make_rules(stored.rules, height=stored.height))
        self.queue.setText(stored.queue)
        self.queue.setCursorPosition(0)
        return cells

    def fill(self, position: BoardSetup, rules: Rules | None) -> None:
        """A queue or rules that are not given stay as they were typed. The hold is always the position's."""
        if position.queue:
            self.queue.setText(queue_text(position.queue))
            self.queue.setCursorPosition(0)
        self.hold.setCurrentIndex(position.hold or 0)
        if rules:
            self.rule_set.setCurrentIndex(self.rule_set.findData(rules.name))
        height = rules.height if rules else self.rows.value()
        with QSignalBlocker(self.rows):
            self.rows.setValue(max(height, len(board_rows(position.cells))))
