"""An effect that fades in a few steps. A QVariantAnimation would wake the window for every frame."""

from PyQt5.QtCore import QObject, pyqtSignal

from tetris_ui.common.widgets import one_shot


class Fade(QObject):
    changed = pyqtSignal()

    def __init__(self, parent: QObject, hold_ms: int, step_ms: int, steps: int) -> None:
        super().__init__(parent)
        self._hold_ms = hold_ms
        self._step_ms = step_ms
        self._steps = steps
        self._steps_left = 0
        self._timer = one_shot(self, hold_ms, self._step)

    @property
    def strength(self) -> float:
        """From 1 at the start to 0 when it is over."""
        return self._steps_left / self._steps

    def start(self) -> None:
        self._steps_left = self._steps
        self._timer.start(self._hold_ms)
        self.changed.emit()

    def stop(self) -> None:
        self._timer.stop()
        if self._steps_left:
            self._steps_left = 0
            self.changed.emit()

    def _step(self) -> None:
        self._steps_left -= 1
        if self._steps_left:
            self._timer.start(self._step_ms)
        self.changed.emit()
