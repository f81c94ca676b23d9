"""A part of a screenshot with the cells that were read drawn over it. It reports clicks and dragged boxes."""

from typing import Any

from PyQt5.QtCore import QPointF, QRectF, Qt, pyqtSignal
from PyQt5.QtGui import QImage, QPainter, QPen, QTransform
from PyQt5.QtWidgets import QApplication, QSizePolicy, QWidget

from tetris_core.game.well import LETTERS
from tetris_core.rules.pieces import GARBAGE, Cell
from tetris_lab.screenshot.picture import Box
from tetris_lab.screenshot.reading import Reading
from tetris_ui.common import widgets
from tetris_ui.common.drawing import CENTRE, fill, sized_font, smooth_painter
from tetris_ui.common.theme import Theme, colour

_MARK = 0.56  # of a cell's side, so that the picture shows around it
_SMALLEST_LETTER = 9  # pixels
_BLACK = "#000000"
_WHITE = "#ffffff"


def _rect(box: Box) -> QRectF:
    return QRectF(box.left, box.top, box.width, box.height)


class ScreenshotOverlay(QWidget):
    boxed = pyqtSignal(object)  # a Box, in the picture's pixels
    clicked = pyqtSignal(object, bool)  # a Cell, and whether it was with the right button

    def __init__(self, name: str, image: QImage, theme: Theme, close_up: bool = False) -> None:
        """A `close_up` shows only the well."""
        super().__init__()
        self._image = image
        self._theme = theme
        self._close_up = close_up
        self._reading: Reading | None = None
        self._cursor: Cell | None = None
        self._pressed: QPointF | None = None
        self._dragged: QRectF | None = None
        widgets.named(self, name)
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Expanding)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def show_reading(self, reading: Reading | None, cursor: Cell | None) -> None:
        self._reading = reading
        self._cursor = cursor
        self.update()

    def place_of(self, box: Box) -> QRectF:
        """Where a box of the picture is drawn."""
        return self._transform().mapRect(_rect(box))

    def _transform(self) -> QTransform:
        """From the picture to the widget."""
        part = QRectF(self._image.rect())
        if self._close_up and self._reading:
            margin = self._reading.grid.cell(0, 0).width / 2
            part = _rect(self._reading.grid.box).adjusted(-margin, -margin, margin, margin)
        scale = min(self.width() / part.width(), self.height() / part.height())
        shift = QRectF(self.rect()).center() - part.center() * scale
        return QTransform(scale, 0, 0, scale, shift.x(), shift.y())

    def _cells(self) -> dict[Cell, QRectF]:
        if not self._reading:
            return {}
        grid = self._reading.grid
        transform = self._transform()
        cells = ((x, y) for y in range(grid.rows) for x in range(grid.columns))
        return {cell: transform.mapRect(_rect(grid.cell(*cell))) for cell in cells}

    def paintEvent(self, event: Any) -> None:
        painter = smooth_painter(self)
        fill(painter, QRectF(self.rect()), self._theme.panel)
        if self._reading or not self._close_up:
            painter.setRenderHint(QPainter.SmoothPixmapTransform)
            painter.drawImage(self._transform().mapRect(QRectF(self._image.rect())), self._image)
        if self._reading:
            self._outline(painter, self.place_of(self._reading.grid.box), self._theme.accent)
            for cell, place in self._cells().items():
                self._draw_cell(painter, self._reading, cell, place)
        if self._dragged:
            self._outline(painter, self._dragged, _WHITE)
        painter.end()

    def _draw_cell(self, painter: QPainter, reading: Reading, cell: Cell, place: QRectF) -> None:
        value = reading.value_at(cell)
        side = _MARK * min(place.width(), place.height())
        mark = QRectF(0, 0, side, side)
        mark.moveCenter(place.center())
        if value or cell in reading.left_out:
            fill(painter, mark.adjusted(-1, -1, 1, 1), _BLACK, radius=3)
            fill(painter, mark, self._theme.pieces[value] if value else _BLACK, radius=2)
            if side >= _SMALLEST_LETTER and value != GARBAGE:
                painter.setFont(sized_font(int(side) - 1, bold=True))
                painter.setPen(colour(_BLACK if value else _WHITE))
                painter.drawText(mark, CENTRE, LETTERS[value] if value else "×")
        if cell in reading.unsure:
            self._outline(painter, place.adjusted(1, 1, -1, -1), self._theme.warning)
        if cell == self._cursor:
            self._outline(painter, place, _WHITE)

    @staticmethod
    def _outline(painter: QPainter, place: QRectF, ink: str) -> None:
        """Draw a frame with a dark rim, which shows on any picture."""
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for pen in (QPen(colour(_BLACK), 3.5), QPen(colour(ink), 2)):
            painter.setPen(pen)
            painter.drawRect(place)

    def mousePressEvent(self, event: Any) -> None:
        self._pressed = event.localPos()

    def mouseMoveEvent(self, event: Any) -> None:
        self._dragged = self._box_to(event.localPos())
        self.update()

    def mouseReleaseEvent(self, event: Any) -> None:
        pressed = self._pressed
        dragged = self._box_to(event.localPos())
        self._pressed = self._dragged = None
        self.update()
        if dragged:
            box = self._transform().inverted()[0].mapRect(dragged)
            self.boxed.emit(Box(box.left(), box.top(), box.right(), box.bottom()))
        elif pressed is not None:
            for cell, place in self._cells().items():
                if place.contains(pressed):
                    self.clicked.emit(cell, event.button() == Qt.MouseButton.RightButton)
                    return

    def _box_to(self, point: QPointF) -> QRectF | None:
        """The box from where the button went down, unless the hand has only trembled."""
        if (
            self._pressed is None
            or (point - self._pressed).manhattanLength() < QApplication.startDragDistance()
        ):
            return None
        return QRectF(self._pressed, point).normalized()
