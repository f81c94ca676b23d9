"""The danger meter, and numbers in short."""

import math
from collections.abc import Sequence
from typing import Any

from PyQt5.QtCore import QRectF, Qt
from PyQt5.QtGui import QPainter
from PyQt5.QtWidgets import QWidget

from tetris_core.translation import tr
from tetris_ui.board.painting import LEFT, RIGHT, sized_font
from tetris_ui.common.theme import colour
from tetris_ui.context.app_context import AppContext

_SAFEST_LOG = math.log(1e-9)
_HEAD = 8  # rows
_MOST_DECIMALS = 4


def telling_decimals(scores: Sequence[float]) -> int:
    """Enough to tell the head of a ranking apart, where it does not tie."""
    head = {round(score, _MOST_DECIMALS) for score in scores[:_HEAD]}
    least = 2 if all(abs(score) < 10 for score in head) else 1
    for decimals in range(least, _MOST_DECIMALS):
        if len({round(score, decimals) for score in head}) == len(head):
            return decimals
    return _MOST_DECIMALS


def short_number(value: float, decimals: int) -> str:
    if abs(value) < 1e-9:
        return "0"
    text = f"{value:.0e}" if abs(value) >= 1e5 else f"{value:.{decimals}f}"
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
        if log_risk == self.log_risk:
            return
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
                (LEFT, tr("Danger, playing alone"), theme.muted),
                (RIGHT, odds(self.log_risk), theme.text),
            ):
                painter.setPen(colour(shade))
                painter.drawText(QRectF(0, 0, self.width(), 16), side, text)
            painter.setPen(Qt.PenStyle.NoPen)
            for shade, length in ((theme.raised, 1.0), (ink, share)):
                painter.setBrush(colour(shade))
                painter.drawRoundedRect(QRectF(0, 20, self.width() * length, 6), 3, 3)
