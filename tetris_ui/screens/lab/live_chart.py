"""Draws the lab's charts with pyqtgraph."""

import html
from typing import Any

import numpy as np
import pyqtgraph
from PyQt5.QtCore import Qt

from tetris_core.translation import tr
from tetris_lab.measure.charts import Chart, Series
from tetris_ui.board.painting import sized_font
from tetris_ui.common.theme import Theme, colour

_TEXT_PIXELS = 13
_AXIS_WIDTH = 76  # for a title beside six digits


class _Axis(pyqtgraph.AxisItem):  # type: ignore[misc]
    is_a_count = False  # of games, lines or generations, which have no halves

    def tickSpacing(self, lowest: float, highest: float, size: float) -> list[tuple[float, float]]:
        levels: list[tuple[float, float]] = super().tickSpacing(lowest, highest, size)
        if self.is_a_count:
            return [(step, offset) for step, offset in levels if step % 1 == 0] or [(1, 0)]
        return levels


class LiveChart(pyqtgraph.PlotWidget):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(enableMenu=False, axisItems={"bottom": _Axis("bottom")})
        self.chart = Chart("", "", ())
        self._plot: Any = self.getPlotItem()
        self._plot.setMouseEnabled(False, False)
        self._plot.getAxis("left").setWidth(_AXIS_WIDTH)
        self._plot.hideButtons()
        self._plot.setContentsMargins(6, 0, 16, 6)
        self.setAccessibleName(tr("Chart"))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def show_chart(self, chart: Chart, theme: Theme) -> None:
        self.chart = chart
        self.setBackground(theme.panel)
        self._plot.clear()
        self._plot.getAxis("bottom").is_a_count = all(x % 1 == 0 for each in chart.series for x in each.x)
        for side, title in (("bottom", chart.x_label), ("left", chart.y_label)):
            axis = self._plot.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setPen(theme.border)
            axis.setTextPen(theme.muted)
            axis.setTickFont(sized_font(_TEXT_PIXELS))
            axis.setLabel(html.escape(title), color=theme.muted, **{"font-size": f"{_TEXT_PIXELS}px"})
            self._plot.showAxis(side, bool(chart.series))
        legend = []  # above the chart, where no curve can run through it
        for series, ink in zip(chart.series, (theme.accent, theme.warning, theme.runner_up), strict=False):
            self._draw(series, ink)
            if series.name:
                legend.append(f'<span style="color: {ink}">● {html.escape(series.name)}</span>')
        heading = " &nbsp; ".join(legend) if chart.series else tr("The chart grows here as the job runs")
        self._plot.setTitle(heading, color=theme.muted, size=f"{_TEXT_PIXELS}px")

    def _draw(self, series: Series, ink: str) -> None:
        x = np.array(series.x, float)
        y = np.array(series.y, float)
        dots = {}
        if series.intervals:
            dots = {"symbol": "o", "symbolSize": 6, "symbolBrush": ink, "symbolPen": None}
            low, high = (pyqtgraph.PlotCurveItem(x, bound) for bound in np.array(series.intervals, float).T)
            self._plot.addItem(pyqtgraph.FillBetweenItem(low, high, brush=colour(ink, 0.18)))
        pen = pyqtgraph.mkPen(ink, width=2 * self.devicePixelRatioF())
        self._plot.plot(x, y, pen=pen, antialias=True, **dots)
