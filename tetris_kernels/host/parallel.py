"""One search, led level by level from Python, so that threads can share it and a budget can narrow it.

The result is the same for any number of threads.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

from tetris_core.game.snapshot import Snapshot
from tetris_core.strategy.limits import EXHAUSTIVE_DEPTH
from tetris_kernels.host.allowance import BeamFit
from tetris_kernels.host.workspace import Workspace
from tetris_kernels.search.beam import extend_beam, merge_beams, narrow_beam, open_beam
from tetris_kernels.search.expectimax import search_exhaustively
from tetris_kernels.search.root import best_move, open_root
from tetris_kernels.search.visible_clear import offer_visible_clear


class ParallelSearch:
    """The first workspace holds the result. Every one must have been loaded with the position."""

    def __init__(self, workspaces: list[Workspace]) -> None:
        self._workspaces = workspaces
        self._pool = ThreadPoolExecutor(max(1, len(workspaces) - 1))  # its threads start when first used

    def choose_move(self, seen: Snapshot, fit: BeamFit | None = None) -> int:
        main, *helpers = workspaces = self._workspaces
        if not max(each.run(open_root, seen.lines, seen.hole_streak) for each in workspaces):
            return 0
        for helper in helpers:
            helper.budget.nodes = 0  # the root counts once
        if main.search.depth <= EXHAUSTIVE_DEPTH:
            self._search_exhaustively()
        else:
            self._search_beam(fit)
        main.budget.nodes = self._nodes()
        return best_move(main.search)

    def _nodes(self) -> int:
        return sum(workspace.budget.nodes for workspace in self._workspaces)

    def _search_exhaustively(self) -> None:
        main, *helpers = searches = [workspace.search for workspace in self._workspaces]
        size = len(searches)
        self._all(lambda number: search_exhaustively(searches[number], number, size))
        for number, helper in enumerate(helpers, 1):
            share = slice(number, main.root.count, size)
            main.root.plan_scores[share] = helper.root.plan_scores[share]
            main.root.plan_moves[share] = helper.root.plan_moves[share]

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
                    self._extend(level, run)
                for helper in helpers:
                    merge_beams(main, helper)
                narrow_beam(main, level)
            self._workspaces[0].run(offer_visible_clear)
        finally:
            for search in searches:
                search.beam.width = widest

    def _extend(self, level: int, plans: range) -> None:
        workspaces = self._workspaces
        main = workspaces[0].search
        main.beam.count = plans.stop
        self._all(
            lambda number: workspaces[number].run(
                extend_beam, main, level, plans.start + number, len(workspaces)
            )
        )

    def _all(self, work: Callable[[int], None]) -> None:
        others = [self._pool.submit(work, number) for number in range(1, len(self._workspaces))]
        try:
            work(0)
        finally:
            if others:
                wait(others)  # even after an error, since the next search will use their memory
        for other in others:
            other.result()
