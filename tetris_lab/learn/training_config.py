"""What a network can be trained for, and the settings of one run. This module does not load numba."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tetris_core.errors import InputError, unknown, whole_number
from tetris_core.game.prng import check_seed
from tetris_core.rules.options import MAX_HEIGHT, MIN_HEIGHT
from tetris_core.strategy.limits import EXHAUSTIVE_DEPTH, MAX_BEAM, MAX_DEPTH
from tetris_core.strategy.network import Contents, Network, pack_network, read_npz
from tetris_core.strategy.network_kinds import (
    ATTACK,
    DEATH_COST,
    DIG,
    DIG_PAR,
    FORMAT_1_RISK,
    KNOWN_PREVIEWS,
    LEAGUE,
    NES,
    POINTS_OVER_PAR,
    RISK,
    TOP_OUT_CHANCE,
    USUAL_HEIGHT,
    NetworkKind,
)
from tetris_core.strategy.value import Strategy
from tetris_core.system.files import MEGABYTE, read_bytes
from tetris_core.translation import tr
from tetris_lab.learn import checkpoints

STAGES = 20  # each ends with a point of the curve
DEFAULT_GOAL = "record"
_CHECKPOINT_BYTES = 64 * MEGABYTE
_FORMAT_1_RUN = {"goal": "survive", "rate": 8e-4, "depth": 1, "beam": 1}  # it had no other


class Opponent(NamedTuple):
    """The random attacks that a training game receives."""

    rows_a_piece: float = 0.65
    sizes: tuple[int, ...] = (1, 1, 1, 1, 2, 2, 3, 4, 4, 5, 5, 5, 5, 5, 6, 7)  # 16, all as likely
    unannounced: float = 0.5  # the share that rise without warning, as they do for a bot that is told nothing
    hole_change: float = (
        0.0  # the chance that a row's hole differs from the last, among rows that rise together
    )


@dataclass(frozen=True)
class Scenario:
    """What one value of --goal trains: a kind of network, and the games that it learns from."""

    kind: NetworkKind
    player: Strategy  # that plays by the network
    rules: str
    bench_flags: str
    defaults: dict[str, Any] = field(default_factory=dict)  # where they differ from TrainingConfig's
    attacked: float = 0.0  # the share of the games that an opponent sends garbage to
    opponent: Opponent = field(default_factory=Opponent)
    rising: float = 0.0  # the share that have garbage rising in a tall well, as in Survival
    taller: float = 0.0  # the share in wells of other heights

    @property
    def games(self) -> str:
        """The module of the kernels that plays them."""
        return f"learning.{self.kind.role.name}_games"


_SURVIVOR = Strategy("trained", {"risk": -1.0})
_ATTACK_WEIGHTS = {"attack": 1.0, "tempo": 1.0, "expected_attack": 1.0, "death_chance": -DEATH_COST}
_ATTACKER = Strategy("trained", _ATTACK_WEIGHTS, depth=6, beam=100)
_SEARCH_DEFAULTS = {"steps": 1_000_000, "height": 20, "discount": 0.97, "depth": 2, "beam": 3}
_LEAGUE_PLAYER = replace(_ATTACKER.with_weights(exposure=-16.0), depth=7)
_LEAGUE_OPPONENT = Opponent(0.55, (1, 1, 1, 1, 1, 2, 2, 3, 3, 4, 5, 5, 5, 6, 8, 13), 0.0, 0.2)
_DIG_WEIGHTS = {"pieces_used": -1.0, "garbage_left": -DIG_PAR, "extra_pieces": -1.0}
_DIGGER = Strategy("trained", _DIG_WEIGHTS, depth=6, beam=100)
_NES_PLAYER = Strategy("trained", {POINTS_OVER_PAR: 1.0, TOP_OUT_CHANCE: -1.0}, depth=3)
_NES_DEFAULTS = {"height": 20, "discount": 0.98, "rate": 3e-4, "depth": 1}

SCENARIOS = {
    "survive": Scenario(RISK, _SURVIVOR, "research", "--depth 1", rising=0.11, taller=0.14),
    "record": Scenario(RISK, _SURVIVOR, "research", "--depth 1"),
    "tall": Scenario(RISK, _SURVIVOR, "research", "--depth 1", taller=0.75),
    "rising": Scenario(RISK, _SURVIVOR, "research", "--depth 1 --mode survival", rising=1.0),
    "versus": Scenario(ATTACK, _ATTACKER, "modern", "--rules modern", _SEARCH_DEFAULTS, attacked=1.0),
    "attack": Scenario(ATTACK, _ATTACKER, "modern", "--rules modern", _SEARCH_DEFAULTS, attacked=0.06),
    "league": Scenario(
        LEAGUE, _LEAGUE_PLAYER, "tetrio", "--rules tetrio", _SEARCH_DEFAULTS, 1.0, _LEAGUE_OPPONENT
    ),
    "dig": Scenario(DIG, _DIGGER, "modern", "--rules modern --mode cheese", _SEARCH_DEFAULTS),
    "nes": Scenario(NES, _NES_PLAYER, "nes", "--rules nes", _NES_DEFAULTS),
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
        if "depth" not in self.scenario.defaults and (self.depth, self.beam) != (1, 1):
            raise InputError(tr("the goal {goal} takes no depth and no beam", goal=self.goal))
        if self.scenario.kind is LEAGUE:
            whole_number("depth", self.depth, 1, MAX_DEPTH - KNOWN_PREVIEWS)
        if self.scenario.kind is NES:
            whole_number("depth", self.depth, 1, EXHAUSTIVE_DEPTH)
            if (self.height, self.beam) != (_NES_DEFAULTS["height"], 1):
                raise InputError(tr("the goal {goal} takes no height and no beam", goal=self.goal))
        is_too_large = (
            self.start and self.start.contents().kind is LEAGUE and self.scenario.kind is not LEAGUE
        )
        if self.start and (is_too_large or self.start.role != self.scenario.kind.role):
            raise InputError(
                tr(
                    "{path} is not the kind of network that {goal} trains",
                    path=self.start.path,
                    goal=self.goal,
                )
            )

    @property
    def scenario(self) -> Scenario:
        return SCENARIOS[self.goal]

    @property
    def settings(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "start"}

    @property
    def identity(self) -> dict[str, Any]:
        """All that decides the result. A checkpoint must agree with it."""
        return self.settings | {"start": self.start and hashlib.sha256(self.start.data).hexdigest()[:12]}

    def strategy(self, weights: dict[str, Any], kind: NetworkKind) -> Strategy:
        """Return the strategy that plays by these weights. Its description is the command of this run."""
        start = {"start": Path(self.start.path).name} if self.start else {}
        flags = " ".join(f"--{name} {value}" for name, value in (self.settings | start).items())
        contents = Contents(kind, self.height, self.discount, weights)
        if kind is RISK and self.scenario.taller > 0.5:  # most of its games taught it the real ceilings
            contents = contents._replace(height=min(self.height, USUAL_HEIGHT), tallest=MAX_HEIGHT)
        network = pack_network(contents)
        return replace(
            self.scenario.player, description=f"Learned by: tetris-lab train {flags}", network=network
        )


class Checkpoint(NamedTuple):
    header: Any
    arrays: dict[str, Any]


def read_checkpoint(path: Path) -> Checkpoint | None:
    """Return what a run has saved, or None if there is no such file."""
    if not path.exists():
        return None
    arrays = read_npz(read_bytes(path, _CHECKPOINT_BYTES), str(path), _CHECKPOINT_BYTES)
    with checkpoints.resuming(path):
        header = json.loads(str(arrays.get("header", "null")))
        if isinstance(header, dict) and header.get("format") == 1:
            header |= {"format": 2, "run": _FORMAT_1_RUN | header["run"]}
    return Checkpoint(header, arrays)


def default_goal(checkpoint: Path) -> str:
    """Return the goal where none is named. A stored run of `survive` needed no --goal, and keeps it."""
    match read_checkpoint(checkpoint):
        case Checkpoint({"run": {"goal": "survive"}}):
            return "survive"
    return DEFAULT_GOAL


def export_format_1(config: TrainingConfig, path: Path) -> tuple[Strategy, list[dict[str, Any]]] | None:
    """Return the strategy and the curve of a checkpoint whose network is of format 1; else None."""
    saved = read_checkpoint(path)
    if not saved or np.shape(saved.arrays.get("first", ())) != FORMAT_1_RISK.shapes["first"]:
        return None
    with checkpoints.resuming(path):
        checkpoints.check_header(saved.header, "train", config.identity, path)
        weights = {name: saved.arrays[name] for name in FORMAT_1_RISK.shapes}
        return config.strategy(weights, FORMAT_1_RISK), saved.header["curve"]


def make_training_config(goal: str, **settings: Any) -> TrainingConfig:
    """The goal's defaults, with every setting that is not None applied."""
    if goal not in SCENARIOS:
        raise InputError(unknown(tr("goal"), goal, SCENARIOS))
    given = {name: value for name, value in settings.items() if value is not None}
    return TrainingConfig(goal=goal, **(SCENARIOS[goal].defaults | given))
