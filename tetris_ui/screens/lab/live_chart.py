"""Draws the lab's charts in the window."""

import math
from collections.abc import Iterable

from PyQt5.QtCore import QRectF
from PyQt5.QtGui import QPainter

from tetris_core.translation import tr
from tetris_lab.measure.charts import Chart
from tetris_ui.common.drawing import CENTRE, Point, write
from tetris_ui.common.plot import Axis, Plot, Shape, Trace
from tetris_ui.common.theme import Theme
from tetris_ui.panels.canvas import Canvas


def plot_of(chart: Chart, theme: Theme) -> Plot:
    traces = []
    for series, ink in zip(chart.series, (theme.accent, theme.warning, theme.runner_up), strict=False):
        points = _known(series.x, series.y)
        traces.append(Trace(Shape.LINE, points, ink, name=series.name))
        if series.intervals:
            lows, highs = (_known(series.x, bounds) for bounds in zip(*series.intervals, strict=True))
            traces.append(Trace(Shape.AREA, lows + highs[::-1], ink, alpha=0.18))
        if series.intervals or len(points) == 1:
            traces.append(Trace(Shape.DOTS, points, ink, 6))
    return Plot([trace for trace in traces if trace.points], Axis(chart.x_label), Axis(chart.y_label))


def _known(xs: Iterable[float], ys: Iterable[float | None]) -> list[Point]:
    """The points that have a value. An interval of too few games has no upper end."""
    return [(x, y) for x, y in zip(xs, ys, strict=True) if y is not None and math.isfinite(y)]


class LiveChart(Canvas):
    chart = Chart("", "", ())

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        self.update()

    def paint(self, painter: QPainter, theme: Theme) -> None:
        area = QRectF(self.rect())
        plot = plot_of(self.chart, theme)
        if plot.traces:
            plot.paint(painter, area, theme)
        else:
            write(painter, area, tr("The chart grows here as the job runs"), 13, theme.muted, CENTRE)
