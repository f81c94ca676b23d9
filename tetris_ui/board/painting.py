"""Draws cells, pieces and marks. Positions are in cells: x from the left wall, y up from the floor."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from unicodedata import east_asian_width

from PyQt5.QtCore import QPoint, QPointF, QRectF, Qt
from PyQt5.QtGui import QColor, QLinearGradient, QPainter, QPainterPath, QPen, QPixmap, QTransform, qGray

from tetris_core.game.well import LETTERS
from tetris_core.rules.pieces import GARBAGE, ORIENTATIONS, Cell, Cells, Piece
from tetris_ui.board.scene import Look, Mark
from tetris_ui.common.drawing import CENTRE, sized_font, smooth_painter, text_width
from tetris_ui.common.theme import Theme, colour, mixed


@lru_cache(maxsize=32)
def _tiles(theme: Theme, pixels: int) -> dict[int, QPixmap]:
    return {value: _tile(theme, value, pixels) for value in range(1, GARBAGE + 1)}


def _tile(theme: Theme, value: int, pixels: int) -> QPixmap:
    tile = QPixmap(pixels, pixels)
    tile.fill(Qt.GlobalColor.transparent)
    base = QColor(theme.pieces[value])
    gap = max(0.5, pixels * 0.03)
    radius = pixels * 0.13
    face = QRectF(gap, gap, pixels - 2 * gap, pixels - 2 * gap)
    with smooth_painter(tile) as painter:
        painter.setPen(QPen(colour(theme.muted), gap) if theme.lettered else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(base.darker(135))
        painter.drawRoundedRect(face, radius, radius)
        painter.setPen(Qt.PenStyle.NoPen)
        light = QLinearGradient(0, gap, 0, pixels)
        light.setStops(
            [
                (0, mixed(base.name(), "white", 0.5)),
                (0.09, mixed(base.name(), "white", 0.18)),
                (0.36, base),
                (0.6, base),
                (1, base.darker(112)),
            ]
        )
        painter.setBrush(light)
        painter.drawRoundedRect(face.adjusted(0, 0, 0, -pixels * 0.1), radius, radius)
        if theme.lettered and value != GARBAGE:
            painter.setPen(colour("black" if qGray(base.rgb()) > 120 else "white", 0.8))
            painter.setFont(sized_font(round(pixels * 0.5), bold=True))
            painter.drawText(face.adjusted(0, 0, 0, -pixels * 0.08), CENTRE, LETTERS[value])
    return tile


@lru_cache(maxsize=96)
def _row_picture(theme: Theme, row: bytes, pixels: int) -> QPixmap:
    """A row of the stack, which is drawn many times over while it falls or an effect crosses it."""
    picture = QPixmap(len(row) * pixels, pixels)
    picture.fill(Qt.GlobalColor.transparent)
    tiles = _tiles(theme, pixels)
    with QPainter(picture) as painter:
        for x, value in enumerate(row):
            if value:
                painter.drawPixmap(x * pixels, 0, tiles[min(value, GARBAGE)])
    return picture


@lru_cache(maxsize=256)
def _outline(cells: Cells, inset: float) -> QPainterPath:
    """The edge of a piece, moved inward, with y pointing down."""
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    for x, y in cells:
        for dx, dy in ((0, 0), (1, 0), (0, 1), (1, 1)):
            if {(x + dx, y), (x, y + dy), (x + dx, y + dy)} <= set(cells):
                path.addRect(x + inset, -y - 1 - dy + inset, 1 + dx - 2 * inset, 1 + dy - 2 * inset)
    return path.simplified()


@lru_cache(maxsize=128)
def _silhouette(theme: Theme, piece: Piece, rotation: int, pixels: int) -> QPixmap:
    """A piece too small for tiles, at `pixels` a cell."""
    shape = ORIENTATIONS[piece][rotation]
    picture = QPixmap(shape.width * pixels, shape.height * pixels)
    picture.fill(Qt.GlobalColor.transparent)
    ink = colour(theme.text if theme.lettered else theme.pieces[piece])
    with QPainter(picture) as painter:
        for x, y in shape.cells:
            painter.fillRect(x * pixels, (shape.height - 1 - y) * pixels, pixels, pixels, ink)
    return picture


@lru_cache(maxsize=128)
def _mark_picture(theme: Theme, cells: Cells, look: Look, pixels: int, piece: Piece | None) -> QPixmap:
    """A mark's shape, whose cells start from (0, 0)."""
    width, height = (max(axis) + 1 for axis in zip(*cells, strict=True))
    picture = QPixmap(width * pixels, height * pixels)
    picture.fill(Qt.GlobalColor.transparent)
    ink, opacity, line_width, inset = {
        Look.TARGET: (theme.pieces[piece or GARBAGE], 0.2, 0.08, 0.08),
        Look.BEST: (theme.best, 0.45, 0.11, 0.06),
        Look.PICKED: (theme.runner_up, 0.5, 0.1, 0.1),
        Look.RUNNER_UP: (theme.runner_up, 0.1, 0.1, 0.17),
        Look.FAULT: (theme.warning, 0.2, 0.1, 0.08),
        Look.PLANNED: (theme.text, 0.0, 0.06, 0.04),
    }[look]
    path = _outline(cells, inset)
    pen = QPen(colour(ink), line_width, join=Qt.PenJoinStyle.RoundJoin)
    pen.setStyle(Qt.PenStyle.DashLine if look == Look.PLANNED else Qt.PenStyle.SolidLine)
    with smooth_painter(picture) as painter:
        painter.translate(0, picture.height())
        painter.scale(pixels, pixels)
        if look in (Look.BEST, Look.FAULT):
            painter.fillPath(path, colour(theme.well))
        if look == Look.RUNNER_UP:  # a rim parts it from the best move, whatever the colours look like
            painter.strokePath(path, QPen(colour(theme.well), 2 * line_width, join=Qt.PenJoinStyle.RoundJoin))
        painter.fillPath(path, colour(ink, opacity))
        painter.strokePath(path, pen)
        if look == Look.BEST:
            painter.setClipPath(path)
            painter.setPen(QPen(colour(ink), 0.07))
            for stripe in range(1, 3 * (width + height)):
                painter.drawLine(QPointF(stripe / 3, 0), QPointF(stripe / 3 - height, -height))
        for x, y in cells:
            middle = QRectF(x + 0.33, -y - 0.67, 0.34, 0.34)
            if look == Look.FAULT:
                painter.setPen(QPen(colour(ink), 0.09, cap=Qt.PenCapStyle.RoundCap))
                painter.drawLine(middle.topLeft(), middle.bottomRight())
                painter.drawLine(middle.topRight(), middle.bottomLeft())
            elif look == Look.PLANNED and piece:
                painter.setPen(QPen(colour(theme.well), 0.05))
                painter.setBrush(colour(theme.text if theme.lettered else theme.pieces[piece]))
                painter.drawRoundedRect(middle, 0.08, 0.08)
    return picture


@lru_cache(maxsize=16)
def _marks_picture(
    theme: Theme, marks: tuple[Mark, ...], size: float, ratio: float
) -> tuple[QPixmap, QPointF]:
    """Marks with their labels, which every frame of an effect would draw anew, and their corner's place."""
    box = CellGrid(QPointF(), size).box_around(tuple(cell for mark in marks for cell in mark.cells))
    picture = QPixmap((box.size() * ratio).toSize())
    picture.setDevicePixelRatio(ratio)
    picture.fill(Qt.GlobalColor.transparent)
    with smooth_painter(picture) as painter:
        Brush(painter, theme, -box.topLeft(), size, ratio).draw_marks(marks)
    return picture, box.topLeft()


class CellGrid:
    """Cells of `size` pixels, with the well's bottom-left corner at `origin`."""

    def __init__(self, origin: QPointF, size: float) -> None:
        self.origin = origin
        self.size = size
        self._left = origin.x()
        self._floor = origin.y()

    def box(self, x: float, y: float, width: float = 1, height: float = 1) -> QRectF:
        size = self.size
        return QRectF(self._left + x * size, self._floor - (y + height) * size, width * size, height * size)

    def box_around(self, cells: Cells) -> QRectF:
        xs, ys = zip(*cells, strict=True)
        return self.box(min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1)

    def grid_lines(self, width: int, height: int) -> list[QRectF]:
        """The lines between a well's cells, a pixel thick."""
        line = 1 / self.size
        upright = [self.box(x, 0, line, height) for x in range(1, width)]
        return upright + [self.box(0, y, width, line) for y in range(1, height)]

    def position_of(self, point: QPoint) -> tuple[float, float]:
        return (point.x() - self._left) / self.size, (self._floor - point.y()) / self.size


class Brush(CellGrid):
    """A painter that works in cells. `ratio` is the device's pixels to one of the painter's."""

    def __init__(self, painter: QPainter, theme: Theme, origin: QPointF, size: float, ratio: float) -> None:
        super().__init__(origin, size)
        self.painter = painter
        self.theme = theme
        self._ratio = ratio

    def plate(self, box: QRectF, face: QColor, edge: str = "", radius: float = 0.3) -> None:
        self.painter.setPen(
            QPen(colour(edge), max(1.0, self.size * 0.06)) if edge else QPen(Qt.PenStyle.NoPen)
        )
        self.painter.setBrush(face)
        self.painter.drawRoundedRect(box, radius * self.size, radius * self.size)

    def text(
        self, box: QRectF, text: str, scale: float, ink: QColor, align: int = CENTRE, bold: bool = True
    ) -> None:
        """One line, made smaller if it would not fit."""
        pixels = max(9, round(self.size * scale))
        width = text_width(text, pixels, bold)
        self.painter.setFont(sized_font(int(pixels * min(1.0, box.width() / (width or 1))), bold))
        self.painter.setPen(ink)
        self.painter.drawText(box, align | Qt.TextFlag.TextDontClip, text)

    def tiles(self, cells: Iterable[tuple[float, float, int]], scale: float = 1.0) -> None:
        pixels = max(1, round(self.size * scale * self._ratio))
        tiles = _tiles(self.theme, pixels)
        whole = QRectF(0, 0, pixels, pixels)
        for x, y, value in cells:
            self.painter.drawPixmap(self.box(x, y, scale, scale), tiles.get(value, tiles[GARBAGE]), whole)

    def row(self, y: int, values: bytes) -> None:
        picture = _row_picture(self.theme, values, max(1, round(self.size * self._ratio)))
        self.painter.drawPixmap(self.box(0, y, len(values)), picture, QRectF(picture.rect()))

    def square(self, x: float, y: float, side: float, ink: QColor) -> None:
        """A flat square in the middle of a cell."""
        margin = (1 - side) / 2
        self.painter.fillRect(self.box(x + margin, y + margin, side, side).toRect(), ink)

    def glow(self, box: QRectF, ink: str, alpha: float, edge: Qt.Edge, far_alpha: float = 0) -> None:
        """Light that is strongest at one edge of the box, and fades across it."""
        is_upright = edge in (Qt.Edge.TopEdge, Qt.Edge.BottomEdge)
        light = QLinearGradient(box.topLeft(), box.bottomLeft() if is_upright else box.topRight())
        near = int(edge in (Qt.Edge.BottomEdge, Qt.Edge.RightEdge))
        light.setColorAt(near, colour(ink, alpha))
        light.setColorAt(1 - near, colour(ink, far_alpha))
        self.painter.fillRect(box.toRect(), light)

    def light(self, cells: Cells) -> None:
        """Draw attention to cells, whether they are filled or empty."""
        to_pixels = QTransform(self.size, 0, 0, self.size, self._left, self._floor)
        path = to_pixels.map(_outline(cells, 0.12))
        self.painter.fillPath(path, colour(self.theme.accent, 0.22))
        for ink, width in ((self.theme.well, 0.22), (self.theme.accent, 0.12)):
            self.painter.strokePath(path, QPen(colour(ink), width * self.size))

    def well(self, width: int, height: int) -> None:
        theme = self.theme
        self.plate(self.box(-0.1, -0.1, width + 0.2, height + 0.2), colour(theme.well), theme.border, 0.2)
        for line in self.grid_lines(width, height):
            self.painter.fillRect(line, colour(theme.grid))
        self.glow(self.box(0, 0, width, 0.6 * height), theme.runner_up, 0.07, Qt.Edge.BottomEdge)
        for x, edge in ((0, Qt.Edge.LeftEdge), (width - 0.4, Qt.Edge.RightEdge)):
            self.glow(self.box(x, 0, 0.4, height), theme.faint, 0.12, edge)
        for x in range(width):
            self.text(self.box(x, -0.75, 1, 0.6), str(x + 1), 0.33, colour(self.theme.muted, 0.8), bold=False)

    def miniature(self, piece: Piece, x: float, y: float, scale: float, rotation: int = 0) -> None:
        """A piece centred on (x, y)."""
        shape = ORIENTATIONS[piece][rotation]
        scale = self._in_whole_pixels(scale)
        left = self._in_whole_pixels(x - shape.width * scale / 2)
        bottom = self._in_whole_pixels(y - shape.height * scale / 2)
        self.tiles(((left + dx * scale, bottom + dy * scale, piece) for dx, dy in shape.cells), scale)

    def _in_whole_pixels(self, cells: float) -> float:
        """Round a length to the device's pixels, so that a tile is copied and not resampled."""
        pixels_a_cell = self.size * self._ratio
        return round(cells * pixels_a_cell) / pixels_a_cell

    def ghost(self, cells: Iterable[tuple[float, float]], piece: Piece) -> None:
        """Draw where a piece would land as hollow cells, unlike a mark, which is one joined shape."""
        ink = self.theme.muted if self.theme.lettered else self.theme.pieces[piece]
        for x, y in cells:
            self.plate(self.box(x + 0.14, y + 0.14, 0.72, 0.72), colour(ink, 0.12), ink, 0.12)

    def silhouette(self, piece: Piece, rotation: int, box: QRectF) -> None:
        """A tiny piece, the given way up, in the middle of `box`."""
        cells_high = 4 if piece == Piece.I else 3
        picture = _silhouette(
            self.theme, piece, rotation, max(1, int(box.height() * self._ratio / cells_high))
        )
        target = QRectF(0, 0, picture.width() / self._ratio, picture.height() / self._ratio)
        target.moveTopLeft(QPointF((box.center() - target.center()).toPoint()))
        self.painter.drawPixmap(target, picture, QRectF(picture.rect()))

    def marks(self, marks: Sequence[Mark]) -> None:
        """Draw marks as `draw_marks` does, from a picture that is kept."""
        if marks:
            picture, corner = _marks_picture(self.theme, tuple(marks), self.size, self._ratio)
            self.painter.drawPixmap(self.origin + corner, picture)

    def draw_marks(self, marks: Sequence[Mark]) -> None:
        """Draw marks and labels. The best is hatched, a fault crossed, a rival hollow, a plan dashed."""
        for mark in sorted(marks, key=lambda mark: mark.look.value):
            self._shape(mark)
        covering = Counter(cell for mark in marks for cell in mark.cells)
        labelled: set[Cell] = set()
        for mark in marks:
            free = [cell for cell in mark.cells if cell not in labelled]
            pairs = [(x, y) for x, y in free if (x + 1, y) in free]
            upright = [(x, y) for x, y in free if (x, y + 1) in free]
            is_a_word = mark.label.isalpha() and mark.look not in (Look.PLANNED, Look.TARGET)
            letters = sum(2 if east_asian_width(each) == "W" else 1 for each in mark.label)
            if pairs and is_a_word:
                x, y = min(pairs, key=lambda at: (covering[at] + covering[at[0] + 1, at[1]], -at[1]))
                width = 2.0 if letters > 4 else 1.6  # a word needs two cells
                self._badge(mark, self.box(x + 1 - width / 2, y + 0.12, width, 0.76), 0.74)
                labelled |= {(x, y), (x + 1, y)}
            elif upright and is_a_word and letters > 3:  # too long for one cell, so it is turned
                x, y = min(upright, key=lambda at: (covering[at] + covering[at[0], at[1] + 1], -at[1]))
                self._upright_badge(mark, self.box(x, y, 1, 2).center())
                labelled |= {(x, y), (x, y + 1)}
            elif mark.label and free:
                cell = min(free, key=lambda cell: (covering[cell], -cell[1]))
                self._label(mark, cell)
                labelled.add(cell)

    def _shape(self, mark: Mark) -> None:
        left, bottom = (min(axis) for axis in zip(*mark.cells, strict=True))
        cells = tuple((x - left, y - bottom) for x, y in mark.cells)
        pixels = max(1, round(self.size * self._ratio))
        picture = _mark_picture(self.theme, cells, mark.look, pixels, mark.piece)
        opacity = self.painter.opacity()
        self.painter.setOpacity(opacity * mark.strength)
        self.painter.drawPixmap(self.box_around(mark.cells), picture, QRectF(picture.rect()))
        self.painter.setOpacity(opacity)

    def _label(self, mark: Mark, cell: Cell) -> None:
        x, y = cell
        if mark.look in (Look.PLANNED, Look.TARGET):
            box = self.box(x + 0.02, y + 0.28, 0.96, 0.44)
            self.plate(box, colour(self.theme.well, 0.85), radius=0.15)
            self.text(box, mark.label, 0.33, colour(self.theme.text, mark.strength**0.5))
            return
        box = self.box(x + 0.16, y + 0.16, 0.68, 0.68)
        if len(mark.label) > 2:
            box = self.box(x + 0.04, y + 0.22, 0.92, 0.56)
        self._badge(mark, box, 0.62)

    def _upright_badge(self, mark: Mark, middle: QPointF) -> None:
        box = self.box(0, 0, 2, 0.76)
        self.painter.save()
        self.painter.translate(middle)
        self.painter.rotate(-90)
        self._badge(mark, box.translated(-box.center()), 0.74)
        self.painter.restore()

    def _badge(self, mark: Mark, box: QRectF, text_share: float) -> None:
        best = mark.look == Look.BEST
        faces = {Look.BEST: self.theme.best, Look.FAULT: self.theme.warning}
        self.plate(box, colour(faces.get(mark.look, self.theme.runner_up)), radius=0.34)
        ink = colour("white" if best else self.theme.well)
        self.text(box.adjusted(1.5, 0, -1.5, 0), mark.label, box.height() / self.size * text_share, ink)
