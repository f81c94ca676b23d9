"""The well with hold, previews and figures around it, at any size.

What never changes in a game is drawn once, as a backdrop. A new scene repaints only where it differs.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from PyQt5.QtCore import QPoint, QPointF, QRect, QRectF, QSize, Qt, pyqtSignal
from PyQt5.QtGui import QImage, QPainter, QPixmap, QRegion
from PyQt5.QtWidgets import QSizePolicy, QWidget

from tetris_core.game.events import Lock
from tetris_core.game.well import EMPTY
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import ROWS, Cell
from tetris_ui.board import sides
from tetris_ui.board.fade import Fade
from tetris_ui.board.painting import Brush, CellGrid
from tetris_ui.board.scene import Look, Mark, Scene, callouts
from tetris_ui.board.strip import strip_height
from tetris_ui.common.drawing import smooth_painter, text_width
from tetris_ui.common.theme import Theme, colour, make_theme

_FOOT = 0.9  # in cells
_METER_ROOM = 0.6
_BANNER_TEXT = 0.5
_WIDEST_BANNER = 9.2  # over a narrower well, it reaches past the walls as far as its text needs
_SHOUT_WIDTH = 5


class BoardWidget(QWidget):
    pointed = pyqtSignal(object)  # the rank, from 0, under the mouse in the strip; or None

    def __init__(self, name: str) -> None:
        super().__init__()
        self.scene = Scene(make_rules(), EMPTY)
        self.theme = make_theme()
        self.called_out: tuple[str, ...] = ()
        self.sent = 0  # by the last attack
        self.cancelled = 0
        self._well_only = False
        self._flashing: tuple[int, ...] = ()
        self._pointed_rank: int | None = None
        self._backdrop: QPixmap | None = None
        self._lay_out()
        self.flash = Fade(self, hold_ms=35, step_ms=35, steps=4)
        self._callout = Fade(self, hold_ms=1000, step_ms=60, steps=5)
        self._exchange = Fade(self, hold_ms=1000, step_ms=60, steps=5)
        self._exchange.changed.connect(
            lambda: self._update_boxes([sides.exchange_box(self._grid, self.scene)])
        )
        self.flash.changed.connect(self._flash_faded)
        self._callout.changed.connect(self._update_callouts)
        self.setAccessibleName(name)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Expanding)

    def minimumSizeHint(self) -> QSize:
        return QSize(320, 340)

    @property
    def visible_marks(self) -> list[Mark]:
        """The marks that lie in no flashing row. They belong to the new board, and the flash to the old."""
        return [mark for mark in self.scene.marks if not any(y in self._flashing for _, y in mark.cells)]

    def set_theme(self, theme: Theme) -> None:
        if theme is not self.theme:
            self.theme = theme
            self._repaint_all()

    def set_well_only(self, well_only: bool) -> None:
        """Hide the hold, the queue and the figures, so that a narrow widget has room for larger cells."""
        if well_only != self._well_only:
            self._well_only = well_only
            self._repaint_all()

    def show_scene(self, scene: Scene) -> None:
        old = self.scene
        if scene == old:
            return
        self.scene = scene
        if _fixtures(scene) != _fixtures(old) or (scene.banner, scene.shout) != (old.banner, old.shout):
            self.setMouseTracking(scene.strip is not None)
            self._repaint_all()
        else:
            self._update_boxes(self._differences(old, scene))

    def celebrate(self, lock: Lock) -> None:
        """Call out a clear and flash its rows. The game has already moved on."""
        if said := callouts(lock, self.scene.rules.rule_set.has_bonuses):
            self._update_callouts()
            self.called_out = said
            self._callout.start()
        if self.scene.rules.game_mode.has_opponent and (lock.sent or lock.cancelled):
            self.sent = lock.sent
            self.cancelled = lock.cancelled
            self._exchange.start()
        if lock.rows:
            self._update_flash(with_marks=True)
            self._flashing = lock.rows
            self.flash.start()
            self._update_flash(with_marks=True)

    def stop_celebrating(self) -> None:
        """End the effects of a lock that has been taken back, or that belongs to another game."""
        for fade in (self.flash, self._callout, self._exchange):
            fade.stop()
        self.called_out = ()

    def cell_at(self, point: QPoint) -> Cell | None:
        x, y = map(math.floor, self._fit_grid().position_of(point))
        return (x, y) if 0 <= x < self.scene.width and 0 <= y < self.scene.rules.height else None

    def centre_of(self, x: float, y: float) -> QPoint:
        return self._fit_grid().box(x, y).center().toPoint()

    def picture(self, size: int = 32) -> QImage:
        """The well alone, at `size` pixels a cell."""
        rows = self.scene.rules.height + self._headroom() + _FOOT
        image = QImage((self.scene.width + 1) * size, round(rows * size), QImage.Format_RGB32)
        image.fill(colour(self.theme.window))
        with smooth_painter(image) as painter:
            brush = Brush(painter, self.theme, QPointF(size // 2, round((rows - _FOOT) * size)), size, 1)
            brush.well(self.scene.width, self.scene.rules.height)
            self._paint_well(brush, QRegion(image.rect()))
            self._paint_banner(brush)
        return image

    # Events

    def resizeEvent(self, event: Any) -> None:
        self._repaint_all()

    def mouseMoveEvent(self, event: Any) -> None:
        strip = self.scene.strip
        self._point_at(strip.rank_at(*self._grid.position_of(event.pos())) if strip else None)

    def leaveEvent(self, event: Any) -> None:
        self._point_at(None)

    def paintEvent(self, event: Any) -> None:
        ratio = self.devicePixelRatioF()
        if self._backdrop is None or self._backdrop.devicePixelRatioF() != ratio:
            self._lay_out()
            self._backdrop = self._draw_backdrop(ratio)
        exposed = event.region()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            painter.setRenderHint(QPainter.Antialiasing)
            brush = Brush(painter, self.theme, self._grid.origin, self._grid.size, ratio)
            self._paint_well(brush, exposed)
            self._paint_flash(brush)
            for part in self._parts:
                if _shows(exposed, part.box):
                    part.paint(brush, self.scene)
            if not self._well_only:
                self._paint_effects(brush, exposed)
            self._paint_banner(brush, _WIDEST_BANNER)
            if self.scene.shout:
                self._paint_shout(brush)

    def _point_at(self, rank: int | None) -> None:
        if rank != self._pointed_rank:
            self._pointed_rank = rank
            self.pointed.emit(rank)

    # Geometry

    def _headroom(self) -> float:
        return 2.1 if self.scene.rules.rule_set.steered else 4.1

    def _banner_row(self) -> float:
        """The row of the banner. It stands above a low well, where it would cover the stack."""
        height = self.scene.rules.height
        above = height + self._headroom() + 0.2
        return above if above + 1.3 <= sides.SIDE_HEIGHT else height - 3

    def _fit_grid(self) -> CellGrid:
        """The largest grid that fits. Its corner and its cells are whole device pixels, for sharp edges."""
        rules = self.scene.rules
        ratio = self.devicePixelRatioF()
        foot = _FOOT + (strip_height(rules) if self.scene.strip else 0)
        rows = max(rules.height + self._headroom(), sides.SIDE_HEIGHT + 0.5) + foot
        side = _METER_ROOM if self._well_only else sides.SIDE + sides.GAP
        columns = max(rules.width + 2 * side, _WIDEST_BANNER) + 0.4
        fit = min(self.width() / columns, self.height() / rows)
        size = max(2, int(fit * ratio)) / ratio
        left = (self.width() - self.scene.width * size) / 2
        floor = (self.height() + rows * size) / 2 - foot * size
        return CellGrid(QPointF(round(left * ratio) / ratio, round(floor * ratio) / ratio), size)

    # What needs repainting

    def _lay_out(self) -> None:
        self._grid = self._fit_grid()
        self._parts = list(sides.parts_of(self._grid, self.scene, self._well_only))

    def _repaint_all(self) -> None:
        self._lay_out()
        self._backdrop = None
        self.update()

    def _update_boxes(self, boxes: Iterable[QRectF]) -> None:
        for box in boxes:
            self.update(box.toAlignedRect())

    def _differences(self, old: Scene, new: Scene) -> Iterator[QRectF]:
        grid = self._grid
        if old.cells != new.cells:
            rows = [y for y in range(ROWS) if _row(old, y) != _row(new, y)]
            yield grid.box(0, rows[0], new.width, rows[-1] + 1 - rows[0])
        for before, after in ((old.active, new.active), (old.ghost, new.ghost)):
            if before != after:
                yield from (grid.box_around(at.cells) for at in (before, after) if at)
        if old.marks != new.marks:  # all of them, since one mark can move another's label
            yield from (grid.box_around(mark.cells) for mark in (*old.marks, *new.marks))
        for part in self._parts:
            if part.shows(old) != part.shows(new):
                yield part.box.adjusted(-2, -2, 2, 2)

    def _update_callouts(self) -> None:
        box = sides.callouts_box(self._grid, self.scene, len(self.called_out))
        self._update_boxes([box.adjusted(-2, -3, 2, 3)])

    def _update_flash(self, with_marks: bool) -> None:
        self._update_boxes(self._grid.box(0, y, self.scene.width) for y in self._flashing)
        if with_marks:
            self._update_boxes(self._grid.box_around(mark.cells) for mark in self.scene.marks)

    def _flash_faded(self) -> None:
        self._update_flash(with_marks=not self.flash.strength)
        if not self.flash.strength:
            self._flashing = ()

    # Painting

    def _draw_backdrop(self, ratio: float) -> QPixmap:
        backdrop = QPixmap(math.ceil(self.width() * ratio), math.ceil(self.height() * ratio))
        backdrop.setDevicePixelRatio(ratio)
        backdrop.fill(colour(self.theme.window))
        with smooth_painter(backdrop) as painter:
            brush = Brush(painter, self.theme, self._grid.origin, self._grid.size, ratio)
            brush.well(self.scene.width, self.scene.rules.height)
            if not self._well_only:
                sides.paint_fixtures(brush, self.scene)
        return backdrop

    def _paint_well(self, brush: Brush, exposed: QRegion) -> None:
        scene = self.scene
        rows = min(int(scene.rules.height + self._headroom()), ROWS)
        in_well = exposed & brush.box(0, 0, scene.width, rows).toAlignedRect()
        filled = {
            (x, y, value)
            for rect in in_well.rects()
            for x, y in _cells_in(brush, rect, scene.width, rows)
            if (value := scene.cells[y * scene.width + x])
        }
        brush.tiles(filled)
        marks = self.visible_marks
        _paint_marks(brush, exposed, [mark for mark in marks if mark.look == Look.TARGET])
        if scene.ghost:
            brush.ghost(scene.ghost.cells, scene.ghost.piece)
        _paint_marks(brush, exposed, [mark for mark in marks if mark.look != Look.TARGET])
        if scene.active:
            brush.tiles((x, y, scene.active.piece) for x, y in scene.active.cells)
            covered = set(scene.active.cells)  # on a high stack, the new piece can hide a move that is shown
            played = [mark for mark in marks if mark.look in (Look.PICKED, Look.RUNNER_UP)]
            _paint_marks(brush, exposed, [mark for mark in played if covered.intersection(mark.cells)])

    def _paint_banner(self, brush: Brush, room: float = 0) -> None:
        scene = self.scene
        if scene.banner:
            needed = text_width(scene.banner, round(brush.size * _BANNER_TEXT), bold=True) / brush.size + 1
            width = max(min(needed, room), scene.width - 0.8)
            box = brush.box((scene.width - width) / 2, self._banner_row(), width, 1.3)
            brush.plate(box, colour(self.theme.raised, 0.95), self.theme.border)
            brush.text(box.adjusted(8, 0, -8, 0), scene.banner, _BANNER_TEXT, colour(self.theme.text))

    def _paint_effects(self, brush: Brush, exposed: QRegion) -> None:
        scene = self.scene
        if self._callout.strength and _shows(exposed, sides.callouts_box(brush, scene, len(self.called_out))):
            sides.paint_callouts(brush, scene, self.called_out, self._callout.strength)
        if self._exchange.strength and _shows(exposed, sides.exchange_box(brush, scene)):
            sides.paint_exchange(brush, scene, self.sent, self.cancelled, self._exchange.strength)

    def _paint_shout(self, brush: Brush) -> None:
        box = brush.box((self.scene.width - _SHOUT_WIDTH) / 2, self.scene.rules.height / 2, _SHOUT_WIDTH, 4)
        brush.plate(box, colour(self.theme.well, 0.8), radius=0.6)
        brush.text(box, self.scene.shout, 3, colour(self.theme.accent))

    def _paint_flash(self, brush: Brush) -> None:
        strength = self.flash.strength
        for y in self._flashing:
            box = brush.box(0, y + (1 - strength) / 2, self.scene.width, strength)
            brush.painter.fillRect(box.toRect(), colour(self.theme.text, 0.8 * strength))


def _paint_marks(brush: Brush, exposed: QRegion, marks: list[Mark]) -> None:
    if any(_shows(exposed, brush.box_around(mark.cells)) for mark in marks):
        brush.marks(marks)


def _fixtures(scene: Scene) -> object:
    """All that the backdrop and the size of a cell depend on."""
    labels = [label for label, _ in scene.figures]
    return scene.rules, scene.title, len(scene.previews), labels, scene.strip is None


def _row(scene: Scene, y: int) -> bytes:
    return scene.cells[y * scene.width : (y + 1) * scene.width]


def _shows(exposed: QRegion, box: QRectF) -> bool:
    return exposed.intersects(box.toAlignedRect())


def _cells_in(grid: CellGrid, rect: QRect, width: int, rows: int) -> Iterator[Cell]:
    left, top = grid.position_of(rect.topLeft())
    right, bottom = grid.position_of(rect.bottomRight() + QPoint(1, 1))
    columns = range(max(0, math.floor(left)), min(width, math.ceil(right)))
    return ((x, y) for y in range(max(0, math.floor(bottom)), min(rows, math.ceil(top))) for x in columns)
