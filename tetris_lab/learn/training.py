"""A training run: the schedule, the learning curve and the checkpoint round the learning kernel."""

import io
import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tetris_core.errors import InputError, whole_number
from tetris_core.game.outcomes import COLUMN
from tetris_core.game.randomizer import check_seed
from tetris_core.rules import MAX_HEIGHT, MIN_HEIGHT, make_rules
from tetris_core.strategy.network import FIRST_UNITS, SHAPES, pack_network, read_npz
from tetris_core.strategy.value import Strategy
from tetris_core.text.files import MEGABYTE, read_bytes, write_atomically
from tetris_core.translation import tr
from tetris_kernels.host.kernel_game import KernelGame
from tetris_lab.kernels.learning import UPDATES_PER_STEP, Learner, train_steps
from tetris_lab.learn import checkpoints
from tetris_lab.measure import statistics
from tetris_lab.measure.listener import ProgressListener
from tetris_lab.measure.spec import BenchSpec, Task
from tetris_play.agents.config import AgentConfig

STAGES = 20  # each ends with a point of the curve
_CHUNK = 10_000  # steps
_CHECKPOINT_EVERY = 100  # chunks
_FIRST_RATE = 8e-4
_LAST_RATE = 2e-6
_TEST_NODES_PER_STEP = 10  # testing takes about a twentieth of the time
_TEST_GAMES = 2000
_FIRST_TEST_GAME = 1 << 48  # far above any game that `bench` plays
_LIMIT = 64 * MEGABYTE


@dataclass(frozen=True)
class TrainingConfig:
    steps: int
    height: int
    discount: float
    seed: int

    def __post_init__(self) -> None:
        whole_number("steps", self.steps, STAGES, 1 << 48)
        whole_number("height", self.height, MIN_HEIGHT, MAX_HEIGHT)
        check_seed(self.seed)
        if not 0.5 <= self.discount < 1:
            raise InputError(
                tr("discount must be at least 0.5 and below 1, not {value}", value=self.discount)
            )


class Training:
    def __init__(self, config: TrainingConfig, checkpoint: Path) -> None:
        """Takes up the checkpoint if there is one."""
        self.config = config
        self.checkpoint = checkpoint
        self.curve: list[dict[str, Any]] = []
        self._learner = Learner()
        self._seconds = 0.0
        self._learner.height = config.height
        self._learner.discount = config.discount
        if checkpoint.exists():
            self._resume()
        else:
            self._start_from_nothing()

    def run(self, listener: ProgressListener) -> Strategy:
        learner = self._learner
        total = self.config.steps
        started = time.perf_counter() - self._seconds
        while len(self.curve) < STAGES:
            stage_end = total * (len(self.curve) + 1) // STAGES
            listener.stage(self._progress_text(), learner.steps, total)
            left = 1 - learner.steps / total
            learner.rate = _LAST_RATE + _FIRST_RATE * left * left**0.5
            train_steps(learner, min(_CHUNK - learner.steps % _CHUNK, stage_end - learner.steps))
            self._seconds = time.perf_counter() - started
            if learner.steps == stage_end:
                self.curve.append(self._test())
                listener.result(self.curve[-1])
            if learner.steps == stage_end or learner.steps % (_CHUNK * _CHECKPOINT_EVERY) == 0:
                self._save()
        return self._strategy()

    def _progress_text(self) -> str:
        steps = self._learner.steps
        if not self.curve:
            return tr("{steps:,} steps", steps=steps)
        return tr(
            "{steps:,} steps, {lines:,.0f} lines a death",
            steps=steps,
            lines=self.curve[-1]["lines_per_death"],
        )

    def _strategy(self) -> Strategy:
        flags = " ".join(f"--{name} {value}" for name, value in asdict(self.config).items())
        network = pack_network(vars(self._learner.network), self.config.height)
        return Strategy("trained", {"risk": -1.0}, f"Learned by: tetris-lab train {flags}", network=network)

    def _test(self) -> dict[str, Any]:
        """Play for a fixed amount of work, at depth 1."""
        learner = self._learner
        steps = self.config.steps // STAGES
        spec = BenchSpec(
            make_rules("research", height=self.config.height),
            AgentConfig(self._strategy(), 1),
            self.config.seed,
            0,
        )
        outcomes = Task(spec, _FIRST_TEST_GAME, _TEST_GAMES, steps * _TEST_NODES_PER_STEP).play_in(
            KernelGame()
        )
        lines, deaths = (int(outcomes[:, column].sum()) for column in (COLUMN.lines, COLUMN.died))
        rate = statistics.per_death(lines, deaths)
        error = (learner.squared_error / steps / UPDATES_PER_STEP) ** 0.5
        learner.squared_error = 0.0
        point = {
            "steps": learner.steps,
            "seconds": self._seconds,
            "error": error,
            "lines": lines,
            "deaths": deaths,
        }
        return point | {"lines_per_death": rate.value or rate.low, "ci95": [rate.low, rate.high]}

    def _start_from_nothing(self) -> None:
        rng = np.random.default_rng(self.config.seed)
        network = self._learner.network
        for name, reach in (("first", 0.03), ("second", 1.6 / FIRST_UNITS**0.5), ("output", 0.1)):
            getattr(network, name)[:] = rng.uniform(-reach, reach, SHAPES[name])
            getattr(self._learner.squares, name)[:] = 1e-3
        network.output[-16:] = -0.4  # danger spreads back from a death far sooner than safety seeps in
        self._learner.rng = int(rng.integers(1 << 63))

    def _arrays(self) -> dict[str, Any]:
        learner = self._learner
        weights = {name: getattr(self._learner.network, name) for name in SHAPES}
        squares = {f"{name}_squares": getattr(learner.squares, name) for name in SHAPES}
        games = {"boards": learner.boards["columns"], "heights": learner.heights}
        return weights | squares | games | {"remembered": learner.remembered, "targets": learner.targets}

    def _save(self) -> None:
        counters = {name: getattr(self._learner, name) for name in ("rng", "steps", "squared_error")}
        state = {"counters": counters, "curve": self.curve, "seconds": self._seconds}
        file = io.BytesIO()
        np.savez(
            file,
            header=json.dumps(checkpoints.header("train", asdict(self.config)) | state),
            **self._arrays(),
        )
        write_atomically(self.checkpoint, file.getvalue())

    def _resume(self) -> None:
        path = self.checkpoint
        learner = self._learner
        saved = read_npz(read_bytes(path, _LIMIT), str(path), _LIMIT)
        with checkpoints.resuming(path):
            state = json.loads(str(saved.get("header", "null")))
            checkpoints.check_header(state, "train", asdict(self.config), path)
            for name, array in self._arrays().items():
                array[:] = saved[name].reshape(array.shape)
            learner.rng, learner.steps, learner.squared_error = (
                state["counters"][name] for name in ("rng", "steps", "squared_error")
            )
            self.curve = state["curve"]
            self._seconds = state["seconds"]
            # The kernel indexes with these, and checks nothing.
            if (
                learner.remembered.max() >= SHAPES["first"][0]
                or not np.isin(learner.heights, range(MAX_HEIGHT + 1)).all()
            ):
                raise ValueError(tr("a number is out of range"))
