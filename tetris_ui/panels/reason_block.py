"""A reason's sentences with its bars right under them."""

from typing import Any

from PyQt5.QtWidgets import QWidget

from tetris_core.explain.wording import Reason
from tetris_ui.common.text_block import TextBlock
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.comparison import Comparison

_HEIGHT = 146
_GAP = 4


class ReasonBlock(QWidget):
    """The two share a fixed height, so the list below never moves under the pointer."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.sentences = TextBlock(_HEIGHT, 13)
        self.bars = Comparison(context)
        self.sentences.setParent(self)
        self.bars.setParent(self)
        self.setFixedHeight(_HEIGHT)

    def show_reason(self, text: str, reason: Reason | None = None, note: str = "") -> None:
        self.sentences.setText(text)
        self.bars.show_reason(reason, note)
        self._arrange()

    def resizeEvent(self, event: Any) -> None:
        self._arrange()

    def _arrange(self) -> None:
        width = self.width()
        room = _HEIGHT - _GAP - self.bars.needed_height
        height = min(room, self.sentences.full_height(width))
        self.sentences.setFixedSize(width, height)
        self.bars.setGeometry(0, height + _GAP, width, self.bars.needed_height)
