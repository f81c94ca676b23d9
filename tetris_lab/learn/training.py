"""A training run: the schedule, the learning curve and the checkpoint round a goal's course."""

import hashlib
import io
import json
import math
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tetris_core.strategy.network import Contents, pack_network
from tetris_core.strategy.network_kinds import FORMAT_1_RISK, RISK, NetworkKind
from tetris_core.strategy.value import Strategy
from tetris_core.translation import tr
from tetris_kernels.host.networks import layers_of, round_for_play
from tetris_kernels.jit.simd import LANES
from tetris_kernels.learning.learner import Learner
from tetris_lab.learn import checkpoints
from tetris_lab.learn.self_play import COURSES
from tetris_lab.learn.training_config import STAGES, TrainingConfig, read_checkpoint
from tetris_lab.measure.listener import ProgressListener

_CHUNK = 10_000  # steps
_CHECKPOINT_SECONDS = 20
_LAST_RATE = 2e-6
_FORMAT_1_RUN = {"goal": "survive", "rate": 8e-4, "depth": 1, "beam": 1}  # it had no other


def _kind_to_train(config: TrainingConfig, saved: dict[str, Any]) -> NetworkKind:
    """A network or a checkpoint of format 1 goes on as the kind that it is."""
    if config.start:
        return config.start.contents().kind
    is_format_1 = np.shape(saved.get("first", ())) == FORMAT_1_RISK.shapes["first"]
    return FORMAT_1_RISK if is_format_1 and config.aim.kind is RISK else config.aim.kind


class Training:
    def __init__(self, config: TrainingConfig, checkpoint: Path) -> None:
        """Takes up the checkpoint if there is one."""
        self.config = config
        self.checkpoint = checkpoint
        self.curve: list[dict[str, Any]] = []
        saved = read_checkpoint(checkpoint) if checkpoint.exists() else None
        self._kind = _kind_to_train(config, saved or {})
        self._learner = Learner()
        self._learner.inputs = len(self._kind.input_sizes)
        self._learner.outputs = self._kind.outputs
        self._learner.groups = self._kind.units // LANES
        self._learner.rounded_layers = self._kind.rounded_layers
        self._learner.bounded = self._kind.bounded
        self._course = COURSES[self._kind](config, self._learner)
        self._weights = layers_of(self._course.network, self._kind)
        self._squares = layers_of(self._learner.squares, self._kind)
        self._seconds = 0.0
        if saved is None:
            self._begin()
        else:
            self._resume(saved)
        round_for_play(self._course.network, self._kind)

    def run(self, listener: ProgressListener) -> Strategy:
        learner = self._learner
        total = self.config.steps
        started = time.perf_counter() - self._seconds
        saved_at = -math.inf
        while len(self.curve) < STAGES:
            stage_end = total * (len(self.curve) + 1) // STAGES
            left = 1 - learner.steps / total
            learner.rate = _LAST_RATE + self.config.rate * left * left**0.5
            try:
                listener.stage(self._progress_text(), learner.steps, total)
                self._course.train(min(_CHUNK - learner.steps % _CHUNK, stage_end - learner.steps))
            except KeyboardInterrupt:
                self._save(listener)
                raise
            self._seconds = time.perf_counter() - started
            if learner.steps == stage_end:
                self.curve.append(self._test())
                listener.result(self.curve[-1])
            if len(self.curve) == STAGES or self._seconds - saved_at >= _CHECKPOINT_SECONDS:
                self._save(listener)
                saved_at = self._seconds
        return self.strategy()

    def strategy(self) -> Strategy:
        """The network as it is now."""
        config = self.config
        network = pack_network(Contents(self._kind, config.height, config.discount, self._weights))
        description = f"Learned by: tetris-lab train {config.flags}"
        return replace(config.aim.player, description=description, network=network)

    def _progress_text(self) -> str:
        steps = self._learner.steps
        if not self.curve:
            return tr("{steps:,} steps", steps=steps)
        return self._course.progress_text(steps, self.curve[-1])

    def _test(self) -> dict[str, Any]:
        learner = self._learner
        error = (learner.squared_error / (self.config.steps // STAGES) / learner.updates) ** 0.5
        learner.squared_error = 0.0
        point = {"steps": learner.steps, "seconds": self._seconds, "error": error}
        return point | self._course.test()

    def _begin(self) -> None:
        rng = np.random.default_rng(self.config.seed)
        for name, reach in (("first", 0.03), ("second", 0.2), ("output", 0.1)):
            self._weights[name][:] = rng.uniform(-reach, reach, self._weights[name].shape)
            self._squares[name][:] = 1e-3
        self._course.adjust_first_weights(self._weights)
        if self.config.start:
            for name, layer in self.config.start.arrays().items():
                self._weights[name][:] = layer
        self._learner.rng = int(rng.integers(1 << 63))

    def _arrays(self) -> dict[str, Any]:
        learner = self._learner
        squares = {f"{name}_squares": layer for name, layer in self._squares.items()}
        memory = {
            "remembered": learner.remembered[: learner.memories, : learner.inputs],
            "targets": learner.targets[: learner.outputs, : learner.memories],
        }
        return self._weights | squares | self._course.arrays() | memory

    def _run(self) -> dict[str, Any]:
        """All that decides the result."""
        start = self.config.start
        return self.config.settings | {"start": start and hashlib.sha256(start.data).hexdigest()[:12]}

    def _save(self, listener: ProgressListener) -> None:
        counters = {name: getattr(self._learner, name) for name in ("rng", "steps", "squared_error")}
        state = {"counters": counters, "curve": self.curve, "seconds": self._seconds}
        file = io.BytesIO()
        np.savez(
            file,
            header=json.dumps(checkpoints.header("train", self._run()) | state),
            **self._arrays(),
        )
        checkpoints.save(self.checkpoint, file.getvalue(), listener)

    def _resume(self, saved: dict[str, Any]) -> None:
        path = self.checkpoint
        learner = self._learner
        with checkpoints.resuming(path):
            state = json.loads(str(saved.get("header", "null")))
            if isinstance(state, dict) and state.get("format") == 1:
                state |= {"format": 2, "run": _FORMAT_1_RUN | state["run"]}
            checkpoints.check_header(state, "train", self._run(), path)
            for name, array in self._arrays().items():
                array[:] = saved[name].reshape(array.shape)
            learner.rng, learner.steps, learner.squared_error = (
                state["counters"][name] for name in ("rng", "steps", "squared_error")
            )
            self.curve = state["curve"]
            self._seconds = state["seconds"]
            # The kernel indexes with these, and checks nothing.
            if learner.remembered.max() >= len(self._weights["first"]) or not self._course.is_in_range():
                raise ValueError(tr("a number is out of range"))
