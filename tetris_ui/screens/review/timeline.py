"""A game from left to right: the height of the stack, and a bar for what each move lost. Click to seek."""

from typing import Any

from PyQt5.QtCore import QPointF, QRectF, Qt
from PyQt5.QtGui import QPainter, QPolygonF
from PyQt5.QtWidgets import QAbstractSlider

from tetris_core.game import bitboard
from tetris_core.translation import tr
from tetris_lab.coach.review import LEAST_LOSS, Review, Verdict
from tetris_ui.board.painting import LEFT, sized_font
from tetris_ui.common.theme import Theme, colour
from tetris_ui.context.app_context import AppContext

_COLUMNS = 600
_MARGIN = 8
_DIAMOND = 5
_DIAMOND_Y = 26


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
        self.missed_clears: list[int] = []
        self.setOrientation(Qt.Orientation.Horizontal)
        self.setRange(0, 0)
        self.setFixedHeight(72)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(tr("Timeline"))

    def show_review(self, review: Review | None) -> None:
        """A long game is drawn by the worst move of each stretch."""
        verdicts = review.verdicts if review else []
        height = review.replay.start.rules.height if review else 1
        self.missed_clears = [missed.at for missed in review.missed_clears] if review else []
        size = len(verdicts) // _COLUMNS + 1
        starts = range(0, len(verdicts), size)
        worst = [
            max(range(at, min(at + size, len(verdicts))), key=lambda each: verdicts[each].loss)
            for at in starts
        ]
        self._heights = [(at, min(1.0, bitboard.stack_height(verdicts[at].stack) / height)) for at in starts]
        self._faults = [(at, verdicts[at]) for at in worst if verdicts[at].flagged]
        self.update()

    def mousePressEvent(self, event: Any) -> None:
        self.mouseMoveEvent(event)
        for marked, reach in (([at for at, _ in self._faults], 2), (self.missed_clears, _DIAMOND)):
            nearest = min(marked, key=lambda at: abs(self._x(at) - event.x()), default=None)
            if nearest is not None and abs(self._x(nearest) - event.x()) <= reach:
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
                painter.drawText(QRectF(_MARGIN, 2, self.width(), 16), LEFT, self._legend())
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
            self._paint_missed_clears(painter)
            painter.fillRect(QRectF(self._x(self.value()) - 1, 18, 2, self.height() - 20), colour(theme.text))

    def _legend(self) -> str:
        if self.missed_clears:
            return tr("Grey: the stack's height. Bars: what a move lost. Diamonds: missed perfect clears.")
        return tr("Grey: the stack's height. Bars: what a move lost.")

    def _paint_missed_clears(self, painter: QPainter) -> None:
        corners = ((0, -_DIAMOND), (_DIAMOND, 0), (0, _DIAMOND), (-_DIAMOND, 0))
        diamond = QPolygonF([QPointF(*corner) for corner in corners])
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(self._context.theme.accent))
        for at in self.missed_clears:
            painter.drawPolygon(diamond.translated(self._x(at), _DIAMOND_Y))

    def _x(self, index: int) -> float:
        return _MARGIN + index / max(1, self.maximum()) * (self.width() - 2 * _MARGIN)
