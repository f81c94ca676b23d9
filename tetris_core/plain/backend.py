"""Runs the plain search, and turns its plans into a decision."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from numbers import Real

from tetris_core.candidate import Candidate, Navigator
from tetris_core.commitment import commit
from tetris_core.decision import Choice, Decision
from tetris_core.errors import InputError, PluginError
from tetris_core.game import bitboard
from tetris_core.game.board import Board
from tetris_core.game.movement import Step
from tetris_core.game.placements import tie_order
from tetris_core.game.snapshot import Move, Snapshot
from tetris_core.plain.problem import Plan, Problem
from tetris_core.plain.recording import RECORDER, WalkRecorder
from tetris_core.search import Commitment, SearchSettings, plain_search_lacks
from tetris_core.strategy.features import DEATH, FEATURES
from tetris_core.strategy.limits import ESCAPE_HEIGHT, ESCAPE_HOLES, ESCAPE_STREAK
from tetris_core.translation import tr


class PlainSearch:
    def __init__(
        self,
        search: Callable[[Sequence[Move], Problem], list[Plan]],
        evaluate: Callable[[Sequence[Move], Problem], Plan],
    ) -> None:
        self._search = search
        self._evaluate = evaluate
        self._cancelled = threading.Event()

    def commit(self, blind: Snapshot, settings: SearchSettings) -> Commitment | None:
        return commit(blind, settings, self._decide)

    def best_step(self, seen: Snapshot, settings: SearchSettings) -> Step | None:
        best = self._decide(seen, settings).best
        return best.step if best else None

    def choose(
        self, seen: Snapshot, settings: SearchSettings, seconds: float | None, nodes: int | None
    ) -> Choice:
        decision = self._decide(seen, settings)
        return Choice([candidate.step for candidate in decision.candidates], decision.depth, decision.nodes)

    def decide(self, seen: Snapshot, settings: SearchSettings, only: Step | None = None) -> Decision:
        return self._decide(seen, settings, only, None if only else WalkRecorder(seen))

    def _decide(
        self,
        seen: Snapshot,
        settings: SearchSettings,
        only: Step | None = None,
        recorder: WalkRecorder | None = None,
    ) -> Decision:
        started = time.perf_counter()
        problem = self._problem(seen, settings)
        earlier = RECORDER.set(recorder)
        try:
            first_moves = [seen.play(only)] if only else problem.moves(seen)
            legal = len(first_moves)
            plans = []
            if first_moves:  # so an edited search need not allow for having none
                _check_features(first_moves[0], problem)
                plans = self._search(first_moves, problem)
        finally:
            RECORDER.reset(earlier)
        if recorder:
            for plan in plans:
                recorder.walk.add_result(plan.moves[0].step, plan.score, plan.terms)
        plans.sort(key=lambda plan: (-plan.score, tie_order(plan.moves[0].step)))
        escaping = bool(plans) and settings.strategy.escape and _needs_escape(seen)
        if escaping:
            plans.sort(key=_escape_rank)
        navigator = Navigator(seen)
        candidates = [self._candidate(plan, problem, navigator) for plan in plans]
        return Decision(
            seen,
            candidates,
            max((candidate.depth for candidate in candidates), default=settings.depth),
            problem.nodes,
            time.perf_counter() - started,
            escaping,
            skipped=legal - len(plans),
            walk=recorder.walk if recorder else None,
        )

    def replies(self, candidate: Candidate, seen: Snapshot, settings: SearchSettings) -> list[Candidate]:
        problem = self._problem(seen, settings._replace(depth=candidate.depth))
        first = candidate.moves[0]._replace(after=seen)
        plans = [self._evaluate([first, second], problem) for second in problem.moves_after(first)]
        plans.sort(key=lambda plan: -plan.score)
        navigator = Navigator(seen)
        return [self._candidate(plan, problem, navigator, (candidate,)) for plan in plans]

    def deepen(
        self, seen: Snapshot, settings: SearchSettings, seconds: float | None, nodes: int | None
    ) -> Iterator[Decision]:
        yield self.decide(seen, settings)  # depth 2 always finishes, and there is no deeper

    def cancel(self) -> None:
        self._cancelled.set()

    def resume(self) -> None:
        self._cancelled.clear()

    def _problem(self, seen: Snapshot, settings: SearchSettings) -> Problem:
        if lack := plain_search_lacks(settings):
            raise InputError(lack)
        return Problem(seen, settings, self._cancelled)

    def _candidate(
        self, plan: Plan, problem: Problem, navigator: Navigator, earlier: tuple[Candidate, ...] = ()
    ) -> Candidate:
        first, *later = plan.moves[len(earlier) :]
        at_once = self._evaluate([first], problem).terms
        return Candidate(
            first.placement,
            first.step.hold,
            first.clear.lines,
            plan.score,
            {term.name: float(term.value) for term in at_once if term.name != DEATH},
            tuple(term for term in plan.terms if term.name != DEATH or term.value),
            tuple(move.step for move in later),
            navigator,
            depth=_depth_of(plan, problem),
            earlier=earlier,
        )


def _depth_of(plan: Plan, problem: Problem) -> int:
    """How many placements the plan was to have. An edited search may stop sooner, or go deeper."""
    falls_short = plan.is_mean or any(term.name == DEATH and term.value for term in plan.terms)
    return max(len(plan.moves), problem.depth) if falls_short else len(plan.moves)


def _check_features(move: Move, problem: Problem) -> None:
    """Name a feature that gives no number. In the search, the error would point at a line of `evaluate`."""
    for feature in problem.weights:
        if feature.name in FEATURES:
            value = feature.measure(move if feature.of_move else Board(move.after))
            if not isinstance(value, Real) or not math.isfinite(value):
                raise PluginError(
                    tr(
                        "the feature {name} returned {value}; it must return one finite number",
                        name=feature.name,
                        value=repr(value)[:60],
                    )
                )


def _needs_escape(seen: Snapshot) -> bool:
    return (
        seen.hole_streak >= ESCAPE_STREAK
        and bitboard.stack_height(seen.stack) >= ESCAPE_HEIGHT
        and bitboard.count_holes(seen.stack) >= ESCAPE_HOLES
    )


def _escape_rank(plan: Plan) -> float:
    """The fewest holes first, but never a plan that is likely to die."""
    dies = any(term.name == DEATH and term.value >= 0.5 for term in plan.terms)
    return float("inf") if dies else bitboard.count_holes(plan.moves[0].after.stack)
