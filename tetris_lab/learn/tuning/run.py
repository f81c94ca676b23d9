"""A tuning run. Its checkpoint is its history: told that again, an optimiser is exactly where it was."""

import json
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tetris_core.errors import InputError
from tetris_core.game.outcomes import COLUMN
from tetris_core.strategy.limits import MAX_WEIGHT
from tetris_core.strategy.value import Strategy
from tetris_core.text.files import MEGABYTE, read_text, write_atomically
from tetris_lab.learn import checkpoints
from tetris_lab.learn.tuning.methods import Points, make_method
from tetris_lab.learn.tuning.plan import METHOD_TITLES, Plan
from tetris_lab.measure.bench import Summary, summarise
from tetris_lab.measure.listener import ProgressListener
from tetris_lab.measure.spec import BenchSpec
from tetris_lab.measure.workers import Workers

# Games are numbered far above any that `bench` plays, and each stage has numbers of its own.
_FIRST_GAME, _PLAY_OFF_GAME, _FRESH_GAME = 1 << 48, 2 << 48, 3 << 48
_FINALISTS, _PLAY_OFF_FACTOR = 6, 25


class Tuning:
    def __init__(self, plan: Plan, checkpoint: Path) -> None:
        """Takes up the checkpoint if there is one."""
        self.plan, self.checkpoint = plan, checkpoint
        self.history: list[dict[str, Any]] = []
        self._method = make_method(plan.method, len(plan.features), plan.population, plan.match.seed)
        self._centres: list[Points] = []
        self._start = np.array([plan.match.strategy.weights.get(name, 0.0) for name in plan.features])
        largest = max(map(abs, plan.match.strategy.weights.values()))
        self._scale = plan.spread * np.maximum(np.abs(self._start), 0.05 * largest) if largest else 10.0
        if checkpoint.exists():
            self._resume()

    def run(self, workers: Workers, listener: ProgressListener) -> tuple[Strategy, Summary]:
        plan = self.plan
        for generation in range(plan.generations):
            if generation == len(self.history):
                best = f" (best {max(self.history[-1]['fitness']):,.1f})" if self.history else ""
                listener.stage(f"Generation {generation + 1}{best}", generation, plan.generations + 2)
                self._play_generation(workers, listener)
            listener.result(self.curve()[generation])
        listener.stage("Choosing the winner", plan.generations, plan.generations + 2)
        winner = self._play_off(workers, listener)
        listener.stage("Scoring it on fresh seeds", plan.generations + 1, plan.generations + 2)
        started = time.perf_counter()
        (outcomes,) = _play(workers, [winner], plan.final_games, listener, _FRESH_GAME)
        fresh = summarise(winner, outcomes, time.perf_counter() - started)
        description = (
            f"Tuned for {plan.objective} ({METHOD_TITLES[plan.method]}) "
            f"under {fresh['rules']} rules at height {fresh['height']}."
        )
        player = winner.player
        strategy = replace(winner.strategy, description=description, depth=player.depth, beam=fresh["beam"])
        return strategy, {
            "method": plan.method,
            "objective": plan.objective,
            "weights": strategy.weights,
            "fresh": fresh,
            "history": self.curve(),
        }

    def curve(self) -> list[dict[str, Any]]:
        totals = np.cumsum([(each["seconds"], each["pieces"]) for each in self.history], axis=0).tolist()
        return [
            {
                "generation": number,
                "mean": float(np.mean(each["fitness"])),
                "best": max(each["fitness"]),
                "seconds": seconds,
                "pieces": int(pieces),
            }
            for number, (each, (seconds, pieces)) in enumerate(zip(self.history, totals, strict=True), 1)
        ]

    def _match_for(self, point: Points) -> BenchSpec:
        weights = np.clip(self._start + self._scale * point[: len(self._start)], -MAX_WEIGHT, MAX_WEIGHT)
        return self.plan.match.with_weights(
            {name: float(f"{w:.4g}") for name, w in zip(self.plan.features, weights, strict=True)}
        )

    def _fitness(
        self, points: Any, games: int, first: int, workers: Workers, listener: ProgressListener
    ) -> tuple[list[float], int]:
        outcomes = _play(workers, [self._match_for(point) for point in points], games, listener, first)
        fitness = [float(each[:, getattr(COLUMN, self.plan.objective)].mean()) for each in outcomes]
        return fitness, sum(int(each[:, COLUMN.pieces].sum()) for each in outcomes)

    def _play_generation(self, workers: Workers, listener: ProgressListener) -> None:
        started, points, games = time.perf_counter(), self._method.ask(), self.plan.games
        fitness, pieces = self._fitness(
            points, games, _FIRST_GAME + len(self.history) * games, workers, listener
        )
        self._tell(
            {
                "points": points.tolist(),
                "fitness": fitness,
                "pieces": pieces,
                "seconds": time.perf_counter() - started,
            }
        )
        saved = checkpoints.header("tune", self.plan.identity()) | {"history": self.history}
        write_atomically(self.checkpoint, json.dumps(saved))

    def _tell(self, generation: dict[str, Any]) -> None:
        self._method.tell(np.array(generation["points"], float), np.array(generation["fitness"], float))
        self.history.append(generation)
        self._centres.append(self._method.centre().copy())

    def _play_off(self, workers: Workers, listener: ProgressListener) -> BenchSpec:
        """Among the last few centres and their mean. One generation's best is mostly its luckiest."""
        centres = self._centres[: self.plan.generations]
        recent = centres[-max(1, len(centres) // 4) :]
        finalists = [
            np.mean(recent, axis=0),
            *recent[::-1][:: max(1, len(recent) // _FINALISTS)][: _FINALISTS - 1],
        ]
        games = min(_PLAY_OFF_FACTOR * self.plan.games, self.plan.final_games)
        fitness, _ = self._fitness(finalists, games, _PLAY_OFF_GAME, workers, listener)
        return self._match_for(finalists[int(np.argmax(fitness))])

    def _resume(self) -> None:
        try:
            saved = json.loads(read_text(self.checkpoint, 256 * MEGABYTE))
            checkpoints.check_header(saved, "tune", self.plan.identity(), self.checkpoint)
            for generation in saved["history"]:
                if (
                    np.shape(generation["points"]) != self._method.ask().shape
                    or len(generation["fitness"]) != self.plan.population
                ):
                    raise ValueError("a generation has the wrong size")
                self._tell(generation)
            self.curve()
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AssertionError, RecursionError) as error:
            raise InputError(
                f"the checkpoint {self.checkpoint} is damaged ({error}); name another with --checkpoint"
            ) from None


def _play(
    workers: Workers, matches: list[BenchSpec], games: int, listener: ProgressListener, first: int
) -> list[Any]:
    outcomes = workers.play(matches, games, listener.games, first)
    if workers.interrupted:
        raise KeyboardInterrupt
    return outcomes
