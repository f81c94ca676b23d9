"""The kernels behind the interface of a search."""

import math
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

import numpy as np

from tetris_core.candidate import Candidate
from tetris_core.decision import Choice, Decision
from tetris_core.errors import SearchCancelledError
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.search import Commitment, SearchSettings
from tetris_core.strategy.limits import EXHAUSTIVE_DEPTH
from tetris_kernels.evaluate.budget import NO_LIMIT
from tetris_kernels.host.budget import Budgets, Result
from tetris_kernels.host.candidates import as_reply, read_candidates
from tetris_kernels.host.forecasts import as_forecast_replies, read_forecasts
from tetris_kernels.host.parallel import ParallelSearch
from tetris_kernels.host.time_management import BeamFit, TimeManager
from tetris_kernels.host.workspace import SearchSetup, Workspace
from tetris_kernels.movegen.encoding import decode, encode
from tetris_kernels.search.choose import choose_move
from tetris_kernels.search.commitment import commit

Answer = TypeVar("Answer", Choice, Decision)

_QUICK_DEPTH = 2  # a search this deep needs neither a budget nor threads
_SMALL_SHARE = 0.1  # of a budget: what an answer on the way may cost
_LONGEST_EXPLAINING = 0.02  # seconds; the first decision of all also loads the kernels
_CHEAP_NODES = 200_000  # a search this small can be run again, without a way to cancel it


def _depths(seen: Snapshot, settings: SearchSettings) -> list[int]:
    """Return the depths to try in turn. A narrow beam through all visible pieces beats a shallow search."""
    first = max(_QUICK_DEPTH + 1, min(settings.depth, len(seen.queue) + 1))
    return list(range(first, settings.depth + 1))


class CompiledSearch:
    def __init__(self, threads: int = 1) -> None:
        self._workspaces = [Workspace() for _ in range(threads)]
        self._parallel = ParallelSearch(self._workspaces) if threads > 1 else None
        self._alone = ParallelSearch(self._workspaces[:1])
        self._budgets = Budgets(self._workspaces)
        self._unexplained: _LateExplanation | None = None  # of the search that the workspaces still hold
        self._explaining = threading.Lock()

    def commit(self, blind: Snapshot, settings: SearchSettings) -> Commitment | None:
        self._take_workspaces()
        main = self._workspaces[0]
        strategy, depth, straight, beam, cache = settings
        main.configure(SearchSetup(blind.rules, strategy, depth, straight, beam, False, cache))
        main.load(blind, 0, False)
        self._budgets.allow(NO_LIMIT)
        first_plan = main.run(commit, blind.lines, blind.hole_streak)
        self._budgets.check()
        if not first_plan:
            return None
        place = decode(int(main.search.plies[0]["position"]["start"])).placement
        return Commitment(blind.tap_reach().opening_to(place), decode(first_plan))

    def best_step(self, seen: Snapshot, settings: SearchSettings) -> Step | None:
        move = self._run(self._search, seen, settings)
        return decode(move) if move else None

    def choose(
        self, seen: Snapshot, settings: SearchSettings, seconds: float | None, nodes: int | None
    ) -> Choice:
        if seconds is None and nodes is None:
            return self._run(self._choose, seen, settings)
        return self._run(self._choose_within, seen, settings, budget=TimeManager(seconds, nodes))

    def decide(self, seen: Snapshot, settings: SearchSettings, only: Step | None = None) -> Decision:
        if only:
            return self._run(self._decide, seen, settings, only=encode(*only))
        # A user's feature may fail or hang, which must not surprise one who only reads the answer.
        return self._run(self._decide, seen, settings, may_defer=not settings.strategy.own_features)

    def explain_if_held(self, late: "_LateExplanation") -> list[Candidate] | None:
        """From any thread: the candidates of that search; None if another has begun, or it is cancelled."""
        with self._explaining, suppress(SearchCancelledError):
            if self._unexplained is late:
                self._unexplained = None
                return self._explain(late.seen, late.settings)
        return None

    def replies(self, candidate: Candidate, seen: Snapshot, settings: SearchSettings) -> list[Candidate]:
        earlier = (*candidate.earlier, candidate)
        rest = self.decide(seen, settings._replace(depth=candidate.depth - len(earlier)))
        if settings.strategy.forecasts:
            return as_forecast_replies(self._workspaces[0].search, rest.candidates, earlier)
        return [as_reply(each, earlier) for each in rest.candidates]

    def deepen(
        self, seen: Snapshot, settings: SearchSettings, seconds: float | None, nodes: int | None
    ) -> Iterator[Decision]:
        budget = TimeManager(seconds, nodes)
        decision = self._decide(seen, settings._replace(depth=min(settings.depth, _QUICK_DEPTH)))
        budget.nodes_spent = decision.nodes
        branches = len(decision.candidates)
        depths = _depths(seen, settings)
        next_cost = budget.share_of(decision.seconds * branches, decision.nodes * branches)
        if next_cost < _SMALL_SHARE and settings.depth > EXHAUSTIVE_DEPTH:
            depths = sorted({EXHAUSTIVE_DEPTH, *depths})
        # Explaining the answer takes about as long at each of its levels as all of the quick decision did.
        budget.seconds -= min(budget.seconds / 2, decision.seconds * settings.depth, _LONGEST_EXPLAINING)
        for depth in depths:
            if not decision.best or budget.share_spent() >= 1:
                break
            yield replace(decision, final=False)
            deeper, is_last = self._within(budget, self._decide, seen, settings._replace(depth=depth))
            decision = deeper or decision
            if is_last:
                break
        yield decision

    def cancel(self) -> None:
        """From any thread: searches raise SearchCancelledError, from now until `resume`."""
        self._budgets.set_cancelled(True)

    def resume(self) -> None:
        self._budgets.set_cancelled(False)

    def _take_workspaces(self) -> None:
        """Wait for any thread that is explaining the last search, and let no other begin to."""
        with self._explaining:
            self._unexplained = None

    def _threads_for(self, settings: SearchSettings) -> ParallelSearch | None:
        strategy = settings.strategy
        worth_sharing = settings.depth > _QUICK_DEPTH and not (strategy.own_features or strategy.forecasts)
        return self._parallel if worth_sharing else None

    def _run(
        self, search: Callable[..., Result], seen: Snapshot, settings: SearchSettings, **options: Any
    ) -> Result:
        """Run one of the searches below, so that Ctrl-C can stop it if it is deep."""
        if settings.depth <= _QUICK_DEPTH:
            return search(seen, settings, **options)
        return self._budgets.interruptibly(lambda: search(seen, settings, **options))

    def _within(
        self, budget: TimeManager, search: Callable[..., Answer], seen: Snapshot, settings: SearchSettings
    ) -> tuple[Answer | None, bool]:
        """Search on what is left of the budget. Return the answer, if any, and whether to go no deeper."""
        fit = None
        if settings.depth > EXHAUSTIVE_DEPTH:
            fit = BeamFit(budget, settings.depth, len(seen.queue), settings.beam)
        narrows = fit and settings.depth <= len(seen.queue) + 1  # to end in time; others are cut off
        limit = NO_LIMIT if narrows else int(min(NO_LIMIT, budget.nodes - budget.nodes_spent))
        try:
            with self._budgets.time_limit(math.inf if narrows else budget.seconds - budget.seconds_spent):
                answer = self._run(search, seen, settings, limit=limit, fit=fit)
        except SearchCancelledError:
            if self._budgets.cancelled:
                raise
            return None, True
        budget.nodes_spent += answer.nodes
        return answer, bool(fit and fit.narrowed)

    def _choose_within(self, seen: Snapshot, settings: SearchSettings, budget: TimeManager) -> Choice:
        choice = None
        for depth in _depths(seen, settings):
            deeper, is_last = self._within(budget, self._choose, seen, settings._replace(depth=depth))
            choice = deeper or choice
            if is_last or budget.share_spent() >= 1:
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
        self._take_workspaces()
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
        may_defer: bool = False,
    ) -> Decision:
        started = time.perf_counter()
        main = self._workspaces[0]
        move = self._search(seen, settings, limit, only, explaining=True, fit=fit)
        nodes = main.budget.nodes
        beam = settings.beam if settings.depth > EXHAUSTIVE_DEPTH else 0
        if fit and fit.narrowed:
            beam = fit.widest
        if limit != NO_LIMIT:
            self._budgets.allow(NO_LIMIT)
        defers = move and may_defer and nodes <= _CHEAP_NODES
        candidates = self._explain(seen, settings) if move and not defers else []
        escaping = bool(move and main.search.root.escaping)
        seconds = time.perf_counter() - started
        decision = Decision(seen, candidates, settings.depth, nodes, seconds, escaping, beam)
        if defers:
            self._unexplained = _LateExplanation(self, seen, settings)
            decision.defer_candidates(decode(move), self._unexplained.candidates)
        return decision

    def _explain(self, seen: Snapshot, settings: SearchSettings) -> list[Candidate]:
        """Return the candidates of the search that the workspaces hold, which found a move."""
        main = self._workspaces[0]
        count = main.search.root.count
        if settings.strategy.forecasts:
            return read_forecasts(main.search, seen, count)
        (self._threads_for(settings) or self._alone).explain()
        self._budgets.check()
        return read_candidates(main, seen, count)


_spare_search = cache(CompiledSearch)  # nobody can cancel it
_spare_in_use = threading.Lock()


class _LateExplanation:
    """Explains a search when it is first asked to. If that is no longer held, a spare one repeats it."""

    def __init__(self, search: CompiledSearch, seen: Snapshot, settings: SearchSettings) -> None:
        self.seen = seen
        self.settings = settings
        self._search = weakref.ref(search)  # a move that is kept must not keep megabytes of buffers
        self._candidates: list[Candidate] | None = None

    def candidates(self) -> list[Candidate]:
        if not self._candidates:
            search = self._search()
            self._candidates = (search and search.explain_if_held(self)) or self._repeat()
        return self._candidates

    def _repeat(self) -> list[Candidate]:
        with _spare_in_use:
            return _spare_search()._decide(self.seen, self.settings).candidates
