"""For each kind of network: the games that teach it, and the test of its progress."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from tetris_core.game.outcomes import COLUMN
from tetris_core.rules import Rules, make_rules
from tetris_core.rules.options import MAX_HEIGHT
from tetris_core.rules.pieces import ROWS, Piece
from tetris_core.rules.randomizers import ALL_PIECES
from tetris_core.strategy.network import Contents, pack_network
from tetris_core.strategy.network_kinds import (
    ATTACK,
    BIAS_WEIGHTS,
    DIG,
    FORMAT_1_RISK,
    MANY_TO_COME,
    RISK,
    AttackInputs,
    DigInputs,
    Input,
    NetworkKind,
    RiskInputs,
)
from tetris_core.translation import tr
from tetris_kernels.evaluate.network import NetworkBuffers
from tetris_kernels.host.kernel_game import KernelGame
from tetris_kernels.host.networks import copy_for_play
from tetris_kernels.host.workspace import SearchSetup, Workspace
from tetris_kernels.learning.attack_games import AttackGames, train_attack
from tetris_kernels.learning.dig_games import DigGames, train_dig
from tetris_kernels.learning.learner import MOST_MEMORIES, Learner
from tetris_kernels.learning.planning import GAMES
from tetris_kernels.learning.risk_games import GAMES as RISK_GAMES
from tetris_kernels.learning.risk_games import RiskGames, train_risk
from tetris_kernels.movegen.position import Position
from tetris_lab.learn.training_config import STAGES, TrainingConfig
from tetris_lab.measure import statistics
from tetris_lab.measure.spec import BenchSpec, Task
from tetris_play.agents.config import AgentConfig

_TEST_NODES_PER_STEP = 10  # testing takes about a twentieth of the time
_MEMORIES = 1 << 13  # with a larger memory, values spread several times more slowly
_FIRST_RISK = -6.4
_TEST_GAMES = 2000
_FIRST_TEST_GAME = 1 << 48  # far above any game that `bench` plays
# What a checkpoint holds of each game's position.
_DIG_FIELDS = Position.dtype.names or ()
_ATTACK_FIELDS = tuple(name for name in _DIG_FIELDS if name not in ("garbage_rows", "garbage_to_come"))


class Course(Protocol):
    network: NetworkBuffers

    def adjust_first_weights(self, weights: dict[str, Any]) -> None:
        """They are random as they come."""

    def train(self, steps: int) -> None: ...

    def test(self) -> dict[str, Any]:
        """The figures of a point of the curve."""

    def progress_text(self, steps: int, point: dict[str, Any]) -> str: ...

    def arrays(self) -> dict[str, Any]:
        """The state of the games, which a checkpoint reads and writes in place."""

    def is_in_range(self) -> bool:
        """Whether the kernels can safely index with that state."""


class RiskCourse:
    def __init__(self, config: TrainingConfig, learner: Learner) -> None:
        self._config = config
        self._learner = learner
        self._test_game = KernelGame()
        self._games = RiskGames()
        self._games.height = config.height
        self._games.rising = round(config.aim.rising * RISK_GAMES)
        self._games.taller = round(config.aim.taller * RISK_GAMES)
        self._games.discount = config.discount
        self.network = self._games.network
        learner.memories = _MEMORIES
        learner.updates = 3
        learner.largest_error = 1.0

    def adjust_first_weights(self, weights: dict[str, Any]) -> None:
        space = RiskInputs().space
        _keep_only_random(weights, space)
        # Danger spreads back from a death far sooner than safety seeps in.
        weights["output"][-BIAS_WEIGHTS:] = _FIRST_RISK / BIAS_WEIGHTS
        if "bound" in weights:
            weights["bound"][: space.values] = _FIRST_RISK - 1

    def train(self, steps: int) -> None:
        train_risk(self._learner, self._games, steps)

    def test(self) -> dict[str, Any]:
        """Play for a fixed amount of work, at depth 1."""
        config = self._config
        rules = make_rules("research", height=config.height)
        spec = BenchSpec(rules, AgentConfig(config.aim.player, 1), config.seed, 0)
        game = self._test_game
        game.prepare(rules, spec.player.search_settings)
        copy_for_play(self.network, game.workspace.search.evaluator.networks.risk, config.height)
        task = Task(spec, _FIRST_TEST_GAME, _TEST_GAMES, config.steps // STAGES * _TEST_NODES_PER_STEP)
        outcomes = task.play_in(game)
        lines = int(outcomes[:, COLUMN.lines].sum())
        deaths = int(outcomes[:, COLUMN.died].sum())
        rate = statistics.per_death(lines, deaths)
        return {
            "lines": lines,
            "deaths": deaths,
            "lines_per_death": rate.value or rate.low,
            "ci95": [rate.low, rate.high],
        }

    def progress_text(self, steps: int, point: dict[str, Any]) -> str:
        return tr("{steps:,} steps, {lines:,.0f} lines a death", steps=steps, lines=point["lines_per_death"])

    def arrays(self) -> dict[str, Any]:
        return {"boards": self._games.boards["columns"], "heights": self._games.heights}

    def is_in_range(self) -> bool:
        return bool(np.isin(self._games.heights, range(MAX_HEIGHT + 1)).all())


class Format1RiskCourse(RiskCourse):
    def __init__(self, config: TrainingConfig, learner: Learner) -> None:
        super().__init__(config, learner)
        learner.memories = MOST_MEMORIES  # as its checkpoints have


def _workspace_for(config: TrainingConfig, rules: Rules) -> Workspace:
    """The search that gives the targets. The network in it is the one that learns."""
    kind = config.aim.kind
    blank = {name: np.zeros(shape, np.float32) for name, shape in kind.shapes.items()}
    network = pack_network(Contents(kind, config.height, config.discount, blank))
    workspace = Workspace()
    # One level more than is searched, so that the beam is left holding the plans' last positions.
    workspace.configure(
        SearchSetup(rules, replace(config.aim.player, network=network), config.depth + 1, beam=config.beam)
    )
    return workspace


def _keep_only_random(weights: dict[str, Any], first: Input) -> None:
    """A pattern that is seldom met should add nothing, so only the first input's rows start at random."""
    weights["first"][first.values * first.copies :] = 0
    weights["first"] *= 2


def _arrays_of(games: AttackGames | DigGames, fields: tuple[str, ...]) -> dict[str, Any]:
    return {name: games.positions[name] for name in fields} | {"tally": games.tally}


def _is_in_range(positions: Any) -> bool:
    limits = {"hold": len(Piece), "bag": ALL_PIECES, "combo": 1000, "incoming": 1000, "risen": 1000}
    limits |= {"queue": 0, "start": 0, "garbage_rows": ROWS, "garbage_to_come": MANY_TO_COME}
    return all(np.isin(positions[name], range(limit + 1)).all() for name, limit in limits.items())


class AttackCourse:
    def __init__(self, config: TrainingConfig, learner: Learner) -> None:
        workspace = _workspace_for(config, make_rules("modern", height=config.height))
        self._search = workspace.search
        self._learner = learner
        self._games = AttackGames()
        self._games.attacked = round(config.aim.attacked * GAMES)
        self._games.scale = workspace.scale
        self.network = self._search.evaluator.networks.attack
        learner.memories = _MEMORIES
        learner.updates = 4
        learner.largest_error = 2.0

    def adjust_first_weights(self, weights: dict[str, Any]) -> None:
        _keep_only_random(weights, AttackInputs().column)

    def train(self, steps: int) -> None:
        train_attack(self._learner, self._games, self._search, steps)

    def test(self) -> dict[str, Any]:
        """What the best plans of the training games achieved, since the last test."""
        pieces, attack, deaths = self._games.tally.tolist()
        self._games.tally[:] = 0
        return {
            "pieces": pieces,
            "attack": attack,
            "deaths": deaths,
            "attack_per_piece": attack / max(pieces, 1),
        }

    def progress_text(self, steps: int, point: dict[str, Any]) -> str:
        return tr(
            "{steps:,} steps, {attack:.2f} attack a piece", steps=steps, attack=point["attack_per_piece"]
        )

    def arrays(self) -> dict[str, Any]:
        return _arrays_of(self._games, _ATTACK_FIELDS)

    def is_in_range(self) -> bool:
        return _is_in_range(self._games.positions)


class DigCourse:
    def __init__(self, config: TrainingConfig, learner: Learner) -> None:
        workspace = _workspace_for(config, make_rules("modern", mode="cheese", height=config.height))
        self._search = workspace.search
        self._learner = learner
        self._games = DigGames()
        self._games.scale = workspace.scale
        self._games.discount = config.discount
        self.network = self._search.evaluator.networks.dig
        learner.memories = _MEMORIES
        learner.updates = 4
        learner.largest_error = 1.0

    def adjust_first_weights(self, weights: dict[str, Any]) -> None:
        _keep_only_random(weights, DigInputs().column)

    def train(self, steps: int) -> None:
        train_dig(self._learner, self._games, self._search, steps)

    def test(self) -> dict[str, Any]:
        """What the best plans of the training games achieved, since the last test."""
        pieces, rows, deaths = self._games.tally.tolist()
        self._games.tally[:] = 0
        return {"pieces": pieces, "rows": rows, "deaths": deaths, "pieces_per_row": pieces / max(rows, 1)}

    def progress_text(self, steps: int, point: dict[str, Any]) -> str:
        return tr("{steps:,} steps, {pieces:.2f} pieces a row", steps=steps, pieces=point["pieces_per_row"])

    def arrays(self) -> dict[str, Any]:
        return _arrays_of(self._games, _DIG_FIELDS)

    def is_in_range(self) -> bool:
        return _is_in_range(self._games.positions)


COURSES: dict[NetworkKind, Callable[[TrainingConfig, Learner], Course]] = {
    RISK: RiskCourse,
    FORMAT_1_RISK: Format1RiskCourse,
    ATTACK: AttackCourse,
    DIG: DigCourse,
}
