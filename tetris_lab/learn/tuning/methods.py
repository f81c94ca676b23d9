"""The optimisers. Each starts round the origin with a spread of 1, and seeks the highest fitness."""

from typing import Any, Protocol

import numpy as np
from cmaes import CMA
from numpy.typing import NDArray

from tetris_lab.learn.tuning.config import MUTATION

Points = NDArray[np.float64]


class Method(Protocol):
    def ask(self) -> Points:
        """A generation: a row for each candidate."""

    def tell(self, points: Points, fitness: Points) -> None: ...

    def centre(self) -> Points:
        """The method's own best guess."""


def _best_first(points: Points, fitness: Points) -> Points:
    return points[np.argsort(-fitness, kind="stable")]


class Genetic:
    """Tournament selection, blend crossover and Gaussian mutation. The best tenth live on unchanged."""

    def __init__(self, size: int, population: int, seed: int, mutation: float = MUTATION) -> None:
        self._mutation = mutation
        self._rng = np.random.default_rng(seed)
        self._points = self._rng.normal(size=(population, size))
        self._elite = self._points[: max(1, population // 10)]

    def ask(self) -> Points:
        return self._points

    def tell(self, points: Points, fitness: Points) -> None:
        rng = self._rng
        ranked = _best_first(points, fitness)
        self._elite = ranked[: len(self._elite)]
        shape = (len(points) - len(self._elite), points.shape[1])
        mothers, fathers = (
            ranked[rng.integers(len(points), size=(shape[0], 3)).min(axis=1)] for _ in range(2)
        )
        children = mothers + rng.uniform(-0.25, 1.25, shape) * (fathers - mothers)
        children += (rng.random(shape) < self._mutation) * rng.normal(0, 0.5, shape)
        self._points = np.concatenate((self._elite, children))

    def centre(self) -> Any:
        return self._elite.mean(axis=0)


class CrossEntropy:
    """Fit a Gaussian to the best tenth. Added noise keeps it from settling early (Szita and Lőrincz)."""

    NOISE = 0.04

    def __init__(self, size: int, population: int, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._population = population
        self._mean = np.zeros(size)
        self._variance = np.ones(size)

    def ask(self) -> Any:
        return self._rng.normal(self._mean, np.sqrt(self._variance), (self._population, len(self._mean)))

    def tell(self, points: Points, fitness: Points) -> None:
        elite = _best_first(points, fitness)[: max(2, len(points) // 10)]
        self._mean = elite.mean(axis=0)
        self._variance = elite.var(axis=0) + self.NOISE

    def centre(self) -> Points:
        return self._mean


class Cmaes:
    def __init__(self, size: int, population: int, seed: int) -> None:
        self._size = size
        # The library needs two dimensions, so a single weight gets a companion that means nothing.
        self._cma = CMA(np.zeros(max(2, size)), 1.0, population_size=population, seed=seed % (1 << 32))

    def ask(self) -> Points:
        return np.array([self._cma.ask() for _ in range(self._cma.population_size)])

    def tell(self, points: Points, fitness: Points) -> None:
        self._cma.tell(list(zip(points, (-fitness).tolist(), strict=True)))

    def centre(self) -> Any:
        return self._cma.mean[: self._size]


OPTIMISERS: dict[str, Any] = {"ga": Genetic, "cem": CrossEntropy, "cmaes": Cmaes}
