"""The Review view: open a replay, have it judged, and work through its mistakes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PyQt5.QtCore import Qt, QTimer
from PyQt5.QtWidgets import QApplication, QMenu, QWidget

from tetris_core.game.movement import Step
from tetris_core.text.files import read_text
from tetris_core.translation import tr, tr_count
from tetris_lab.coach.export import export_divergences
from tetris_lab.coach.requests import RegradeRequest, ReviewRequest
from tetris_lab.coach.review import Review, Verdict
from tetris_lab.formats.convert import as_pages
from tetris_lab.formats.fumen import encode_fumen
from tetris_lab.replay import Replay
from tetris_lab.replay.reading import MAX_BYTES, read_in_steps
from tetris_play.agents.config import reviewer_for
from tetris_play.match import solo_rules
from tetris_ui.ai.worker import AIClient
from tetris_ui.board.scene import Look, Mark, scene_of
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.file_dialogs import REPLAYS
from tetris_ui.context.search_subject import SearchSubject
from tetris_ui.screens.review.panel import ReviewPanel
from tetris_ui.screens.review.replay_viewer import ReplayViewer, opponent_scene_at, scene_at
from tetris_ui.screens.review.retry import Retry
from tetris_ui.storage.game_record import played_by_human

_JUDGED_UNASKED = 6000  # a longer game waits for a click on a goal
_KEY_STEPS = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_PageUp: -10,
    Qt.Key.Key_PageDown: 10,
    Qt.Key.Key_Home: -(10**7),
    Qt.Key.Key_End: 10**7,
}


class ReviewView(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._client = AIClient(self, context.kernel_loader)
        self._reader = QTimer(self)
        self.replay: Replay | None = None
        self.review: Review | None = None
        self._goal = "survive"
        self._judging = False
        self._revealed = False
        self._reading: Iterator[float | Replay] = iter(())
        self._second_try: Verdict | None = None
        self.viewer = ReplayViewer(context)
        self.panel = ReviewPanel(context)
        self.retry = Retry(self, context)
        self.recent = widgets.choice(tr("Recent games"), ())
        self.take_over = widgets.button(
            tr("Play from here"), self._take_over, tr("A new game from this piece, with the same queue")
        )
        self._export = widgets.button(tr("Export"))
        self._export.setMenu(self._make_menu())
        opening = widgets.across(self.recent, widgets.button(tr("Open…"), self.ask_to_open))
        opening.setStretch(0, 1)
        side = widgets.card(opening, self.panel, widgets.across(self.take_over, self._export))
        self.setLayout(widgets.across(self.viewer, side, margin=10, spacing=10))
        self.setFocusProxy(self.viewer.board)
        self._connect()
        self._apply_theme()
        self._show_game()

    def ask_to_open(self) -> None:
        self._context.files.ask_to_open(tr("Open a replay"), REPLAYS, self.open)

    def open(self, path: Path) -> None:
        with self._context.reporting():
            self.read(read_text(path, MAX_BYTES), str(path))

    def read(self, text: str, source: str) -> None:
        """A stretch at a time, so that a long file does not freeze the window."""
        self._reading = read_in_steps(text, source)
        self._reader.start(0)

    def show_replay(self, replay: Replay) -> None:
        self._reader.stop()
        if bool(replay.opponent) != bool(self.replay and self.replay.opponent):
            self._goal = "attack" if replay.opponent else "survive"
        self.replay = replay
        for warning in replay.warnings:
            self._context.notice.warn(warning)
        self.viewer.timeline.setValue(0)
        self.viewer.timeline.setMaximum(len(replay.moves))
        self.judge(self._goal, unasked=True)

    def judge(self, goal: str, unasked: bool = False) -> None:
        self._client.cancel()
        self._goal = goal
        self.review = None
        self._judging = self.replay is not None and not (unasked and len(self.replay.moves) > _JUDGED_UNASKED)
        self._show_game()
        self._ask_for_review()

    def shut_down(self) -> None:
        self._reader.stop()
        self._client.close()

    def showEvent(self, event: Any) -> None:
        self.recent.clear()
        self.recent.addItem(tr("Recent games…"))
        for path in self._context.user_data.recent_games():
            self.recent.addItem(path.stem.rpartition(" ")[0][5:], path)

    def hideEvent(self, event: Any) -> None:
        self.viewer.play.setChecked(False)
        self._moved()

    def keyPressEvent(self, event: Any) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.viewer.play.toggle()
        elif event.key() == Qt.Key.Key_Escape:
            self._moved()
        else:
            self.viewer.step(_KEY_STEPS.get(event.key(), 0))

    def _connect(self) -> None:
        context = self._context
        panel = self.panel
        self._reader.timeout.connect(self._read_on)
        self._client.failed.connect(self._failed)
        self.recent.activated.connect(self._open_recent)
        self.viewer.timeline.valueChanged.connect(self._moved)
        self.retry.changed.connect(self._show_move)
        self.retry.played.connect(self._tried)
        for goal, control in panel.goals.items():
            control.clicked.connect(lambda _, goal=goal: self.judge(goal))
        panel.jump_asked.connect(self.viewer.timeline.setValue)
        panel.next_fault.clicked.connect(self._next_fault)
        panel.reveal.clicked.connect(self._reveal)
        panel.retry.clicked.connect(self._try_again)
        panel.search.clicked.connect(self._open_search)
        self.viewer.other_seat.clicked.connect(self._change_seat)
        panel.beside.toggled.connect(self._show_move)
        context.kernel_loader.settled.connect(self._show_move)
        context.theme_changed.connect(self._apply_theme)

    def _make_menu(self) -> QMenu:
        menu = QMenu(self)
        context = self._context
        menu.addAction(tr("Save the replay…"), self._save)
        menu.addAction(tr("Copy the game as a fumen"), self.copy_fumen)
        self._divergences: Any = menu.addAction(
            tr("Export the divergences…"),
            lambda: context.files.ask_for_folder(tr("Export into"), self.export),
        )
        return menu

    def copy_fumen(self) -> None:
        with self._context.reporting():
            if self.replay:
                clipboard: Any = QApplication.clipboard()
                clipboard.setText(encode_fumen(as_pages(self.replay)))
                self._context.notice.inform(tr("Copied the game as a fumen."))

    def export(self, folder: Path) -> None:
        if self.review:
            self._context.notice.inform(
                tr_count(
                    "Wrote {count:,} divergence to {folder}",
                    "Wrote {count:,} divergences to {folder}",
                    len(export_divergences(self.review, folder)),
                    folder=folder,
                )
            )

    def _save(self) -> None:
        if self.replay:
            self._context.files.ask_to_save_replay(self.replay)

    def _apply_theme(self) -> None:
        for board in (self.viewer.board, self.viewer.rival):
            board.set_theme(self._context.theme)
        self._show_move()

    def _change_seat(self) -> None:
        assert self.replay is not None
        same_moment = self.replay.opponent_moves_by(self.viewer.index)
        self.show_replay(self.replay.from_the_other_seat())
        self.viewer.timeline.setValue(same_moment)

    def _open_recent(self) -> None:
        if path := self.recent.currentData():
            self.open(path)

    def _read_on(self) -> None:
        progress = None
        with self._context.reporting():
            progress = next(self._reading)
        self.panel.show_progress(progress if isinstance(progress, float) else None)
        if isinstance(progress, Replay):
            self.show_replay(progress)
        elif progress is None:
            self._reader.stop()

    def _ask_for_review(self) -> None:
        if self._judging and self.replay:
            self._client.ask(reviewer_for(self._goal), ReviewRequest(self.replay.copy()), self._judged)

    def _judged(self, answer: float | Review) -> None:
        if isinstance(answer, Review):
            self.review = answer
            self._judging = False
            self._show_game()
        else:
            self.panel.show_progress(answer)

    def _failed(self, message: str) -> None:
        self._judging = False
        self._context.notice.warn(tr("The review failed: {reason}", reason=message))
        self._show_game()

    def _show_game(self) -> None:
        self.panel.show_progress(0.0 if self._judging else None)
        self.panel.show_game(self.replay, self.review)
        self.viewer.timeline.show_verdicts(
            self.review.verdicts if self.review else (), self.replay.start.rules.height if self.replay else 1
        )
        for goal, control in self.panel.goals.items():
            control.setChecked(goal == self._goal and bool(self.review or self._judging))
        self._export.setEnabled(bool(self.replay))
        self._divergences.setEnabled(bool(self.review))
        self._moved()

    def _moved(self) -> None:
        if self.review:
            self._client.cancel()  # the grade of a second try at another move
        self.retry.end()
        self._revealed = False
        self._second_try = None
        self._show_move()

    def _show_move(self) -> None:
        replay = self.replay
        review = self.review
        viewer = self.viewer
        index = viewer.index
        shows_ai = bool(review) and self.panel.beside.isChecked()
        viewer.rival.setVisible(shows_ai or bool(replay and replay.opponent))
        viewer.show_players(None if shows_ai else replay)
        self.take_over.setEnabled(
            bool(replay) and (index < viewer.timeline.maximum() or not (replay and replay.ending))
        )
        if replay is None:
            self.panel.show_words(
                tr("No game yet"), tr("Play a game, choose a recent one, or drop a replay on the window.")
            )
            return
        scene = scene_at(replay, index)
        if review and shows_ai:
            viewer.rival.show_scene(
                scene_at(review.rival, index)._replace(banner=tr("The AI on the same pieces"))
            )
        elif replay.opponent:
            viewer.rival.show_scene(opponent_scene_at(replay, index))
        if self.retry.model:
            scene = scene_of(self.retry.model)._replace(rules=scene.rules, figures=scene.figures)
            self.panel.show_words(tr("Your turn"), tr("Place the piece with your usual keys. Esc gives up."))
        elif review and index < len(review.verdicts):
            verdict = self._second_try or review.verdicts[index]
            revealed = self._revealed or not verdict.flagged
            self.panel.show_verdict(verdict, revealed, retried=bool(self._second_try))
            yours = bool(self._second_try) or played_by_human(replay)
            answer = (
                [Mark(verdict.best.cells, Look.BEST, tr("AI") if yours else tr("best"))]
                if revealed and verdict.diverges and verdict.reason
                else []
            )
            scene = scene._replace(
                marks=(*answer, Mark(verdict.played.cells, Look.PICKED, tr("you") if yours else ""))
            )
        elif review:
            self.panel.show_words(tr("The end"), tr("Click the graph, or a move in the list, to go back."))
        elif self._judging:
            self.panel.show_words(tr("Judging the moves…"), self._waiting_note())
        else:
            self.panel.show_words(tr("Not judged"), tr("Choose a goal to have it judged."))
        viewer.board.show_scene(scene)

    def _waiting_note(self) -> str:
        if self._context.kernel_loader.ready:
            return ""
        return tr("The review starts once the fast search is ready. A first start has to compile it.")

    def _next_fault(self) -> None:
        faults = [
            index
            for index, verdict in enumerate(self.review.verdicts if self.review else ())
            if verdict.flagged
        ]
        self.viewer.timeline.setValue(
            min(faults, key=lambda index: (index <= self.viewer.index, index), default=0)
        )

    def _reveal(self) -> None:
        self._revealed = True
        self._show_move()

    def _try_again(self) -> None:
        if self.replay:
            self.viewer.play.setChecked(False)
            self.viewer.board.setFocus()
            self.retry.begin(self.replay.game_at(self.viewer.index))

    def _tried(self, step: Step) -> None:
        assert self.review is not None
        request = RegradeRequest(self.review.replay.copy(), self.viewer.index, step, self.review.hole_cost)
        self._client.ask(reviewer_for(self._goal), request, self._regraded)

    def _regraded(self, verdict: Verdict) -> None:
        self._second_try = verdict
        self._reveal()

    def _open_search(self) -> None:
        assert self.review is not None
        index = self.viewer.index
        verdict = self._second_try or self.review.verdicts[index]
        title = tr("The reviewed game, piece {number:,}", number=index + 1)
        judge = reviewer_for(self._goal, verdict.depth)
        self._context.search_asked.emit(
            SearchSubject(verdict.best.position, title, judge, verdict.played.step)
        )

    def _take_over(self) -> None:
        if self.replay:
            game = self.replay.game_at(self.viewer.index)
            if game.rules.goal.has_opponent:
                game.restore(game.state.copy(rules=solo_rules(game.rules), pending=(), attacks_received=0))
            self._context.game_offered.emit(game)
