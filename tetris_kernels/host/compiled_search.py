"""The kernels behind the interface of a search."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from tetris_core.decision import Candidate, Decision
from tetris_core.errors import SearchCancelledError
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.search import SearchSettings
from tetris_core.strategy.limits import EXHAUSTIVE_DEPTH
from tetris_kernels.evaluate.budget import NO_LIMIT
from tetris_kernels.host.budget import Budgets, Result
from tetris_kernels.host.candidates import as_reply, read_candidates
from tetris_kernels.host.parallel import ParallelSearch
from tetris_kernels.host.workspace import Setup, Workspace
from tetris_kernels.movegen.encoding import decode, encode
from tetris_kernels.search.beam import finish_pruned
from tetris_kernels.search.choose import choose_move
from tetris_kernels.search.explain import explain

_QUICK_DEPTH = 2  # a search this deep needs neither a budget nor threads


class CompiledSearch:
    def __init__(self, threads: int = 1) -> None:
        self._workspaces = [Workspace() for _ in range(threads)]
        self._parallel = ParallelSearch(self._workspaces) if threads > 1 else None
        self._budgets = Budgets(self._workspaces)

    def best_step(self, seen: Snapshot, settings: SearchSettings) -> Step | None:
        move = self._run(settings, lambda: self._search(seen, settings))
        return decode(move) if move else None

    def decide(self, seen: Snapshot, settings: SearchSettings, only: Step | None = None) -> Decision:
        return self._decide(seen, settings, only=encode(*only) if only else 0)

    def replies(self, candidate: Candidate, seen: Snapshot, settings: SearchSettings) -> list[Candidate]:
        earlier = (*candidate.earlier, candidate)
        rest = self._decide(seen, settings._replace(depth=candidate.depth - len(earlier)))
        return [as_reply(each, earlier) for each in rest.candidates]

    def deepen(
        self, seen: Snapshot, settings: SearchSettings, seconds: float | None, nodes: int | None
    ) -> Iterator[Decision]:
        started = time.perf_counter()
        decision = self._decide(seen, settings._replace(depth=min(settings.depth, _QUICK_DEPTH)))
        nodes_left = (NO_LIMIT if nodes is None else nodes) - decision.nodes
        while decision.depth < settings.depth and decision.best:
            yield replace(decision, final=False)
            seconds_left = None if seconds is None else started + seconds - time.perf_counter()
            try:
                with self._budgets.time_limit(seconds_left):
                    decision = self._decide(seen, settings._replace(depth=decision.depth + 1), nodes_left)
            except SearchCancelledError:
                if self._budgets.cancelled:
                    raise
                break
            nodes_left -= decision.nodes
        yield decision

    def cancel(self) -> None:
        """From any thread: searches raise SearchCancelledError, from now until `resume`."""
        self._budgets.set_cancelled(True)

    def resume(self) -> None:
        self._budgets.set_cancelled(False)

    def _run(self, settings: SearchSettings, work: Callable[[], Result]) -> Result:
        return self._budgets.interruptibly(work) if settings.depth > _QUICK_DEPTH else work()

    def _search(
        self,
        seen: Snapshot,
        settings: SearchSettings,
        limit: int = NO_LIMIT,
        only: int = 0,
        explaining: bool = False,
    ) -> int:
        strategy, depth, straight, beam, cache = settings
        parallel = self._parallel if depth > _QUICK_DEPTH and not strategy.own_features else None
        setup = Setup(seen.rules, strategy, depth, straight, beam, seen.instant_gravity, cache)
        for workspace in self._workspaces if parallel else self._workspaces[:1]:
            workspace.configure(setup)
            workspace.load(seen, only, explaining)
        self._budgets.allow(limit)
        if seen.active is None:
            return 0
        if parallel:
            move = parallel.choose_move(seen)
        else:
            move = self._workspaces[0].run(choose_move, seen.lines, seen.hole_streak)
        self._budgets.check()
        return move

    def _decide(
        self, seen: Snapshot, settings: SearchSettings, limit: int = NO_LIMIT, only: int = 0
    ) -> Decision:
        return self._run(settings, lambda: self._search_and_explain(seen, settings, limit, only))

    def _search_and_explain(
        self, seen: Snapshot, settings: SearchSettings, limit: int, only: int
    ) -> Decision:
        started = time.perf_counter()
        main = self._workspaces[0]
        count = main.search.root.count if self._search(seen, settings, limit, only, explaining=True) else 0
        nodes = main.budget.nodes
        beam = settings.beam if settings.depth > EXHAUSTIVE_DEPTH else 0
        if limit != NO_LIMIT:
            self._budgets.allow(NO_LIMIT)
        if beam and count:
            main.run(finish_pruned)
        main.run(explain, main.explanation, count)
        self._budgets.check()
        candidates = read_candidates(main, seen, count)
        for candidate in candidates:
            candidate.depth = settings.depth
        escaping = bool(count and main.search.root.escaping)
        return Decision(
            seen, candidates, settings.depth, nodes, time.perf_counter() - started, escaping, beam
        )
