"""The inks that the board is painted with."""

from functools import partial
from typing import Any

from PyQt5.QtCore import QPointF, QRectF, Qt, pyqtSignal
from PyQt5.QtGui import QPen
from PyQt5.QtWidgets import QAbstractButton, QWidget

from tetris_core.rules.pieces import GARBAGE, Piece
from tetris_core.translation import tr
from tetris_ui.board.painting import Brush
from tetris_ui.board.stroke import AUTO
from tetris_ui.common import widgets
from tetris_ui.common.drawing import smooth_painter
from tetris_ui.common.theme import colour
from tetris_ui.context.app_context import AppContext

INKS = (AUTO, *Piece, GARBAGE)  # each has the key of its place, from 1
_TILE = 18
_RIM = 4
_AUTO_TILES = ((0, 0, Piece.S), (1, 0, Piece.L), (0, 1, Piece.T), (1, 1, Piece.I))


class Swatch(QAbstractButton):
    def __init__(self, context: AppContext, ink: int) -> None:
        super().__init__()
        self._context = context
        self._ink = ink
        if ink == AUTO:
            name = tr("Grey, but a stroke of four cells becomes its piece")
        else:
            name = tr("Grey") if ink == GARBAGE else tr("The colour of {piece}", piece=Piece(ink).name)
        widgets.named(self, name, f"{name} ({INKS.index(ink) + 1})")
        self.setCheckable(True)
        self.setAutoExclusive(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFixedSize(_TILE + 2 * _RIM, _TILE + 2 * _RIM)

    def paintEvent(self, event: Any) -> None:
        theme = self._context.theme
        size, tiles = (_TILE // 2, _AUTO_TILES) if self._ink == AUTO else (_TILE, ((0, 0, self._ink),))
        with smooth_painter(self) as painter:
            Brush(painter, theme, QPointF(_RIM, _RIM + _TILE), size, self.devicePixelRatioF()).tiles(tiles)
            if self.isChecked() or self.hasFocus():
                style = Qt.PenStyle.DashLine if self.hasFocus() else Qt.PenStyle.SolidLine
                painter.setPen(QPen(colour(theme.text), 2, style))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 5, 5)


class Palette(QWidget):
    chosen = pyqtSignal(int)  # an ink

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.swatches = {ink: Swatch(context, ink) for ink in INKS}
        self.setLayout(widgets.across(*self.swatches.values(), spacing=0))
        self.swatches[AUTO].setChecked(True)
        for ink, swatch in self.swatches.items():
            swatch.toggled.connect(partial(self._report, ink))

    def _report(self, ink: int, is_chosen: bool) -> None:
        if is_chosen:
            self.chosen.emit(ink)
