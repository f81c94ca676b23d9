"""The Python side of a search: it fills the record that the kernels work in, and reads their answer."""

import math
import struct
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tetris_core.decision import Candidate, Navigator, Term
from tetris_core.errors import PluginHangError
from tetris_core.game.pieces import WIDTH
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules import SOURCES, Rules
from tetris_core.strategy.features import DEATH, FEATURES, PRUNED
from tetris_core.strategy.limits import DEFAULT_BEAM, DRIFT_LIMIT, DRIFT_STEP, EXHAUSTIVE_DEPTH
from tetris_core.strategy.network import Network, bundled_network
from tetris_core.strategy.value import Strategy
from tetris_kernels.evaluate.score import SLOT
from tetris_kernels.host.plugin_host import PluginCode, code_of, watched
from tetris_kernels.jit.simd import LANES, ONES
from tetris_kernels.movegen.tables import decode, encode, pack_queue
from tetris_kernels.search.buffers import DEATH_PENALTY, Search
from tetris_kernels.search.root import explain

Result = TypeVar("Result")

NO_LIMIT = 1 << 62
_WALLS = b"\xff" * 4 * (LANES - WIDTH)
_POSITION = struct.Struct(f"<{4 * LANES}s7q")  # the fields of a Position, in order


def write_position(memory: Any, seen: Snapshot, queue: tuple[int, ...]) -> None:
    """Write what a snapshot knows into memory that starts with a Position."""
    columns = seen.stack.to_bytes(4 * WIDTH, "little") + _WALLS
    start = encode(seen.active) if seen.active else 0
    hold = seen.hold or 0
    chain = seen.back_to_back
    _POSITION.pack_into(
        memory, 0, columns, pack_queue(queue), hold, seen.hold_spent, seen.bag, seen.combo, chain, start
    )


class Setup(NamedTuple):
    """Everything about a search but its position."""

    rules: Rules
    strategy: Strategy
    depth: int
    straight: bool = False
    beam: int = DEFAULT_BEAM
    instant_gravity: bool = False
    cache: bool = True


class Workspace:
    """One search at a time: each thread needs its own."""

    def __init__(self) -> None:
        self.search = Search()
        self.slots: dict[str, int] = {}  # of the features in use, in the order that they are scored
        self._setup: Setup | None = None
        self._scale = 1.0
        self._network: Network | None = None
        self._codes: dict[int, PluginCode] = {}
        self.search.batch.columns[[0, WIDTH + 1]] = ONES
        self.search.probe_flood.spins = True
        self.search.node_limit = NO_LIMIT

    def configure(self, setup: Setup) -> None:
        if setup == self._setup:
            return
        search = self.search
        flood = self.search.flood
        rules = setup.rules
        if not self._setup or setup.strategy != self._setup.strategy:
            self._setup = None  # in case the strategy's code or network cannot be loaded
            self._set_features(setup.strategy)
            self._set_weights(setup.strategy)
        search.height = search.batch.height = rules.height
        search.srs = rules.traits.steered
        search.modern = rules.traits.has_bonuses
        search.source = SOURCES.index(rules.source)
        search.batch.rising = rules.goal.garbage_rises
        search.may_hold = rules.traits.has_hold and not setup.straight
        search.depth = setup.depth
        search.greedy = setup.depth > EXHAUSTIVE_DEPTH
        search.beam.width = setup.beam
        search.caching = setup.cache and setup.depth > 2
        search.pruned[:] = 0
        flood.straight = setup.straight
        flood.instant_gravity = setup.instant_gravity
        flood.spins = rules.traits.has_spins
        flood.half_turns = search.probe_flood.half_turns = rules.half_turns
        self._setup = setup

    def load(self, seen: Snapshot, only_move: int, explaining: bool) -> None:
        search = self.search
        search.nodes = 0
        search.only_move = only_move
        search.explaining = explaining
        if seen.active:
            write_position(search.data, seen, (seen.active.piece, *seen.previews))

    def run(self, kernel: Callable[..., Result], *arguments: Any) -> Result:
        """Call a kernel on this search. A user's feature that fails in it raises a PluginError."""
        search = self.search
        if not self._codes:
            return kernel(search, *arguments)
        try:
            return watched(search, self._codes, lambda: kernel(search, *arguments))
        except (PluginHangError, KeyboardInterrupt):
            vars(self).update(vars(Workspace()))  # the old memory stays with the thread that was left
            raise

    def _set_features(self, strategy: Strategy) -> None:
        search = self.search
        names = {*strategy.weights, *["holes"] * strategy.drift}
        own = {name: len(SLOT) + number for number, name in enumerate(strategy.own_features)}
        self.slots = {name: getattr(SLOT, name) for name in FEATURES if name in names} | own
        search.features = len(self.slots)
        search.slots[: search.features] = list(self.slots.values())
        search.move_features = sum(FEATURES[name].of_move for name in names if name in FEATURES)
        search.finds_setups = any(SLOT.t_notches <= slot <= SLOT.tetris_rows for slot in self.slots.values())
        self._codes = {own[name]: code_of(plugin) for name, plugin in strategy.own_features.items()}
        for slot, code in self._codes.items():
            search.plugins.addresses[slot] = code.address
        if "risk" in names and self._network != (network := strategy.network or bundled_network()):
            arrays = network.arrays()
            search.network.lowest_well = int(arrays.pop("height"))
            for name, array in arrays.items():
                getattr(search.network, name)[:] = array
            self._network = network

    def _set_weights(self, strategy: Strategy) -> None:
        search = self.search
        weights = strategy.weights
        largest = max(*map(abs, weights.values()), DRIFT_LIMIT * strategy.drift) or 1.0
        # Nine digits of the largest weight; doubled, since a landing height can end in a half.
        unit = 10.0 ** min(8 - math.floor(math.log10(largest)), 300)
        self._scale = 2 * unit
        search.weights[:] = 0
        for name, weight in weights.items():
            search.weights[self.slots[name]] = 2 * round(weight * unit)
        search.risk_scale = max(0.0, -search.weights[SLOT.risk]) if list(self.slots) == ["risk"] else 0.0
        search.escape = strategy.escape
        search.hole_weight = search.weights[SLOT.holes]
        search.drift_step = 2 * round(DRIFT_STEP * unit) if strategy.drift else 0
        search.drift_limit = 2 * round(DRIFT_LIMIT * unit) if strategy.drift else 0

    def candidates(self, seen: Snapshot, count: int) -> list[Candidate]:
        """Explain the search that has just ended. Best first."""
        self.run(explain, count)
        search = self.search
        names = list(self.slots)
        ranking = search.ranking[:count]
        plans = search.plan_scores[ranking]
        shares = search.totals[ranking, : len(names)] * search.weights[search.slots[: len(names)]] + 0.0
        if search.risk_scale:  # chances are averaged, not their logs, so the one share is the whole score
            shares = np.where(plans[:, None] > -DEATH_PENALTY / 8, plans[:, None], shares)
        rest = plans - shares.sum(axis=1)
        navigator = Navigator(seen)
        weights = {name: float(search.weights[slot]) / self._scale for name, slot in self.slots.items()}
        candidates: list[Candidate] = []
        for line, lines, score, values, share, penalty, pruned in zip(
            search.plan_moves[ranking, : search.depth].tolist(),
            search.lines_cleared[ranking].tolist(),
            (plans / self._scale).tolist(),
            search.first_values[ranking, : len(names)].tolist(),
            (shares / self._scale).tolist(),
            np.where(np.abs(rest) > 1e3, rest / self._scale, 0).tolist(),
            search.pruned[ranking].tolist(),
            strict=True,
        ):
            features = dict(zip(names, values, strict=True))
            contributions = dict(zip(names, share, strict=True))
            if penalty:
                contributions[PRUNED if pruned and score == candidates[0].score else DEATH] = penalty
            (placement, hold), *follow_up = [decode(move) for move in line if move]
            candidates.append(
                Candidate(
                    placement,
                    hold,
                    lines,
                    score,
                    features,
                    tuple(
                        Term(name, share / (weights.get(name) or 1), weights.get(name, 1), share)
                        for name, share in contributions.items()
                    ),
                    tuple(follow_up),
                    navigator,
                    bool(pruned),
                )
            )
        return candidates
