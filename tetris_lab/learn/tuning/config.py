"""What a tuning run is to do. It is checked in full before any game is played."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from tetris_core.errors import InputError, unknown, whole_number
from tetris_core.rules import make_rules
from tetris_core.rules.options import MIN_HEIGHT
from tetris_core.strategy.value import check_weight
from tetris_core.translation import join_sentences, tr, translatable
from tetris_kernels.host.edits import edits_for
from tetris_lab.measure.spec import PACE, BenchSpec, check_games, check_objective
from tetris_play.agents.config import AgentConfig
from tetris_play.agents.titles import EDITED_CODE

DEFAULT_FEATURES = (
    *("landing_height", "eroded_cells", "row_transitions", "column_transitions", "holes", "wells"),
    *("hole_depth", "rows_with_holes", "diversity"),
)
# Population, generations, and games for each candidate.
METHODS = {"cmaes": (40, 80, 16), "cem": (100, 40, 8), "ga": (50, 100, 8)}
METHOD_TITLES = {
    "cmaes": translatable("CMA-ES"),
    "cem": translatable("Noisy cross-entropy"),
    "ga": translatable("Genetic algorithm"),
}
MUTATION = 0.2  # the genetic algorithm's usual chance for each weight of a child
_RESEARCH_CAP = 100_000
_STEERED_CAP = 2000
_POINTS_CAP = 300


@dataclass(frozen=True)
class TuningConfig:
    spec: BenchSpec  # its strategy is the starting point
    features: Sequence[str]
    method: str
    objective: str
    population: int
    generations: int
    games: int
    final_games: int
    spread: float
    mutation: float | None = None

    def __post_init__(self) -> None:
        for feature in self.features:
            check_weight(feature, 0.0, self.spec.strategy.own_features)
        if not self.features or len(set(self.features)) < len(self.features):
            raise InputError(tr("name each feature to tune once, such as: --features holes,bumpiness"))
        check_objective(self.objective, self.spec)
        whole_number("population", self.population, 4, 10_000)
        whole_number("generations", self.generations, 1, 100_000)
        check_games(self.games)
        whole_number("final-games", self.final_games, 1, 1_000_000)
        if not 0 < self.spread <= 100:
            raise InputError(tr("spread must be above 0 and at most 100, not {spread}", spread=self.spread))
        if self.mutation is not None and self.method != "ga":
            raise InputError(tr("only the genetic algorithm has a mutation rate; add --method ga"))
        if not 0 <= (self.mutation or 0) <= 1:
            raise InputError(tr("mutation must be from 0 to 1, not {mutation}", mutation=self.mutation))

    @property
    def method_options(self) -> dict[str, float]:
        """Those that differ from the method's own."""
        return {} if self.mutation is None or self.mutation == MUTATION else {"mutation": self.mutation}

    @property
    def player(self) -> AgentConfig:
        """The start, with a weight for every feature that is tuned."""
        weights = dict.fromkeys(self.features, 0.0) | dict(self.spec.strategy.weights)
        return self.spec.with_weights(weights).player

    def identity(self) -> dict[str, Any]:
        """What a checkpoint must share with this run. More generations may be asked for."""
        strategy = self.spec.strategy
        start = {"start": dict(strategy.weights), "escape": strategy.escape, "drift": strategy.drift}
        own = {name: getattr(self, name) for name in ("method", "objective", "population", "games", "spread")}
        game = self.spec.settings() | {"straight_only": self.spec.player.straight_only}
        del game["strategy"]
        edits = edits_for(self.player.strategy) if self.player.code_mark == EDITED_CODE else None
        return (
            game
            | start
            | own
            | {
                "features": list(self.features),
                "edited_code": edits,
                "mutation": self.method_options.get("mutation"),
            }
        )


def method_sizes(method: str, *chosen: int | None) -> list[int]:
    if method not in METHODS:
        raise InputError(unknown(tr("method"), method, METHODS))
    return [usual if own is None else own for own, usual in zip(chosen, METHODS[method], strict=True)]


def made_finite(spec: BenchSpec, objective: str) -> tuple[BenchSpec, str]:
    """Return a spec whose games end, as a good player's on a tall well do not, and a note on the change."""
    if spec.max_pieces is not None or spec.has_line_cap:
        return spec, ""
    rules = spec.rules
    cap = _POINTS_CAP
    notes = []
    if rules.rule_set.frames:  # its well has one height, and its speed soon ends most games
        cap = _STEERED_CAP
    elif objective in ("lines", PACE):
        cap = _STEERED_CAP if rules.rule_set.steered else _RESEARCH_CAP
        low = MIN_HEIGHT if rules.rule_set.steered else 10 if spec.player.depth == 1 else 5
        if rules.height > low and rules.game_mode.is_endless:
            notes.append(
                tr(
                    "Games at height {height} would hardly end, so this tunes on a well {low} high.",
                    height=rules.height,
                    low=low,
                )
            )
            rules = make_rules(rules, height=low)
    notes.append(
        tr(
            "Games are capped at {cap:,} pieces. Give --max-pieces to set the cap and keep your height.",
            cap=cap,
        )
    )
    return replace(spec, rules=rules, max_pieces=cap), join_sentences(notes)
