"""The Review view: open a game, have it judged, and work through its mistakes."""

from dataclasses import replace
from itertools import product
from typing import Any

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QKeySequence
from PyQt5.QtWidgets import QSizePolicy, QWidget

from tetris_core.game.events import Lock
from tetris_core.game.movement import Step
from tetris_core.translation import tr
from tetris_lab.coach.fault_kinds import FaultKind
from tetris_lab.coach.lessons import Fault
from tetris_lab.coach.review import Review, Verdict
from tetris_lab.replay.record import Replay
from tetris_model import BoardData
from tetris_ui.board.scene import Look, Mark, scene_of
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.inputs import Source
from tetris_ui.context.subjects import GamePosition, SearchSubject
from tetris_ui.input.keyboard import PIECE_ACTIONS
from tetris_ui.input.shortcuts import held_modifiers, key_of
from tetris_ui.live.practice_seat import PracticeSeat
from tetris_ui.panels.stepper import PLAN_KEYS
from tetris_ui.profile.game_record import played_by_human
from tetris_ui.screens.review.coach import Coach
from tetris_ui.screens.review.judged_move import JudgedMove
from tetris_ui.screens.review.open_export import ExportMenu, OpeningBar
from tetris_ui.screens.review.panel import FinesseNote, GoalBar, HandsBar, ReviewPanel
from tetris_ui.screens.review.replay_viewer import ReplayViewer, scene_at
from tetris_ui.screens.review.story import Story

_KEY_STEPS = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_PageUp: -10,
    Qt.Key.Key_PageDown: 10,
    Qt.Key.Key_Home: -(10**7),
    Qt.Key.Key_End: 10**7,
}
_LEAST_STORY_HEIGHT = 100


def _spike_marks(review: Review | None, fault: Fault | None) -> tuple[Mark, ...]:
    """Outline the rows that have risen since a spike began. The meter has those that are still to rise."""
    lost = review and review.post_mortem
    if not (review and review.exchange and lost and fault and fault.kind == FaultKind.SPIKE):
        return ()
    locks = review.exchange.own[lost.arrivals[0].at : fault.at]
    rows = min(sum(lock.risen for lock in locks), locks[-1].garbage) if locks else 0
    cells = tuple(product(range(review.replay.start.rules.width), range(rows)))
    return (Mark(cells, Look.RUNNER_UP, tr("spike")),) if cells else ()


class ReviewView(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._answer_asked = False
        self._second_try: Verdict | None = None
        self._chosen: Fault | None = None  # the fault that led to the move on show
        self.live: Replay | None = None  # the game on show, if it was taken from another view
        self.coach = Coach(self, context)
        self.retry = PracticeSeat(self, context, PIECE_ACTIONS)
        self.viewer = ReplayViewer(context)
        self.opening = OpeningBar(context)
        self.goals = GoalBar(self.coach.judge_for, self.coach.judge_by)
        self.hands = HandsBar(self.coach.judge_with)
        self.panel = ReviewPanel(context)
        self.finesse = FinesseNote(context)
        self.story = Story(self._go_to)
        self.exports = ExportMenu(self, context, self.coach)
        self.claim = widgets.button(
            tr("My game: practise its mistakes"),
            self._claim,
            tr("This seat then counts in Progress, and its faults become puzzles in Train"),
        )
        self._export = widgets.button(tr("Export"), style="menu")
        self._export.setMenu(self.exports)
        self.summary = widgets.toggle(tr("Summary"), tr("The game as a whole, and no single move"))
        self.more = widgets.toggle(tr("More"), tr("Open another game, choose the judge, or export"))
        self._about_the_move = widgets.holder(widgets.down(self.panel, self.finesse))
        self._tools = self._make_tools()
        self._onward = widgets.holder(widgets.across(self.panel.edit))
        self._lay_out()
        self.setFocusProxy(self.viewer.board)
        self._connect()
        self._apply_theme()
        self._show_game()

    @property
    def replay(self) -> Replay | None:
        return self.coach.replay

    @property
    def review(self) -> Review | None:
        return self.coach.review

    def show_live_game(self, replay: Replay) -> None:
        self.opening.take(replay, Source(tr("this game")), own=True)
        self.live = replay

    def show_replay(self, replay: Replay, own: bool = False) -> None:
        """Show a game and have it judged. `own` says that the user played it in this program."""
        self.live = None
        self.viewer.own_game = own
        self.viewer.suit_pace(replay)
        self._load(replay, own)
        self.more.setChecked(False)
        self.summary.setChecked(True)

    def _make_tools(self) -> QWidget:
        """The controls that stay folded away until More is clicked."""
        viewer = self.viewer
        return widgets.holder(
            widgets.down(
                self.hands,
                self.goals,
                widgets.across(viewer.beside, None, widgets.label(tr("Speed"), "muted"), viewer.pace),
                widgets.across(self.panel.search, self._export, stretch=(1, 1)),
                widgets.across(self.opening.open_button, self.opening.paste_button, stretch=(1, 1)),
                spacing=6,
            )
        )

    def _lay_out(self) -> None:
        self.story.setMinimumHeight(_LEAST_STORY_HEIGHT)
        self.story.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Ignored)  # it takes what is left
        findings = widgets.scrolling(widgets.down(self._about_the_move, self.story, stretch=(0, 1)))
        foot = widgets.across(self.summary, self.panel.next_fault, self.more, stretch=(0, 1, 0))
        side = widgets.card(self.opening, findings, self.claim, self._tools, self._onward, foot)
        self.setLayout(widgets.across(self.viewer, side, margin=10, spacing=10))
        self.more.setChecked(True)  # until there is a game, the ways to open one are what matters

    def _load(self, replay: Replay, own: bool) -> None:
        self._context.reader.cancel()  # a game that is still being read would replace this one
        self.viewer.play.setChecked(False)
        self.viewer.timeline.setValue(0)
        self.viewer.timeline.setMaximum(len(replay.moves))
        self.coach.load(replay, own)

    def hideEvent(self, event: Any) -> None:
        self.viewer.play.setChecked(False)
        self._reset_move()

    def keyPressEvent(self, event: Any) -> None:
        key = key_of(event)
        buttons = {
            Qt.Key.Key_Space: self.viewer.play,
            Qt.Key.Key_A: self.panel.reveal,
            Qt.Key.Key_N: self.panel.next_fault,
            Qt.Key.Key_E: self.panel.edit,
        }
        if event.matches(QKeySequence.Paste):
            self.opening.paste()
        elif held_modifiers(event):
            event.ignore()
        elif key == Qt.Key.Key_Escape:
            self._moved()
        elif key in buttons:
            buttons[key].click()
        elif key in PLAN_KEYS:
            self.viewer.continuations.step(PLAN_KEYS[key])
        else:
            self.viewer.step(_KEY_STEPS.get(key, 0))

    def _connect(self) -> None:
        panel = self.panel
        self.opening.opened.connect(self.show_replay)
        self.opening.rounds.activated.connect(self._change_round)
        self.coach.progressed.connect(panel.show_progress)
        self.coach.changed.connect(self._show_game)
        self.retry.changed.connect(self._show_move)
        self.retry.locked.connect(self._tried)
        self.summary.toggled.connect(self._reset_move)
        self.more.toggled.connect(self._tools.setVisible)
        self.more.toggled.connect(self._show_move)
        self.viewer.timeline.valueChanged.connect(self._moved)
        self.viewer.time_passed.connect(self._show_move)
        self.viewer.other_seat.clicked.connect(self._change_seat)
        self.viewer.beside.toggled.connect(self._show_move)
        panel.next_fault.clicked.connect(self._next_fault)
        panel.reveal.clicked.connect(self._reveal)
        panel.retry.clicked.connect(self._try_again)
        panel.search.clicked.connect(self._open_search)
        panel.edit.clicked.connect(self._edit)
        self._context.kernel_loader.settled.connect(self._show_move)
        self._context.players.changed.connect(self._show_judge)
        self._context.theme_changed.connect(self._apply_theme)

    # Showing

    def _apply_theme(self) -> None:
        for board in (self.viewer.board, self.viewer.rival):
            board.set_theme(self._context.theme)
        self.viewer.timeline.show_review(self.review)
        self._show_move()

    def _show_game(self) -> None:
        coach = self.coach
        replay = self.replay
        review = self.review
        self.panel.show_progress(0.0 if coach.judging else None)
        self.panel.next_fault.setEnabled(bool(self._faults()))
        self._show_judge()
        self.finesse.pressed_row.setVisible(bool(replay and any(move.presses for move in replay.moves)))
        self.story.show_game(replay, review, self.viewer.own_game)
        self.viewer.timeline.show_review(review)
        self._export.setEnabled(bool(replay))
        self.summary.setEnabled(bool(replay))
        self._reset_move()

    def _show_judge(self) -> None:
        coach = self.coach
        if coach.replay and coach.choice:
            in_use = bool(coach.review or coach.judging) and not coach.player
            self.goals.show_choice(coach.replay.start.rules, coach.choice, in_use)
            self.goals.show_players(self._context.players.titles(), coach.player)
            self.hands.show_hands(coach.hands, coach.review.hands if coach.review else None)
            self.hands.setVisible(coach.replay.start.rules.rule_set.frames is not None)

    def _moved(self) -> None:
        widgets.set_checked(self.summary, False)
        self._reset_move()

    def _reset_move(self) -> None:
        self.coach.drop_regrade()
        self.retry.set_paused(True)
        self._answer_asked = False
        self._second_try = None
        self._chosen = None
        self._show_move()

    def _show_move(self) -> None:
        replay = self.replay
        viewer = self.viewer
        judged = self._judged_move()
        playable = replay is not None and (viewer.index < len(replay.moves) or not replay.ending)
        self.panel.edit.setEnabled(playable)
        on_summary = self.summary.isChecked()
        self._about_the_move.setHidden(on_summary and self.review is not None)  # or it shows the progress
        self.claim.setVisible(self.coach.claimable and on_summary)
        self._onward.setVisible(self.more.isChecked() or not on_summary)
        viewer.show_surroundings(replay, self.review, judged, on_summary)
        as_played = self.retry.paused and self._second_try is None
        # A move that is only a little better gives way to the lesson on the played one's keys.
        answer = judged.answer if judged and (judged.asked or judged.verdict.stands_out) else None
        self.finesse.show_piece(replay if as_played else None, self.review, viewer.index, answer)
        if judged:
            self.panel.show_judged_move(judged, more_to_show=judged.hidden or viewer.continuations.isHidden())
        else:
            self.panel.show_words(*self._words_without_a_verdict())
        if replay is None:
            return
        scene = scene_at(replay, viewer.index, viewer.time_ms)
        if not self.retry.paused:
            scene = scene_of(self.retry.model)._replace(rules=scene.rules, figures=scene.figures)
        elif judged:
            pieces = len(judged.missed_clear.line) if judged.missed_clear and not judged.aside else 0
            marks = (*judged.marks, *_spike_marks(self.review, judged.aside))
            scene = scene._replace(marks=marks, perfect_clear=pieces)
        viewer.board.show_scene(scene)

    def _judged_move(self) -> JudgedMove | None:
        review = self.review
        index = self.viewer.index
        if review is None or index >= len(review.verdicts) or not self.retry.paused:
            return None
        missed_clear = next((each for each in review.missed_clears if each.at == index), None)
        retried = self._second_try is not None
        return JudgedMove(
            self._second_try or review.verdicts[index].within(review.fault_at(index)),
            missed_clear,
            asked=self._answer_asked,
            retried=retried,
            yours=retried or (self.coach.own and played_by_human(review.replay)),
            faults=()
            if retried
            else tuple(each for each in review.faults if index in (each.at, *each.moves)),
            chosen=None if self._answer_asked else self._chosen,
        )

    def _words_without_a_verdict(self) -> tuple[str, str]:
        if self.replay is None:
            return tr("No game yet"), tr(
                "Play a game, choose a recent one, or open, paste or drop a replay or a game's code (fumen)."
            )
        if not self.retry.paused:
            return tr("Your turn"), tr("Place the piece with your usual keys. Esc gives up.")
        if self.review:
            return tr("The end"), tr("Click the graph, or a lesson, to go back.")
        if not self.coach.judging:
            return tr("Not judged"), tr("Choose a goal to have it judged.")
        waiting = tr("The review starts once the fast search is ready. A first start has to compile it.")
        return tr("Judging the moves…"), "" if self._context.kernel_loader.ready else waiting

    # Commands

    def _faults(self) -> list[int]:
        """Return the moves that Next fault stops at: one for each fault, but for extra keys."""
        if not self.review:
            return []
        stops = {fault.at for fault in self.review.faults if fault.kind != FaultKind.FINESSE}
        return sorted(stops.union(self.review.worst(len(self.review.verdicts))))

    def _next_fault(self) -> None:
        faults = self._faults()
        later = [index for index in faults if index > self.viewer.index and not self.summary.isChecked()]
        index = (later or faults)[0]
        assert self.review is not None
        here = [each for each in self.review.faults if each.at == index and each.kind != FaultKind.FINESSE]
        # A bad move comes first, and is left for the player to see through.
        is_a_bad_move = self.review.verdicts[index].stands_out
        self._go_to(index, None if is_a_bad_move else here[0])

    def _go_to(self, index: int, fault: Fault | None) -> None:
        self.viewer.timeline.setValue(index)
        self._moved()  # even if the board was at that move already
        self._chosen = fault
        self._show_move()

    def _change_round(self) -> None:
        assert self.replay is not None
        self.opening.change_round(self.replay)

    def _change_seat(self) -> None:
        assert self.replay is not None
        same_moment = self.replay.opponent_moves_by(self.viewer.index)
        self._load(self.replay.from_the_other_seat(), own=False)
        self.viewer.timeline.setValue(same_moment)

    def _claim(self) -> None:
        self.viewer.board.setFocus()
        self.claim.hide()
        self.coach.claim()

    def _reveal(self) -> None:
        self.summary.setChecked(False)
        self._answer_asked = True
        self._show_move()

    def _try_again(self) -> None:
        if self.replay:
            self.summary.setChecked(False)
            self.viewer.play.setChecked(False)
            self.viewer.board.setFocus()
            state = self.replay.game_at(self.viewer.index).state
            self.retry.show_game(
                BoardData.from_state(state.copy(rules=replace(state.rules, mode="practice")))
            )
            self.retry.set_paused(False)

    def _tried(self, lock: Lock) -> None:
        self.retry.set_paused(True)
        self.coach.regrade(self.viewer.index, Step(lock.placement, lock.held), self._regraded)

    def _regraded(self, verdict: Verdict) -> None:
        self._second_try = verdict
        self._reveal()

    def _open_search(self) -> None:
        if judged := self._judged_move():
            title = tr("The reviewed game, piece {number:,}", number=self.viewer.index + 1)
            self._context.search_asked.emit(SearchSubject.of_verdict(judged.verdict, title))

    def _edit(self) -> None:
        """Open the position in the Position view. Its judge is told only what the player saw."""
        assert self.replay is not None
        index = self.viewer.index
        state = self.replay.game_at_lock(index).state
        seen = self.replay.seen(self.replay.game_at(index), index)
        judged = self._judged_move()
        judge = (judged and judged.verdict.judge) or self.coach.judge
        self._context.position_asked.emit(GamePosition(state, seen, judge))
