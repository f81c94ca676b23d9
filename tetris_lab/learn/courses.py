"""For each kind of network: the games that teach it, and the test of its progress."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from tetris_core.game.outcomes import COLUMN
from tetris_core.game.pieces import Piece
from tetris_core.game.randomizer import ALL_PIECES
from tetris_core.rules import MAX_HEIGHT, make_rules
from tetris_core.strategy.network import Contents, pack_network
from tetris_core.strategy.network_kinds import ATTACK, RISK, AttackInputs, NetworkKind
from tetris_core.strategy.value import Strategy
from tetris_core.translation import tr
from tetris_kernels.evaluate.network import NetworkBuffers
from tetris_kernels.host.kernel_game import KernelGame
from tetris_kernels.host.workspace import Setup, Workspace
from tetris_lab.kernels import attack_games
from tetris_lab.kernels.learning import MOST_MEMORIES, Learner
from tetris_lab.kernels.risk_games import RiskGames, train_risk
from tetris_lab.learn.training_config import STAGES, TrainingConfig
from tetris_lab.measure import statistics
from tetris_lab.measure.spec import BenchSpec, Task
from tetris_play.agents.config import AgentConfig

_TEST_NODES_PER_STEP = 10  # testing takes about a twentieth of the time
_TEST_GAMES = 2000
_FIRST_TEST_GAME = 1 << 48  # far above any game that `bench` plays


class Course(Protocol):
    network: NetworkBuffers

    def adjust_first_weights(self, weights: dict[str, Any]) -> None:
        """They are random as they come."""

    def train(self, steps: int) -> None: ...

    def test(self, strategy: Callable[[], Strategy]) -> dict[str, Any]:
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
        self._games = RiskGames()
        self._games.height = config.height
        self._games.discount = config.discount
        self.network = self._games.network
        learner.memories = MOST_MEMORIES
        learner.updates = 3
        learner.largest_error = 1.0

    def adjust_first_weights(self, weights: dict[str, Any]) -> None:
        weights["output"][-16:] = -0.4  # danger spreads back from a death far sooner than safety seeps in

    def train(self, steps: int) -> None:
        train_risk(self._learner, self._games, steps)

    def test(self, strategy: Callable[[], Strategy]) -> dict[str, Any]:
        """Play for a fixed amount of work, at depth 1."""
        config = self._config
        spec = BenchSpec(
            make_rules("research", height=config.height), AgentConfig(strategy(), 1), config.seed, 0
        )
        task = Task(spec, _FIRST_TEST_GAME, _TEST_GAMES, config.steps // STAGES * _TEST_NODES_PER_STEP)
        outcomes = task.play_in(KernelGame())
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


class AttackCourse:
    def __init__(self, config: TrainingConfig, learner: Learner) -> None:
        blank = {name: np.zeros(shape, np.float32) for name, shape in ATTACK.shapes.items()}
        network = pack_network(Contents(ATTACK, config.height, config.discount, blank))
        rules = make_rules("modern", height=config.height)
        workspace = Workspace()
        # One level more than is searched, so that the beam is left holding the plans' last positions.
        workspace.configure(
            Setup(rules, replace(config.aim.player, network=network), config.depth + 1, beam=config.beam)
        )
        self._search = workspace.search
        self._learner = learner
        self._games = attack_games.AttackGames()
        self._games.attacked = round(config.aim.attacked * attack_games.GAMES)
        self._games.scale = workspace.scale
        self.network = self._search.evaluator.networks.attack
        learner.memories = 1 << 13  # with a larger memory, values spread several times more slowly
        learner.updates = 4
        learner.largest_error = 2.0

    def adjust_first_weights(self, weights: dict[str, Any]) -> None:
        """A pattern that is seldom met should add nothing, so only the columns' rows start at random."""
        column = AttackInputs().column
        weights["first"][column.values * column.copies :] = 0
        weights["first"] *= 2

    def train(self, steps: int) -> None:
        attack_games.train_attack(self._learner, self._games, self._search, steps)

    def test(self, strategy: Callable[[], Strategy]) -> dict[str, Any]:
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
        positions = self._games.positions
        return {name: positions[name] for name in positions.dtype.names} | {"tally": self._games.tally}

    def is_in_range(self) -> bool:
        limits = {"hold": len(Piece), "bag": ALL_PIECES, "combo": 1000, "incoming": 1000, "risen": 1000}
        limits |= {"queue": 0, "start": 0}
        positions = self._games.positions
        return all(np.isin(positions[name], range(limit + 1)).all() for name, limit in limits.items())


COURSES: dict[NetworkKind, Callable[[TrainingConfig, Learner], Course]] = {
    RISK: RiskCourse,
    ATTACK: AttackCourse,
}
