"""One more try at a move of a reviewed game: the keys steer the piece, and nothing falls by itself."""

from dataclasses import replace

from PyQt5.QtCore import QObject, QTimer, pyqtSignal
from PyQt5.QtWidgets import QWidget

from tetris_core.game.events import Lock
from tetris_core.game.movement import Key, Step
from tetris_model import BoardData
from tetris_play.controllers.key_repeat import KeyRepeat
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.keyboard import PIECE_ACTIONS, Keyboard

_TICK_MS = 16


class Retry(QObject):
    changed = pyqtSignal()
    played = pyqtSignal(object)  # a Step

    def __init__(self, view: QWidget, context: AppContext) -> None:
        super().__init__(view)
        self._context, self._controls, self._timer = (
            context,
            KeyRepeat(context.settings.handling),
            QTimer(self),
        )
        self.model: BoardData | None = None
        self._keyboard = Keyboard(view, {}, lambda: self.model is not None)
        self._keyboard.pressed.connect(self._press)
        self._keyboard.released.connect(lambda action: self._controls.release(Key(action)))
        self._timer.timeout.connect(self._tick)

    def begin(self, game: BoardData) -> None:
        settings = self._context.settings
        self.model = BoardData.from_state(game.state.copy(rules=replace(game.rules, mode="practice")))
        self.model.on_lock.append(self._locked)
        self._controls = KeyRepeat(settings.handling)
        self._keyboard.bindings = {
            action: keys for action, keys in settings.keys.items() if action in PIECE_ACTIONS
        }
        self._timer.start(_TICK_MS)
        self.changed.emit()

    def end(self) -> None:
        self.model, self._keyboard.bindings = None, {}
        self._keyboard.forget()
        self._timer.stop()

    def _press(self, action: str) -> None:
        if self.model:
            self._controls.press(self.model, Key(action))
            self.changed.emit()

    def _tick(self) -> None:
        if self.model:
            before = self.model.active
            self._controls.advance(self.model, _TICK_MS)
            if self.model.active != before:
                self.changed.emit()

    def _locked(self, lock: Lock) -> None:
        self.end()
        self.played.emit(Step(lock.placement, lock.held))
