"""Draws the lab's charts with pyqtgraph."""

import html
from typing import Any

import numpy as np
import pyqtgraph
from PyQt5.QtCore import Qt

from tetris_core.translation import tr
from tetris_lab.measure.charts import Chart
from tetris_ui.common.theme import Theme


class LiveChart(pyqtgraph.PlotWidget):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.chart = Chart("", "", ())
        self._plot: Any = self.getPlotItem()
        self._legend = self._plot.addLegend(offset=(-12, 12))
        self._plot.setMouseEnabled(False, False)
        self._plot.hideButtons()
        self._plot.setContentsMargins(6, 12, 16, 6)
        self.setAccessibleName(tr("Chart"))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def show_chart(self, chart: Chart, theme: Theme) -> None:
        self.chart = chart
        self.setBackground(theme.panel)
        self._plot.clear()
        self._plot.setTitle(
            None if chart.series else tr("The chart grows here as the job runs"), color=theme.muted
        )
        rising = any(series.y[-1] > series.y[0] for series in chart.series)
        self._legend.setOffset((-12, -12 if rising else 12))
        self._legend.setLabelTextColor(theme.text)
        for side, title in (("bottom", chart.x_label), ("left", chart.y_label)):
            axis = self._plot.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setPen(theme.border)
            axis.setTextPen(theme.muted)
            axis.setLabel(html.escape(title), color=theme.muted)
            self._plot.showAxis(side, bool(chart.series))
        for series, ink in zip(chart.series, (theme.accent, theme.warning, theme.runner_up), strict=False):
            x = np.array(series.x, float)
            y = np.array(series.y, float)
            dots = (
                {"symbol": "o", "symbolSize": 6, "symbolBrush": ink, "symbolPen": None}
                if series.intervals
                else {}
            )
            self._plot.plot(
                x,
                y,
                pen=pyqtgraph.mkPen(ink, width=2 * self.devicePixelRatioF()),
                name=html.escape(series.name) or None,
                antialias=True,
                **dots,
            )
            if series.intervals:
                low, high = np.array(series.intervals, float).T
                self._plot.addItem(pyqtgraph.ErrorBarItem(x=x, y=y, top=high - y, bottom=y - low, pen=ink))
