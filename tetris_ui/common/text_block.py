"""Text that changes several times a second. A QLabel would have the window laid out again each time."""

import re
from typing import Any

from PyQt5.QtCore import QRectF, Qt
from PyQt5.QtGui import QFont, QFontMetrics, QPainter, QPalette
from PyQt5.QtWidgets import QSizePolicy, QWidget

from tetris_ui.common.drawing import WRAPPED, wrapped_font

_INSIDE_A_NAME = re.compile(r"(?<=T-)|(?<=\d–)(?=\d)")  # "T-spin" and "4–6"
_BEFORE_A_NUMBER = re.compile(r"(?<=[a-z第]) (?=\d)")  # "column 3"
_WORD_JOINER = "\u2060"


class TextBlock(QWidget):
    """Its height is fixed. Text that is too long for it is set smaller, and never cut off."""

    def __init__(
        self, height: int, pixels: int, style: str = "", align: int = Qt.AlignmentFlag.AlignTop
    ) -> None:
        super().__init__()
        self._text = ""
        self._drawn = ""
        self._pixels = pixels
        self._alignment = int(align)
        self.setObjectName(style)
        self.setFixedHeight(height)
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Fixed)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self._drawn = _INSIDE_A_NAME.sub(_WORD_JOINER, _BEFORE_A_NUMBER.sub("\u00a0", text))
            self.setAccessibleName(text)
            self.update()

    def full_height(self, width: int) -> int:
        """The height that the text takes if it is not set smaller."""
        font = QFont(self.font())
        font.setPixelSize(self._pixels)
        return QFontMetrics(font).boundingRect(0, 0, width, 0, WRAPPED, self._drawn).height()

    def grow_from(self, height: int) -> None:
        """Take this height, or more if even the smallest font needs more."""
        box = QRectF(0, 0, self.width(), height)
        font = wrapped_font(self.font(), self._drawn, self._pixels, box)
        needed = QFontMetrics(font).boundingRect(box.toRect(), WRAPPED, self._drawn).height()
        self.setFixedHeight(max(height, needed))

    def fitting_font(self) -> QFont:
        return wrapped_font(self.font(), self._drawn, self._pixels, QRectF(self.rect()))

    def paintEvent(self, event: Any) -> None:
        with QPainter(self) as painter:
            painter.setFont(self.fitting_font())
            painter.setPen(self.palette().color(QPalette.WindowText))
            painter.drawText(self.rect(), WRAPPED | self._alignment, self._drawn)
