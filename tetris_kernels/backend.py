"""The compiled search for positions under any rules. This module does not load numba."""

from collections.abc import Callable, Iterator
from functools import cache

from tetris_core.candidate import Candidate
from tetris_core.decision import Choice, Decision
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.player.position import MoveLister
from tetris_core.rules import Rules
from tetris_core.search import Commitment, SearchBackend, SearchSettings
from tetris_kernels.specialization import kernels_for


class KernelBackend:
    """Hands each position to a `CompiledSearch` whose kernels are specialised on its rules."""

    def __init__(self, rules: Rules, threads: int) -> None:
        self._threads = threads
        self._cancelled = False
        self._rules = rules
        self._search: SearchBackend = kernels_for(rules, "host.compiled_search").CompiledSearch(threads)

    def commit(self, blind: Snapshot, settings: SearchSettings) -> Commitment | None:
        return self._search_for(blind).commit(blind, settings)

    def best_step(self, seen: Snapshot, settings: SearchSettings) -> Step | None:
        return self._search_for(seen).best_step(seen, settings)

    def choose(
        self, seen: Snapshot, settings: SearchSettings, seconds: float | None, nodes: int | None
    ) -> Choice:
        return self._search_for(seen).choose(seen, settings, seconds, nodes)

    def decide(self, seen: Snapshot, settings: SearchSettings, only: Step | None = None) -> Decision:
        return self._search_for(seen).decide(seen, settings, only)

    def replies(self, candidate: Candidate, seen: Snapshot, settings: SearchSettings) -> list[Candidate]:
        return self._search_for(seen).replies(candidate, seen, settings)

    def deepen(
        self, seen: Snapshot, settings: SearchSettings, seconds: float | None, nodes: int | None
    ) -> Iterator[Decision]:
        return self._search_for(seen).deepen(seen, settings, seconds, nodes)

    def cancel(self) -> None:
        self._cancelled = True
        self._search.cancel()

    def resume(self) -> None:
        self._cancelled = False
        self._search.resume()

    def _search_for(self, seen: Snapshot) -> SearchBackend:
        if seen.rules is not self._rules:
            kind = kernels_for(seen.rules, "host.compiled_search").CompiledSearch
            if not isinstance(self._search, kind):
                self._search = kind(self._threads)
                if self._cancelled:
                    self._search.cancel()
            self._rules = seen.rules
        return self._search


def compiled_listers() -> Callable[[Snapshot, bool], MoveLister]:
    """What `PlayerSearch` takes to have the kernels list its moves, under any rules. It serves one thread."""
    for_rules = cache(lambda rules: kernels_for(rules, "host.move_lister").CompiledLister().lister_for)
    return lambda root, straight: for_rules(root.rules)(root, straight)
