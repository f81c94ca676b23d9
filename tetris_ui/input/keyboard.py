"""Turns key events into actions, whichever control of the play view has the focus."""

from collections.abc import Callable
from typing import Any

from PyQt5.QtCore import QEvent, QObject, Qt, pyqtSignal
from PyQt5.QtGui import QKeyEvent
from PyQt5.QtWidgets import QApplication, QWidget

from tetris_core.game.movement import Key
from tetris_ui.input.bindings import Bindings, key_name

PIECE_ACTIONS = frozenset(Key)


class Keyboard(QObject):
    """While `steering()` a control never sees the game's keys. At other times it has the first pick."""

    pressed = pyqtSignal(str)
    released = pyqtSignal(str)

    def __init__(self, view: QWidget, bindings: Bindings, steering: Callable[[], bool]) -> None:
        super().__init__(view)
        self.bindings, self._view, self._steering = bindings, view, steering
        self._down: dict[int, str] = {}
        application: Any = QApplication.instance()
        application.focusChanged.connect(self._watch)

    def handle(self, event: QKeyEvent) -> bool:
        """Act on a press or a release, and say whether it was one of the game's keys."""
        # Shift can change a key's meaning between its press and its release, but not its place.
        place = event.nativeScanCode() or event.key()
        if event.type() == QEvent.Type.KeyRelease:
            action = None if event.isAutoRepeat() else self._down.pop(place, None)
            if action and action not in self._down.values():
                self.released.emit(action)
            return action is not None
        action = self._action(event)
        if action and not event.isAutoRepeat():
            self._down[place] = action
            self.pressed.emit(action)
        return action is not None

    def forget(self) -> None:
        self._down.clear()

    def eventFilter(self, watched: Any, event: Any) -> bool:
        if event.type() == QEvent.Type.KeyRelease:
            return self.handle(event)
        if event.type() != QEvent.Type.KeyPress:
            return False
        return (self._steering() or self._action(event) not in PIECE_ACTIONS) and self.handle(event)

    def _action(self, event: QKeyEvent) -> str | None:
        name = key_name(event.key())
        for modifier, key in (
            (Qt.KeyboardModifier.ControlModifier, "Control"),
            (Qt.KeyboardModifier.AltModifier, "Alt"),
        ):
            if event.modifiers() & modifier and not any(key in keys for keys in self.bindings.values()):
                return None  # a menu's shortcut
        return next((action for action, keys in self.bindings.items() if name in keys), None)

    def _watch(self, old: QWidget | None, new: QWidget | None) -> None:
        if new and self._view.isAncestorOf(new):
            new.installEventFilter(self)
