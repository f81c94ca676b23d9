"""Shows a replay at any piece, with the controls to move through it."""

from functools import partial

from PyQt5.QtCore import QTimer
from PyQt5.QtWidgets import QWidget

from tetris_core.game.events import ending_text
from tetris_core.translation import tr, tr_count
from tetris_lab.replay import Replay
from tetris_ui.board.scene import Look, Mark, Scene, scene_of
from tetris_ui.board.widget import BoardWidget
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.screens.review.timeline import Timeline

_PACES = (2, 4, 10, 30)  # pieces a second
_USUAL_PACE = 4


def scene_at(replay: Replay, index: int) -> Scene:
    """The game before this move, with the move marked."""
    index = min(index, len(replay.moves))
    model = replay.game_at(index)
    marks = tuple(Mark(move.placement.cells, Look.PICKED, "") for move in replay.moves[index : index + 1])
    scene = scene_of(model)._replace(ghost=None, previews=replay.seen(model, index).previews, marks=marks)
    if index < len(replay.moves):
        return scene
    banner = tr("The end: {ending}", ending=ending_text(replay.ending)) if replay.ending else tr("The end")
    return scene._replace(active=None, banner=banner[:40])


class ReplayViewer(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.board = BoardWidget(tr("The replay"))
        self.rival = BoardWidget(tr("The AI's game"))
        self.timeline = Timeline(context)
        self.play = widgets.toggle(tr("Play"))
        self.play.setFixedWidth(64)
        paces = {pace: tr("{pieces:g} / s", pieces=pace) for pace in _PACES}
        self._pace = widgets.choice(tr("Replay speed"), paces, _USUAL_PACE)
        self._place = widgets.label(style="muted")
        self._place.setMinimumWidth(130)
        self._timer = QTimer(self)
        back = widgets.button("←", partial(self.step, -1), name=tr("One piece back"))
        forward = widgets.button("→", partial(self.step, 1), name=tr("One piece on"))
        transport = widgets.across(None, back, self.play, forward, self._pace, self._place, None)
        self.setLayout(
            widgets.down(widgets.across(self.board, self.rival, spacing=0), self.timeline, transport)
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
        self.play.setText(tr("Pause") if playing else tr("Play"))
        self._timer.stop()
        if playing:
            if self.index == self.timeline.maximum():
                self.timeline.setValue(0)
            self._timer.start(1000 // self._pace.currentData())

    def _moved(self) -> None:
        last = self.timeline.maximum()
        if self.index < last:
            self._place.setText(tr("Piece {number:,} of {last:,}", number=self.index + 1, last=last))
        else:
            self._place.setText(tr_count("After {count:,} piece", "After {count:,} pieces", last))
            self.play.setChecked(False)
