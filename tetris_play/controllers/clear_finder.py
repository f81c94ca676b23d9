"""Keeps a live game's perfect clear, and a Sprint's quickest finish, at hand for Play's mark and its AI.

A plan that is being played is kept to its end, so that the advice never changes to another on the way.
Only a quicker finish takes its place.
"""

from typing import Any, NamedTuple

from tetris_core.candidate import Candidate
from tetris_core.game.events import Listeners
from tetris_core.game.snapshot import Snapshot
from tetris_core.plain.perfect_clears import Solution
from tetris_model import BoardData
from tetris_play.agents.agent import Request
from tetris_play.agents.config import AgentConfig
from tetris_play.agents.finishes import FinishRequest, may_finish, played_out, runs_past_the_finish
from tetris_play.agents.perfect_clears import PerfectClearRequest, may_clear
from tetris_play.controllers.controller import AgentClient


class Following(NamedTuple):
    """Which plans overrule the AI's own choice."""

    clears: bool = False
    finishes: bool = False


class ClearFinder:
    def __init__(self, client: AgentClient) -> None:
        self.solution: Solution = ()  # what is left of the perfect clear, from the piece in play
        self.finish: Solution = ()  # the same of the finish, which is sought only if it is followed
        self.following = Following()
        self.on_answer: Listeners[[]] = Listeners()
        self._client = client
        self._config: AgentConfig | None = None
        self._situation: tuple[object, ...] = ()
        self._seen: Snapshot | None = None  # where the two start
        self.searching: Request[Any] | None = None  # the request that awaits its answer

    @property
    def plan(self) -> Solution:
        """The steps that the AI is to follow."""
        return self.finish or (self.solution if self.following.clears else ())

    @property
    def plan_is_pending(self) -> bool:
        return isinstance(self.searching, FinishRequest) or bool(self.searching and self.following.clears)

    def set_config(self, config: AgentConfig | None, following: Following) -> None:
        """Choose whose agent searches. With None, nothing is sought."""
        is_news = config is not self._config or following.finishes != self.following.finishes
        self._config = config
        self.following = following
        if is_news:
            self.reset()

    def reset(self) -> None:
        self._client.cancel()
        self.solution = ()
        self.finish = ()
        self.searching = None
        self._situation = ()

    def follow(self, model: BoardData) -> None:
        """Update the plans, or ask for new ones. It does nothing until the position changes."""
        if self._config is None:
            return
        state = model.state
        situation = (state.pieces, state.hold_spent, state.ending)
        if situation == self._situation:
            return
        seen = model.snapshot()
        clear = self._rest_of(self.solution, seen)
        finish = self._rest_of(self.finish, seen)
        self.reset()
        self._situation = situation
        self._seen = seen
        self.solution = clear
        self.finish = finish
        if self.following.finishes and may_finish(seen):
            self.searching = FinishRequest(seen)
            self._client.ask(self._config, self.searching, self._found_finish)
        elif not finish:
            self._seek_clear()

    def give_up(self) -> None:
        """Stop waiting for this position's search, which has failed."""
        self._found_clears([])

    def move_among(self, candidates: list[Candidate]) -> Candidate | None:
        """The candidate that plays the plan's next step."""
        if not self.plan:
            return None
        step = self.plan[0]
        same = (
            each
            for each in candidates
            if each.hold == step.hold and each.placement.locks_like(step.placement)
        )
        return next(same, None)

    def _rest_of(self, plan: Solution, now: Snapshot) -> Solution:
        """The plan's remaining steps. There are none unless the game has gone the plan's way."""
        if not (plan and self._seen and now.active):
            return ()
        step, *later = plan
        if now.hold_spent and step.hold and now.stack == self._seen.stack:
            return (step._replace(hold=False), *later)
        after = self._seen.play(step).after
        if (now.stack, now.hold, now.hold_spent) == (after.stack, after.hold, False):
            return tuple(later)
        return ()

    def _seek_clear(self) -> None:
        seen = self._seen
        assert seen and self._config
        garbage_will_rise = seen.garbage_to_come or seen.rules.game_mode.garbage_rises
        if not self.solution and not garbage_will_rise and may_clear(seen):
            self.searching = PerfectClearRequest(seen, limit=1)
            self._client.ask(self._config, self.searching, self._found_clears)

    def _found_finish(self, finish: Solution) -> None:
        self.searching = None
        if not self.finish or 0 < len(finish) < len(self.finish):
            self.finish = finish
        if self.finish:
            self.solution = self.finish if self._is_a_clear_in_time(self.finish) else ()
        else:
            self._seek_clear()
        self.on_answer.emit()

    def _found_clears(self, solutions: list[Solution]) -> None:
        self.searching = None
        self.solution = solutions[0] if solutions and self._is_a_clear_in_time(solutions[0]) else ()
        self.on_answer.emit()

    def _is_a_clear_in_time(self, steps: Solution) -> bool:
        assert self._seen
        line = played_out(self._seen, steps)
        return not line[-1].after.stack and not runs_past_the_finish(self._seen, line)
