"""Drives a session by the real time."""

import time

from PyQt5.QtCore import QObject, Qt, QTimer, pyqtSignal

from tetris_play.session import Session

TICK_MS = 16
_LONGEST_TICK_MS = 100  # a stall of the computer is not the player's time


class SessionClock(QObject):
    """Its timer runs only while the session does, so a game that stands still costs nothing."""

    changed = pyqtSignal()

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._last_tick = 0.0
        self._closed = False
        self.timer = QTimer(self)
        self.timer.setTimerType(Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self._tick)
        session.on_change.append(self._session_changed)

    def close(self) -> None:
        self._closed = True
        self.timer.stop()

    def _tick(self) -> None:
        now = time.perf_counter()
        ms = min(1000 * (now - self._last_tick), _LONGEST_TICK_MS)
        self._last_tick = now
        self._session.advance(ms)

    def _session_changed(self) -> None:
        if self._closed or not self._session.running:
            self.timer.stop()
        elif not self.timer.isActive():
            self._last_tick = time.perf_counter()
            self.timer.start(TICK_MS)
        self.changed.emit()
