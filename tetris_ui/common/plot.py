"""The window's charts, as values that any QPainter can draw: on a widget, an image or an SVG file."""

import math
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from PyQt5.QtCore import QPointF, QRectF, Qt
from PyQt5.QtGui import QPainter, QPen, QPolygonF

from tetris_ui.common.drawing import CENTRE, RIGHT, Point, fill, text_width, write
from tetris_ui.common.theme import Theme, colour

_LINE = 22  # pixels for a line of text
_LEGEND_LINE = 19
_SWATCH = 22  # the width of a legend's sample of a curve
_INSET = 8  # between the axes and the outermost points
_PIXELS_A_TICK = 90  # at least; a label of eight digits fits


class Scale(NamedTuple):
    """Maps the data's range onto a box of pixels."""

    box: QRectF
    x: tuple[float, float]
    y: tuple[float, float]

    def at(self, x: float, y: float) -> QPointF:
        box = self.box
        return box.bottomLeft() + QPointF(
            _share(x, *self.x) * box.width(), -_share(y, *self.y) * box.height()
        )


class Shape(Enum):
    LINE = auto()
    DOTS = auto()
    BARS = auto()
    AREA = auto()  # its points are its outline


class Trace(NamedTuple):
    shape: Shape
    points: Sequence[Point]
    ink: str
    width: float = 2  # in pixels, of a line, a dot or a bar
    alpha: float = 1
    name: str = ""  # in the legend
    dashed: bool = False

    def paint(self, painter: QPainter, scale: Scale) -> None:
        points = [scale.at(*point) for point in self.points]
        if self.shape == Shape.LINE:
            style = Qt.PenStyle.DashLine if self.dashed else Qt.PenStyle.SolidLine
            ink = colour(self.ink, self.alpha)
            painter.setPen(QPen(ink, self.width, style, join=Qt.PenJoinStyle.RoundJoin))
            painter.drawPolyline(QPolygonF(points))
        elif self.shape == Shape.AREA:
            fill(painter, QPolygonF(points), self.ink, self.alpha)
        elif self.shape == Shape.DOTS:
            half = QPointF(self.width, self.width) / 2
            for point in points:
                fill(painter, QRectF(point - half, point + half), self.ink, self.alpha, self.width / 2)
        else:
            for top in points:
                bar = QRectF(top.x() - self.width / 2, top.y(), self.width, scale.box.bottom() - top.y())
                fill(painter, bar, self.ink, self.alpha)


class Axis(NamedTuple):
    title: str = ""
    ticks: Mapping[float, str] | None = None  # by default, round numbers


class Plot(NamedTuple):
    traces: Sequence[Trace]
    x: Axis = Axis()
    y: Axis = Axis()
    text_pixels: int = 13

    def paint(self, painter: QPainter, area: QRectF, theme: Theme) -> Scale:
        """Draw the chart, which must have a point, and return where its data lies."""
        xs, ys = zip(*(point for trace in self.traces for point in trace.points), strict=True)
        pixels = self.text_pixels
        y_ticks = self.y.ticks or round_ticks(ys, area.height())
        label_width = max(text_width(label, pixels) for label in y_ticks.values()) + 1
        left = _LINE * bool(self.y.title) + label_width + 6
        legend_height = self._paint_legend(painter, area.adjusted(left, 0, 0, 0), theme.text)
        box = area.adjusted(left, legend_height, 0, -_LINE * (1 + bool(self.x.title)))
        x_ticks = self.x.ticks or round_ticks(xs, box.width())
        scale = Scale(box.adjusted(_INSET, _INSET, -_INSET, -_INSET), (min(xs), max(xs)), (min(ys), max(ys)))
        for value, label in y_ticks.items():
            y = round(scale.at(0, value).y())
            fill(painter, QRectF(box.left(), y, box.width(), 1), theme.border, 0.6)
            room = QRectF(box.left() - 6 - label_width, y - _LINE / 2, label_width, _LINE)
            write(painter, room, label, pixels, theme.muted, RIGHT)
        for value, label in x_ticks.items():
            x = round(scale.at(value, 0).x())
            fill(painter, QRectF(x, box.bottom() - 3, 1, 5), theme.border)
            width = text_width(label, pixels) + 1
            start = max(box.left(), min(x - width / 2, box.right() - width))
            write(painter, QRectF(start, box.bottom(), width, _LINE), label, pixels, theme.muted)
        for trace in self.traces:
            trace.paint(painter, scale)
        self._paint_titles(painter, area, box, theme.muted)
        return scale

    def _paint_titles(self, painter: QPainter, area: QRectF, box: QRectF, ink: str) -> None:
        foot = QRectF(box.left(), area.bottom() - _LINE, box.width(), _LINE)
        write(painter, foot, self.x.title, self.text_pixels, ink, CENTRE)
        painter.save()
        painter.translate(area.left(), box.bottom())
        painter.rotate(-90)
        write(painter, QRectF(0, -4, box.height(), _LINE), self.y.title, self.text_pixels, ink, CENTRE)
        painter.restore()

    def _paint_legend(self, painter: QPainter, area: QRectF, ink: str) -> float:
        """Draw the names above the chart, where no curve can run through them, and return their height."""
        x = area.right()
        lines = 0
        for trace in (trace for trace in self.traces if trace.name):
            width = min(_SWATCH + text_width(trace.name, self.text_pixels) + 1, area.width())
            if x + width > area.right():
                x = area.left()
                lines += 1
            entry = QRectF(x, area.top() + (lines - 1) * _LEGEND_LINE, width, _LEGEND_LINE)
            swatch = trace._replace(shape=Shape.LINE, points=[(0, 0), (_SWATCH - 6, 0)], width=3)
            swatch.paint(painter, Scale(entry, (0, width), (0, 0)))
            write(painter, entry.adjusted(_SWATCH, 0, 0, 0), trace.name, self.text_pixels, ink)
            x += width + _LEGEND_LINE
        return lines * _LEGEND_LINE


def round_ticks(values: Sequence[float], room: float) -> dict[float, str]:
    """Labels at multiples of 1, 2 or 5 times a power of ten. Counts, such as games, get no halves."""
    low, high = min(values), max(values)
    if math.isclose(low, high):
        return {low: f"{low:,g}"}
    least_step = (high - low) / max(5, room / _PIXELS_A_TICK)
    if all(value % 1 == 0 for value in values):
        least_step = max(1, least_step)
    power = 10 ** math.floor(math.log10(least_step))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least_step)
    decimals = max(0, -math.floor(math.log10(step)))
    multiples = range(math.ceil(round(low / step, 9)), math.floor(round(high / step, 9)) + 1)
    return {each * step: f"{each * step:,.{decimals}f}".replace("-", "−") for each in multiples}


def _share(value: float, low: float, high: float) -> float:
    return 0.5 if math.isclose(low, high) else (value - low) / (high - low)
