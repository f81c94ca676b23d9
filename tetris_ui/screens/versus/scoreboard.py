"""The names, the rounds won and the score, above the two boards."""

from collections.abc import Sequence

from PyQt5.QtCore import QPointF, QRectF
from PyQt5.QtGui import QPainter, QPen

from tetris_core.translation import tr
from tetris_ui.common.drawing import CENTRE, write
from tetris_ui.common.theme import Theme, colour
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.canvas import Canvas

_SCORE_WIDTH = 130
_PIP_RADIUS = 4
_PIP_STEP = 14


class Scoreboard(Canvas):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("The score"), 40)
        self.names: Sequence[str] = ()  # empty between matches
        self.score = (0, 0)
        self._first_to = 0

    def show_score(self, names: Sequence[str], score: tuple[int, int], first_to: int) -> None:
        self.names = names
        self.score = score
        self._first_to = first_to
        self.setAccessibleDescription(", ".join(map("{}: {}".format, names, score)))
        self.update()

    def paint(self, painter: QPainter, theme: Theme) -> None:
        if not self.names:
            return
        middle = QRectF((self.width() - _SCORE_WIDTH) / 2, 0, _SCORE_WIDTH, 26)
        write(painter, middle, f"{self.score[0]} – {self.score[1]}", 24, theme.text, CENTRE, bold=True)
        first_to = tr("first to {rounds}", rounds=self._first_to)
        write(painter, middle.adjusted(0, 26, 0, 14), first_to, 11, theme.muted, CENTRE)
        for seat in range(2):
            self._paint_seat(painter, theme, seat)

    def _paint_seat(self, painter: QPainter, theme: Theme, seat: int) -> None:
        centre = self.width() * (0.25 + seat / 2)
        width = self.width() / 2 - _SCORE_WIDTH
        box = QRectF(centre - width / 2, 2, width, 22)
        write(painter, box, self.names[seat], 15, theme.text, CENTRE, bold=True)
        for pip in range(self._first_to):
            won = pip < self.score[seat]
            painter.setPen(QPen(colour(theme.accent if won else theme.faint), 1.4))
            painter.setBrush(colour(theme.accent if won else theme.window))
            x = centre + _PIP_STEP * (pip - (self._first_to - 1) / 2)
            painter.drawEllipse(QPointF(x, 32), _PIP_RADIUS, _PIP_RADIUS)
