"""The results of a run's games, packed to a few bytes each, so that millions take little memory."""

import zlib
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_core.game.outcomes import COLUMN, Outcome, Outcomes
from tetris_core.rules import Rules
from tetris_lab.measure.spec import PACE, objective_values

_KEPT = ("lines", "pieces", "score", "attack", "tetrises", "died", "finished")  # for each game


class Column:
    """A number for each game. It is unpacked one block at a time."""

    def __init__(self) -> None:
        self._blocks: list[tuple[np.dtype[Any], bytes]] = []
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(block.tolist() for block in self.blocks())

    def extend(self, values: NDArray[Any]) -> None:
        """Add a block of numbers, none of which is negative."""
        if values.dtype.kind == "i":
            values = values.astype(np.min_scalar_type(values.max()))
        self._blocks.append((values.dtype, zlib.compress(values.tobytes(), level=1)))
        self._length += len(values)

    def blocks(self) -> Iterator[NDArray[Any]]:
        return (np.frombuffer(zlib.decompress(packed), kind) for kind, packed in self._blocks)


class GameLog:
    def __init__(self, rules: Rules, *parts: Outcomes) -> None:
        self._rules = rules
        self.total = Outcome(*[0] * len(COLUMN))
        self.columns = {name: Column() for name in ((*_KEPT, PACE) if rules.game_mode.is_race else _KEPT)}
        for part in parts:
            self.add(part)

    def __len__(self) -> int:
        return len(self.columns["lines"])

    def add(self, outcomes: Outcomes) -> None:
        if len(outcomes):
            self.total = Outcome(*(outcomes.sum(axis=0) + self.total).tolist())
            for name, column in self.columns.items():
                column.extend(objective_values(name, self._rules, outcomes))
