"""One measure over a run of games: a dot for each game, their running mean, and the best."""

import html
from typing import Any

from PyQt5.QtCore import QPointF, QRectF, Qt
from PyQt5.QtGui import QFontMetricsF, QPainter, QPen, QPolygonF
from PyQt5.QtWidgets import QSizePolicy, QToolTip, QWidget

from tetris_core.translation import tr
from tetris_ui.board.painting import CENTRE, LEFT, RIGHT, sized_font
from tetris_ui.common.theme import colour
from tetris_ui.context.app_context import AppContext
from tetris_ui.screens.train.progress_measures import ProgressSeries

_MARGIN = 14
_LINE = 20
_INSET = 8  # between the plot's edge and its outermost dots


class ProgressChart(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.series: ProgressSeries | None = None
        self._dots: list[QPointF] = []  # as last drawn
        self.setMinimumSize(180, 150)
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Expanding)
        self.setMouseTracking(True)
        context.theme_changed.connect(self.update)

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

    def paintEvent(self, event: Any) -> None:
        series = self.series
        if series is None:
            return
        theme = self._context.theme
        inner = QRectF(self.rect()).adjusted(_MARGIN, _MARGIN - 4, -_MARGIN, 6 - _MARGIN)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour(theme.panel))
            painter.drawRoundedRect(QRectF(self.rect()), 10, 10)
            self._paint_head(painter, inner, series)
            body = inner.adjusted(0, 2 * _LINE + 6, 0, 0)
            if series.values:
                self._paint_plot(painter, body, series)
            else:
                _write(painter, body, series.empty_text, theme.muted, CENTRE)

    def _paint_head(self, painter: QPainter, inner: QRectF, series: ProgressSeries) -> None:
        theme = self._context.theme
        line = QRectF(inner.left(), inner.top(), inner.width(), _LINE)
        best_width = 0.0
        if series.values:
            best_width = _write(painter, line, _best_text(series), theme.accent, RIGHT, bold=True)
            ink = theme.good if series.gain > 0 else theme.warning if series.gain < 0 else theme.muted
            _write(painter, line.translated(0, _LINE), series.trend_text, ink, LEFT)
        title = line.adjusted(0, 0, -best_width - 8, 0)
        _write(painter, title, tr(series.measure.title), theme.text, LEFT, 13, bold=True)

    def _paint_plot(self, painter: QPainter, body: QRectF, series: ProgressSeries) -> None:
        theme = self._context.theme
        values = series.values
        low = min(values)
        high = max(values)
        levels = {series.measure.text(level): level for level in ((low + high) / 2, low, high)}
        label_width = max(map(QFontMetricsF(sized_font(11)).horizontalAdvance, levels)) + 1
        plot = body.adjusted(label_width + 6, 0, 0, -_LINE)
        inside = plot.adjusted(_INSET, _INSET, -_INSET, -_INSET)

        def place(game: int, value: float) -> QPointF:
            across = game / (len(values) - 1) if len(values) > 1 else 0.5
            up = (value - low) / (high - low) if high > low else 0.5
            return QPointF(inside.left() + across * inside.width(), inside.bottom() - up * inside.height())

        for text, level in levels.items():
            y = round(place(0, level).y())
            painter.fillRect(QRectF(plot.left(), y, plot.width(), 1), colour(theme.border, 0.6))
            _write(
                painter, QRectF(body.left(), y - _LINE / 2, label_width, _LINE), text, theme.muted, RIGHT, 11
            )
        foot = QRectF(plot.left(), plot.bottom(), plot.width(), _LINE)
        if series.dates[0] == series.dates[-1]:
            _write(painter, foot, series.dates[0], theme.muted, CENTRE, 11)
        else:
            _write(painter, foot, series.dates[0], theme.muted, LEFT, 11)
            _write(painter, foot, series.dates[-1], theme.muted, RIGHT, 11)
        self._dots = [place(game, value) for game, value in enumerate(values)]
        means = [place(game, mean) for game, mean in enumerate(series.running_means, series.window - 1)]
        self._paint_games(painter, means, self._dots[values.index(series.best)])

    def _paint_games(self, painter: QPainter, means: list[QPointF], best: QPointF) -> None:
        theme = self._context.theme
        radius = 3.0 if self.width() > 8 * len(self._dots) else 1.8
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(theme.muted, 0.7))
        for dot in self._dots:
            painter.drawEllipse(dot, radius, radius)
        painter.setPen(QPen(colour(theme.runner_up), 2, join=Qt.PenJoinStyle.RoundJoin))
        painter.drawPolyline(QPolygonF(means))
        painter.setPen(QPen(colour(theme.panel), 1.5))
        painter.setBrush(colour(theme.accent))
        painter.drawEllipse(best, 5.5, 5.5)


def _best_text(series: ProgressSeries) -> str:
    return tr("Best {value}", value=series.measure.text(series.best))


def _write(
    painter: QPainter, box: QRectF, text: str, ink: str, align: int, pixels: int = 12, bold: bool = False
) -> float:
    """Returns the width that the text took."""
    font = sized_font(pixels, bold)
    metrics = QFontMetricsF(font)
    shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, box.width())
    painter.setFont(font)
    painter.setPen(colour(ink))
    painter.drawText(box, align, shown)
    return metrics.horizontalAdvance(shown)
