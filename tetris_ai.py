"""The AI: try every placement of the current piece with every placement of the next, and keep the best.

`search_plans` is that search. It is compiled, and the window and the lab both run it.
"""

import logging
from collections.abc import Iterator

from tetris_core.decision import Candidate, Decision, Navigator
from tetris_core.errors import IllegalMoveError, whole_number
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.search import SearchSettings
from tetris_core.strategy.limits import DEFAULT_STRATEGY
from tetris_core.strategy.reading import StrategyLike, load_strategy
from tetris_kernels.host.compiled_search import CompiledSearch
from tetris_model import BoardData

__all__ = ["TetrisAI"]

log = logging.getLogger("tetris_ai")


class TetrisAI:
    """Chooses moves for a game. It sees only what a player sees, and never changes the model."""

    def __init__(
        self,
        model: BoardData,
        strategy: StrategyLike = DEFAULT_STRATEGY,
        depth: int | None = None,
        *,
        straight_only: bool = False,
        beam: int | None = None,
        threads: int = 1,
        cache: bool = True,
    ) -> None:
        self.model = model
        self.strategy = load_strategy(strategy)
        self.depth, self.beam = self.strategy.search_depth(depth), self.strategy.beam_width(beam)
        self.straight_only, self.cache = straight_only, cache
        self._backend = CompiledSearch(whole_number("threads", threads, 1, 256))

    def next_move(self) -> tuple[int, int] | None:
        """The (rotation, x) of the best straight drop without hold; None if there is none."""
        seen, settings = self.model.snapshot(), self._settings(straight=True)
        if log.isEnabledFor(logging.DEBUG):
            _logged(self._backend.decide(seen, settings))
        step = self._backend.best_step(seen, settings)
        return (step.placement.rotation, step.placement.x) if step else None

    def decide(self, snapshot: Snapshot | None = None) -> Decision:
        """Rank and explain every legal placement, in the model's position or in a snapshot."""
        return _logged(
            self._backend.decide(snapshot or self.model.snapshot(), self._settings(self.straight_only))
        )

    def judge(self, step: Step, snapshot: Snapshot | None = None) -> Candidate:
        """Score and explain one legal move, with the whole search spent on what follows it."""
        seen = snapshot or self.model.snapshot()
        if Navigator(seen).keys(step) is None:
            raise IllegalMoveError(
                f"the {step.placement.piece.name} cannot lock on {list(step.placement.cells)}"
            )
        return self._backend.decide(seen, self._settings(self.straight_only), only=step).candidates[0]

    def deepen(
        self, snapshot: Snapshot | None = None, *, seconds: float | None = None, nodes: int | None = None
    ) -> Iterator[Decision]:
        """Ever deeper decisions, until `depth` or a budget is reached. Depth 2 always finishes."""
        seen = snapshot or self.model.snapshot()
        return map(_logged, self._backend.deepen(seen, self._settings(self.straight_only), seconds, nodes))

    def cancel(self) -> None:
        """From any thread: searches raise SearchCancelledError, from now until `resume`."""
        self._backend.cancel()

    def resume(self) -> None:
        self._backend.resume()

    def _settings(self, straight: bool) -> SearchSettings:
        return SearchSettings(self.strategy, self.depth, straight, self.beam, self.cache)


def _logged(decision: Decision) -> Decision:
    if log.isEnabledFor(logging.DEBUG) and (best := decision.best):
        log.debug(
            "piece=%s move=(%d, %d) hold=%s score=%.3f candidates=%d features=%s",
            *(
                best.piece.name,
                best.rotation,
                best.x,
                best.hold,
                best.score,
                len(decision.candidates),
                best.features,
            ),
        )
    return decision
