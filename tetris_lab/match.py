"""Who plays, under which rules, on which seeds."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from tetris_core.errors import whole_number
from tetris_core.randomizer import check_seed
from tetris_core.rules import ULTRA_PIECES, Rules
from tetris_core.strategy import Strategy

MAX_GAMES = 10_000_000
UNLIMITED = 1 << 62


@dataclass(frozen=True)
class Match:
    rules: Rules
    strategy: Strategy
    depth: int
    seed: int = 0
    max_pieces: int | None = None  # None: cap games that would run for ever. 0: never cap.
    straight_only: bool = False

    def __post_init__(self) -> None:
        check_seed(self.seed)
        self.strategy.search_depth(self.depth)
        if self.max_pieces is not None:
            whole_number("max-pieces", self.max_pieces, 0, UNLIMITED)

    @property
    def piece_limit(self) -> int:
        return min(self.max_pieces or UNLIMITED, ULTRA_PIECES if self.rules.mode == "ultra" else UNLIMITED)

    @property
    def node_cost(self) -> int:
        """Roughly how many times slower than usual this match scores a placement."""
        return 1

    def with_weights(self, weights: dict[str, float]) -> Self:
        return replace(self, strategy=self.strategy.with_weights(**weights))

    def settings(self) -> dict[str, Any]:
        """What a report needs to say for its run to be repeated."""
        rules = self.rules
        return {
            "strategy": self.strategy.name,
            "depth": self.depth,
            "rules": rules.name,
            "mode": rules.mode,
            "source": rules.source,
            "height": rules.height,
            "previews": rules.previews,
            "seed": self.seed,
            "max_pieces": self.max_pieces or None,
        }


class Task(NamedTuple):
    """Some of a match's games: the unit of work for a thread or a cluster."""

    match: Match
    first: int
    games: int
    node_limit: int = UNLIMITED


def check_games(games: int) -> int:
    return whole_number("games", games, 1, MAX_GAMES)
