"""What any search is asked, and how it answers. There is the plain one, its compiled twin, and a player's."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from tetris_core.candidate import Candidate
from tetris_core.decision import Choice, Decision
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.taps import Opening
from tetris_core.strategy.features import FEATURES
from tetris_core.strategy.limits import DEFAULT_BEAM
from tetris_core.strategy.value import Strategy
from tetris_core.translation import tr

PLAIN_DEPTH = 2


class SearchSettings(NamedTuple):
    strategy: Strategy
    depth: int
    straight: bool = False  # no hold, tucks or spins
    beam: int = DEFAULT_BEAM
    cache: bool = True


class Commitment(NamedTuple):
    """The opening that hands make before they may use the next piece."""

    opening: Opening
    first_plan: Step  # of that option's locks, the best on average while that piece is unknown


class SearchBackend(Protocol):
    """It serves one thread at a time, but any thread may cancel it."""

    def commit(self, blind: Snapshot, settings: SearchSettings) -> Commitment | None:
        """What the hands start on, in a position without the next piece. None if it is best to lock blind."""

    def best_step(self, seen: Snapshot, settings: SearchSettings) -> Step | None:
        """The best move, unexplained."""

    def choose(
        self, seen: Snapshot, settings: SearchSettings, seconds: float | None, nodes: int | None
    ) -> Choice:
        """Every move ranked, but not explained. A beam narrows to fit the budget."""

    def decide(self, seen: Snapshot, settings: SearchSettings, only: Step | None = None) -> Decision:
        """Every move ranked and explained, or `only` that one."""

    def replies(self, candidate: Candidate, seen: Snapshot, settings: SearchSettings) -> list[Candidate]:
        """The moves of `seen`, which follows the candidate, best first. Each is scored as a whole plan."""

    def deepen(
        self, seen: Snapshot, settings: SearchSettings, seconds: float | None, nodes: int | None
    ) -> Iterator[Decision]:
        """Ever deeper decisions, until the depth or a budget is reached. Depth 2 always finishes."""

    def cancel(self) -> None:
        """Searches raise SearchCancelledError, from now until `resume`."""

    def resume(self) -> None: ...


def plain_search_lacks(settings: SearchSettings) -> str:
    """Why the plain search cannot do this; empty if it can."""
    if any(name in FEATURES and not FEATURES[name].is_plain for name in settings.strategy.weights):
        return tr(
            "the plain search cannot run the network of {strategy}; "
            "choose a weighted strategy, or the compiled search",
            strategy=settings.strategy.name,
        )
    if settings.depth > PLAIN_DEPTH and not settings.strategy.code:
        return tr(
            "the plain search looks 1 or 2 pieces ahead, not {depth}; "
            "lower the depth, or use the compiled search",
            depth=settings.depth,
        )
    return ""
