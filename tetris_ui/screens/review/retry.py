"""One more try at a move of a reviewed game: the keys steer the piece, and nothing falls by itself."""

from dataclasses import replace

from PyQt5.QtCore import QObject, pyqtSignal
from PyQt5.QtWidgets import QWidget

from tetris_core.game.events import Lock
from tetris_core.game.movement import Step
from tetris_model import BoardData
from tetris_play.controllers.human import HumanController
from tetris_play.session import Seat, Session
from tetris_ui.common.session_clock import SessionClock
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.keyboard import PIECE_ACTIONS, SeatKeyboard


class Retry(QObject):
    """Between two tries its session is paused, and its keyboard has no keys."""

    changed = pyqtSignal()
    played = pyqtSignal(object)  # a Step

    def __init__(self, view: QWidget, context: AppContext) -> None:
        super().__init__(view)
        self._context = context
        self._human = HumanController(context.settings.handling)
        self._seat = Seat(BoardData(), self._human)
        self._session = Session(self._seat)
        self._session.set_paused(True)
        self._session.on_lock.append(self._locked)
        self._keyboard = SeatKeyboard(view, {}, self._session, self._seat)
        self._clock = SessionClock(self, self._session)
        self._clock.changed.connect(self.changed)

    @property
    def model(self) -> BoardData | None:
        """The game of the try that is under way."""
        return None if self._session.paused else self._seat.model

    def begin(self, game: BoardData) -> None:
        settings = self._context.settings
        self._human.set_handling(settings.handling)
        self._keyboard.bindings = {
            action: keys for action, keys in settings.keys.items() if action in PIECE_ACTIONS
        }
        self._session.begin(BoardData.from_state(game.state.copy(rules=replace(game.rules, mode="practice"))))

    def end(self) -> None:
        if not self._session.paused:
            self._keyboard.bindings = {}
            self._session.set_paused(True)

    def _locked(self, seat: Seat, lock: Lock) -> None:
        self.end()
        self.played.emit(Step(lock.placement, lock.held))
