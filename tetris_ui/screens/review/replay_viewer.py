"""Shows a replay at any piece, with the controls to move through it."""

from functools import partial

from PyQt5.QtCore import QTimer
from PyQt5.QtWidgets import QWidget

from tetris_lab.replay import Replay
from tetris_ui.board.scene import Look, Mark, Scene, scene_of
from tetris_ui.board.widget import BoardWidget
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.screens.review.timeline import Timeline

_PACES = {500: "2 / s", 250: "4 / s", 100: "10 / s", 33: "30 / s"}  # by ms a piece


def scene_at(replay: Replay, index: int) -> Scene:
    """The game before this move, with the move marked."""
    index = min(index, len(replay.moves))
    model = replay.game_at(index)
    marks = tuple(Mark(move.placement.cells, Look.PICKED, "") for move in replay.moves[index : index + 1])
    scene = scene_of(model)._replace(ghost=None, previews=replay.seen(model, index).previews, marks=marks)
    if index < len(replay.moves):
        return scene
    return scene._replace(
        active=None, banner=f"The end: {replay.ending}"[:40] if replay.ending else "The end"
    )


class ReplayViewer(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.stage, self.rival, self.timeline = (
            BoardWidget("The replay"),
            BoardWidget("The AI's game"),
            Timeline(context),
        )
        self.play, self._pace = widgets.toggle("Play"), widgets.choice("Replay speed", _PACES, 250)
        self.play.setFixedWidth(64)
        self._place, self._timer = widgets.label(style="muted"), QTimer(self)
        self._place.setMinimumWidth(130)
        back, on = (
            widgets.button(text, partial(self.step, by), name=name)
            for text, by, name in (("←", -1, "One piece back"), ("→", 1, "One piece on"))
        )
        transport = widgets.across(None, back, self.play, on, self._pace, self._place, None)
        self.setLayout(
            widgets.down(widgets.across(self.stage, self.rival, spacing=0), self.timeline, transport)
        )
        self.rival.hide()
        self.rival.setFocusPolicy(self._place.focusPolicy())
        self.play.toggled.connect(self._run)
        self._pace.activated.connect(self._run)
        self._timer.timeout.connect(lambda: self.step(1))
        self.timeline.valueChanged.connect(self._moved)
        self.timeline.rangeChanged.connect(self._moved)

    @property
    def index(self) -> int:
        return self.timeline.value()

    def step(self, by: int) -> None:
        self.timeline.setValue(self.index + by)

    def _run(self) -> None:
        playing = self.play.isChecked()
        self.play.setText("Pause" if playing else "Play")
        self._timer.stop()
        if playing:
            if self.index == self.timeline.maximum():
                self.timeline.setValue(0)
            self._timer.start(self._pace.currentData())

    def _moved(self) -> None:
        last = self.timeline.maximum()
        self._place.setText(
            f"Piece {self.index + 1:,} of {last:,}" if self.index < last else f"After {last:,} pieces"
        )
        if self.index == last:
            self.play.setChecked(False)
