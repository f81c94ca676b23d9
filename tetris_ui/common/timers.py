"""The timers of a live game: the clock that advances it, and one that saves it soon after each change."""

import time
from collections.abc import Callable

from PyQt5.QtCore import QObject, Qt, QTimer, pyqtSignal

from tetris_play.session import Session

AUTOSAVE_MS = 2000
TICK_MS = 16
_LONGEST_TICK_MS = 100  # a stall of the computer is not the player's time


class Autosave(QTimer):
    def __init__(self, parent: QObject, save: Callable[[], None]) -> None:
        super().__init__(parent)
        self.setSingleShot(True)
        self.timeout.connect(save)

    def note_change(self) -> None:
        """Further changes do not put the save off, so a game that never rests is saved too."""
        if not self.isActive():
            self.start(AUTOSAVE_MS)

    def close(self) -> None:
        self.blockSignals(True)


class SessionClock(QObject):
    """Its timer runs only while the session does, so a game that stands still costs nothing."""

    changed = pyqtSignal()
    ticks_in_play = 0  # of all games. It stands while each is paused, over, or waiting for the first key

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._last_tick = 0.0
        self._closed = False
        self.timer = QTimer(self)
        self.timer.setTimerType(Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self._tick)
        session.ms_since_tick = lambda: self._ms_until(time.perf_counter())
        session.on_change.append(self._session_changed)

    def close(self) -> None:
        self._closed = True
        self.timer.stop()

    def _ms_until(self, now: float) -> float:
        return min(1000 * (now - self._last_tick), _LONGEST_TICK_MS)

    def _tick(self) -> None:
        now = time.perf_counter()
        ms = self._ms_until(now)
        self._last_tick = now
        if not self._session.awaits_key:
            SessionClock.ticks_in_play += 1
        self._session.advance(ms)

    def _session_changed(self) -> None:
        if self._closed or not self._session.running:
            self.timer.stop()
        elif not self.timer.isActive():
            self._last_tick = time.perf_counter()
            self.timer.start(TICK_MS)
        self.changed.emit()
