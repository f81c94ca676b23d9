"""A bar for the network's risk of the best plan."""

from PyQt5.QtCore import QRectF
from PyQt5.QtGui import QPainter

from tetris_core.translation import tr
from tetris_ui.common.drawing import RIGHT, fill, write
from tetris_ui.common.theme import Theme
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.canvas import Canvas
from tetris_ui.panels.ranking import share_text

_LOWEST_SHOWN = -20.0  # the risk at which the bar is empty


class RiskMeter(Canvas):
    """Shows the network's output as a score. As odds it would hold only for the rules of its training."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("Risk score"), 28)
        self.risk: float | None = _LOWEST_SHOWN
        self.setToolTip(tr("The network's score for the last board of the best plan. Lower is safer"))

    def show_risk(self, risk: float | None) -> None:
        """Show a risk. None means that even the best plan tops out."""
        if risk != self.risk:
            self.risk = risk
            self.setAccessibleDescription(self._text())
            self.update()

    def _text(self) -> str:
        return tr("tops out") if self.risk is None else share_text(self.risk, 1)

    def paint(self, painter: QPainter, theme: Theme) -> None:
        share = min(1.0, max(0.03, 1 - (self.risk or 0.0) / _LOWEST_SHOWN))
        ink = theme.good if share < 0.65 else theme.warning if share < 0.85 else theme.best
        line = QRectF(0, 0, self.width(), 16)
        write(painter, line, self.accessibleName(), 12, theme.muted)
        write(painter, line, self._text(), 12, theme.text, RIGHT)
        fill(painter, QRectF(0, 20, self.width(), 6), theme.raised, radius=3)
        fill(painter, QRectF(0, 20, self.width() * share, 6), ink, radius=3)
