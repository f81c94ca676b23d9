"""The risk meter, and numbers in short."""

from collections.abc import Sequence
from typing import Any

from PyQt5.QtCore import QRectF, Qt
from PyQt5.QtGui import QPainter
from PyQt5.QtWidgets import QWidget

from tetris_core.translation import tr
from tetris_ui.board.painting import LEFT, RIGHT, sized_font
from tetris_ui.common.theme import colour
from tetris_ui.context.app_context import AppContext

_LOWEST_SHOWN = -20.0  # the risk at which the bar is empty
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


class RiskMeter(QWidget):
    """Shows the network's output as a score. As odds it would hold only for the rules of its training."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.risk: float | None = _LOWEST_SHOWN
        self.setFixedHeight(28)
        self.setAccessibleName(tr("Risk score"))
        self.setToolTip(tr("The network's score for the last board of the best plan. Lower is safer"))

    def show_risk(self, risk: float | None) -> None:
        """None means that even the best plan tops out."""
        if risk != self.risk:
            self.risk = risk
            self.setAccessibleDescription(self._text())
            self.update()

    def _text(self) -> str:
        return tr("tops out") if self.risk is None else short_number(self.risk, 1)

    def paintEvent(self, event: Any) -> None:
        theme = self._context.theme
        share = min(1.0, max(0.03, 1 - (self.risk or 0.0) / _LOWEST_SHOWN))
        ink = theme.good if share < 0.65 else theme.warning if share < 0.85 else theme.best
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.Antialiasing)
            painter.setFont(sized_font(12))
            for side, text, shade in (
                (LEFT, self.accessibleName(), theme.muted),
                (RIGHT, self._text(), theme.text),
            ):
                painter.setPen(colour(shade))
                painter.drawText(QRectF(0, 0, self.width(), 16), side, text)
            painter.setPen(Qt.PenStyle.NoPen)
            for shade, length in ((theme.raised, 1.0), (ink, share)):
                painter.setBrush(colour(shade))
                painter.drawRoundedRect(QRectF(0, 20, self.width() * length, 6), 3, 3)
