"""One search, shared among threads. The result is the same for any number of them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from tetris_core.game.snapshot import Snapshot
from tetris_core.strategy.limits import EXHAUSTIVE_DEPTH
from tetris_kernels.host.workspace import Workspace
from tetris_kernels.search.beam import extend_beam, merge_beams, narrow_beam, open_beam
from tetris_kernels.search.buffers import Search
from tetris_kernels.search.root import best_move, open_root


class ParallelSearch:
    """The first workspace holds the result. Every one must have been loaded with the position."""

    def __init__(self, workspaces: list[Workspace], search_plans: Callable[[Search, int, int], None]) -> None:
        self._workspaces = workspaces
        self._search_plans = search_plans
        self._pool = ThreadPoolExecutor(len(workspaces) - 1)

    def choose_move(self, seen: Snapshot) -> int:
        main, *helpers = searches = [workspace.search for workspace in self._workspaces]
        size = len(searches)
        if not max(open_root(search, seen.lines, seen.hole_streak) for search in searches):
            return 0
        for helper in helpers:
            helper.nodes = 0  # the root counts once
        if main.depth <= EXHAUSTIVE_DEPTH:
            self._all(lambda number: self._search_plans(searches[number], number, size))
            for number, helper in enumerate(helpers, 1):
                share = slice(number, main.root_moves, size)
                main.plan_scores[share] = helper.plan_scores[share]
                main.plan_moves[share] = helper.plan_moves[share]
        else:
            for search in searches:
                open_beam(search)
            for level in range(main.depth):
                self._extend(searches, level)
        main.nodes += sum(helper.nodes for helper in helpers)
        return best_move(main)

    def _extend(self, searches: list[Search], level: int) -> None:
        main, *helpers = searches
        self._all(lambda number: extend_beam(searches[number], main, level, number, len(searches)))
        for helper in helpers:
            merge_beams(main, helper)
        narrow_beam(main, level)

    def _all(self, work: Callable[[int], None]) -> None:
        others = [self._pool.submit(work, number) for number in range(1, len(self._workspaces))]
        work(0)
        for other in others:
            other.result()
