"""Draws the lab's charts, in the view and into a file for a report."""

import math
from collections.abc import Iterable, Sequence
from itertools import cycle
from pathlib import Path

from PyQt5.QtCore import QRect, QRectF
from PyQt5.QtGui import QPainter

from tetris_core.translation import tr
from tetris_lab.measure.charts import COLOURS, Chart
from tetris_ui.common.drawing import CENTRE, Point, fill, write
from tetris_ui.common.picture import save_picture
from tetris_ui.common.plot import Axis, Plot, Shape, Trace
from tetris_ui.common.theme import Theme, make_theme
from tetris_ui.panels.canvas import Canvas

_PAGE_WIDTH = 760
_CHART_HEIGHT = 380
_HEADING = 66
_MARGIN = 20
_PRINT_SCALE = 3  # 300 dots to the inch
_WIDEST_RATIO = 10  # of the longest curve to the shortest, on a linear axis


def plot_of(chart: Chart, theme: Theme) -> Plot:
    """Return the chart's plot. Its x axis is logarithmic if one curve would dwarf another."""
    ends = [max(series.x) for series in chart.series if series.x]
    logarithmic = bool(ends) and max(ends) > _WIDEST_RATIO * max(1, min(ends))
    inks = (*COLOURS, theme.text, "#9467bd", theme.faint, "#a0522d")
    traces = []
    for number, (series, ink) in enumerate(zip(chart.series, cycle(inks))):
        xs = [math.log1p(x) for x in series.x] if logarithmic else series.x  # 0 lines must have a place
        points = _known(xs, series.y)
        traces.append(Trace(Shape.LINE, points, ink, name=series.name, dashed=number >= len(inks)))
        if series.intervals:
            lows, highs = (_known(xs, bounds) for bounds in zip(*series.intervals, strict=True))
            traces.append(Trace(Shape.AREA, lows + highs[::-1], ink, alpha=0.18))
        if series.intervals or len(points) == 1:
            traces.append(Trace(Shape.DOTS, points, ink, 6))
    x_axis = _log_axis(chart.x_label, max(ends)) if logarithmic else Axis(chart.x_label)
    return Plot([trace for trace in traces if trace.points], x_axis, Axis(chart.y_label))


def _log_axis(title: str, end: float) -> Axis:
    factors = (1, 3) if end < 10_000 else (1,)
    values = [0, *(factor * 10**power for power in range(len(str(int(end)))) for factor in factors)]
    ticks = {math.log1p(value): f"{value:,}" for value in values if value <= end}
    return Axis(tr("{title} (logarithmic scale)", title=title), ticks)


def _known(xs: Iterable[float], ys: Iterable[float | None]) -> list[Point]:
    """The points that have a value. An interval of too few games has no upper end."""
    return [(x, y) for x, y in zip(xs, ys, strict=True) if y is not None and math.isfinite(y)]


def save_charts(path: Path, charts: Sequence[Chart], title: str, subtitle: str) -> None:
    """Write the charts one above the other, on white whatever the window's theme."""
    theme = make_theme("light")
    page = QRect(0, 0, _PAGE_WIDTH, _HEADING + _CHART_HEIGHT * len(charts))
    width = _PAGE_WIDTH - 2 * _MARGIN

    def paint(painter: QPainter) -> None:
        fill(painter, QRectF(page.adjusted(-1, -1, 1, 1)), theme.panel)
        write(painter, QRectF(_MARGIN, 12, width, 26), title, 17, theme.text, CENTRE, bold=True)
        write(painter, QRectF(_MARGIN, 38, width, 20), subtitle, 13, theme.muted, CENTRE)
        for row, chart in enumerate(charts):
            area = QRectF(_MARGIN, _HEADING + row * _CHART_HEIGHT, width, _CHART_HEIGHT - 12)
            plot_of(chart, theme).paint(painter, area, theme)

    save_picture(path, page, paint, title, _PRINT_SCALE)


class LiveCharts(Canvas):
    """Charts side by side. The last has twice the room of each of the others."""

    charts: Sequence[Chart] = ()

    def show_charts(self, charts: Sequence[Chart]) -> None:
        self.charts = charts
        self.update()

    def paint(self, painter: QPainter, theme: Theme) -> None:
        area = QRectF(self.rect())
        plots = [plot for chart in self.charts if (plot := plot_of(chart, theme)).traces]
        if not plots:
            write(painter, area, tr("The chart grows here as the job runs"), 13, theme.muted, CENTRE)
        share = area.width() / (len(plots) + 1)
        for plot in plots:
            width = area.width() if plot is plots[-1] else share
            plot.paint(painter, QRectF(area.left(), area.top(), width, area.height()), theme)
            area.setLeft(area.left() + width + _MARGIN)
