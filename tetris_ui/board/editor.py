"""A board whose cells can be painted, with the mouse or with the arrow keys and Space."""

from typing import Any

from PyQt5.QtCore import Qt, pyqtSignal

from tetris_core.game.well import EMPTY, width_of
from tetris_core.rules.pieces import GARBAGE, Cell
from tetris_core.translation import tr
from tetris_ui.board.scene import Look, Mark, Scene
from tetris_ui.board.widget import BoardWidget

ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class BoardEditor(BoardWidget):
    painted = pyqtSignal()

    def __init__(self) -> None:
        super().__init__(tr("The position: arrow keys move a cursor, and Space fills or empties its cell"))
        self.cells = bytearray(EMPTY)
        self._ink = GARBAGE
        self._cursor: Cell | None = None
        self._last_painted: Cell | None = None
        self._without_cursor = self.scene
        self.set_editable(True)

    def set_editable(self, editable: bool) -> None:
        """Allow or forbid painting. Forbid it while the scene shows other cells than `cells`."""
        self._editable = editable
        self.setCursor(Qt.CursorShape.CrossCursor if editable else Qt.CursorShape.ArrowCursor)

    def show_scene(self, scene: Scene) -> None:
        if scene.rules != self.scene.rules:  # the cursor might lie outside the new well
            self._cursor = None
        self._without_cursor = scene
        cursor = [Mark((self._cursor,), Look.PLANNED, "")] if self._cursor else []
        super().show_scene(scene._replace(marks=(*scene.marks, *cursor)))

    def mousePressEvent(self, event: Any) -> None:
        """A stroke empties cells if it starts on a filled one, or with the right button."""
        cell = self.cell_at(event.pos())
        self._cursor = None
        self._last_painted = None
        self._ink = (
            0 if event.button() == Qt.MouseButton.RightButton or (cell and self._filled(cell)) else GARBAGE
        )
        self._stroke(event)

    def mouseMoveEvent(self, event: Any) -> None:
        super().mouseMoveEvent(event)
        if event.buttons() or not self.hasMouseTracking():  # tracking reports moves with no button down
            self._stroke(event)

    def _stroke(self, event: Any) -> None:
        cell = self.cell_at(event.pos())
        if self._editable and cell and cell != self._last_painted:
            x, y = cell
            from_x, from_y = self._last_painted or cell
            length = max(abs(x - from_x), abs(y - from_y), 1)  # a quick hand skips cells between two events
            for step in range(length + 1):
                share = step / length
                between = (round(x + (from_x - x) * share), round(y + (from_y - y) * share))
                self.cells[self._index_of(between)] = self._ink
            self.painted.emit()
        self._last_painted = cell

    def keyPressEvent(self, event: Any) -> None:
        x, y = self._cursor or (0, 0)
        if event.key() in ARROWS:
            dx, dy = ARROWS[event.key()] if self._cursor else (0, 0)
            self._cursor = (x + dx) % width_of(self.cells), (y + dy) % self.scene.rules.height
            self.show_scene(self._without_cursor)
        elif event.key() == Qt.Key.Key_Space and self._editable:
            self._cursor = (x, y)
            self.cells[self._index_of((x, y))] = 0 if self._filled((x, y)) else GARBAGE
            self.painted.emit()
        else:
            event.ignore()

    def _filled(self, cell: Cell) -> bool:
        return bool(self.cells[self._index_of(cell)])

    def _index_of(self, cell: Cell) -> int:
        x, y = cell
        return y * width_of(self.cells) + x
