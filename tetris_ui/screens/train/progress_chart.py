"""One measure over a run of games: a dot for each game, their running mean, and the best."""

import html
from typing import Any

from PyQt5.QtCore import QPointF, QRectF
from PyQt5.QtGui import QPainter
from PyQt5.QtWidgets import QToolTip

from tetris_core.translation import tr
from tetris_ui.common.drawing import CENTRE, RIGHT, fill, write
from tetris_ui.common.plot import Axis, Plot, Shape, Trace
from tetris_ui.common.theme import Theme
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.canvas import Canvas
from tetris_ui.screens.train.progress_measures import ProgressSeries

_MARGIN = 14
_LINE = 20


class ProgressChart(Canvas):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, "")
        self.series: ProgressSeries | None = None
        self._dots: list[QPointF] = []  # as last drawn
        self.setMinimumSize(180, 150)
        self.setMouseTracking(True)

    def show_series(self, series: ProgressSeries) -> None:
        self.series = series
        self._dots = []
        self.setAccessibleName(tr(series.measure.title))
        self.setAccessibleDescription(f"{_best_text(series)}\n{series.trend_text}" if series.values else "")
        self.update()

    def mouseMoveEvent(self, event: Any) -> None:
        if self.series and self._dots:
            distances = [(dot - event.localPos()).manhattanLength() for dot in self._dots]
            nearest = distances.index(min(distances))
            value = self.series.measure.text(self.series.values[nearest])
            QToolTip.showText(event.globalPos(), html.escape(f"{value} · {self.series.dates[nearest]}"), self)

    def paint(self, painter: QPainter, theme: Theme) -> None:
        series = self.series
        if series is None:
            return
        fill(painter, QRectF(self.rect()), theme.panel, radius=10)
        inner = QRectF(self.rect()).adjusted(_MARGIN, _MARGIN - 4, -_MARGIN, 6 - _MARGIN)
        title = QRectF(inner.left(), inner.top(), inner.width(), _LINE)
        body = inner.adjusted(0, 2 * _LINE + 6, 0, 0)
        if series.values:
            ink = theme.good if series.gain > 0 else theme.warning if series.gain < 0 else theme.muted
            write(painter, title.translated(0, _LINE), series.trend_text, 12, ink)
            best_width = write(painter, title, _best_text(series), 12, theme.accent, RIGHT, bold=True)
            title.adjust(0, 0, -best_width - 8, 0)
            scale = self._plot(series, theme).paint(painter, body, theme)
            self._dots = [scale.at(*game) for game in enumerate(series.values)]
        else:
            write(painter, body, series.empty_text, 12, theme.muted, CENTRE)
        write(painter, title, tr(series.measure.title), 13, theme.text, bold=True)

    def _plot(self, series: ProgressSeries, theme: Theme) -> Plot:
        values = series.values
        low, high = min(values), max(values)
        levels = {series.measure.text(level): level for level in ((low + high) / 2, low, high)}
        first, last = series.dates[0], series.dates[-1]
        dates = {(len(values) - 1) / 2: first} if first == last else {0.0: first, len(values) - 1: last}
        is_crowded = self.width() <= 8 * len(values)
        best = [(values.index(series.best), series.best)] if series.marks_best else []
        traces = (
            Trace(Shape.DOTS, list(enumerate(values)), theme.muted, 3.6 if is_crowded else 6, alpha=0.7),
            Trace(Shape.LINE, list(enumerate(series.running_means, series.window - 1)), theme.runner_up),
            Trace(Shape.DOTS, best, theme.panel, 13),  # a rim, which parts it from its neighbours
            Trace(Shape.DOTS, best, theme.accent, 10),
        )
        return Plot(
            traces, Axis(ticks=dates), Axis(ticks={level: text for text, level in levels.items()}), 11
        )


def _best_text(series: ProgressSeries) -> str:
    return tr("Best {value}", value=series.measure.text(series.best)) if series.marks_best else ""
