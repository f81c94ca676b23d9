"""Has a game judged in the AI's thread, and keeps the answers."""

from collections.abc import Callable

from PyQt5.QtCore import QObject, pyqtSignal

from tetris_core.game.movement import Step
from tetris_core.translation import tr, tr_count
from tetris_lab.coach.goals import GoalChoice, goal_for, goal_of
from tetris_lab.coach.judging import RegradeRequest, ReviewRequest
from tetris_lab.coach.review import Review, Verdict
from tetris_lab.replay.record import Replay
from tetris_ui.context.app_context import AppContext
from tetris_ui.jobs.worker import JobClient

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
        self.review: Review | None = None
        self.judging = False
        self.own = False  # whether the user played the game in this program
        self.claimable = False  # whether it is from elsewhere, and has mistakes to practise
        self._client.failed.connect(self._failed)

    def load(self, replay: Replay, own: bool) -> None:
        """Have a game judged for its own goal, whatever was chosen for the last."""
        self.replay = replay
        self.own = own
        self._start(goal_of(replay), judging=len(replay.moves) <= _JUDGED_UNASKED)

    def judge_for(self, goal: str) -> None:
        if self.replay:
            own = goal_of(self.replay)
            self._start(own if own.goal.name == goal else goal_of(self.replay, goal), judging=True)

    def claim(self) -> None:
        """Keep the mistakes of a game from elsewhere, which the user says is theirs."""
        assert self.review is not None
        self.claimable = False
        self._keep_mistakes(self.review)

    def regrade(self, index: int, step: Step, use: Callable[[Verdict], None]) -> None:
        review = self.review
        assert review is not None
        assert review.goal is not None
        request = RegradeRequest(review.replay.copy(), index, step, review.hole_cost, review.goal)
        self._client.ask(review.goal.judge(review.replay.start.rules), request, use)

    def drop_regrade(self) -> None:
        if self.review:
            self._client.cancel()

    def _start(self, choice: GoalChoice, judging: bool) -> None:
        assert self.replay is not None
        self._client.cancel()
        self.choice = choice
        self.review = None
        self.claimable = False
        self.judging = judging
        if judging:
            judge = choice.goal.judge(self.replay.start.rules)
            self._client.ask(judge, ReviewRequest(self.replay.copy(), choice), self._answered)
        self.changed.emit()  # last, since the request may have started the compiler

    def _answered(self, answer: float | Review) -> None:
        if isinstance(answer, Review):
            self.review = answer
            self.judging = False
            # Not by a goal that the mode does not have: a good Sprint is full of such mistakes.
            by_its_goal = goal_for(answer.replay.start.rules) in (None, answer.goal)
            if by_its_goal and self.own:
                self._keep_mistakes(answer)
            elif by_its_goal:
                self.claimable = bool(self._context.user_data.mistakes.new_in(answer, claimed=True))
            self.changed.emit()
        else:
            self.progressed.emit(answer)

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
        self._context.notice.warn(tr("The review failed: {reason}", reason=message))
        self.changed.emit()
