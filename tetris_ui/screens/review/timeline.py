"""A game from left to right: the height of the stack, and a bar for what each move lost. Click to seek."""

from collections.abc import Sequence
from typing import Any

from PyQt5.QtCore import QPointF, QRectF, Qt
from PyQt5.QtGui import QPainter, QPolygonF
from PyQt5.QtWidgets import QAbstractSlider

from tetris_core.game import bitboard
from tetris_core.translation import tr
from tetris_lab.coach.review import LEAST_LOSS, Verdict
from tetris_ui.board.painting import LEFT, sized_font
from tetris_ui.common.theme import Theme, colour
from tetris_ui.context.app_context import AppContext

_COLUMNS = 600
_MARGIN = 8


def grade_colour(theme: Theme, grade: str) -> str:
    return {"inaccuracy": theme.runner_up, "mistake": theme.warning, "blunder": theme.best}.get(
        grade, theme.good
    )


class Timeline(QAbstractSlider):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._heights: list[tuple[int, float]] = []
        self._faults: list[tuple[int, Verdict]] = []
        self.setOrientation(Qt.Orientation.Horizontal)
        self.setRange(0, 0)
        self.setFixedHeight(72)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(tr("Timeline"))

    def show_verdicts(self, verdicts: Sequence[Verdict], height: int) -> None:
        """A long game is drawn by the worst move of each stretch."""
        size = len(verdicts) // _COLUMNS + 1
        starts = range(0, len(verdicts), size)
        worst = [
            max(range(at, min(at + size, len(verdicts))), key=lambda each: verdicts[each].loss)
            for at in starts
        ]
        self._heights = [(at, min(1.0, max(bitboard.heights(verdicts[at].stack)) / height)) for at in starts]
        self._faults = [(at, verdicts[at]) for at in worst if verdicts[at].flagged]
        self.update()

    def mousePressEvent(self, event: Any) -> None:
        self.mouseMoveEvent(event)
        nearest = min(
            (at for at, _ in self._faults), key=lambda at: abs(self._x(at) - event.x()), default=None
        )
        if nearest is not None and abs(self._x(nearest) - event.x()) <= 2:
            self.setValue(nearest)

    def mouseMoveEvent(self, event: Any) -> None:
        self.setValue(round((event.x() - _MARGIN) / max(1, self.width() - 2 * _MARGIN) * self.maximum()))

    def paintEvent(self, event: Any) -> None:
        theme = self._context.theme
        floor = self.height() - 6
        tall = self.height() - 24
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.Antialiasing)
            painter.setPen(colour(theme.accent if self.hasFocus() else theme.panel))
            painter.setBrush(colour(theme.panel))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            if self._heights:
                painter.setPen(colour(theme.muted))
                painter.setFont(sized_font(11))
                painter.drawText(
                    QRectF(_MARGIN, 2, self.width(), 16),
                    LEFT,
                    tr("Grey: the stack's height. Bars: what a move lost."),
                )
                tops = [QPointF(self._x(at), floor - tall * share) for at, share in self._heights]
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colour(theme.border))
                painter.drawPolygon(QPolygonF([QPointF(_MARGIN, floor), *tops, QPointF(tops[-1].x(), floor)]))
            for at, verdict in self._faults:
                length = tall * min(1.0, (verdict.loss / LEAST_LOSS["blunder"]) ** 0.7)
                painter.fillRect(
                    QRectF(self._x(at) - 1.5, floor - length, 3, length),
                    colour(grade_colour(theme, verdict.grade)),
                )
            painter.fillRect(QRectF(self._x(self.value()) - 1, 18, 2, self.height() - 20), colour(theme.text))

    def _x(self, index: int) -> float:
        return _MARGIN + index / max(1, self.maximum()) * (self.width() - 2 * _MARGIN)
