"""One search, led level by level from Python, so that threads can share it and a budget can narrow it.

The result is the same for any number of threads.
"""

import threading
import weakref
from collections.abc import Callable
from operator import attrgetter
from queue import SimpleQueue
from typing import TypeAlias

from tetris_core.game.snapshot import Snapshot
from tetris_core.strategy.limits import EXHAUSTIVE_DEPTH
from tetris_kernels.host.time_management import BeamFit
from tetris_kernels.host.workspace import Workspace
from tetris_kernels.jit.pointers import address_of
from tetris_kernels.jit.structs import Record
from tetris_kernels.search.beam import (
    extend_beam,
    finish_pruned,
    merge_beams,
    narrow_beam,
    open_beam,
    rank_share,
)
from tetris_kernels.search.expectimax import search_exhaustively
from tetris_kernels.search.explain import explain, rank_moves
from tetris_kernels.search.root import best_move, open_root
from tetris_kernels.search.visible_clear import offer_visible_clear

Work: TypeAlias = Callable[[int], None]  # it is given the number of its share


def _serve(number: int, orders: SimpleQueue[Work | None], reports: SimpleQueue[BaseException | None]) -> None:
    while work := orders.get():
        failure = None
        try:
            work(number)
        except BaseException as error:
            failure = error
        del work  # it refers to the pool, which must be free to go
        reports.put(failure)


class ThreadPool:
    """Threads that do the shares of one step together. The caller is one, and the others end with the pool.

    A beam hands out work about once a millisecond. Futures would add a tenth to that, so these use queues.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._orders: list[SimpleQueue[Work | None]] = []
        self._reports: SimpleQueue[BaseException | None] = SimpleQueue()

    def run(self, work: Work) -> None:
        for number in range(len(self._orders) + 1, self._size):  # they start when they are first needed
            orders: SimpleQueue[Work | None] = SimpleQueue()
            threading.Thread(target=_serve, args=(number, orders, self._reports), daemon=True).start()
            weakref.finalize(self, orders.put, None)
            self._orders.append(orders)
        for orders in self._orders:
            orders.put(work)
        try:
            work(0)
        finally:  # wait even after an error, since the next search will use the others' memory
            failures = [self._reports.get() for _ in self._orders]
        for failure in failures:
            if failure:
                raise failure


class ParallelSearch:
    """Shares one search among workspaces that hold the same position. The first gets the result."""

    def __init__(self, workspaces: list[Workspace]) -> None:
        self._workspaces = workspaces
        self._pool = ThreadPool(len(workspaces))

    def choose_move(self, seen: Snapshot, fit: BeamFit | None = None) -> int:
        main, *helpers = workspaces = self._workspaces
        if not max(each.run(open_root, seen.lines, seen.hole_streak) for each in workspaces):
            return 0
        for helper in helpers:
            helper.budget.nodes = 0  # the root counts once
            helper.search.cache.borrowed = address_of(main.search.cache)
            helper.search.cache.salt = main.search.cache.salt
        if main.search.depth <= EXHAUSTIVE_DEPTH:
            self._pool.run(lambda n: search_exhaustively(workspaces[n].search, n, len(workspaces)))
            self._collect(attrgetter("search.root"), ("plan_scores", "plan_moves"))
        else:
            self._search_beam(fit)
        main.budget.nodes = self._nodes()
        return best_move(main.search)

    def explain(self) -> None:
        """Fill the first workspace's explanation, after a search that found a move."""
        main, *helpers = self._workspaces
        root = main.search.root
        for helper in helpers:
            helper.search.root.plan_scores[: root.count] = root.plan_scores[: root.count]
            helper.search.root.plan_moves[: root.count] = root.plan_moves[: root.count]
        self._pool.run(self._explain_share)
        if helpers:
            self._collect(attrgetter("search.root"), ("plan_scores", "plan_moves", "pruned", "excess"))
            self._collect(attrgetter("explanation"), ("lines", "first_values", "totals", "shortfalls"))
        rank_moves(main.search, main.explanation)

    def _nodes(self) -> int:
        return sum(workspace.budget.nodes for workspace in self._workspaces)

    def _search_beam(self, fit: BeamFit | None) -> None:
        main, *helpers = searches = [workspace.search for workspace in self._workspaces]
        widest = main.beam.width
        for search in searches:
            open_beam(search)
        try:
            for level in range(main.depth):
                plans = main.beam.count if level else 1
                for search in searches:
                    search.beam.width = fit.width() if fit else widest
                for run in fit.runs(level, plans, self._nodes) if fit else [range(plans)]:
                    self._extend(level, run, last_run=run.stop == plans)
                for helper in helpers:
                    merge_beams(main, helper)
                narrow_beam(main, level)
            self._workspaces[0].run(offer_visible_clear)
        finally:
            for search in searches:
                search.beam.width = widest

    def _extend(self, level: int, plans: range, last_run: bool) -> None:
        workspaces = self._workspaces
        main = workspaces[0].search
        main.beam.count = plans.stop

        def extend_share(number: int) -> None:
            workspaces[number].run(extend_beam, main, level, plans.start + number, len(workspaces))
            if last_run:
                rank_share(workspaces[number].search)

        if len(plans) == 1 and not level:  # the root is the only plan
            extend_share(0)
        else:
            self._pool.run(extend_share)

    def _explain_share(self, number: int) -> None:
        workspace = self._workspaces[number]
        if workspace.search.depth > EXHAUSTIVE_DEPTH:
            workspace.run(finish_pruned, number, len(self._workspaces))
        workspace.run(explain, workspace.explanation, number, len(self._workspaces))

    def _collect(self, part: Callable[[Workspace], Record], names: tuple[str, ...]) -> None:
        """Copy the helpers' rows of these tables, one for each root move, to the first workspace."""
        main, *helpers = self._workspaces
        for number, helper in enumerate(helpers, 1):
            share = slice(number, main.search.root.count, len(self._workspaces))
            for name in names:
                getattr(part(main), name)[share] = getattr(part(helper), name)[share]
