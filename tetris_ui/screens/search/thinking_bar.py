"""Plays, pauses and steps a replay of the search."""

from PyQt5.QtCore import QTimer, pyqtSignal
from PyQt5.QtWidgets import QWidget

from tetris_core.translation import in_context, tr, tr_count
from tetris_ui.common import widgets
from tetris_ui.screens.search.explorer import Explorer
from tetris_ui.screens.search.thinking import Thinking
from tetris_ui.screens.search.walked import Retracing, WalkedNode

_SPEEDS = (1, 3, 8, 40, 200)  # plans a second
_MOST_DRAWN = 8  # a second; a faster replay tries several plans between two drawings


class ThinkingBar(QWidget):
    changed = pyqtSignal()

    def __init__(self, explorer: Explorer) -> None:
        super().__init__()
        self._explorer = explorer
        self._timer = QTimer(self)
        self._owed = 0  # steps that wait for replies
        self.thinking: Thinking | Retracing | None = None
        self.play = widgets.button(tr("Pause"), self.toggle, tr("Play or pause the replay (Space)"))
        self.step = widgets.button(tr("Step"), self._step_once, tr("Try the next plan"))
        speeds = {
            speed: tr_count("{count} plan a second", "{count} plans a second", speed) for speed in _SPEEDS
        }
        self.speed = widgets.choice(tr("Speed of the replay"), speeds, 3)
        self.setLayout(widgets.across(self.play, self.step, self.speed, stretch=(0, 0, 1)))
        self.hide()
        self._timer.timeout.connect(self._tick)
        self.speed.currentIndexChanged.connect(lambda: self._run(self._timer.isActive()))
        explorer.changed.connect(self._tree_changed)

    def begin(self) -> None:
        if root := self._explorer.root:
            self.thinking = Retracing(root) if isinstance(root, WalkedNode) else Thinking(root)
            self.show()
            self._run(True)
            self._advance(1)

    def end(self) -> None:
        self._run(False)
        self.thinking = None
        self.hide()

    def toggle(self) -> None:
        if self.thinking and self.thinking.done:
            self.begin()
        else:
            self._run(not self._timer.isActive())

    def _run(self, running: bool) -> None:
        self._owed = 0
        self.play.setText(tr("Pause") if running else tr(in_context("a replay", "Play")))
        if running:
            self._timer.start(1000 // min(self.speed.currentData(), _MOST_DRAWN))
        else:
            self._timer.stop()

    def _tick(self) -> None:
        self._advance(max(1, self.speed.currentData() // _MOST_DRAWN))

    def _step_once(self) -> None:
        self._run(False)
        self._advance(1)

    def _advance(self, steps: int) -> None:
        if not (thinking := self.thinking):
            return
        self._owed = steps
        while self._owed and thinking.step():
            self._owed -= 1
        if thinking.done:
            self._run(False)
        elif thinking.awaited:
            self._explorer.load(thinking.awaited)
        self.step.setEnabled(not thinking.done)
        self.changed.emit()

    def _tree_changed(self) -> None:
        if self.thinking and self.thinking.root is not self._explorer.root:
            self.end()
        elif self._owed:
            self._advance(self._owed)
