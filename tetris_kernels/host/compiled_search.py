"""The kernels behind the interface of a search."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from tetris_core.candidate import Candidate
from tetris_core.decision import Choice, Decision
from tetris_core.errors import SearchCancelledError
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.search import SearchSettings
from tetris_core.strategy.limits import EXHAUSTIVE_DEPTH
from tetris_kernels.evaluate.budget import NO_LIMIT
from tetris_kernels.host.budget import Budgets, Result
from tetris_kernels.host.candidates import as_reply, read_candidates
from tetris_kernels.host.parallel import ParallelSearch
from tetris_kernels.host.time_management import BeamFit, TimeManager
from tetris_kernels.host.workspace import SearchSetup, Workspace
from tetris_kernels.movegen.encoding import decode, encode
from tetris_kernels.search.choose import choose_move

_QUICK_DEPTH = 2  # a search this deep needs neither a budget nor threads
_SMALL_SHARE = 0.1  # of a budget: what an answer on the way may cost
_LONGEST_EXPLAINING = 0.02  # seconds; the first decision of all also loads the kernels


def _depths(seen: Snapshot, settings: SearchSettings) -> list[int]:
    """Those to try in turn. A narrow beam through all the visible pieces beats a shallow search."""
    first = max(_QUICK_DEPTH + 1, min(settings.depth, len(seen.queue) + 1))
    return list(range(first, settings.depth + 1))


class CompiledSearch:
    def __init__(self, threads: int = 1) -> None:
        self._workspaces = [Workspace() for _ in range(threads)]
        self._parallel = ParallelSearch(self._workspaces) if threads > 1 else None
        self._alone = ParallelSearch(self._workspaces[:1])
        self._budgets = Budgets(self._workspaces)

    def best_step(self, seen: Snapshot, settings: SearchSettings) -> Step | None:
        move = self._run(settings, lambda: self._search(seen, settings))
        return decode(move) if move else None

    def choose(
        self, seen: Snapshot, settings: SearchSettings, seconds: float | None, nodes: int | None
    ) -> Choice:
        allowance = TimeManager(seconds, nodes)
        if seconds is None and nodes is None:
            return self._run(settings, lambda: self._choose(seen, settings))
        return self._run(settings, lambda: self._choose_within(allowance, seen, settings))

    def decide(self, seen: Snapshot, settings: SearchSettings, only: Step | None = None) -> Decision:
        return self._decide(seen, settings, only=encode(*only) if only else 0)

    def replies(self, candidate: Candidate, seen: Snapshot, settings: SearchSettings) -> list[Candidate]:
        earlier = (*candidate.earlier, candidate)
        rest = self._decide(seen, settings._replace(depth=candidate.depth - len(earlier)))
        return [as_reply(each, earlier) for each in rest.candidates]

    def deepen(
        self, seen: Snapshot, settings: SearchSettings, seconds: float | None, nodes: int | None
    ) -> Iterator[Decision]:
        allowance = TimeManager(seconds, nodes)
        decision = self._decide(seen, settings._replace(depth=min(settings.depth, _QUICK_DEPTH)))
        allowance.nodes_spent = decision.nodes
        branches = len(decision.candidates)
        depths = _depths(seen, settings)
        next_cost = allowance.share_of(decision.seconds * branches, decision.nodes * branches)
        if next_cost < _SMALL_SHARE and settings.depth > EXHAUSTIVE_DEPTH:
            depths = sorted({EXHAUSTIVE_DEPTH, *depths})
        # Explaining the answer takes about as long at each of its levels as all of the quick decision did.
        allowance.seconds -= min(
            allowance.seconds / 2, decision.seconds * settings.depth, _LONGEST_EXPLAINING
        )
        for depth in depths:
            if not decision.best or allowance.share_spent() >= 1:
                break
            yield replace(decision, final=False)
            deeper = settings._replace(depth=depth)
            try:
                with self._within(allowance, seen, deeper) as (limit, fit):
                    decision = self._decide(seen, deeper, limit, fit=fit)
            except SearchCancelledError:
                if self._budgets.cancelled:
                    raise
                break
            allowance.nodes_spent += decision.nodes
            if fit and fit.narrowed:
                break
        yield decision

    def cancel(self) -> None:
        """From any thread: searches raise SearchCancelledError, from now until `resume`."""
        self._budgets.set_cancelled(True)

    def resume(self) -> None:
        self._budgets.set_cancelled(False)

    def _threads_for(self, settings: SearchSettings) -> ParallelSearch | None:
        worth_sharing = settings.depth > _QUICK_DEPTH and not settings.strategy.own_features
        return self._parallel if worth_sharing else None

    def _run(self, settings: SearchSettings, work: Callable[[], Result]) -> Result:
        return self._budgets.interruptibly(work) if settings.depth > _QUICK_DEPTH else work()

    @contextmanager
    def _within(
        self, allowance: TimeManager, seen: Snapshot, settings: SearchSettings
    ) -> Iterator[tuple[int, BeamFit | None]]:
        """A node limit and a fit for one search. A beam narrows to end in time; others are cut off."""
        fit = None
        if settings.depth > EXHAUSTIVE_DEPTH:
            fit = BeamFit(allowance, settings.depth, len(seen.queue), settings.beam)
        if fit and settings.depth <= len(seen.queue) + 1:
            yield NO_LIMIT, fit
            return
        seconds = allowance.seconds - allowance.seconds_spent
        with self._budgets.time_limit(seconds if seconds < math.inf else None):
            yield int(min(NO_LIMIT, allowance.nodes - allowance.nodes_spent)), fit

    def _choose_within(self, allowance: TimeManager, seen: Snapshot, settings: SearchSettings) -> Choice:
        choice = None
        for depth in _depths(seen, settings):
            deeper = settings._replace(depth=depth)
            try:
                with self._within(allowance, seen, deeper) as (limit, fit):
                    choice = self._choose(seen, deeper, limit, fit)
            except SearchCancelledError:
                if self._budgets.cancelled:
                    raise
                break
            allowance.nodes_spent += choice.nodes
            if (fit and fit.narrowed) or allowance.share_spent() >= 1:
                break
        return choice or self._choose(seen, settings._replace(depth=min(settings.depth, _QUICK_DEPTH)))

    def _choose(
        self, seen: Snapshot, settings: SearchSettings, limit: int = NO_LIMIT, fit: BeamFit | None = None
    ) -> Choice:
        main = self._workspaces[0]
        best = self._search(seen, settings, limit, explaining=True, fit=fit)
        root = main.search.root
        count = root.count if best else 0
        # Moves that fell out of the beam have no plan, so they come last, in the order of their own scores.
        order = np.lexsort((-main.search.plies[0]["scores"][:count], -root.plan_scores[:count]))
        moves = dict.fromkeys([best, *root.plan_moves[order, 0].tolist()])
        return Choice([decode(move) for move in moves if move], settings.depth, main.budget.nodes)

    def _search(
        self,
        seen: Snapshot,
        settings: SearchSettings,
        limit: int = NO_LIMIT,
        only: int = 0,
        explaining: bool = False,
        fit: BeamFit | None = None,
    ) -> int:
        strategy, depth, straight, beam, cache = settings
        parallel = self._threads_for(settings)
        setup = SearchSetup(seen.rules, strategy, depth, straight, beam, seen.instant_gravity, cache)
        for workspace in self._workspaces if parallel else self._workspaces[:1]:
            workspace.configure(setup)
            workspace.load(seen, only, explaining)
        self._budgets.allow(limit)
        if seen.active is None:
            return 0
        if parallel or fit:
            move = (parallel or self._alone).choose_move(seen, fit)
        else:
            move = self._workspaces[0].run(choose_move, seen.lines, seen.hole_streak)
        self._budgets.check()
        return move

    def _decide(
        self,
        seen: Snapshot,
        settings: SearchSettings,
        limit: int = NO_LIMIT,
        only: int = 0,
        fit: BeamFit | None = None,
    ) -> Decision:
        return self._run(settings, lambda: self._search_and_explain(seen, settings, limit, only, fit))

    def _search_and_explain(
        self, seen: Snapshot, settings: SearchSettings, limit: int, only: int, fit: BeamFit | None
    ) -> Decision:
        started = time.perf_counter()
        main = self._workspaces[0]
        move = self._search(seen, settings, limit, only, explaining=True, fit=fit)
        count = main.search.root.count if move else 0
        nodes = main.budget.nodes
        beam = settings.beam if settings.depth > EXHAUSTIVE_DEPTH else 0
        if fit and fit.narrowed:
            beam = fit.widest
        if limit != NO_LIMIT:
            self._budgets.allow(NO_LIMIT)
        if count:
            (self._threads_for(settings) or self._alone).explain()
        self._budgets.check()
        candidates = read_candidates(main, seen, count)
        for candidate in candidates:
            candidate.depth = settings.depth
        escaping = bool(count and main.search.root.escaping)
        return Decision(
            seen, candidates, settings.depth, nodes, time.perf_counter() - started, escaping, beam
        )
