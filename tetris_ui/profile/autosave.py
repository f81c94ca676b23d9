"""Saves something soon after it changes, so that a kill or a power cut loses only seconds."""

from collections.abc import Callable

from PyQt5.QtCore import QObject, QTimer

DELAY_MS = 2000


class Autosave(QTimer):
    def __init__(self, parent: QObject, save: Callable[[], None]) -> None:
        super().__init__(parent)
        self.setSingleShot(True)
        self.timeout.connect(save)

    def note_change(self) -> None:
        """Further changes do not put the save off, so a game that never rests is saved too."""
        if not self.isActive():
            self.start(DELAY_MS)

    def close(self) -> None:
        self.blockSignals(True)
