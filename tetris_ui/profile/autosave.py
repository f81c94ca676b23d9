"""Saves something soon after it changes, so that a kill or a power cut loses only seconds."""

from collections.abc import Callable

from PyQt5.QtCore import QObject, QTimer

DELAY_MS = 2000


class Autosave(QObject):
    def __init__(self, parent: QObject, save: Callable[[], None]) -> None:
        super().__init__(parent)
        self._closed = False
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(save)

    def note_change(self) -> None:
        """Further changes do not put the save off, so a game that never rests is saved too."""
        if not (self._closed or self._timer.isActive()):
            self._timer.start(DELAY_MS)

    def note_saved(self) -> None:
        self._timer.stop()

    def close(self) -> None:
        self._closed = True
        self._timer.stop()
