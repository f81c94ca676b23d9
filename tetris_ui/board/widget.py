"""The well with hold, previews and figures around it, at any size.

What never changes in a game is drawn once, as a backdrop. A new scene repaints only where it differs.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from PyQt5.QtCore import QPoint, QPointF, QRectF, QSize, Qt, pyqtSignal
from PyQt5.QtGui import QImage, QPainter, QPixmap, QRegion
from PyQt5.QtWidgets import QSizePolicy, QWidget

from tetris_core.game.events import Lock
from tetris_core.game.well import EMPTY
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import GARBAGE, ROWS, Cell, Cells
from tetris_ui.board import effects, sides
from tetris_ui.board.effects import Band, Callouts, Collapse, Effect
from tetris_ui.board.painting import Brush, CellGrid
from tetris_ui.board.scene import Look, Scene, callouts
from tetris_ui.board.strip import strip_height
from tetris_ui.board.timeline import Timeline
from tetris_ui.common.drawing import CENTRE, WRAPPED, sized_font, smooth_painter, text_width, wrapped_font
from tetris_ui.common.theme import Theme, colour, make_theme

_FOOT = 0.9  # in cells
_METER_ROOM = 0.6
_PIECE_ROWS = 2  # as it spawns
_ZOOM_ROWS = 4  # added at a time for a stack above the well, so that the cells seldom change size
_TALLEST_PIECE = 4
_LOW_BANNER_ROW = 2
_BANNER_TEXT = 0.5
_SHOUT_WIDTH = 5
_HURRIED_MS = 110  # pieces that lock closer together than this would make the effects a flicker
_READING_MS = 700  # at that pace, a call-out stands at least this long
_SEEN_OVER_THE_PIECE = (Look.PICKED, Look.FAULT, Look.RUNNER_UP, Look.PLANNED)
_GREYS = bytes([0] + [GARBAGE] * 255)


class BoardWidget(QWidget):
    pointed = pyqtSignal(object)  # the rank, from 0, under the mouse in the strip; or None

    def __init__(self, name: str) -> None:
        super().__init__()
        self.scene = Scene(make_rules(), EMPTY)
        self.theme = make_theme()
        self.reduce_motion = False
        self.timeline = Timeline(self)
        self.lit_cells: Cells = ()
        self.lit_columns: tuple[int, ...] = ()
        self._well_only = False
        self._last_lock_ms = -math.inf
        self._pointed_rank: int | None = None
        self._backdrop: QPixmap | None = None
        self._lay_out()
        self.timeline.moved.connect(self._update_effect)
        self.setAccessibleName(name)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Expanding)

    def minimumSizeHint(self) -> QSize:
        return QSize(320, 340)

    @property
    def called_out(self) -> tuple[str, ...]:
        said, _ = self.timeline.find(Callouts)
        return said.lines if said else ()

    @property
    def bands(self) -> list[Band]:
        """Where the scene's rows are drawn. The marks ride on a stack that is still falling."""
        collapse, age = self.timeline.find(Collapse)
        return collapse.bands(age) if collapse else [Band(range(ROWS))]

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
        collapse, _ = self.timeline.find(Collapse)
        if collapse and not collapse.suits(scene):
            self.timeline.stop(effects.OnStack)
            self.timeline.play(effects.Seams(collapse.seams))
        self.scene = scene
        if _fixtures(scene) != _fixtures(old) or _notices(scene) != _notices(old):
            self.setMouseTracking(scene.strip is not None)
            self._repaint_all()
        else:
            self._update_boxes(self._differences(old, scene))

    def light(self, cells: Iterable[Cell] = (), columns: Iterable[int] = ()) -> None:
        """Light the cells and the columns that a sentence speaks of, in the place of those lit before."""
        lit = (tuple(sorted(cells)), tuple(sorted(columns)))
        if lit != (self.lit_cells, self.lit_columns):
            self.lit_cells, self.lit_columns = lit
            self._update_boxes([self._grid.box(0, 0, self.scene.width, ROWS)])

    def celebrate(self, lock: Lock) -> None:
        """Start the effects of a lock. Call it before showing the scene that follows the lock."""
        timeline = self.timeline
        rules = self.scene.rules
        gap_ms = timeline.clock() - self._last_lock_ms
        self._last_lock_ms = timeline.clock()
        is_hurried = gap_ms < _HURRIED_MS
        timeline.stop(effects.OnStack)
        if not (self.reduce_motion or is_hurried):
            frames = rules.rule_set.frames  # which stops for a clear, so its effect has that long
            length_ms = frames.longest_clear * frames.frame_ms if frames else effects.COLLAPSE_MS
            speed = effects.COLLAPSE_MS / min(length_ms, gap_ms)  # so that they end before the next lock
            timeline.play(*effects.effects_on_stack(lock, self.scene), speed=speed)
            timeline.play(*effects.flourishes(lock, self.scene))
        if self._well_only:
            return
        said = callouts(lock, rules.rule_set.has_bonuses)
        if said and not (is_hurried and timeline.find(Callouts)[1] < _READING_MS):
            timeline.play(Callouts(said))
        if rules.game_mode.has_opponent and (lock.sent or lock.cancelled):
            timeline.play(effects.Exchange(lock.sent, lock.cancelled))

    def celebrate_end(self, lost: bool, is_best: bool = False) -> None:
        if not self.reduce_motion:
            self.timeline.play(effects.Greying() if lost else effects.Sweep())
            if is_best:
                self.timeline.play(effects.Confetti(self.scene))

    def stop_celebrating(self) -> None:
        """End the effects of a lock that has been taken back, or that belongs to another game."""
        self.timeline.stop(Effect)
        self._last_lock_ms = -math.inf

    def cell_at(self, point: QPoint) -> Cell | None:
        x, y = map(math.floor, self._fit_grid().position_of(point))
        return (x, y) if 0 <= x < self.scene.width and 0 <= y < self.scene.rules.height else None

    def centre_of(self, x: float, y: float) -> QPoint:
        return self._fit_grid().box(x, y).center().toPoint()

    def picture(self, size: int = 32) -> QImage:
        """The well alone, at `size` pixels a cell."""
        rows = _rows_in_view(self.scene) + _FOOT
        image = QImage((self.scene.width + 1) * size, round(rows * size), QImage.Format_RGB32)
        image.fill(colour(self.theme.window))
        with smooth_painter(image) as painter:
            brush = Brush(painter, self.theme, QPointF(size // 2, round((rows - _FOOT) * size)), size, 1)
            brush.well(self.scene.width, self.scene.rules.height)
            self._paint_well(brush, QRegion(image.rect()), [Band(range(ROWS))])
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
            self._paint_effects(brush, exposed, behind=True)
            self._paint_well(brush, exposed, self.bands)
            is_in_well = brush.box(0, 0, self.scene.width, ROWS).contains(QRectF(event.rect()))
            for part in () if is_in_well else self._parts:
                if _shows(exposed, part.box):
                    part.paint(brush, self.scene)
            self._paint_effects(brush, exposed, behind=False)
            self._paint_banner(brush)
            if self.scene.shout:
                self._paint_shout(brush)

    def _point_at(self, rank: int | None) -> None:
        if rank != self._pointed_rank:
            self._pointed_rank = rank
            self.pointed.emit(rank)

    # Geometry

    def _fit_grid(self) -> CellGrid:
        """The largest grid that fits. Its corner and its cells are whole device pixels, for sharp edges."""
        rules = self.scene.rules
        ratio = self.devicePixelRatioF()
        foot = _FOOT + (strip_height(rules) if self.scene.strip else 0)
        rows = max(_rows_in_view(self.scene), sides.side_rows(self.scene)) + foot
        side = _METER_ROOM if self._well_only else sides.SIDE + sides.GAP
        columns = rules.width + 2 * side + 0.4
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
        is_lifted = self.timeline.find(Collapse)[0] is not None
        if old.lost != new.lost or (is_lifted and (old.ghost, old.marks) != (new.ghost, new.marks)):
            yield grid.box(0, 0, new.width, ROWS)
        if old.cells != new.cells:
            rows = [y for y in range(ROWS) if old.row(y) != new.row(y)]
            yield grid.box(0, rows[0], new.width, rows[-1] + 1 - rows[0])
        for before, after in ((old.active, new.active), (old.ghost, new.ghost)):
            if before != after:
                yield from (grid.box_around(at.cells) for at in (before, after) if at)
        if old.marks != new.marks:  # all of them, since one mark can move another's label
            yield from (grid.box_around(mark.cells) for mark in (*old.marks, *new.marks))
        for part in self._parts:
            if part.shows(old) != part.shows(new):
                yield part.box.adjusted(-2, -2, 2, 2)

    def _update_effect(self, effect: Effect, age: float) -> None:
        self._update_boxes(effect.boxes(self._grid, self.scene, age))
        if self.lit_cells and isinstance(effect, Collapse):  # they ride on the stack too
            self._update_boxes([self._grid.box(0, 0, self.scene.width, ROWS)])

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

    def _paint_well(self, brush: Brush, exposed: QRegion, bands: list[Band]) -> None:
        scene = self.scene
        painter = brush.painter
        for x in self.lit_columns:
            painter.fillRect(brush.box(x, 0, 1, scene.rules.height), colour(self.theme.accent, 0.18))
        if scene.ghost and (bands[-1].lift or _shows(exposed, brush.box_around(scene.ghost.cells))):
            brush.ghost(effects.ghost_on(bands, scene), scene.ghost.piece)
        for rows, lift in bands:
            if len(bands) == 1 and not lift:
                self._paint_band(brush, exposed, rows)
                continue
            pixels = round(lift * brush.size)
            painter.save()
            painter.translate(0, -pixels)
            band = brush.box(0, rows.start, scene.width, len(rows))
            painter.setClipRect(band)
            self._paint_band(brush, exposed.translated(0, pixels) & band.toAlignedRect(), rows)
            painter.restore()
        if scene.active and _shows(exposed, brush.box_around(scene.active.cells)):
            brush.tiles((x, y, scene.active.piece) for x, y in scene.active.cells)
            covered = set(scene.active.cells)  # on a high stack, the new piece can hide a move that is shown
            hollow = [mark for mark in scene.marks if mark.look in _SEEN_OVER_THE_PIECE]
            brush.marks([mark for mark in hollow if covered.intersection(mark.cells)])

    def _paint_band(self, brush: Brush, exposed: QRegion, rows: range) -> None:
        """Draw these rows of the stack, and all that lies on it."""
        scene = self.scene
        height = min(int(_rows_in_view(scene)), scene.stack_height)
        greyed = height * self.timeline.find(effects.Greying)[1] / effects.Greying.length_ms
        in_well = (exposed & brush.box(0, 0, scene.width, height).toAlignedRect()).boundingRect()
        top = math.ceil(brush.position_of(in_well.topLeft())[1]) if in_well else 0
        bottom = math.floor(brush.position_of(in_well.bottomLeft())[1])
        for y in range(max(rows.start, bottom), min(rows.stop, top, height)):
            brush.row(y, scene.row(y).translate(_GREYS) if scene.lost and y < greyed else scene.row(y))
        brush.marks([mark for mark in scene.marks if mark.look == Look.TARGET])
        if self.lit_cells:
            brush.light(self.lit_cells)
        brush.marks([mark for mark in scene.marks if mark.look != Look.TARGET])

    def _paint_banner(self, brush: Brush) -> None:
        """Draw the banner between the walls, on more lines if the well is narrow."""
        text = self.scene.banner
        if not text:
            return
        pixels = max(9, round(brush.size * _BANNER_TEXT))
        width = self.scene.width - 0.4
        box = brush.box(0.2, _banner_row(self.scene), width, 1.3)
        if text_width(text, pixels, bold=True) > box.width() - 8:
            text = text.replace(" · ", "\n")
            box = brush.box(0.2, _banner_row(self.scene) - 1.1, width, 2.4)
        brush.plate(box, colour(self.theme.raised, 0.95), self.theme.border)
        box.adjust(3, 0, -3, 0)
        brush.painter.setFont(wrapped_font(sized_font(pixels, bold=True), text, pixels, box))
        brush.painter.setPen(colour(self.theme.text))
        brush.painter.drawText(box, CENTRE | WRAPPED, text)

    def _paint_effects(self, brush: Brush, exposed: QRegion, behind: bool) -> None:
        for effect, age in self.timeline:
            boxes = effect.boxes(brush, self.scene, age) if effect.is_behind == behind else ()
            if any(_shows(exposed, box) for box in boxes):
                effect.paint(brush, self.scene, age)

    def _paint_shout(self, brush: Brush) -> None:
        width = min(_SHOUT_WIDTH, self.scene.width)
        box = brush.box((self.scene.width - width) / 2, self.scene.rules.height / 2, width, 4)
        brush.plate(box, colour(self.theme.well, 0.8), radius=0.6)
        brush.text(box, self.scene.shout, 3, colour(self.theme.accent))


def _rows_in_view(scene: Scene) -> float:
    """The well and the room above it, in which a new piece appears."""
    height = scene.rules.height
    rule_set = scene.rules.rule_set
    if not rule_set.steered:
        return height + 4.1
    rows = height + rule_set.rotation.spawn.row + _PIECE_ROWS
    if not rule_set.has_lock_out:  # the stack may grow on, and a clutch spawn lies on top of it
        rows += 1
        lacking = 0 if scene.lost else max(0, scene.stack_height + _PIECE_ROWS - rows)
        rows = min(ROWS, rows + _ZOOM_ROWS * math.ceil(lacking / _ZOOM_ROWS))
    return rows + 0.1


def _banner_row(scene: Scene) -> float:
    """The banner stands above a low well, and otherwise keeps clear of where the next piece may land."""
    above = _rows_in_view(scene) + 0.2
    if above + 1.3 <= sides.SIDE_HEIGHT:
        return above
    near_the_top = scene.rules.height - 3 + min(0, scene.rules.rule_set.rotation.spawn.row)
    return near_the_top if scene.stack_height + _TALLEST_PIECE <= near_the_top else _LOW_BANNER_ROW


def _notices(scene: Scene) -> object:
    return scene.shout, scene.banner, scene.banner and _banner_row(scene)


def _fixtures(scene: Scene) -> object:
    """All that the backdrop and the size of a cell depend on."""
    labels = [label for label, _ in scene.figures]
    return scene.rules, scene.title, len(scene.previews), labels, scene.strip is None, _rows_in_view(scene)


def _shows(exposed: QRegion, box: QRectF) -> bool:
    return exposed.intersects(box.toAlignedRect())
