"""Text that changes several times a second. A QLabel would have the window laid out again each time."""

import re
from typing import Any

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QFont, QFontMetrics, QPainter, QPalette
from PyQt5.QtWidgets import QSizePolicy, QWidget

_SMALLEST_PIXELS = 9
_WRAPPED = int(Qt.TextFlag.TextWordWrap)
_INSIDE_A_NAME = re.compile(r"(?<=T-)|(?<=\d–)(?=\d)")  # "T-spin" and "4–6"
_WORD_JOINER = "\u2060"


class TextBlock(QWidget):
    """Its height is fixed. Text that is too long for it is set smaller, and never cut off."""

    def __init__(self, height: int, pixels: int, style: str = "", centred: bool = False) -> None:
        super().__init__()
        self._text = ""
        self._drawn = ""
        self._pixels = pixels
        self._alignment = int(Qt.AlignmentFlag.AlignVCenter if centred else Qt.AlignmentFlag.AlignTop)
        self.setObjectName(style)
        self.setFixedHeight(height)
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Fixed)

    def setAlignment(self, alignment: Qt.AlignmentFlag) -> None:
        self._alignment = int(alignment)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self._drawn = _INSIDE_A_NAME.sub(_WORD_JOINER, text)
            self.setAccessibleName(text)
            self.update()

    def full_height(self, width: int) -> int:
        """What the text takes if it is not set smaller."""
        font = QFont(self.font())
        font.setPixelSize(self._pixels)
        return QFontMetrics(font).boundingRect(0, 0, width, 0, _WRAPPED, self._drawn).height()

    def fitting_font(self) -> QFont:
        font = QFont(self.font())
        for pixels in range(self._pixels, _SMALLEST_PIXELS - 1, -1):
            font.setPixelSize(pixels)
            if QFontMetrics(font).boundingRect(self.rect(), _WRAPPED, self._drawn).height() <= self.height():
                break
        return font

    def paintEvent(self, event: Any) -> None:
        with QPainter(self) as painter:
            painter.setFont(self.fitting_font())
            painter.setPen(self.palette().color(QPalette.WindowText))
            painter.drawText(self.rect(), _WRAPPED | self._alignment, self._drawn)
