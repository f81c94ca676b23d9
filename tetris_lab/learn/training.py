"""A training run: the schedule of the learning rate, the learning curve and the checkpoint."""

import io
import json
import math
import time
from pathlib import Path
from typing import Any

import numpy as np

from tetris_core.errors import InputError
from tetris_core.strategy.network_kinds import BIAS_WEIGHTS, FORMAT_1_RISK, NES, RISK
from tetris_core.strategy.value import Strategy
from tetris_core.translation import tr
from tetris_kernels.host.networks import layers_of, rounded_for_play, write_layers
from tetris_kernels.jit.simd import LANES
from tetris_kernels.learning.learner import Learner
from tetris_lab.learn import checkpoints
from tetris_lab.learn.nes_self_play import NesSelfPlay
from tetris_lab.learn.self_play import BeamSelfPlay, RiskSelfPlay
from tetris_lab.learn.training_config import STAGES, Checkpoint, TrainingConfig, read_checkpoint
from tetris_lab.measure.listener import ProgressListener

_CHUNK = 10_000  # steps
_CHECKPOINT_SECONDS = 20
_LAST_RATE = 2e-6
_FIRST_RISK = -6.4
_COUNTERS = ("rng", "steps", "squared_error")  # the fields of the learner that a checkpoint holds


class Training:
    def __init__(self, config: TrainingConfig, checkpoint: Path) -> None:
        """Resume from the checkpoint if there is one, and else start afresh."""
        self.config = config
        self.checkpoint = checkpoint
        self.curve: list[dict[str, Any]] = []
        self._kind = config.scenario.kind
        if config.start and config.start.contents().kind is FORMAT_1_RISK:
            raise InputError(
                tr(
                    "{path} is a network of format 1, which plays but cannot be trained",
                    path=config.start.path,
                )
            )
        self._learner = Learner()
        self._learner.inputs = len(self._kind.input_sizes)
        self._learner.outputs = self._kind.outputs
        self._learner.groups = self._kind.units // LANES
        self._learner.rounded_layers = self._kind.rounded_layers
        self._learner.widest_sum = self._kind.widest_sum
        self._learner.bounded = self._kind.bounded
        self_play = RiskSelfPlay if self._kind is RISK else NesSelfPlay if self._kind is NES else BeamSelfPlay
        self._games = self_play(config, self._learner)
        self._weights = layers_of(self._games.network, self._kind)
        self._squares = layers_of(self._learner.squares, self._kind)
        self._seconds = 0.0
        if saved := read_checkpoint(checkpoint):
            self._resume(saved)
        else:
            self._initialize()
        write_layers(self._games.network, rounded_for_play(self._kind, self._weights))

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
                self._games.train(learner, min(_CHUNK - learner.steps % _CHUNK, stage_end - learner.steps))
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
        return self.config.strategy(self._weights, self._kind)

    def _progress_text(self) -> str:
        steps = self._learner.steps
        if not self.curve:
            return tr("{steps:,} steps", steps=steps)
        return tr(self._games.progress_text, steps=steps, figure=self.curve[-1][self._games.figure])

    def _test(self) -> dict[str, Any]:
        learner = self._learner
        error = (learner.squared_error / (self.config.steps // STAGES) / learner.updates) ** 0.5
        learner.squared_error = 0.0
        point = {"steps": learner.steps, "seconds": self._seconds, "error": error}
        return point | self._games.test()

    def _initialize(self) -> None:
        rng = np.random.default_rng(self.config.seed)
        for name, reach in (("first", 0.03), ("second", 0.2), ("output", 0.1)):
            self._weights[name][:] = rng.uniform(-reach, reach, self._weights[name].shape)
            self._squares[name][:] = 1e-3
        # A pattern that is seldom met should add nothing, so only the first input's rows stay random.
        first = self._kind.inputs[0]
        self._weights["first"][first.values * first.copies :] = 0
        self._weights["first"] *= 2
        if self._kind is RISK:  # danger spreads back from a death far sooner than safety seeps in
            self._weights["output"][-BIAS_WEIGHTS:] = _FIRST_RISK / BIAS_WEIGHTS
            self._weights["bound"][: first.values] = _FIRST_RISK - 1
        if self._kind is NES:
            self._weights["output"][-LANES // 2 :] = _FIRST_RISK / 2
        if self.config.start:
            for name, layer in self.config.start.contents().weights.items():
                self._weights[name][: len(layer)] = layer  # a league network can start from an attack one
        self._learner.rng = int(rng.integers(1 << 63))

    def _arrays(self) -> dict[str, Any]:
        learner = self._learner
        squares = {f"{name}_squares": layer for name, layer in self._squares.items()}
        memory = {
            "remembered": learner.remembered[:, : learner.inputs],
            "targets": learner.targets[: learner.outputs],
        }
        return self._weights | squares | self._games.arrays() | memory

    def _save(self, listener: ProgressListener) -> None:
        counters = {name: getattr(self._learner, name) for name in _COUNTERS}
        state = {"counters": counters, "curve": self.curve, "seconds": self._seconds}
        file = io.BytesIO()
        header = checkpoints.header("train", self.config.identity) | state
        np.savez(file, header=json.dumps(header), **self._arrays())
        checkpoints.save(self.checkpoint, file.getvalue(), listener)

    def _resume(self, saved: Checkpoint) -> None:
        with checkpoints.resuming(self.checkpoint):
            checkpoints.check_header(saved.header, "train", self.config.identity, self.checkpoint)
            for name, array in self._arrays().items():
                array[:] = saved.arrays[name].reshape(array.shape)
            for name in _COUNTERS:
                setattr(self._learner, name, saved.header["counters"][name])
            self.curve = saved.header["curve"]
            self._seconds = saved.header["seconds"]
            # The kernel indexes with these, and checks nothing.
            if self._learner.remembered.max() >= len(self._weights["first"]) or not self._games.is_in_range():
                raise ValueError(tr("a number is out of range"))
