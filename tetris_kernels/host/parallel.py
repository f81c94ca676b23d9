"""One search, shared among threads. The result is the same for any number of them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

from tetris_core.game.snapshot import Snapshot
from tetris_core.strategy.limits import EXHAUSTIVE_DEPTH
from tetris_kernels.host.workspace import Workspace
from tetris_kernels.search.beam import extend_beam, merge_beams, narrow_beam, open_beam
from tetris_kernels.search.buffers import Search
from tetris_kernels.search.expectimax import search_exhaustively
from tetris_kernels.search.root import best_move, open_root


class ParallelSearch:
    """The first workspace holds the result. Every one must have been loaded with the position."""

    def __init__(self, workspaces: list[Workspace]) -> None:
        self._workspaces = workspaces
        self._pool = ThreadPoolExecutor(len(workspaces) - 1)

    def choose_move(self, seen: Snapshot) -> int:
        main, *helpers = searches = [workspace.search for workspace in self._workspaces]
        size = len(searches)
        if not max(open_root(search, seen.lines, seen.hole_streak) for search in searches):
            return 0
        for helper in helpers:
            helper.evaluator.budget.nodes = 0  # the root counts once
        if main.depth <= EXHAUSTIVE_DEPTH:
            self._all(lambda number: search_exhaustively(searches[number], number, size))
            for number, helper in enumerate(helpers, 1):
                share = slice(number, main.root.count, size)
                main.root.plan_scores[share] = helper.root.plan_scores[share]
                main.root.plan_moves[share] = helper.root.plan_moves[share]
        else:
            for search in searches:
                open_beam(search)
            for level in range(main.depth):
                self._extend(searches, level)
        main.evaluator.budget.nodes += sum(helper.evaluator.budget.nodes for helper in helpers)
        return best_move(main)

    def _extend(self, searches: list[Search], level: int) -> None:
        main, *helpers = searches
        self._all(lambda number: extend_beam(searches[number], main, level, number, len(searches)))
        for helper in helpers:
            merge_beams(main, helper)
        narrow_beam(main, level)

    def _all(self, work: Callable[[int], None]) -> None:
        others = [self._pool.submit(work, number) for number in range(1, len(self._workspaces))]
        try:
            work(0)
        finally:
            wait(others)  # even after an error, since the next search will use their memory
        for other in others:
            other.result()
