"""A board that is edited in place: its cells are painted, and its queue and its hold are typed."""

from typing import Any

from PyQt5.QtCore import QEvent, QPoint, QRect, QRectF, Qt, pyqtSignal
from PyQt5.QtGui import QFocusEvent, QValidator
from PyQt5.QtWidgets import QApplication, QLineEdit, QWidget

from tetris_core.errors import InputError
from tetris_core.game.well import EMPTY, width_of
from tetris_core.rules.pieces import MAX_QUEUE, Cell, parse_queue
from tetris_core.translation import tr
from tetris_ui.board import sides
from tetris_ui.board.scene import Look, Mark, Scene
from tetris_ui.board.stroke import AUTO, ERASER, Stroke
from tetris_ui.board.widget import BoardWidget
from tetris_ui.common import widgets

ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}
_ENDS_TYPING = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape)
_BOX_HEIGHT = 26
_QUEUE_WIDTH = 190  # while it is typed in, if there is room
_WHEEL_NOTCH = 120


class _PieceLetters(QValidator):
    """Lets nothing but pieces into a text box."""

    refused = pyqtSignal(str)  # the reason

    def validate(self, text: str | None, cursor: int) -> tuple[QValidator.State, str, int]:
        try:
            parse_queue(text or "")
        except InputError as error:
            self.refused.emit(str(error))
            return QValidator.State.Invalid, text or "", cursor
        return QValidator.State.Acceptable, text or "", cursor


class PiecesBox(QLineEdit):
    """A text box over the title of the hold or the previews. It is seen only while it is typed in."""

    typed = pyqtSignal(str, bool)  # the text, and whether it amends what was typed a moment ago

    def __init__(self, board: QWidget, name: str, tip: str, longest: int) -> None:
        super().__init__(board)
        self._board = board
        self._has_typed = False
        widgets.named(self, name, tip)
        self.setObjectName("pieces")
        self.setMaxLength(longest)
        self.letters = _PieceLetters(self)
        self.setValidator(self.letters)
        self.textEdited.connect(self._report)

    def show_text(self, text: str) -> None:
        """Show the position's pieces, unless the user is in the middle of typing them."""
        if not (self.hasFocus() and self._has_typed) and text != self.text():
            self.setText(text)
            self.setCursorPosition(0)

    def focusInEvent(self, event: Any) -> None:
        self._has_typed = False
        super().focusInEvent(event)

    def mousePressEvent(self, event: Any) -> None:
        """The first click selects all, so that typing replaces it."""
        if not self.hasFocus():
            self.setFocus(Qt.FocusReason.TabFocusReason)
        else:
            super().mousePressEvent(event)

    def keyPressEvent(self, event: Any) -> None:
        if event.key() in _ENDS_TYPING:
            self._board.setFocus()
        else:
            super().keyPressEvent(event)
            event.accept()  # or the game would get a key that has just moved the focus

    def _report(self, text: str) -> None:
        amends = self._has_typed
        self._has_typed = True
        self.typed.emit(text, amends)


class BoardEditor(BoardWidget):
    painted = pyqtSignal(bytes, bool)  # the cells, and whether they amend those of the same stroke
    shift_asked = pyqtSignal(int, int)  # of all the rows: to the right, and up
    focus_changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__(tr("The position: the mouse paints it, and the game's keys play it"))
        self.cells = EMPTY  # as drawn; the scene may show a solution in their place
        self.ink = AUTO
        self._stroke: Stroke | None = None
        self._has_painted = False  # in this stroke
        self._wheel = 0
        self._cursor: Cell | None = None
        self._without_cursor = self.scene
        self._editable = True
        tip = tr("Type the queue, the piece in hand first. Leave it empty to have pieces dealt")
        self.queue = PiecesBox(self, tr("Queue"), tip, MAX_QUEUE)
        self.hold = PiecesBox(self, tr("Hold"), tr("Type the piece in hold, or delete it"), 1)
        self.queue.setPlaceholderText(tr("such as TIOLJ"))
        self.hold.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for box in (self.queue, self.hold):
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    @property
    def has_cursor(self) -> bool:
        return self._cursor is not None

    def set_ink(self, ink: int) -> None:
        self.ink = ink

    def set_editable(self, editable: bool) -> None:
        """Allow or forbid painting. Forbid it while the scene shows other cells than `cells`."""
        self._editable = editable

    def set_cursor_shown(self, shown: bool) -> None:
        """While the cursor is shown, the arrow keys move it and Space paints."""
        self._cursor = (0, 0) if shown else None
        self.show_scene(self._without_cursor)

    def show_scene(self, scene: Scene) -> None:
        if self._cursor and scene.rules != self.scene.rules:  # it might lie outside the new well
            self._cursor = (0, 0)
        self._without_cursor = scene
        cursor = [Mark((self._cursor,), Look.PLANNED, "")] if self._cursor else []
        super().show_scene(scene._replace(marks=(*scene.marks, *cursor), is_editable=True))

    def interrupt(self) -> None:
        """End a stroke, or the typing of pieces. Call it when anything else changes the position."""
        self._stroke = None
        if self.queue.hasFocus() or self.hold.hasFocus():
            self.setFocus()

    def mousePressEvent(self, event: Any) -> None:
        if box := self._box_at(event.pos()):
            box.setFocus(Qt.FocusReason.TabFocusReason)
        elif self._editable:
            ink = ERASER if event.button() == Qt.MouseButton.RightButton else self.ink
            self._begin_stroke(ink, bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier))
            self._paint_to(self.cell_at(event.pos()))

    def mouseMoveEvent(self, event: Any) -> None:
        super().mouseMoveEvent(event)
        cell = self.cell_at(event.pos())
        self._paint_to(cell)
        shape = Qt.CursorShape.CrossCursor if cell and self._editable else Qt.CursorShape.ArrowCursor
        self.setCursor(Qt.CursorShape.IBeamCursor if self._box_at(event.pos()) else shape)

    def mouseReleaseEvent(self, event: Any) -> None:
        self._stroke = None

    def wheelEvent(self, event: Any) -> None:
        """With Ctrl the wheel shifts the rows up and down, and with Alt sideways."""
        modifiers = event.modifiers()
        if modifiers & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier):
            # Qt counts no wheel as a use of Alt, whose release would then move the focus to the menus.
            QApplication.sendEvent(self, QFocusEvent(QEvent.Type.FocusIn))
            self._wheel += event.angleDelta().y() or event.angleDelta().x()  # Alt turns the axis
            if abs(self._wheel) >= _WHEEL_NOTCH:  # a touchpad reports parts of one
                way = 1 if self._wheel > 0 else -1
                self._wheel = 0
                is_upright = modifiers & Qt.KeyboardModifier.ControlModifier
                self.shift_asked.emit(*((0, way) if is_upright else (-way, 0)))

    def keyPressEvent(self, event: Any) -> None:
        is_plain = not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if self._cursor and is_plain and event.key() in ARROWS:
            x, y = self._cursor
            dx, dy = ARROWS[event.key()]
            self._cursor = (x + dx) % width_of(self.cells), (y + dy) % self.scene.rules.height
            self.show_scene(self._without_cursor)
        elif self._cursor and event.key() == Qt.Key.Key_Space and self._editable:
            self._begin_stroke(self.ink)
            self._paint_to(self._cursor)
            self._stroke = None
        else:
            event.ignore()

    def focusInEvent(self, event: Any) -> None:
        self.focus_changed.emit()

    def focusOutEvent(self, event: Any) -> None:
        self._stroke = None
        self.focus_changed.emit()

    def _begin_stroke(self, ink: int, whole_rows: bool = False) -> None:
        self._stroke = Stroke(self.cells, ink, whole_rows)
        self._has_painted = False

    def _paint_to(self, cell: Cell | None) -> None:
        if stroke := self._stroke:
            stroke.move_to(cell)
            if stroke.cells != self.cells:
                self.painted.emit(bytes(stroke.cells), self._has_painted)
                self._has_painted = True

    def _box_at(self, point: QPoint) -> PiecesBox | None:
        if self.scene.rules.rule_set.has_hold and sides.hold_box(self._grid, self.scene).contains(point):
            return self.hold
        return self.queue if sides.previews_box(self._grid, self.scene).contains(point) else None

    def _repaint_all(self) -> None:
        super()._repaint_all()
        self.setMouseTracking(True)
        self.hold.setVisible(self.scene.rules.rule_set.has_hold)
        self.hold.setGeometry(_title_of(sides.hold_box(self._grid, self.scene)))
        title = _title_of(sides.previews_box(self._grid, self.scene))
        title.setWidth(max(title.width(), min(_QUEUE_WIDTH, self.width() - title.left())))
        self.queue.setGeometry(title)


def _title_of(plate: QRectF) -> QRect:
    title = plate.toRect()
    title.setHeight(_BOX_HEIGHT)
    return title
