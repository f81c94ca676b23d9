"""Shows a replay at any piece, with the controls to move through it."""

from bisect import bisect_left
from functools import partial

from PyQt5.QtCore import Qt, QTimer
from PyQt5.QtWidgets import QWidget

from tetris_core.game.events import ending_text
from tetris_core.translation import tr, tr_count
from tetris_lab.replay import Replay
from tetris_ui.board.scene import Look, Mark, Scene, pending_at, scene_of
from tetris_ui.board.widget import BoardWidget
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.screens.review.timeline import Timeline

_PACES = (2, 4, 10, 30)  # pieces a second
_USUAL_PACE = 4
_LONGEST_NAME = 80


def _time_at(replay: Replay, index: int) -> int:
    """When this move locked. After the last one, when either board last did."""
    if index < len(replay.moves):
        return replay.moves[index].time_ms
    last_moves = replay.moves[-1:] + (replay.opponent.moves[-1:] if replay.opponent else [])
    return max((move.time_ms for move in last_moves), default=0)


def scene_at(replay: Replay, index: int, time_ms: int | None = None) -> Scene:
    """The game before this move, with the move marked. A round is as just before `time_ms`, or the lock."""
    index = min(index, len(replay.moves))
    model = replay.game_at(index)
    now = _time_at(replay, index) if time_ms is None else time_ms
    if model.rules.goal.has_opponent:
        model.time_ms = now
    marks = tuple(Mark(move.placement.cells, Look.PICKED, "") for move in replay.moves[index : index + 1])
    scene = scene_of(model)._replace(ghost=None, previews=replay.seen(model, index).previews, marks=marks)
    if index < len(replay.moves):
        delay_ms = model.rules.goal.garbage.delay_ms
        arrived = replay.moves[index].received
        if time_ms is not None:
            arrived = tuple(attack for attack in arrived if attack.due_ms - delay_ms < time_ms)
        return scene._replace(pending=pending_at((*model.state.pending, *arrived), now))
    banner = tr("The end: {ending}", ending=ending_text(replay.ending)) if replay.ending else tr("The end")
    return scene._replace(active=None, banner=banner[:40])


def opponent_scene_at(replay: Replay, index: int) -> Scene:
    """The other board of a versus round, just before this one's move locked."""
    assert replay.opponent is not None
    time_ms = _time_at(replay, index)
    if time_ms and index < len(replay.moves):
        played = bisect_left(replay.opponent.moves, time_ms, key=lambda move: move.time_ms)
    else:
        played = replay.opponent_moves_by(index)
    scene = scene_at(replay.opponent, played, time_ms)
    return scene._replace(marks=(), banner=scene.banner if index >= len(replay.moves) else "")


class ReplayViewer(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.board = BoardWidget(tr("The replay"))
        self.rival = BoardWidget(tr("The other game"))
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
        self.other_seat = widgets.button(
            tr("Other seat"), tip=tr("Review the round as the opponent played it")
        )
        self.players = [widgets.label(style="muted", wrap=True) for _ in range(2)]
        transport = widgets.across(
            None, back, self.play, forward, self._pace, self._place, self.other_seat, None
        )
        self.setLayout(
            widgets.down(
                widgets.across(*self.players),
                widgets.across(self.board, self.rival, spacing=0),
                self.timeline,
                transport,
            )
        )
        for label in self.players:
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.show_players(None)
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

    def show_players(self, replay: Replay | None) -> None:
        """Name the two boards of a versus round, or none."""
        games = (replay, replay.opponent) if replay and replay.opponent else (None, None)
        for label, game in zip(self.players, games, strict=True):
            text = tr("Player: {player}", player=game.player or tr("unknown")) if game else ""
            widgets.tell(label, text[:_LONGEST_NAME])
        self.other_seat.setVisible(any(games))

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
