"""A small game in the settings, in which keys and handling are tried before they are saved."""

from dataclasses import replace
from typing import Any

from PyQt5.QtCore import QSize, Qt

from tetris_core.rules import make_rules
from tetris_core.translation import tr
from tetris_model import BoardData
from tetris_play.controllers.human import Handling, HumanController
from tetris_play.session import Seat, Session
from tetris_ui.board.scene import scene_of
from tetris_ui.board.widget import BoardWidget
from tetris_ui.common.theme import Theme
from tetris_ui.common.timers import SessionClock
from tetris_ui.input.bindings import Bindings
from tetris_ui.input.keyboard import PIECE_ACTIONS, SeatKeyboard

_RULES = make_rules("modern", mode="practice", height=14, previews=2)
_ACTIONS = {*PIECE_ACTIONS, "restart"}  # no pause, so that Esc leaves the well


class TrialWell(BoardWidget):
    """It plays only while it has the focus, and starts afresh when it is full."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(tr("A well to try the controls in"))
        self._human = HumanController(Handling())
        self.seat = Seat(BoardData(_RULES), self._human)
        self.session = Session(self.seat)
        self.keyboard = SeatKeyboard(self, {}, self.session, self.seat)
        self.keyboard.commanded.connect(self._run_command)
        SessionClock(self, self.session).changed.connect(self._draw)
        self.set_theme(theme)
        self.session.set_paused(True)

    def minimumSizeHint(self) -> QSize:
        return QSize(300, 240)

    def set_controls(self, keys: Bindings, handling: Handling, half_turns: bool) -> None:
        self.keyboard.bindings = {action: names for action, names in keys.items() if action in _ACTIONS}
        self._human.handling = handling
        if half_turns != self.seat.model.rules.half_turns:
            self._begin(half_turns)

    def keyPressEvent(self, event: Any) -> None:
        """A player presses Esc to pause. In the dialog, it would discard the handling that was just tried."""
        if event.key() == Qt.Key.Key_Escape:
            self.clearFocus()
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: Any) -> None:
        self.session.set_paused(False)

    def focusOutEvent(self, event: Any) -> None:
        self.session.set_paused(True)

    def _run_command(self, command: str) -> None:
        if command == "restart":
            self._begin(self.seat.model.rules.half_turns)

    def _begin(self, half_turns: bool) -> None:
        self.session.begin(BoardData(replace(_RULES, half_turns=half_turns)), paused=self.session.paused)

    def _draw(self) -> None:
        if self.session.over:
            self._run_command("restart")
        banner = tr("Click to try") if self.session.paused else ""
        self.show_scene(scene_of(self.seat.model)._replace(figures=(), banner=banner))
