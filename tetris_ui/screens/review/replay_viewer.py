"""Shows a replay at any piece, with the controls to move through it."""

from functools import partial
from typing import Any

from PyQt5.QtCore import QElapsedTimer, Qt, QTimer, pyqtSignal
from PyQt5.QtWidgets import QWIDGETSIZE_MAX, QWidget

from tetris_core.game.events import ending_text
from tetris_core.translation import in_context, tr, tr_count
from tetris_lab.coach.review import Review
from tetris_lab.replay.record import Replay
from tetris_ui.board.scene import Look, Mark, Scene, pending_at, scene_of
from tetris_ui.board.widget import BoardWidget
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.screens.review.continuations import Continuations
from tetris_ui.screens.review.judged_move import JudgedMove
from tetris_ui.screens.review.recorded_names import shown_player
from tetris_ui.screens.review.timeline import Timeline

_PACES = (2, 4, 10, 30)  # pieces a second
_USUAL_PACE = 4
_AS_PLAYED = 0  # the pace that follows the game's own clock
_TICK_MS = 50
_LONGEST_NAME = 80
_ROOM_FOR_TWO_BOARDS = 860  # pixels, with their holds, queues and figures


def _has_clock(replay: Replay) -> bool:
    return bool(replay.moves and replay.moves[-1].time_ms)


def _time_at(replay: Replay, index: int) -> int:
    """Return when this move locked; after the last move, the time of the last lock on either board."""
    if index < len(replay.moves):
        return replay.moves[index].time_ms
    last_moves = replay.moves[-1:] + (replay.opponent.moves[-1:] if replay.opponent else [])
    return max((move.time_ms for move in last_moves), default=0)


def scene_at(replay: Replay, index: int, time_ms: int | None = None) -> Scene:
    """Return the board before this move, which is marked. Garbage is as at `time_ms`, or at the lock."""
    index = min(index, len(replay.moves))
    model = replay.game_at(index)
    now = _time_at(replay, index) if time_ms is None else time_ms
    if model.rules.game_mode.has_opponent:
        model.time_ms = now
    marks = tuple(Mark(move.placement.cells, Look.PICKED, "") for move in replay.moves[index : index + 1])
    scene = scene_of(model)._replace(ghost=None, previews=replay.seen(model, index).previews, marks=marks)
    if index < len(replay.moves):
        delay_ms = model.rules.rule_set.garbage.delay_ms
        arrived = replay.moves[index].received
        if time_ms is not None:
            arrived = tuple(attack for attack in arrived if attack.due_ms - delay_ms < time_ms)
        return scene._replace(pending=pending_at((*model.state.pending, *arrived), now))
    banner = tr("The end: {ending}", ending=ending_text(replay.ending)) if replay.ending else tr("The end")
    return scene._replace(active=None, banner=banner[:40])


def opponent_scene_at(replay: Replay, index: int, time_ms: int | None = None) -> Scene:
    """The other board of a versus round: at `time_ms`, or just before this one's move locked."""
    assert replay.opponent is not None
    if time_ms is None:
        scene = scene_at(replay.opponent, replay.opponent_moves_by(index), _time_at(replay, index))
    else:
        scene = scene_at(replay.opponent, replay.opponent.moves_by(time_ms), time_ms)
    return scene._replace(marks=(), banner=scene.banner if index >= len(replay.moves) else "")


class ReplayViewer(QWidget):
    """The boards, the graph and the transport. The view places `pace` and `beside`."""

    time_passed = pyqtSignal()  # in a game that is shown as it was played

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.own_game = False  # whether the human of the replay is the user
        self.time_ms: int | None = None  # the game's clock, while the replay runs by it
        self._replay: Replay | None = None
        self._watch = QElapsedTimer()
        self.board = BoardWidget(tr("The replay"))
        self.rival = BoardWidget(tr("The other game"))
        self.continuations = Continuations(context)
        self.timeline = Timeline(context)
        self.play = widgets.toggle(tr(in_context("a replay", "Play")))
        self.play.setFixedWidth(64)
        paces = {_AS_PLAYED: tr("As played")} | {pace: tr("{pieces:g} / s", pieces=pace) for pace in _PACES}
        self.pace = widgets.choice(tr("Replay speed"), paces, _USUAL_PACE)
        self._counter = widgets.label(style="muted")
        self._counter.setMinimumWidth(130)
        self.took = widgets.label(style="muted")
        self.took.setMinimumWidth(70)
        self._timer = QTimer(self)
        back = widgets.button("←", partial(self.step, -1), name=tr("One piece back"))
        forward = widgets.button("→", partial(self.step, 1), name=tr("One piece on"))
        self.other_seat = widgets.button(
            tr("Other seat"), tip=tr("Review the round as the opponent played it")
        )
        self.beside = widgets.check_box(
            tr("The AI's game"), tip=tr("Beside this game, show how the AI plays the same pieces")
        )
        self.players = [
            widgets.label(style="muted", wrap=True, align=Qt.AlignmentFlag.AlignCenter) for _ in range(2)
        ]
        transport = widgets.across(
            None, back, self.play, forward, self._counter, self.took, self.other_seat, None
        )
        self.setLayout(
            widgets.down(
                widgets.across(*self.players),
                widgets.across(self.board, self.rival, self.continuations, spacing=0),
                self.timeline,
                transport,
            )
        )
        self._name_players(None)
        self.rival.hide()
        self.rival.setFocusPolicy(self._counter.focusPolicy())
        self.play.toggled.connect(self._run)
        self.pace.activated.connect(self._run)
        self._timer.timeout.connect(self._tick)
        self.timeline.valueChanged.connect(self._moved)
        self.timeline.rangeChanged.connect(self._moved)

    @property
    def index(self) -> int:
        return self.timeline.value()

    @property
    def _is_narrow(self) -> bool:
        return self.width() < _ROOM_FOR_TWO_BOARDS

    def suit_pace(self, replay: Replay) -> None:
        """Choose the pace for a new game. Two boards keep in step only by their clock."""
        if replay.opponent and _has_clock(replay):
            self.pace.setCurrentIndex(self.pace.findData(_AS_PLAYED))
        elif self.pace.currentData() == _AS_PLAYED:
            self.pace.setCurrentIndex(self.pace.findData(_USUAL_PACE))

    def show_surroundings(
        self, replay: Replay | None, review: Review | None, judged: JudgedMove | None, on_summary: bool
    ) -> None:
        """Show another game or the continuations beside the board. An answer that was asked for wins."""
        self._replay = replay
        times = review.pace.times[self.index : self.index + 1] if review and review.pace else ()
        self.took.setText(tr("took {seconds:.2f} s", seconds=times[0]) if times else "")
        answering = judged is not None and judged.asked
        other_game = None
        round_on_show = None
        if not answering and review and self.beside.isChecked():
            banner = tr("The AI on the same pieces")
            if review.replay.start.rules.game_mode.has_opponent:
                banner = tr("The AI on the same pieces · with no garbage")
            other_game = scene_at(review.rival, self.index)._replace(banner=banner)
        elif not answering and replay and replay.opponent:
            other_game = opponent_scene_at(replay, self.index, self.time_ms)
            round_on_show = replay
        if other_game:
            self.continuations.hide()
            self.rival.show_scene(other_game)
        elif judged:
            self.continuations.show_pair(*judged.continuations(self._context.theme), judged.continuation_note)
        else:
            note = tr("A judged move's continuation shows here, beside the better one.")
            self.continuations.show_pair(None, None, note)
        self.rival.setVisible(other_game is not None)
        is_about_the_move = not (on_summary or (judged and judged.aside))
        self.continuations.setVisible(replay is not None and other_game is None and is_about_the_move)
        self.beside.setEnabled(review is not None)
        self.other_seat.setVisible(bool(replay and replay.opponent))
        self._name_players(round_on_show)

    def resizeEvent(self, event: Any) -> None:
        """In a narrow window the other game shrinks to its well, so that the reviewed one keeps its size."""
        is_narrow = self._is_narrow
        self.rival.set_well_only(is_narrow)
        for part in (self.rival, self.players[1]):
            part.setMinimumWidth(self.continuations.width() if is_narrow else 1)
            part.setMaximumWidth(self.continuations.width() if is_narrow else QWIDGETSIZE_MAX)

    def step(self, by: int) -> None:
        self.timeline.setValue(self.index + by)

    def _name_players(self, replay: Replay | None) -> None:
        """Name the players over the two boards of a versus round; None hides the names."""
        games = (replay, replay.opponent) if replay else (None, None)
        for label, game in zip(self.players, games, strict=True):
            text = shown_player(game.player, self.own_game) if game else ""
            widgets.tell(label, text[:_LONGEST_NAME])
        if replay and self._is_narrow and (chain := self.rival.scene.chain).length:  # its well stands alone
            count = tr("B2B ×{count}", count=chain.length)
            surge = tr("Surge {rows}", rows=chain.surge) if chain.surge else ""
            self.players[1].setText(" · ".join(filter(None, (self.players[1].text(), count, surge))))

    def _run(self) -> None:
        playing = self.play.isChecked()
        self.play.setText(tr("Pause") if playing else tr(in_context("a replay", "Play")))
        self._timer.stop()
        if self.time_ms is not None:
            self.time_ms = None
            self.time_passed.emit()
        if not playing:
            return
        if self.index == self.timeline.maximum():
            self.timeline.setValue(0)
        if self.pace.currentData() == _AS_PLAYED and self._replay and _has_clock(self._replay):
            self._set_clock(self._replay)
            self._timer.start(_TICK_MS)
        else:
            self._timer.start(1000 // (self.pace.currentData() or _USUAL_PACE))

    def _set_clock(self, replay: Replay) -> None:
        """Set the clock to when the piece on show appeared."""
        self.time_ms = replay.moves[self.index - 1].time_ms if self.index else round(replay.start.time_ms)
        self._watch.start()

    def _tick(self) -> None:
        if self.time_ms is None or self._replay is None:
            self.step(1)
            return
        self.time_ms += self._watch.restart()
        played = self._replay.moves_by(self.time_ms)
        if played == self.index:
            self.time_passed.emit()
        else:
            self.timeline.setValue(played)

    def _moved(self) -> None:
        replay = self._replay
        if replay and self.time_ms is not None and replay.moves_by(self.time_ms) != self.index:
            self._set_clock(replay)  # the user has gone to another piece
        last = self.timeline.maximum()
        if self.index < last:
            self._counter.setText(tr("Piece {number:,} of {last:,}", number=self.index + 1, last=last))
        else:
            self._counter.setText(tr_count("After {count:,} piece", "After {count:,} pieces", last))
            self.play.setChecked(False)
