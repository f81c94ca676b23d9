"""For each kind of network: the games that it learns from, and the test of its progress."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tetris_core.game.outcomes import COLUMN
from tetris_core.rules import make_rules
from tetris_core.rules.options import MAX_HEIGHT
from tetris_core.rules.pieces import ROWS, Piece
from tetris_core.rules.randomizers import ALL_PIECES
from tetris_core.strategy.network_kinds import ATTACK, DIG, KNOWN_PREVIEWS, LEAGUE, MANY_TO_COME, RISK
from tetris_core.translation import translatable
from tetris_kernels.host.kernel_game import KernelGame
from tetris_kernels.host.networks import layers_of, rounded_for_play, write_layers
from tetris_kernels.learning import risk_games
from tetris_kernels.learning.learner import Learner
from tetris_kernels.specialization import kernels_for
from tetris_lab.learn.training_config import STAGES, TrainingConfig
from tetris_lab.measure import statistics
from tetris_lab.measure.spec import BenchSpec, Task
from tetris_play.agents.config import AgentConfig

_TEST_NODES_PER_STEP = 10  # testing takes about a twentieth of the time
_TEST_GAMES = 2000
_FIRST_TEST_GAME = 1 << 48  # far above any game that `bench` plays


class RiskSelfPlay:
    """The games of a risk network, whose targets come from every drop of every piece."""

    figure = "lines_per_death"  # the entry of a point of the curve that shows the progress
    progress_text = translatable("{steps:,} steps, {figure:,.0f} lines a death")

    def __init__(self, config: TrainingConfig, learner: Learner) -> None:
        self._config = config
        self._test_game = KernelGame()
        self._games = risk_games.RiskGames()
        self._games.height = config.height
        self._games.rising = round(config.scenario.rising * risk_games.GAMES)
        self._games.taller = round(config.scenario.taller * risk_games.GAMES)
        self._games.discount = config.discount
        self.network = self._games.network
        learner.updates = 3
        learner.largest_error = 1.0

    def train(self, learner: Learner, steps: int) -> None:
        risk_games.train_risk(learner, self._games, steps)

    def test(self) -> dict[str, Any]:
        """Play at depth 1 for a fixed amount of work, and return the figures of a point of the curve."""
        config = self._config
        rules = make_rules("research", height=config.height)
        spec = BenchSpec(rules, AgentConfig(config.scenario.player, 1), config.seed, 0)
        self._test_game.prepare(rules, spec.player.search_settings)
        playing = self._test_game.workspace.search.evaluator.networks.risk
        write_layers(playing, rounded_for_play(RISK, layers_of(self.network, RISK)))
        playing.height = config.height
        task = Task(spec, _FIRST_TEST_GAME, _TEST_GAMES, config.steps // STAGES * _TEST_NODES_PER_STEP)
        outcomes = task.play_in(self._test_game)
        lines = int(outcomes[:, COLUMN.lines].sum())
        deaths = int(outcomes[:, COLUMN.died].sum())
        rate = statistics.per_death(lines, deaths)
        interval = [rate.low, rate.high]
        return {"lines": lines, "deaths": deaths, self.figure: rate.value or rate.low, "ci95": interval}

    def arrays(self) -> dict[str, Any]:
        """Return the state of the games, which a checkpoint reads and writes in place."""
        return {"boards": self._games.boards["columns"], "heights": self._games.heights}

    def is_in_range(self) -> bool:
        """Return whether the kernels can safely index with that state."""
        return bool(np.isin(self._games.heights, range(MAX_HEIGHT + 1)).all())


class _Recipe(NamedTuple):
    """What differs between learning to attack and learning to dig."""

    mode: str
    largest_error: float
    gained: str  # what the best plans achieve
    figure: str
    ratio: tuple[str, str]  # the two counts whose quotient is that figure
    progress_text: str


_RECIPES = {
    ATTACK.role: _Recipe(
        mode="marathon",
        largest_error=2.0,
        gained="attack",
        figure="attack_per_piece",
        ratio=("attack", "pieces"),
        progress_text=translatable("{steps:,} steps, {figure:.2f} attack a piece"),
    ),
    DIG.role: _Recipe(
        mode="cheese",
        largest_error=1.0,
        gained="rows",
        figure="pieces_per_row",
        ratio=("pieces", "rows"),
        progress_text=translatable("{steps:,} steps, {figure:.2f} pieces a row"),
    ),
}


class BeamSelfPlay:
    """The games of an attack or a dig network, whose targets come from a beam search that uses it."""

    def __init__(self, config: TrainingConfig, learner: Learner) -> None:
        kind = config.scenario.kind
        self._recipe = recipe = _RECIPES[kind.role]
        self.figure = recipe.figure
        self.progress_text = recipe.progress_text
        rules = make_rules(config.scenario.rules, mode=recipe.mode, height=config.height)
        blank = config.strategy({name: np.zeros(shape) for name, shape in kind.shapes.items()}, kind)
        # Exposure makes play wary. In a target it would count the same danger twice.
        blank = replace(
            blank, weights={name: each for name, each in blank.weights.items() if name != "exposure"}
        )
        self._train = getattr(kernels_for(rules, config.scenario.games), f"train_{kind.role.name}")
        self._longest_chain = kernels_for(rules, "movegen.constants").LONGEST_BACK_TO_BACK
        planning = kernels_for(rules, "learning.planning")
        host = kernels_for(rules, "host.workspace")
        workspace = host.Workspace()
        # One level more than is searched, so that the beam is left holding the plans' last positions.
        workspace.configure(host.SearchSetup(rules, blank, config.depth + 1, beam=config.beam))
        self._search = workspace.search
        self._games = planning.PlanningGames()
        self._games.attacked = round(config.scenario.attacked * planning.GAMES)
        self._games.previews = KNOWN_PREVIEWS if kind is LEAGUE else 0
        opponent = config.scenario.opponent
        self._games.attack_sizes[:] = opponent.sizes
        self._games.attack_chance = opponent.rows_a_piece / float(np.mean(opponent.sizes))
        self._games.unannounced = opponent.unannounced
        self._games.hole_change = opponent.hole_change
        self._games.scale = workspace.scale
        self._games.discount = config.discount
        self.network = getattr(self._search.evaluator.networks, kind.role.name)
        learner.updates = 4
        learner.largest_error = recipe.largest_error

    def train(self, learner: Learner, steps: int) -> None:
        self._train(learner, self._games, self._search, steps)

    def test(self) -> dict[str, Any]:
        """Return what the best plans of the training games have achieved since the last test."""
        counts = dict(zip(("pieces", self._recipe.gained, "deaths"), self._games.tally.tolist(), strict=True))
        self._games.tally[:] = 0
        dividend, divisor = self._recipe.ratio
        return counts | {self.figure: counts[dividend] / max(counts[divisor], 1)}

    def arrays(self) -> dict[str, Any]:
        evaluator = self._search.evaluator
        counts_garbage = evaluator.digs or evaluator.bonuses.garbage_bonus
        unused = (
            "lines",
            "frame",
            "reaction",
            *(() if counts_garbage else ("garbage_rows", "garbage_to_come")),
        )
        fields = [name for name in self._games.positions.dtype.names if name not in unused]
        return {name: self._games.positions[name] for name in fields} | {"tally": self._games.tally}

    def is_in_range(self) -> bool:
        limits = {"hold": len(Piece), "bag": ALL_PIECES, "combo": 1000, "incoming": 1000, "risen": 1000}
        limits |= {"start": 0, "garbage_rows": ROWS, "garbage_to_come": MANY_TO_COME}
        limits |= {"queue": 8**self._games.previews - 1, "back_to_back": self._longest_chain}
        positions = self._games.positions
        return all(
            0 <= positions[name].min() <= positions[name].max() <= most for name, most in limits.items()
        )
