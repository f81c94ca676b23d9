"""The kernels behind the interface of a search."""

import threading
import time
from collections.abc import Iterator
from dataclasses import replace

from tetris_core.decision import Decision
from tetris_core.errors import SearchCancelledError
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.search import SearchSettings
from tetris_core.strategy.limits import DEFAULT_DEPTH, EXHAUSTIVE_DEPTH
from tetris_kernels.host.parallel import ParallelSearch
from tetris_kernels.host.workspace import NO_LIMIT, Setup, Workspace
from tetris_kernels.movegen.tables import decode, encode
from tetris_kernels.search.beam import finish_pruned
from tetris_kernels.search.two_piece import choose_move, search_plans


class CompiledSearch:
    def __init__(self, threads: int = 1) -> None:
        self._workspaces = [Workspace() for _ in range(threads)]
        self._team = ParallelSearch(self._workspaces, search_plans) if threads > 1 else None
        self._cancelled = self._out_of_time = False

    def best_step(self, seen: Snapshot, settings: SearchSettings) -> Step | None:
        move = self._search(seen, settings)
        return decode(move) if move else None

    def decide(self, seen: Snapshot, settings: SearchSettings, only: Step | None = None) -> Decision:
        return self._decide(seen, settings, only=encode(*only) if only else 0)

    def deepen(
        self, seen: Snapshot, settings: SearchSettings, seconds: float | None, nodes: int | None
    ) -> Iterator[Decision]:
        started = time.perf_counter()
        decision = self._decide(seen, settings._replace(depth=min(settings.depth, DEFAULT_DEPTH)))
        nodes_left = (NO_LIMIT if nodes is None else nodes) - decision.nodes
        while decision.depth < settings.depth and decision.best:
            yield replace(decision, final=False)
            alarm = threading.Timer(started + (seconds or 0) - time.perf_counter(), self._run_out_of_time)
            try:
                if seconds is not None:
                    alarm.start()
                decision = self._decide(seen, settings._replace(depth=decision.depth + 1), nodes_left)
                nodes_left -= decision.nodes
            except SearchCancelledError:
                if self._cancelled:
                    raise
                break
            finally:
                alarm.cancel()
                if alarm.is_alive():
                    alarm.join()
                self._out_of_time = False
        yield decision

    def cancel(self) -> None:
        """From any thread: searches raise SearchCancelledError, from now until `resume`."""
        self._cancelled = True
        self._limit_nodes(-1)

    def resume(self) -> None:
        self._cancelled = False

    def _run_out_of_time(self) -> None:
        self._out_of_time = True
        self._limit_nodes(-1)

    def _limit_nodes(self, limit: int) -> None:
        for workspace in self._workspaces:
            workspace.search.node_limit = limit
            if self._cancelled or self._out_of_time:  # checked last, so that a stop is never overwritten
                workspace.search.node_limit = -1

    def _check_limit(self) -> None:
        search = self._workspaces[0].search
        if search.nodes > search.node_limit:
            raise SearchCancelledError("the search was cancelled")

    def _search(
        self,
        seen: Snapshot,
        settings: SearchSettings,
        limit: int = NO_LIMIT,
        only: int = 0,
        explaining: bool = False,
    ) -> int:
        strategy, depth, straight, beam, cache = settings
        team = self._team if depth > DEFAULT_DEPTH and not strategy.own_features else None
        setup = Setup(seen.rules, strategy, depth, straight, beam, seen.instant_gravity, cache)
        for workspace in self._workspaces if team else self._workspaces[:1]:
            workspace.configure(setup)
            workspace.load(seen, only, explaining)
        self._limit_nodes(limit)
        if seen.active is None:
            return 0
        move = team.choose_move(seen) if team else workspace.run(choose_move, seen.lines, seen.hole_streak)
        self._check_limit()
        return move

    def _decide(
        self, seen: Snapshot, settings: SearchSettings, limit: int = NO_LIMIT, only: int = 0
    ) -> Decision:
        started = time.perf_counter()
        main = self._workspaces[0]
        count = main.search.root_moves if self._search(seen, settings, limit, only, explaining=True) else 0
        depth = settings.depth
        nodes = main.search.nodes
        beam = settings.beam if depth > EXHAUSTIVE_DEPTH else 0
        self._limit_nodes(NO_LIMIT)
        if beam and count:
            main.run(finish_pruned)
        candidates = main.candidates(seen, count)
        self._check_limit()
        escaping = bool(count and main.search.escaping)
        return Decision(seen, candidates, depth, nodes, time.perf_counter() - started, escaping, beam)
