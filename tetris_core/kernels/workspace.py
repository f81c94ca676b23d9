"""The Python side of a search: it fills the record that the kernels work in, and reads their answer."""

import math
import struct
from typing import Any

import numpy as np

from tetris_core.decision import Candidate, Navigator
from tetris_core.features import DEATH, FEATURES
from tetris_core.kernels.evaluation import SLOT
from tetris_core.kernels.lanes import LANES, ONES
from tetris_core.kernels.records import Search
from tetris_core.kernels.root import explain
from tetris_core.kernels.tables import decode, encode, pack_queue
from tetris_core.pieces import WIDTH
from tetris_core.rules import SOURCES, Rules
from tetris_core.snapshot import Snapshot
from tetris_core.strategy import DRIFT_LIMIT, DRIFT_STEP, Strategy

NO_LIMIT = 1 << 62
_WALLS = b"\xff" * 4 * (LANES - WIDTH)
_POSITION = struct.Struct(f"<{4 * LANES}s7q")  # the fields of a Position, in order


def write_position(memory: Any, seen: Snapshot, queue: tuple[int, ...]) -> None:
    """Write what a snapshot knows into memory that starts with a Position."""
    columns = seen.stack.to_bytes(4 * WIDTH, "little") + _WALLS
    start = encode(seen.active) if seen.active else 0
    hold, chain = seen.hold or 0, seen.back_to_back
    _POSITION.pack_into(
        memory, 0, columns, pack_queue(queue), hold, seen.hold_spent, seen.bag, seen.combo, chain, start
    )


class Workspace:
    """One search at a time: each thread needs its own."""

    def __init__(self) -> None:
        self.search = Search()
        self._configured: tuple[Any, ...] = ()
        self._names: list[str] = []
        self._scale = 1.0
        self.search.batch.columns[[0, WIDTH + 1]] = ONES
        self.search.probe_flood.spins = True
        self.search.node_limit = NO_LIMIT

    def configure(
        self, rules: Rules, strategy: Strategy, depth: int, straight: bool, instant: bool = False
    ) -> None:
        settings = (rules, strategy, depth, straight, instant)
        if settings == self._configured:
            return
        self._configured = settings
        search, flood = self.search, self.search.flood
        search.height = search.batch.height = rules.height
        search.srs, search.modern, search.source = rules.srs, rules.modern, SOURCES.index(rules.source)
        search.may_hold = rules.modern and not straight
        search.depth = depth
        flood.straight, flood.instant_gravity, flood.spins = straight, instant, rules.modern
        flood.half_turns = search.probe_flood.half_turns = rules.half_turns
        self._set_weights(strategy)

    def _set_weights(self, strategy: Strategy) -> None:
        search, weights = self.search, dict(strategy.weights)
        if strategy.drift:
            weights.setdefault("holes", 0.0)
        largest = max(*map(abs, weights.values()), DRIFT_LIMIT * strategy.drift) or 1.0
        # Nine digits of the largest weight; doubled, since a landing height can end in a half.
        unit = 10.0 ** min(8 - math.floor(math.log10(largest)), 300)
        self._scale = 2 * unit
        self._names = [name for name in FEATURES if name in weights]
        search.weights[:] = 0
        for order, name in enumerate(self._names):
            search.slots[order] = getattr(SLOT, name)
            search.weights[getattr(SLOT, name)] = 2 * round(weights[name] * unit)
        search.features = len(self._names)
        search.move_features = sum(FEATURES[name].of_move for name in self._names)
        search.escape = strategy.escape
        search.hole_weight = search.weights[SLOT.holes]
        search.drift_step = 2 * round(DRIFT_STEP * unit) if strategy.drift else 0
        search.drift_limit = 2 * round(DRIFT_LIMIT * unit) if strategy.drift else 0

    def load(self, seen: Snapshot) -> None:
        assert seen.active is not None
        write_position(self.search.data, seen, (seen.active.piece, *seen.previews))

    def candidates(self, seen: Snapshot, count: int) -> list[Candidate]:
        """Explain the search that has just ended. Best first."""
        search, names = self.search, self._names
        explain(search, count)
        ranking = search.ranking[:count]
        scores = search.plans[ranking] / self._scale
        shares = (
            search.totals[ranking, : len(names)] * search.weights[search.slots[: len(names)]] / self._scale
            + 0.0
        )
        penalties = np.where(
            np.abs(scores - shares.sum(axis=1)) * self._scale > 1e3, scores - shares.sum(axis=1), 0
        )
        navigator = Navigator(seen)
        candidates = []
        for line, lines, score, values, share, penalty in zip(
            search.lines[ranking, : search.depth].tolist(),
            search.lines_cleared[ranking].tolist(),
            scores.tolist(),
            search.first_values[ranking, : len(names)].tolist(),
            shares.tolist(),
            penalties.tolist(),
            strict=True,
        ):
            features, contributions = (
                dict(zip(names, values, strict=True)),
                dict(zip(names, share, strict=True)),
            )
            if penalty:
                contributions[DEATH] = penalty
            (placement, hold), *rest = [decode(move) for move in line if move]
            candidates.append(
                Candidate(placement, hold, lines, score, features, contributions, tuple(rest), navigator)
            )
        return candidates
