"""The names, the rounds won and the score, above the two boards."""

from collections.abc import Sequence
from typing import Any

from PyQt5.QtCore import QPointF, QRectF, Qt
from PyQt5.QtGui import QFontMetricsF, QPainter, QPen
from PyQt5.QtWidgets import QWidget

from tetris_core.translation import tr
from tetris_ui.board.painting import CENTRE, sized_font
from tetris_ui.common.theme import colour
from tetris_ui.context.app_context import AppContext

_SCORE_WIDTH = 130
_PIP_RADIUS = 4
_PIP_STEP = 14


class Scoreboard(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.names: Sequence[str] = ()  # empty between matches
        self.score = (0, 0)
        self._first_to = 0
        self.setFixedHeight(40)
        self.setAccessibleName(tr("The score"))

    def show_score(self, names: Sequence[str], score: tuple[int, int], first_to: int) -> None:
        self.names = names
        self.score = score
        self._first_to = first_to
        self.setAccessibleDescription(", ".join(map("{}: {}".format, names, score)))
        self.update()

    def paintEvent(self, event: Any) -> None:
        if not self.names:
            return
        theme = self._context.theme
        middle = QRectF((self.width() - _SCORE_WIDTH) / 2, 0, _SCORE_WIDTH, 26)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.Antialiasing)
            painter.setPen(colour(theme.text))
            painter.setFont(sized_font(24, bold=True))
            painter.drawText(middle, CENTRE, f"{self.score[0]} – {self.score[1]}")
            painter.setPen(colour(theme.muted))
            painter.setFont(sized_font(11))
            first_to = tr("first to {rounds}", rounds=self._first_to)
            painter.drawText(middle.adjusted(0, 26, 0, 14), CENTRE, first_to)
            for seat in range(2):
                self._paint_seat(painter, seat)

    def _paint_seat(self, painter: QPainter, seat: int) -> None:
        theme = self._context.theme
        centre = self.width() * (0.25 + seat / 2)
        width = self.width() / 2 - _SCORE_WIDTH
        font = sized_font(15, bold=True)
        name = QFontMetricsF(font).elidedText(self.names[seat], Qt.TextElideMode.ElideMiddle, width)
        painter.setFont(font)
        painter.setPen(colour(theme.text))
        painter.drawText(QRectF(centre - width / 2, 2, width, 22), CENTRE, name)
        for pip in range(self._first_to):
            won = pip < self.score[seat]
            painter.setPen(QPen(colour(theme.accent if won else theme.faint), 1.4))
            painter.setBrush(colour(theme.accent if won else theme.window))
            x = centre + _PIP_STEP * (pip - (self._first_to - 1) / 2)
            painter.drawEllipse(QPointF(x, 32), _PIP_RADIUS, _PIP_RADIUS)
