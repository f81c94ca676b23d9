"""Turns key events into a seat's moves and the view's commands, whichever control has the focus."""

from typing import Any

from PyQt5.QtCore import QEvent, QObject, Qt, pyqtSignal
from PyQt5.QtGui import QKeyEvent
from PyQt5.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QWidget

from tetris_core.game.movement import Key
from tetris_play.session import Seat, Session
from tetris_ui.input.bindings import Bindings, action_of, is_bound, key_name
from tetris_ui.input.buttons import ButtonEvent
from tetris_ui.input.shortcuts import Place, held_modifiers, place_of

PIECE_ACTIONS = frozenset(Key)
START = "start"  # the command of a gamepad's pause button, which also starts whatever comes next
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_ENDS_TYPING = (*_ENTER, Qt.Key.Key_Escape)


class SeatKeyboard(QObject):
    """While a human steers, no control sees the game's keys. At other times a control has the first pick.

    A box that is being typed in gets every key, until Enter or Esc gives them back to the game.
    """

    commanded = pyqtSignal(str)  # an action that does not move the piece

    def __init__(self, view: QWidget, bindings: Bindings, session: Session, seat: Seat) -> None:
        super().__init__(view)
        self.bindings = bindings
        self._view = view
        self._session = session
        self.seat = seat
        session.on_change.append(self._forget_unless_steering)
        self._down: dict[Place, str] = {}
        self._released: tuple[Place, int, str] | None = None  # the last key's place, timestamp and action
        application: Any = QApplication.instance()
        application.focusChanged.connect(self._watch)

    def handle(self, event: QKeyEvent) -> bool:
        """Act on a press or a release, and say whether it was one of the game's keys."""
        place = place_of(event)
        if event.type() == QEvent.Type.KeyRelease:
            action = None if event.isAutoRepeat() else self._down.pop(place, None)
            if action:
                self._released = (place, event.timestamp(), action)
            if action and action not in self._down.values():
                self._session.release(self.seat, Key(action))
            return action is not None
        if self._resume_if_repeat(place, event.timestamp()):
            return True
        if isinstance(event, ButtonEvent):
            if event.action == "pause":
                self.commanded.emit(START)
                return True
        elif is_typing():
            if event.key() in _ENDS_TYPING:
                self._view.setFocus()
            return False
        action = self._action(event)
        if action and not event.isAutoRepeat():
            if action in PIECE_ACTIONS:
                self._down[place] = action
                self._session.press(self.seat, Key(action))
            else:
                self.commanded.emit(action)
        elif not action and _is_any_key(event):
            self._session.stop_waiting()
        return action is not None

    def eventFilter(self, watched: Any, event: Any) -> bool:
        kind = event.type()
        if kind == QEvent.Type.ShortcutOverride and self._overrides_shortcut(event):
            event.accept()
            return True
        if kind == QEvent.Type.KeyPress and self._modifiers_are_game_keys(event):
            self.handle(event)
            return True
        if kind not in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease) or not self._view.isAncestorOf(watched):
            return False
        if kind == QEvent.Type.KeyRelease:
            return self.handle(event)
        comes_first = self._session.takes_keys(self.seat) or self._action(event) not in PIECE_ACTIONS
        return comes_first and self.handle(event)

    def _overrides_shortcut(self, event: QKeyEvent) -> bool:
        """Whether the key is one of the user's own, which come before the menus', even F1."""
        is_own_key = self._view.isVisible() and not is_typing() and self._action(event) is not None
        return is_own_key or self._modifiers_are_game_keys(event)

    def _modifiers_are_game_keys(self, event: QKeyEvent) -> bool:
        """Whether a person steers, and has bound each held Ctrl or Alt, which then modifies nothing."""
        modifiers = held_modifiers(event)
        if not modifiers or is_typing():
            return False
        steering = self._view.isVisible() and self._session.takes_keys(self.seat)
        return steering and all(is_bound(self.bindings, name) for name in modifiers)

    def _resume_if_repeat(self, place: Place, timestamp: int) -> bool:
        """Undo the last release if this press has its timestamp: X11 repeats a key so, at times unflagged."""
        released = self._released
        self._released = None
        if not (released and timestamp and released[:2] == (place, timestamp)):
            return False
        action = released[2]
        if self.seat.human and action not in self._down.values():
            self.seat.human.undo_release()
        self._down[place] = action
        return True

    def _forget_unless_steering(self) -> None:
        """Forget the held keys, whose release may never come, as when the window has lost the focus."""
        if not self._session.takes_keys(self.seat):
            self._down.clear()

    def _action(self, event: QKeyEvent) -> str | None:
        if isinstance(event, ButtonEvent):
            return event.action if event.action in self.bindings else None
        is_shortcut = bool(held_modifiers(event) - {key_name(event.key())})
        if is_shortcut and not self._modifiers_are_game_keys(event):
            return None
        return action_of(self.bindings, event)

    def _watch(self, old: QWidget | None, new: QWidget | None) -> None:
        if new and new.window() is self._view.window():
            new.installEventFilter(self)


def _is_any_key(event: QKeyEvent) -> bool:
    """Whether this answers "press a key": Enter, a character or a button, but no shortcut, and not Tab."""
    if isinstance(event, ButtonEvent):
        return True
    is_character = bool(event.text()) and event.text().isprintable()
    return (is_character or event.key() in _ENTER) and not (held_modifiers(event) or event.isAutoRepeat())


def is_typing() -> bool:
    return isinstance(QApplication.focusWidget(), (QLineEdit, QAbstractSpinBox))
