"""What the coach asks of an agent. Making a request loads no search."""

from collections.abc import Iterator
from dataclasses import dataclass

from tetris_core.decision import Decision
from tetris_core.game.movement import Step
from tetris_core.rules import Rules
from tetris_lab.coach.goals import CoachGoal, GoalChoice
from tetris_lab.coach.review import Review, Verdict
from tetris_lab.replay import Replay
from tetris_play.agents.agent import Request, Searcher


@dataclass(frozen=True)
class ReviewRequest(Request[float | Review]):
    """Answered by the share of the moves judged so far, now and then, and at last by the review."""

    replay: Replay
    choice: GoalChoice | None = None  # None: the agent that is asked judges alone

    @property
    def game_rules(self) -> Rules:
        return self.replay.start.rules

    def answer(self, searcher: Searcher) -> Iterator[float | Review]:
        from tetris_lab.coach.judging import review_in_steps

        return review_in_steps(searcher, self.replay, self.choice)


@dataclass(frozen=True)
class RegradeRequest(Request[Verdict]):
    """Judge another move in the place of one of the replay's."""

    replay: Replay
    index: int
    step: Step
    hole_cost: float
    goal: CoachGoal | None = None

    @property
    def game_rules(self) -> Rules:
        return self.replay.start.rules

    def answer(self, searcher: Searcher) -> Iterator[Verdict]:
        from tetris_lab.coach.judging import regrade

        return regrade(searcher, self.replay, self.index, self.step, self.hole_cost, self.goal)


@dataclass(frozen=True)
class DecisionRequest(Request[Decision]):
    """Every move that was weighed for a verdict. Ask it of `verdict.judge`."""

    verdict: Verdict

    @property
    def game_rules(self) -> Rules:
        return self.verdict.best.position.rules

    def answer(self, searcher: Searcher) -> Iterator[Decision]:
        from tetris_lab.coach.judging import decision_behind

        yield decision_behind(searcher.ai, self.verdict)
