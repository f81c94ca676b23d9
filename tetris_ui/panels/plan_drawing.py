"""Draws a plan's boards with shapes alone, so that the same code makes a thumbnail and a vector picture.

What was there before the plan is grey, and the plan's own pieces have their colours.
"""

from collections.abc import Collection, Iterable
from itertools import count, groupby
from math import dist

from PyQt5.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt5.QtGui import QPainter, QPen, qGray

from tetris_core.explain.highlights import Highlight
from tetris_core.game import bitboard
from tetris_core.rules.pieces import Cell, Piece
from tetris_ui.board.painting import CellGrid
from tetris_ui.common.drawing import CENTRE, SMALLEST_PIXELS, write
from tetris_ui.common.theme import Theme, colour
from tetris_ui.panels.plans import Frame

_LEAST_DETAILED_CELL = 9  # in pixels; smaller cells have no grid and no numbers
_LEAST_WHOLE_CELL = 4  # from here on a cell is whole pixels, for sharp edges
_SMALLEST_NUMBER = 8  # in pixels


class WellDrawing(CellGrid):
    """A frame in a well of `rows` rows, as large as fits the area, and centred in it or `flush` left."""

    def __init__(
        self, painter: QPainter, theme: Theme, area: QRectF, frame: Frame, rows: int, flush: bool = False
    ) -> None:
        self._frame = frame
        self._width = frame.width
        self._painter = painter
        self._theme = theme
        self._rows = rows
        size = min(area.width() / frame.width, area.height() / rows)
        if size >= _LEAST_WHOLE_CELL:
            size = int(size)
        corner = area.center() + QPointF(-frame.width, rows) * size / 2
        if flush:  # empty rows fill the area, so that the floor stays where it is
            self._rows = max(rows, int(area.height() / size))
            corner = area.bottomLeft()
        super().__init__(QPointF(corner.toPoint()), size)

    @property
    def is_detailed(self) -> bool:
        return self.size >= _LEAST_DETAILED_CELL

    def draw(self, well_height: int, numbered: bool = True) -> None:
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
            for line in self.grid_lines(frame.width, self._rows):
                painter.fillRect(line, colour(theme.grid))
            if numbered:
                self._number_pieces()
        if well_height < self._rows:
            painter.fillRect(self.box(0, well_height, self._width, 1 / self.size), colour(theme.best))

    def part_pieces(self) -> None:
        """A line round each piece, so that two of one colour do not merge."""
        ink = colour(self._theme.well)
        for placed in self._frame.placed:
            for x, y in placed.cells:
                box = self.box(x, y)
                edges = {
                    (x - 1, y): QRectF(box.left() - 1, box.top(), 1, self.size),
                    (x + 1, y): QRectF(box.right() - 1, box.top(), 1, self.size),
                    (x, y + 1): QRectF(box.left(), box.top() - 1, self.size, 1),
                    (x, y - 1): QRectF(box.left(), box.bottom() - 1, self.size, 1),
                }
                for neighbour, edge in edges.items():
                    if neighbour not in placed.cells:
                        self._painter.fillRect(edge, ink)

    def tag_pieces(self, labels: Iterable[object] = ()) -> None:
        """One number or label on each piece, for cells that are too small to hold one each."""
        for label, placed in zip(labels or count(1), self._frame.placed, strict=False):
            if not placed.cells:  # its rows have cleared
                continue
            middle = [sum(axis) / len(axis) for axis in zip(*placed.cells, strict=True)]
            _, (x, y) = min((dist(cell, middle), cell) for cell in placed.cells)
            tag = QRectF(0, 0, SMALLEST_PIXELS - 1, SMALLEST_PIXELS)
            tag.moveCenter(self.box(x, y).center())
            self._painter.fillRect(tag, colour(self._theme.pieces[placed.piece]))
            write(self._painter, tag, str(label), SMALLEST_PIXELS, self._ink_on(placed.piece), CENTRE)

    def number_columns(self, pixels: int) -> None:
        for x in range(self._width):
            box = self.box(x, 0).translated(0, self.size + 2)
            box.setHeight(pixels + 4)
            write(self._painter, box.adjusted(-4, 0, 4, 0), str(x + 1), pixels, self._theme.muted, CENTRE)

    def name_columns(self, columns: Collection[int], pixels: int) -> None:
        """Write each unbroken run of these columns under it, as in "9–10"."""
        for _, run in groupby(enumerate(sorted(columns)), lambda pair: pair[1] - pair[0]):
            xs = [x for _, x in run]
            box = self.box(xs[0], 0, len(xs)).translated(0, self.size + 1)
            box.setHeight(pixels + 2)
            name = f"{xs[0] + 1}–{xs[-1] + 1}" if xs[1:] else str(xs[0] + 1)
            write(self._painter, box.adjusted(-10, 0, 10, 0), name, pixels, self._theme.muted, CENTRE)

    def ring(self, cells: Collection[Cell]) -> None:
        """Light cells on a small board: one line round each group of them, and a tint in the empty ones."""
        for x, y in cells:
            box = self.box(x, y)
            if not bitboard.is_solid(self._frame.stack, x, y, self._width):
                self._painter.fillRect(box, colour(self._theme.warning, 0.45))
            edges = {
                (x - 1, y): QRectF(box.left() - 1, box.top() - 1, 2, self.size + 2),
                (x + 1, y): QRectF(box.right() - 1, box.top() - 1, 2, self.size + 2),
                (x, y + 1): QRectF(box.left() - 1, box.top() - 1, self.size + 2, 2),
                (x, y - 1): QRectF(box.left() - 1, box.bottom() - 1, self.size + 2, 2),
            }
            for neighbour, edge in edges.items():
                if neighbour not in cells:
                    self._painter.fillRect(edge, colour(self._theme.text))

    def light(self, highlight: Highlight) -> None:
        """Light cells and edges, and dim the rest, so that they stand out on any piece's colour."""
        if not (highlight.cells or highlight.edges):
            return
        painter = self._painter
        ink = self._theme.warning
        painter.fillRect(self.box(0, 0, self._width, self._rows), colour(self._theme.well, 0.45))
        painter.setPen(QPen(colour(ink), 2))
        painter.setBrush(colour(ink, 0.4))
        for x, y in highlight.cells:
            painter.drawRect(self.box(x, y).adjusted(2, 2, -1, -1))
        painter.setPen(QPen(colour(ink), max(3.0, self.size / 7), cap=Qt.PenCapStyle.FlatCap))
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

    def _ink_on(self, piece: Piece) -> str:
        return "black" if qGray(colour(self._theme.pieces[piece]).rgb()) > 110 else "white"

    def _number_pieces(self) -> None:
        pixels = max(_SMALLEST_NUMBER, int(self.size * 0.5))
        for number, placed in enumerate(self._frame.placed, start=1):
            ink = self._ink_on(placed.piece)
            for x, y in placed.cells:
                write(self._painter, self.box(x, y).adjusted(-2, 0, 2, 0), str(number), pixels, ink, CENTRE)
