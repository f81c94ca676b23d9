"""Draws a plan's boards with shapes alone, so that the same code makes a thumbnail and a vector picture.

What was there before the plan is grey, and the plan's own pieces have their colours.
"""

import re
from functools import lru_cache

from PyQt5.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt5.QtGui import QFontMetricsF, QPainter, QPen, qGray

from tetris_core.explain.highlights import Highlight
from tetris_core.game import bitboard
from tetris_core.rules.pieces import Piece
from tetris_ui.board.painting import CENTRE, LEFT, sized_font
from tetris_ui.common.theme import Theme, colour
from tetris_ui.panels.plans import Frame

_LEAST_DETAILED_CELL = 9  # in pixels; smaller cells have no grid and no numbers
_SMALLEST_NUMBER = 8  # in pixels
_SMALLEST_PIXELS = 10


def write(
    painter: QPainter, box: QRectF, text: str, pixels: int, ink: str, align: int = LEFT, bold: bool = False
) -> float:
    """One line, set smaller if it would not fit, and cut short if it still would not. Returns its width."""
    text, pixels, width = _fitted(text, pixels, bold, box.width())
    painter.setFont(sized_font(pixels, bold))
    painter.setPen(colour(ink))
    painter.drawText(box, align | Qt.TextFlag.TextDontClip, text)
    return width


def fits(text: str, pixels: int, room: float) -> bool:
    """Whether `write` would show all of it."""
    return _fitted(text, pixels, False, room)[0] == text


def in_two_lines(text: str, pixels: int, room: float) -> tuple[str, str]:
    """Broken after the last comma that fits. The second line is empty if none is needed."""
    metrics = QFontMetricsF(sized_font(pixels))
    ends = [*(comma.end() for comma in re.finditer("[,，]", text)), len(text)]
    end = max((end for end in ends if metrics.horizontalAdvance(text[:end]) <= room), default=len(text))
    return text[:end], text[end:].strip()


@lru_cache(maxsize=2048)
def _fitted(text: str, pixels: int, bold: bool, room: float) -> tuple[str, int, float]:
    for size in range(pixels, min(pixels, _SMALLEST_PIXELS) - 1, -1):
        metrics = QFontMetricsF(sized_font(size, bold))
        if (width := metrics.horizontalAdvance(text)) <= room:
            return text, size, width
    # The end of a move's name says what it clears, so it is the middle that gives way.
    return metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, room), size, room


class WellDrawing:
    """A frame in a well of `rows` rows, as large as fits the area, and centred in it."""

    def __init__(self, painter: QPainter, theme: Theme, area: QRectF, frame: Frame, rows: int) -> None:
        self._frame = frame
        self._width = frame.width
        self._painter = painter
        self._theme = theme
        self._rows = rows
        self.cell = min(area.width() / self._width, area.height() / rows)
        if self.cell >= 4:
            self.cell = int(self.cell)  # whole pixels give sharp edges
        self._left = round(area.center().x() - self.cell * self._width / 2)
        self._floor = round(area.center().y() + self.cell * rows / 2)

    @property
    def is_detailed(self) -> bool:
        return self.cell >= _LEAST_DETAILED_CELL

    def box(self, x: float, y: float, width: float = 1, height: float = 1) -> QRectF:
        cell = self.cell
        return QRectF(self._left + x * cell, self._floor - (y + height) * cell, width * cell, height * cell)

    def draw(self, well_height: int) -> None:
        frame = self._frame
        painter = self._painter
        theme = self._theme
        whole = self.box(0, 0, self._width, self._rows)
        painter.fillRect(whole.adjusted(-1, -1, 1, 1), colour(theme.border))
        painter.fillRect(whole, colour(theme.well))
        self._stack(frame.stack)
        for placed in frame.placed:
            for x, y in placed.cells:
                painter.fillRect(self.box(x, y), colour(theme.pieces[placed.piece]))
        for y in frame.full_rows:
            painter.fillRect(self.box(0, y, self._width), colour(theme.accent, 0.4))
        if self.is_detailed:
            self._grid()
            self._number_pieces()
        if well_height < self._rows:
            painter.fillRect(self.box(0, well_height, self._width, 1 / self.cell), colour(theme.best))

    def tag_pieces(self) -> None:
        """One number on each piece, for cells that are too small to hold one each."""
        for number, placed in enumerate(self._frame.placed, start=1):
            if not placed.cells:  # its rows have cleared
                continue
            x, y = (sum(axis) / len(axis) for axis in zip(*placed.cells, strict=True))
            tag = QRectF(0, 0, _SMALLEST_PIXELS - 1, _SMALLEST_PIXELS)
            tag.moveCenter(self.box(x, y).center())
            self._painter.fillRect(tag, colour(self._theme.pieces[placed.piece]))
            write(self._painter, tag, str(number), _SMALLEST_PIXELS, self._ink_on(placed.piece), CENTRE)

    def number_columns(self, pixels: int) -> None:
        for x in range(self._width):
            box = self.box(x, 0).translated(0, self.cell + 2)
            box.setHeight(pixels + 4)
            write(self._painter, box.adjusted(-4, 0, 4, 0), str(x + 1), pixels, self._theme.muted, CENTRE)

    def light(self, highlight: Highlight) -> None:
        """The rest of the board is dimmed, so that the light stands out on any piece's colour."""
        if not (highlight.cells or highlight.edges):
            return
        painter = self._painter
        ink = self._theme.warning
        painter.fillRect(self.box(0, 0, self._width, self._rows), colour(self._theme.well, 0.45))
        painter.setPen(QPen(colour(ink), 2))
        painter.setBrush(colour(ink, 0.4))
        for x, y in highlight.cells:
            painter.drawRect(self.box(x, y).adjusted(2, 2, -1, -1))
        painter.setPen(QPen(colour(ink), max(3.0, self.cell / 7), cap=Qt.PenCapStyle.FlatCap))
        for first, second in highlight.edges:
            box = self.box(*max(first, second))
            upright = first[1] == second[1]
            # A little short, so that two edges in a line can be counted.
            inset = QPointF(0, -2) if upright else QPointF(2, 0)
            end = box.topLeft() if upright else box.bottomRight()
            painter.drawLine(QLineF(box.bottomLeft() + inset, end - inset))

    def _stack(self, stack: int) -> None:
        """One rectangle for each unbroken run of a column."""
        grey = colour(self._theme.faint)
        for x, column in enumerate(bitboard.columns(stack, self._width)):
            y = 0
            for run in f"{column:b}"[::-1].split("0"):
                if run:
                    self._painter.fillRect(self.box(x, y, 1, len(run)), grey)
                y += len(run) + 1

    def _grid(self) -> None:
        ink = colour(self._theme.grid)
        line = 1 / self.cell
        for x in range(1, self._width):
            self._painter.fillRect(self.box(x, 0, line, self._rows), ink)
        for y in range(1, self._rows):
            self._painter.fillRect(self.box(0, y - line, self._width, line), ink)

    def _ink_on(self, piece: Piece) -> str:
        return "black" if qGray(colour(self._theme.pieces[piece]).rgb()) > 110 else "white"

    def _number_pieces(self) -> None:
        pixels = max(_SMALLEST_NUMBER, int(self.cell * 0.5))
        for number, placed in enumerate(self._frame.placed, start=1):
            ink = self._ink_on(placed.piece)
            for x, y in placed.cells:
                write(self._painter, self.box(x, y).adjusted(-2, 0, 2, 0), str(number), pixels, ink, CENTRE)
