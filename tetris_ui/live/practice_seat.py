"""Lets a person play a game in which nothing falls by itself: a drill, or a second try at a move."""

from collections.abc import Container

from PyQt5.QtCore import QObject, pyqtSignal
from PyQt5.QtWidgets import QWidget

from tetris_model import BoardData
from tetris_play.controllers.human import HumanController
from tetris_play.session import Seat, Session
from tetris_ui.common.timers import SessionClock
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.keyboard import SeatKeyboard
from tetris_ui.sound.session_sounds import SessionSounds


class PracticeSeat(QObject):
    locked = pyqtSignal(object)  # a Lock

    def __init__(self, view: QWidget, context: AppContext, actions: Container[str] | None = None) -> None:
        """With `actions`, it takes only their keys, and only while it is not paused."""
        super().__init__(view)
        self._context = context
        self._actions = actions
        self.human = HumanController(context.settings.handling)
        self._seat = Seat(BoardData(), self.human)
        self.session = Session(self._seat)
        self.session.set_paused(True)
        self.keyboard = SeatKeyboard(view, {}, self.session, self._seat)
        self.clock = SessionClock(self, self.session)
        self._sounds = SessionSounds(self.session, context.speaker.play, lambda seat: view.isVisible())
        self.session.on_lock.append(lambda seat, lock: self.locked.emit(lock))
        self.changed = self.clock.changed
        context.settings_changed.connect(self._apply_settings)
        self._bind_keys()

    @property
    def model(self) -> BoardData:
        return self._seat.model

    @property
    def paused(self) -> bool:
        return self.session.paused

    def show_game(self, model: BoardData) -> None:
        """Seats the player at this game, unless they are there already."""
        if model is not self.model:
            self.session.begin(model, paused=self.paused)

    def set_paused(self, paused: bool) -> None:
        if paused != self.paused:
            self.session.set_paused(paused)
            self._bind_keys()

    def _apply_settings(self) -> None:
        self.human.handling = self._context.settings.handling
        self._bind_keys()

    def _bind_keys(self) -> None:
        bindings = self._context.settings.keys
        if self._actions is not None:
            taken = () if self.paused else self._actions
            bindings = {action: keys for action, keys in bindings.items() if action in taken}
        self.keyboard.bindings = bindings
