"""Two arrows with a caption between them, to go through pages or pieces."""

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QWidget

from tetris_ui.common import widgets
from tetris_ui.common.text_block import TextBlock

PLAN_KEYS = {Qt.Key.Key_Comma: -1, Qt.Key.Key_Period: 1}  # the same in every view
_BUTTON_WIDTH = 34


class Stepper(QWidget):
    stepped = pyqtSignal()

    def __init__(self, back_tip: str, forward_tip: str) -> None:
        super().__init__()
        self.index = 0
        self.count = 0
        self.caption = TextBlock(36, 13)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.back = widgets.button("←", lambda: self.step(-1), back_tip, name=back_tip)
        self.forward = widgets.button("→", lambda: self.step(1), forward_tip, name=forward_tip)
        for button in (self.back, self.forward):
            button.setFixedWidth(_BUTTON_WIDTH)
        self.setLayout(widgets.across(self.back, self.caption, self.forward))
        self.reset(0)

    def reset(self, count: int) -> None:
        """Go to the first of this many, with no signal."""
        self.count = count
        self.go_to(0)

    def step(self, by: int) -> None:
        index = max(0, min(self.index + by, self.count - 1))
        if index != self.index:
            self.go_to(index)
            self.stepped.emit()

    def go_to(self, index: int) -> None:
        self.index = index
        self.back.setEnabled(index > 0)
        self.forward.setEnabled(index < self.count - 1)
