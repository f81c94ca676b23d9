"""The two drawings of the explanation: a bar for each feature, and the danger meter."""

import math
from collections.abc import Mapping
from typing import Any

from PyQt5.QtCore import QRectF, Qt
from PyQt5.QtGui import QPainter
from PyQt5.QtWidgets import QWidget

from tetris_core.translation import tr
from tetris_ui.board.painting import LEFT, RIGHT, sized_font
from tetris_ui.common.theme import colour
from tetris_ui.context.app_context import AppContext

_ROW = 18
_ROWS = 6
_LABEL = 118
_NUMBER = 48
_SAFEST_LOG = math.log(1e-9)


class Bars(QWidget):
    """To the right, what favours the best move; to the left, what favours its rival."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.terms: list[tuple[str, float]] = []
        self.setFixedHeight(_ROW * _ROWS)
        self.setAccessibleName(tr("What each feature adds to the best move's lead"))

    def show_terms(self, terms: Mapping[str, float]) -> None:
        ranked = sorted(terms.items(), key=lambda term: -abs(term[1]))
        if len(ranked) > _ROWS:
            ranked[_ROWS - 1 :] = [(tr("The others"), sum(value for _, value in ranked[_ROWS - 1 :]))]
        self.terms = ranked
        self.setAccessibleDescription(", ".join(f"{name} {value:+.2f}" for name, value in ranked))
        self.update()

    def paintEvent(self, event: Any) -> None:
        theme = self._context.theme
        half = (self.width() - _LABEL - _NUMBER) / 2
        longest = max((abs(value) for _, value in self.terms), default=0) or 1
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.Antialiasing)
            painter.setFont(sized_font(12))
            painter.fillRect(QRectF(_LABEL + half, 0, 1, _ROW * len(self.terms)), colour(theme.border))
            for row, (name, value) in enumerate(self.terms):
                line = QRectF(0, row * _ROW, self.width(), _ROW)
                length = half * value / longest
                painter.setPen(colour(theme.text if abs(value) > 1e-9 else theme.muted))
                painter.drawText(
                    line,
                    LEFT,
                    painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, _LABEL - 4),
                )
                painter.drawText(line, RIGHT, short_number(value))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colour(theme.best if value > 0 else theme.runner_up))
                painter.drawRoundedRect(QRectF(_LABEL + half, line.top() + 5, length, 8).normalized(), 2, 2)


def short_number(value: float) -> str:
    if abs(value) < 1e-9:
        return "0"
    text = f"{value:+.0e}" if abs(value) >= 1e4 else f"{value:+.{(abs(value) < 100) + (abs(value) < 1)}f}"
    return text.replace("-", "−")


def odds(log_risk: float) -> str:
    if log_risk < _SAFEST_LOG:
        return tr("under 1 in a billion")
    chances = float(f"{math.exp(-min(0.0, log_risk)):.2g}")
    if chances < 10:
        return f"{1 / chances:.0%}"
    if chances >= 1e6:
        return tr("1 in {millions:g} million", millions=chances / 1e6)
    return tr("1 in {chances:,.0f}", chances=chances)


class DangerMeter(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.log_risk = _SAFEST_LOG
        self.setFixedHeight(28)
        self.setAccessibleName(tr("Danger"))
        self.setToolTip(
            tr("The network's estimate of topping out within about 100 pieces, if it saw no previews")
        )

    def show_risk(self, log_risk: float) -> None:
        self.log_risk = log_risk
        self.setAccessibleDescription(odds(log_risk))
        self.update()

    def paintEvent(self, event: Any) -> None:
        theme = self._context.theme
        share = min(1.0, max(0.03, 1 - self.log_risk / _SAFEST_LOG))
        ink = theme.good if share < 0.65 else theme.warning if share < 0.85 else theme.best
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.Antialiasing)
            painter.setFont(sized_font(12))
            for side, text, shade in (
                (LEFT, tr("Danger of topping out"), theme.muted),
                (RIGHT, odds(self.log_risk), theme.text),
            ):
                painter.setPen(colour(shade))
                painter.drawText(QRectF(0, 0, self.width(), 16), side, text)
            painter.setPen(Qt.PenStyle.NoPen)
            for shade, length in ((theme.raised, 1.0), (ink, share)):
                painter.setBrush(colour(shade))
                painter.drawRoundedRect(QRectF(0, 20, self.width() * length, 6), 3, 3)
