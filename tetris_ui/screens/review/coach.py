"""Has a game judged in the AI's thread, and keeps the answers."""

from collections.abc import Callable
from datetime import datetime

from PyQt5.QtCore import QObject, pyqtSignal

from tetris_core.game.movement import Step
from tetris_core.translation import tr, tr_count
from tetris_lab.coach.goals import GoalChoice, goal_for, goal_of
from tetris_lab.coach.hands import NOT_GIVEN, GivenHands
from tetris_lab.coach.judging import RegradeRequest, ReviewRequest
from tetris_lab.coach.review import Review, Verdict
from tetris_lab.replay.record import Replay
from tetris_lab.replay.writing import replay_text
from tetris_play.agents.config import AgentConfig
from tetris_ui.context.app_context import AppContext
from tetris_ui.jobs.worker import JobClient
from tetris_ui.profile.faults import seat_key
from tetris_ui.profile.replays import IMPORTED, titled

_JUDGED_UNASKED = 6000  # a longer game waits for a click on a goal


class Coach(QObject):
    changed = pyqtSignal()  # the game, its goal or its review
    progressed = pyqtSignal(object)  # the share that has been judged

    def __init__(self, parent: QObject, context: AppContext) -> None:
        super().__init__(parent)
        self._context = context
        self._client = JobClient(self, context.kernel_loader)
        self.replay: Replay | None = None
        self.choice: GoalChoice | None = None
        self.player = ""  # the key of a named player that judges in the goal's place
        self.hands = NOT_GIVEN  # as the user has set them, for this game
        self.review: Review | None = None
        self.judging = False
        self.own = False  # whether the user played the game in this program
        self.claimable = False  # whether it is from elsewhere, and has faults to count or to practise
        self._judge: AgentConfig | None = None
        self._client.failed.connect(self._failed)
        context.players.changed.connect(self._players_changed)

    @property
    def judge(self) -> AgentConfig:
        assert self._judge
        return self._judge

    def load(self, replay: Replay, own: bool) -> None:
        """Have a game judged for its own goal, whatever was chosen for the last."""
        self.replay = replay
        self.own = own
        self.hands = NOT_GIVEN
        self._start(goal_of(replay), judging=len(replay.moves) <= _JUDGED_UNASKED)

    def judge_for(self, goal: str) -> None:
        if self.replay:
            own = goal_of(self.replay)
            self._start(own if own.goal.name == goal else goal_of(self.replay, goal), judging=True)

    def judge_by(self, player: str) -> None:
        """Have one of the players that the user has named judge the game; "" for the goal's own judge."""
        if self.choice:
            self._start(self.choice, judging=True, player=player)

    def judge_with(self, hands: GivenHands) -> None:
        if self.choice:
            self.hands = hands
            self._start(self.choice, judging=True, player=self.player)

    def claim(self) -> None:
        """Count a game from elsewhere, whose seat the user says is theirs, and keep it and its mistakes."""
        assert self.review is not None
        self.claimable = False
        faults = self._context.user_data.faults
        if faults.is_new(self.review.replay):
            faults.add(self.review, datetime.now())
            self._context.notice.inform(tr("This game now counts in Progress."))
        self._keep_mistakes(self.review)
        self._keep_replay(self.review.replay)

    def regrade(self, index: int, step: Step, use: Callable[[Verdict], None]) -> None:
        review = self.review
        assert review is not None
        request = RegradeRequest(review.replay.copy(), index, step, review.hole_cost, review.goal)
        self._client.ask(self.judge, request, use)

    def drop_regrade(self) -> None:
        if self.review:
            self._client.cancel()

    def _players_changed(self) -> None:
        if self.player and self._context.players.configs[self.player] != self._judge:  # its file was saved
            self.judge_by(self.player)

    def _start(self, choice: GoalChoice, judging: bool, player: str = "") -> None:
        assert self.replay is not None
        self._client.cancel()
        self.choice = choice
        self.review = None
        self.claimable = False
        self.judging = judging
        self.player = player
        self._judge = (
            self._context.players.configs[player] if player else choice.goal.judge(self.replay.start.rules)
        )
        if judging:
            request = ReviewRequest(self.replay.copy(), None if player else choice, self.hands)
            self._client.ask(self._judge, request, self._answered)
        self.changed.emit()  # last, since the request may have started the compiler

    def _answered(self, answer: float | Review) -> None:
        if isinstance(answer, Review):
            self.review = answer
            self.judging = False
            # Not by a goal that the mode does not have: a good Sprint is full of such mistakes.
            by_its_goal = answer.goal is not None and goal_for(answer.replay.start.rules) in (
                None,
                answer.goal,
            )
            if by_its_goal and self.own:
                self._keep_mistakes(answer)
            elif by_its_goal:
                stored = self._context.user_data
                is_new = stored.faults.is_new(answer.replay)
                self.claimable = is_new or bool(stored.mistakes.new_in(answer, claimed=True))
            if answer.failures:
                self._context.players.report(answer.failures[0])
            self.changed.emit()
        else:
            self.progressed.emit(answer)

    def _keep_replay(self, replay: Replay) -> None:
        replays = self._context.user_data.replays
        rules = replay.start.rules
        lines = replay.game_at(len(replay.moves)).lines - replay.start.lines
        title = titled(rules, f"{rules.mode}, {lines} lines, {IMPORTED}")
        replays.add(replay_text(replay), title, seat_key(replay))

    def _keep_mistakes(self, review: Review) -> None:
        if kept := self._context.user_data.mistakes.add(review, claimed=not self.own):
            self._context.notice.inform(
                tr_count(
                    "{count} mistake is now a puzzle in Train.",
                    "{count} mistakes are now puzzles in Train.",
                    kept,
                )
            )

    def _failed(self, message: str) -> None:
        self.judging = False
        warn = self._context.players.report if self.player else self._context.notice.warn
        warn(tr("The review failed: {reason}", reason=message))
        self.changed.emit()
