"""A tuning run. Its checkpoint is its history: told that again, an optimiser is exactly where it was."""

import json
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from tetris_core.game.outcomes import COLUMN
from tetris_core.rules import OPTIONS
from tetris_core.strategy.limits import MAX_WEIGHT
from tetris_core.strategy.value import Strategy
from tetris_core.system.files import MEGABYTE, read_bytes
from tetris_core.translation import tr
from tetris_lab.learn import checkpoints
from tetris_lab.learn.tuning.config import METHOD_TITLES, TuningConfig
from tetris_lab.learn.tuning.methods import OPTIMISERS, Method, Points
from tetris_lab.measure.bench import Summary, note_edits, summarise
from tetris_lab.measure.game_log import GameLog
from tetris_lab.measure.listener import ProgressListener
from tetris_lab.measure.spec import BenchSpec, objective_values
from tetris_lab.measure.workers import Workers

# Games are numbered far above any that `bench` plays, and each stage has numbers of its own.
_FIRST_GAME = 1 << 48
_PLAY_OFF_GAME = 2 << 48
_FRESH_GAME = 3 << 48
_FINALISTS = 6
_PLAY_OFF_FACTOR = 25


class Generation(msgspec.Struct):
    points: list[list[float]]  # a row for each candidate, in the optimiser's own units
    fitness: list[float]
    pieces: int
    seconds: float


class Tuning:
    def __init__(self, config: TuningConfig, checkpoint: Path) -> None:
        """Resume from the checkpoint, if there is one."""
        self.config = config
        self.checkpoint = checkpoint
        self.history: list[Generation] = []
        size = len(config.features)
        self._method: Method = OPTIMISERS[config.method](
            size, config.population, config.spec.seed, **config.method_options
        )
        self._centres: list[Points] = []
        self._start = np.array([config.spec.strategy.weights.get(name, 0.0) for name in config.features])
        largest = max(map(abs, config.spec.strategy.weights.values()))
        self._scale = config.spread * np.maximum(np.abs(self._start), 0.05 * largest) if largest else 10.0
        if checkpoint.exists():
            self._resume()

    def run(self, workers: Workers, listener: ProgressListener) -> tuple[Strategy, Summary]:
        config = self.config
        note_edits([config.player], listener)
        for generation in range(config.generations):
            if generation == len(self.history):
                listener.stage(self._next_title(), generation, config.generations + 2)
                self._play_generation(workers, listener)
            listener.result(self._summary_of(generation))
        listener.stage(tr("Choosing the winner"), config.generations, config.generations + 2)
        winner = self._play_off(workers, listener)
        listener.stage(tr("Scoring it on fresh seeds"), config.generations + 1, config.generations + 2)
        started = time.perf_counter()
        (outcomes,) = _play(workers, [winner], config.final_games, listener, _FRESH_GAME)
        fresh = summarise(winner, GameLog(winner.rules, outcomes), time.perf_counter() - started)
        player = winner.player
        description = (
            f"Tuned for {config.objective} ({METHOD_TITLES[config.method]}) under {fresh['rules']} rules "
            f"at width {fresh['width']} and height {fresh['height']}{player.code_mark}."
        )
        strategy = replace(winner.strategy, description=description, depth=player.depth, beam=fresh["beam"])
        return strategy, {
            "method": config.method,
            "objective": config.objective,
            "weights": strategy.weights,
            "fresh": fresh,
            "history": list(map(self._summary_of, range(len(self.history)))),
        }

    def _next_title(self) -> str:
        number = len(self.history) + 1
        if not self.history:
            return tr("Generation {number}", number=number)
        best = max(self.history[-1].fitness)
        return tr("Generation {number} (best {best:,.1f})", number=number, best=best)

    def _summary_of(self, index: int) -> dict[str, Any]:
        """A generation's fitness, the weights of its centre and of its best, and the work until its end."""
        generation = self.history[index]
        so_far = self.history[: index + 1]
        best = np.array(generation.points[np.argmax(generation.fitness)])
        return {
            "generation": index + 1,
            "mean": float(np.mean(generation.fitness)),
            "best": max(generation.fitness),
            "seconds": sum(each.seconds for each in so_far),
            "pieces": sum(each.pieces for each in so_far),
            "weights": self._weights_at(self._centres[index]),
            "best_weights": self._weights_at(best),
        }

    def _weights_at(self, point: Points) -> dict[str, float]:
        weights = np.clip(self._start + self._scale * point[: len(self._start)], -MAX_WEIGHT, MAX_WEIGHT)
        return {name: float(f"{w:.4g}") for name, w in zip(self.config.features, weights, strict=True)}

    def _spec_for(self, point: Points) -> BenchSpec:
        return self.config.spec.with_weights(self._weights_at(point))

    def _fitness(
        self, points: Any, games: int, first: int, workers: Workers, listener: ProgressListener
    ) -> tuple[list[float], int]:
        outcomes = _play(workers, [self._spec_for(point) for point in points], games, listener, first)
        objective = self.config.objective
        rules = self.config.spec.rules
        fitness = [float(objective_values(objective, rules, each).mean()) for each in outcomes]
        return fitness, sum(int(each[:, COLUMN.pieces].sum()) for each in outcomes)

    def _play_generation(self, workers: Workers, listener: ProgressListener) -> None:
        started = time.perf_counter()
        points = self._method.ask()
        games = self.config.games
        fitness, pieces = self._fitness(
            points, games, _FIRST_GAME + len(self.history) * games, workers, listener
        )
        self._tell(Generation(points.tolist(), fitness, pieces, time.perf_counter() - started))
        body = {"history": msgspec.to_builtins(self.history)}
        content = json.dumps(checkpoints.header("tune", self.config.identity()) | body)
        checkpoints.save(self.checkpoint, content, listener)

    def _tell(self, generation: Generation) -> None:
        self._method.tell(np.array(generation.points), np.array(generation.fitness))
        self.history.append(generation)
        self._centres.append(self._method.centre().copy())

    def _play_off(self, workers: Workers, listener: ProgressListener) -> BenchSpec:
        """Choose among the last few centres and their mean. One generation's best is mostly its luckiest."""
        centres = self._centres[: self.config.generations]
        recent = centres[-max(1, len(centres) // 4) :]
        finalists = [
            np.mean(recent, axis=0),
            *recent[::-1][:: max(1, len(recent) // _FINALISTS)][: _FINALISTS - 1],
        ]
        games = min(_PLAY_OFF_FACTOR * self.config.games, self.config.final_games)
        fitness, _ = self._fitness(finalists, games, _PLAY_OFF_GAME, workers, listener)
        return self._spec_for(finalists[int(np.argmax(fitness))])

    def _resume(self) -> None:
        with checkpoints.resuming(self.checkpoint):
            saved = json.loads(read_bytes(self.checkpoint, 256 * MEGABYTE))
            with suppress(TypeError, KeyError):  # an option that it lacks had its default
                saved["run"] = {name: option.default for name, option in OPTIONS.items()} | saved["run"]
            checkpoints.check_header(saved, "tune", self.config.identity(), self.checkpoint)
            for generation in msgspec.convert(saved["history"], list[Generation]):
                asked = self._method.ask()  # moves the optimiser's generator on, as the first run did
                if np.shape(generation.points) != asked.shape or len(generation.fitness) != len(asked):
                    raise ValueError(tr("a generation has the wrong size"))
                self._tell(generation)


def _play(
    workers: Workers, specs: list[BenchSpec], games: int, listener: ProgressListener, first: int
) -> list[Any]:
    outcomes = workers.play(specs, games, listener.games, first)
    if workers.interrupted:
        raise KeyboardInterrupt
    return outcomes
