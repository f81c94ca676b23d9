"""What the coach asks of an agent. Making a request loads no search."""

from collections.abc import Iterator
from dataclasses import dataclass

from tetris_core.game.movement import Step
from tetris_lab.coach.review import Review, Verdict
from tetris_lab.replay import Replay
from tetris_play.agents.agent import Request, Searcher


@dataclass(frozen=True)
class ReviewRequest(Request[float | Review]):
    """Answered by the share of the moves judged so far, now and then, and at last by the review."""

    replay: Replay

    def answer(self, searcher: Searcher) -> Iterator[float | Review]:
        from tetris_lab.coach.judging import review_in_steps

        return review_in_steps(searcher, self.replay)


@dataclass(frozen=True)
class RegradeRequest(Request[Verdict]):
    """Judge another move in the place of one of the replay's."""

    replay: Replay
    index: int
    step: Step
    hole_cost: float

    def answer(self, searcher: Searcher) -> Iterator[Verdict]:
        from tetris_lab.coach.judging import regrade

        return regrade(searcher, self.replay, self.index, self.step, self.hole_cost)
