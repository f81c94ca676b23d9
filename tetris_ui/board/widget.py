"""The well with hold, previews and figures around it, at any size."""

import math
from typing import Any

from PyQt5.QtCore import QPoint, QPointF, QRect, QSize, Qt, QVariantAnimation
from PyQt5.QtGui import QImage, QPainter
from PyQt5.QtWidgets import QSizePolicy, QWidget

from tetris_core.game.events import Lock
from tetris_core.game.pieces import WIDTH, Cell
from tetris_core.game.well import EMPTY
from tetris_core.rules import make_rules
from tetris_core.translation import tr
from tetris_ui.board.painting import RIGHT, Brush
from tetris_ui.board.scene import Scene, callouts
from tetris_ui.common.theme import Theme, colour, make_theme

# In cells.
_SIDE = 4.4
_GAP = 0.6
_FOOT = 0.9
_SIDE_HEIGHT = 17  # beside a lower well the side columns keep this height
_CALLOUT_MS = 1300
_FLASH_MS = 200


class BoardWidget(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.scene = Scene(make_rules(), EMPTY)
        self.theme = make_theme()
        self.called_out: tuple[str, ...] = ()
        self._flashing: tuple[int, ...] = ()
        self._effect = QVariantAnimation(self)
        self._effect.setStartValue(0)
        self._effect.setEndValue(_CALLOUT_MS)
        self._effect.setDuration(_CALLOUT_MS)
        self._effect.valueChanged.connect(self._effect_moved)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Expanding)

    def minimumSizeHint(self) -> QSize:
        return QSize(320, 340)

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.update()

    def show_scene(self, scene: Scene) -> None:
        if scene != self.scene:
            only_figures = scene._replace(figures=self.scene.figures) == self.scene and self.scene.figures
            self.scene = scene
            self.update(self._left_side() if only_figures and scene.figures else self.rect())

    def celebrate(self, lock: Lock) -> None:
        """Call out a clear and flash its rows. The game has already moved on."""
        said = callouts(lock, self.scene.rules.traits.has_bonuses)
        if said or lock.rows:
            self._effect.stop()
            self._effect.start()
            self.called_out = said
            self._flashing = lock.rows
            self.update()

    def cell_at(self, point: QPoint) -> Cell | None:
        origin, size = self._geometry()
        x = math.floor((point.x() - origin.x()) / size)
        y = math.floor((origin.y() - point.y()) / size)
        return (x, y) if 0 <= x < WIDTH and 0 <= y < self.scene.rules.height else None

    def centre_of(self, x: float, y: float) -> QPoint:
        origin, size = self._geometry()
        return QPointF(origin.x() + (x + 0.5) * size, origin.y() - (y + 0.5) * size).toPoint()

    def picture(self, size: int = 32) -> QImage:
        """The well alone, at `size` pixels a cell."""
        rows = self.scene.rules.height + self._headroom() + _FOOT
        image = QImage((WIDTH + 1) * size, round(rows * size), QImage.Format_RGB32)
        image.fill(colour(self.theme.window))
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.Antialiasing)
            self._paint_well(
                Brush(painter, self.theme, QPointF(size // 2, round((rows - _FOOT) * size)), size, 1)
            )
        return image

    def paintEvent(self, event: Any) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.Antialiasing)
            brush = Brush(painter, self.theme, *self._geometry(), self.devicePixelRatioF())
            top = max(self.scene.rules.height, _SIDE_HEIGHT) + 0.1
            if not self._left_side().contains(event.rect()):
                self._paint_well(brush)
                self._paint_right(brush, top)
            self._paint_left(brush, top)
            self._paint_effect(brush, top)

    def _effect_moved(self, elapsed: int) -> None:
        if self._flashing:
            if elapsed >= _FLASH_MS:
                self._flashing = ()
            self.update()
        elif elapsed < _FLASH_MS or elapsed > 0.7 * _CALLOUT_MS:  # in between nothing changes
            self.update(self._left_side())

    def _left_side(self) -> QRect:
        """The figures and call-outs, which change far more often than the rest."""
        origin, size = self._geometry()
        return QRect(0, 0, int(origin.x() - size * _GAP / 2), self.height())

    def _headroom(self) -> float:
        return 2.1 if self.scene.rules.traits.steered else 4.1

    def _geometry(self) -> tuple[QPointF, float]:
        """The well's corner and a cell's size, both whole device pixels so that edges are sharp."""
        ratio = self.devicePixelRatioF()
        rows = max(self.scene.rules.height + self._headroom(), _SIDE_HEIGHT + 0.5) + _FOOT
        fit = min(self.width() / (WIDTH + 2 * (_SIDE + _GAP) + 0.4), self.height() / rows)
        size = max(2, int(fit * ratio)) / ratio
        left = (self.width() - WIDTH * size) / 2
        floor = (self.height() + rows * size) / 2 - _FOOT * size
        return QPointF(round(left * ratio) / ratio, round(floor * ratio) / ratio), size

    def _paint_well(self, brush: Brush) -> None:
        scene = self.scene
        brush.well(scene.rules.height)
        visible = scene.cells[: WIDTH * int(scene.rules.height + self._headroom())]
        brush.tiles((at % WIDTH, at // WIDTH, value) for at, value in enumerate(visible) if value)
        if scene.ghost:
            brush.ghost(scene.ghost.cells, scene.ghost.piece)
        brush.marks(scene.marks)
        if scene.active:
            brush.tiles((x, y, scene.active.piece) for x, y in scene.active.cells)
        if scene.banner:
            box = brush.box(0.4, scene.rules.height - 3, WIDTH - 0.8, 1.3)
            brush.plate(box, colour(self.theme.raised, 0.95), self.theme.border)
            brush.text(box.adjusted(8, 0, -8, 0), scene.banner, 0.5, colour(self.theme.text))

    def _paint_left(self, brush: Brush, top: float) -> None:
        scene = self.scene
        theme = self.theme
        x = -_SIDE - _GAP
        if scene.rules.traits.has_hold:
            cue = theme.best if scene.advise_hold else ""
            brush.plate(brush.box(x, top - 3.6, _SIDE, 3.6), colour(theme.panel), cue)
            title = tr("HOLD FIRST") if cue else tr("HOLD")
            brush.text(brush.box(x, top - 1, _SIDE, 0.9), title, 0.42, colour(cue or theme.muted))
            if scene.hold:
                brush.painter.setOpacity(0.35 if scene.hold_spent else 1)
                brush.miniature(scene.hold, x + _SIDE / 2, top - 2.15, 0.8)
                brush.painter.setOpacity(1)
        for row, (label, value) in enumerate(reversed(scene.figures)):
            brush.text(
                brush.box(x, 1.6 * row + 0.85, _SIDE, 0.5), label.upper(), 0.36, colour(theme.muted), RIGHT
            )
            brush.text(brush.box(x, 1.6 * row, _SIDE, 0.9), value, 0.72, colour(theme.text), RIGHT)

    def _paint_right(self, brush: Brush, top: float) -> None:
        scene = self.scene
        x = WIDTH + _GAP
        if scene.previews:
            height = 1.3 + 2.3 * len(scene.previews)
            brush.plate(brush.box(x, top - height, _SIDE, height), colour(self.theme.panel))
            brush.text(brush.box(x, top - 1, _SIDE, 0.9), tr("NEXT"), 0.42, colour(self.theme.muted))
            for place, piece in enumerate(scene.previews):
                brush.miniature(piece, x + _SIDE / 2, top - 2.15 - 2.3 * place, 0.66 if place else 0.8)
        if not scene.figures:  # a position, not a game
            return
        brush.text(brush.box(x, 0.6, _SIDE, 0.7), tr(scene.rules.goal.title), 0.52, colour(self.theme.text))
        brush.text(
            brush.box(x, 0, _SIDE, 0.6),
            tr("{name} rules", name=tr(scene.rules.traits.title)),
            0.4,
            colour(self.theme.muted),
            bold=False,
        )

    def _paint_effect(self, brush: Brush, top: float) -> None:
        if self._effect.state() != QVariantAnimation.State.Running:
            return
        elapsed = self._effect.currentTime()
        if elapsed < _FLASH_MS:
            left = 1 - elapsed / _FLASH_MS
            for y in self._flashing:
                brush.painter.fillRect(
                    brush.box(0, y + (1 - left) / 2, WIDTH, left), colour(self.theme.text, 0.8 * left)
                )
        fade = (1 - elapsed / _CALLOUT_MS) * 4
        for row, text in enumerate(self.called_out):
            ink = colour(self.theme.warning if row else self.theme.accent, fade)
            box = brush.box(-_SIDE - _GAP, top - 4.7 - 0.8 * row, _SIDE, 0.8)
            brush.text(box, text.upper(), 0.48 if row else 0.66, ink, RIGHT)
