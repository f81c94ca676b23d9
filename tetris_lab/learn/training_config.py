"""What a network can be trained for, and the settings of one run. This module does not load numba."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tetris_core.errors import InputError, unknown, whole_number
from tetris_core.game.prng import check_seed
from tetris_core.rules.options import MAX_HEIGHT, MIN_HEIGHT
from tetris_core.strategy.limits import MAX_BEAM, MAX_DEPTH
from tetris_core.strategy.network import Network, read_npz
from tetris_core.strategy.network_kinds import ATTACK, DEATH_COST, DIG, DIG_PAR, RISK, NetworkKind
from tetris_core.strategy.value import Strategy
from tetris_core.system.files import MEGABYTE, read_bytes
from tetris_core.translation import tr
from tetris_lab.learn import checkpoints

STAGES = 20  # each ends with a point of the curve
DEFAULT_GOAL = "record"
_CHECKPOINT_BYTES = 64 * MEGABYTE


@dataclass(frozen=True)
class TrainingGoal:
    kind: NetworkKind
    player: Strategy  # that plays by the network
    bench_flags: str
    defaults: dict[str, Any] = field(default_factory=dict)  # where they are not those of TrainingConfig
    attacked: float = 0.0  # the share of the games that an opponent sends garbage to
    rising: float = 0.0  # the share that have garbage rising in a tall well, as in Survival
    taller: float = 0.0  # the share in wells of other heights


_SURVIVOR = Strategy("trained", {"risk": -1.0})
_ATTACK_WEIGHTS = {"attack": 1.0, "tempo": 1.0, "expected_attack": 1.0, "death_chance": -DEATH_COST}
_ATTACKER = Strategy("trained", _ATTACK_WEIGHTS, depth=6, beam=100)
_SEARCH_DEFAULTS = {"steps": 1_000_000, "height": 20, "discount": 0.97, "depth": 2, "beam": 3}
_DIG_WEIGHTS = {"pieces_used": -1.0, "garbage_left": -DIG_PAR, "extra_pieces": -1.0}
_DIGGER = Strategy("trained", _DIG_WEIGHTS, depth=6, beam=100)

GOALS = {
    "survive": TrainingGoal(RISK, _SURVIVOR, "--depth 1", rising=0.11, taller=0.14),
    "record": TrainingGoal(RISK, _SURVIVOR, "--depth 1"),
    "tall": TrainingGoal(RISK, _SURVIVOR, "--depth 1", taller=0.75),
    "rising": TrainingGoal(RISK, _SURVIVOR, "--depth 1 --mode survival", rising=1.0),
    "versus": TrainingGoal(ATTACK, _ATTACKER, "--rules modern", _SEARCH_DEFAULTS, attacked=1.0),
    "attack": TrainingGoal(ATTACK, _ATTACKER, "--rules modern", _SEARCH_DEFAULTS, attacked=0.06),
    "dig": TrainingGoal(DIG, _DIGGER, "--rules modern --mode cheese", _SEARCH_DEFAULTS),
}


@dataclass(frozen=True)
class TrainingConfig:
    steps: int = 5_000_000
    height: int = 10
    discount: float = 0.99
    seed: int = 0
    goal: str = DEFAULT_GOAL
    rate: float = 8e-4
    depth: int = 1  # of the search that gives each target
    beam: int = 1
    start: Network | None = None

    def __post_init__(self) -> None:
        whole_number("steps", self.steps, STAGES, 1 << 48)
        whole_number("height", self.height, MIN_HEIGHT, MAX_HEIGHT)
        whole_number("depth", self.depth, 1, MAX_DEPTH - 1)
        whole_number("beam", self.beam, 1, MAX_BEAM)
        check_seed(self.seed)
        if not 0.5 <= self.discount < 1:
            raise InputError(
                tr("discount must be at least 0.5 and below 1, not {value}", value=self.discount)
            )
        if not 0 < self.rate <= 0.01:
            raise InputError(tr("rate must be above 0 and at most 0.01, not {value}", value=self.rate))
        if "depth" not in self.aim.defaults and (self.depth, self.beam) != (1, 1):
            raise InputError(tr("the goal {goal} takes no depth and no beam", goal=self.goal))
        if self.start and self.start.role != self.aim.kind.role:
            raise InputError(
                tr(
                    "{path} is not the kind of network that {goal} trains",
                    path=self.start.path,
                    goal=self.goal,
                )
            )

    @property
    def aim(self) -> TrainingGoal:
        return _goal_named(self.goal)

    @property
    def settings(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "start"}

    @property
    def flags(self) -> str:
        start = {"start": Path(self.start.path).name} if self.start else {}
        return " ".join(f"--{name} {value}" for name, value in (self.settings | start).items())


def _goal_named(name: str) -> TrainingGoal:
    if name not in GOALS:
        raise InputError(unknown(tr("goal"), name, GOALS))
    return GOALS[name]


def default_goal(checkpoint: Path) -> str:
    """The goal where none is named. A stored run of `survive`, which needed no --goal, keeps its own."""
    if not checkpoint.exists():
        return DEFAULT_GOAL
    with checkpoints.resuming(checkpoint):
        match json.loads(str(read_checkpoint(checkpoint).get("header", "null"))):
            case {"format": 1} | {"run": {"goal": "survive"}}:
                return "survive"
    return DEFAULT_GOAL


def read_checkpoint(path: Path) -> dict[str, Any]:
    return read_npz(read_bytes(path, _CHECKPOINT_BYTES), str(path), _CHECKPOINT_BYTES)


def make_training_config(goal: str, **settings: Any) -> TrainingConfig:
    """The goal's defaults, with every setting that is not None applied."""
    given = {name: value for name, value in settings.items() if value is not None}
    return TrainingConfig(goal=goal, **(_goal_named(goal).defaults | given))
