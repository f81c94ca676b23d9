"""Who plays, under which rules, on which seeds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from numpy.typing import NDArray

from tetris_core.errors import InputError, unknown, whole_number
from tetris_core.game.outcomes import COLUMN, Outcomes
from tetris_core.game.prng import check_seed, game_seed
from tetris_core.rules import OPTIONS, Rules
from tetris_core.strategy.limits import EXHAUSTIVE_DEPTH
from tetris_core.strategy.value import Strategy
from tetris_core.translation import tr
from tetris_play.agents.config import AgentConfig
from tetris_play.tbp.rules import require_bot_rules

if TYPE_CHECKING:
    from tetris_kernels.host.kernel_game import KernelGame

OBJECTIVES = ("lines", "score", "attack")
PACE = "pace"  # the objective of a race: rows cleared for 100 pieces
MAX_GAMES = 10_000_000
UNLIMITED = 1 << 62


@dataclass(frozen=True)
class BenchSpec:
    rules: Rules
    player: AgentConfig
    seed: int = 0
    max_pieces: int | None = None  # None: cap games that would run for ever. 0: never cap.
    label: str = ""  # its name in a comparison, where two players may share one

    def __post_init__(self) -> None:
        check_seed(self.seed)
        if self.max_pieces is not None:
            whole_number("max-pieces", self.max_pieces, 0, UNLIMITED)
        if self.player.bot:
            require_bot_rules(self.rules)
        self.strategy.check_rules(self.rules)

    @property
    def strategy(self) -> Strategy:
        return self.player.strategy

    @property
    def name(self) -> str:
        return self.label or self.player.bare_name

    @property
    def piece_limit(self) -> int:
        return min(self.max_pieces or UNLIMITED, self.rules.game_mode.piece_limit or UNLIMITED)

    @property
    def has_line_cap(self) -> bool:
        """Whether the rules end every game, so that it needs no cap on pieces."""
        return self.rules.is_for_score and self.rules.line_goal > 0

    def with_strategy(self, **changes: Any) -> Self:
        return replace(self, player=replace(self.player, strategy=replace(self.strategy, **changes)))

    def with_weights(self, weights: Mapping[str, float], **changes: Any) -> Self:
        return self.with_strategy(weights={**self.strategy.weights, **weights}, **changes)

    def settings(self) -> dict[str, Any]:
        """What a report needs to say for its run to be repeated."""
        rules = self.rules
        player = self.player
        options = [(name, option) for name, option in OPTIONS.items() if rules.has_option(name)]
        return {
            "strategy": self.name,
            "depth": player.depth if player.has_depth else None,
            "beam": player.beam if player.depth > EXHAUSTIVE_DEPTH and player.has_depth else None,
            "node_budget": player.node_budget,
            "think_ms": player.think_ms if player.bot else None,
            "rules": rules.name,
            **{name: getattr(rules, name) for name, option in options if option.has_flag},
            "seed": self.seed,
            "max_pieces": self.max_pieces or None,
        }


class Task(NamedTuple):
    """Some of a spec's games: the unit of work for a thread or a cluster."""

    spec: BenchSpec
    first: int
    games: int
    node_limit: int = UNLIMITED

    def run(self, player: Any) -> Any:
        """Have a `TaskPlayer` play these games, and return their outcomes."""
        return player.play_task(self)

    def play_in(self, game: "KernelGame") -> Outcomes:
        spec = self.spec
        seeds = [game_seed(spec.seed, self.first + number) for number in range(self.games)]
        return game.play_series(
            spec.rules, spec.player.search_settings, seeds, spec.piece_limit, self.node_limit
        )


def check_games(games: int) -> int:
    return whole_number("games", games, 1, MAX_GAMES)


def usual_objective(rules: Rules) -> str:
    """Lines, unless the rules fix how many there are to clear: then pace in a race, and score on the NES."""
    if rules.game_mode.is_race:
        return PACE
    return "score" if rules.is_for_score else "lines"


def objective_values(objective: str, rules: Rules, outcomes: Outcomes) -> NDArray[Any]:
    """What each game is worth. A race that is not finished has no pace, so giving up cannot pay."""
    if objective != PACE:
        return outcomes[:, getattr(COLUMN, objective)]
    rows = outcomes[:, COLUMN.finished] * (rules.garbage_goal or rules.game_mode.lines)
    paces: NDArray[Any] = 100 * rows / outcomes[:, COLUMN.pieces].clip(min=1)
    return paces


def check_objective(objective: str, spec: BenchSpec) -> None:
    if objective not in (*OBJECTIVES, PACE):
        raise InputError(unknown(tr("objective"), objective, (*OBJECTIVES, PACE)))
    if objective == PACE and not spec.rules.game_mode.is_race:
        raise InputError(tr("pace exists only in a race, such as --mode sprint or --mode cheese"))
    if objective == "attack" and not spec.rules.rule_set.attack:
        raise InputError(tr("attack exists only under modern rules; add --rules modern"))
