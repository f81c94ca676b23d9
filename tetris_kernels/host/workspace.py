"""The Python side of a search: it owns the record that the kernels work in, and sets it up."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tetris_core.errors import TetrisError
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules import Rules
from tetris_core.strategy.features import FEATURES
from tetris_core.strategy.limits import DEFAULT_BEAM, DRIFT_LIMIT, DRIFT_STEP, EXHAUSTIVE_DEPTH, WEIGHT_DIGITS
from tetris_core.strategy.network import Network, bundled_network
from tetris_core.strategy.network_kinds import POINTS_OVER_PAR, ROLES, TOP_OUT_CHANCE, Role
from tetris_core.strategy.value import Strategy
from tetris_core.translation import tr
from tetris_kernels.evaluate.score import UNITS, Ply
from tetris_kernels.feature_table import BY_SLOT, PLUGIN_SLOTS, SLOTS
from tetris_kernels.host.loading import write_position, write_rules
from tetris_kernels.host.networks import write_network
from tetris_kernels.host.plugin_host import PluginCode, code_of, watched
from tetris_kernels.idle_units import idle_units
from tetris_kernels.jit.units import prepare
from tetris_kernels.search.buffers import Search
from tetris_kernels.search.explain import Explanation

Result = TypeVar("Result")

_MOST_INCOMING = 100  # more than any plan can live through


class SearchSetup(NamedTuple):
    """Everything about a search but its position."""

    rules: Rules
    strategy: Strategy
    depth: int
    straight: bool = False
    beam: int = DEFAULT_BEAM
    instant_gravity: bool = False
    cache: bool = True


def _slots_of(strategy: Strategy) -> dict[str, int]:
    """Return the slot of each feature in use: in the catalogue's order, then the user's own."""
    used = {*strategy.weights, "holes"} if strategy.drift else set(strategy.weights)
    built_in = [name for name in FEATURES if name in used]
    for name in built_in:
        if name not in SLOTS or BY_SLOT[SLOTS[name]].of_move != FEATURES[name].of_move:
            raise TetrisError(
                tr(
                    "the feature {name} has no compiled twin, so only the plain search can measure it",
                    name=name,
                )
            )
    own = {name: PLUGIN_SLOTS[number] for number, name in enumerate(strategy.own_features)}
    return {name: SLOTS[name] for name in built_in} | own


class Workspace:
    """The memory and the settings of one search at a time, so each thread needs its own."""

    def __init__(self) -> None:
        self._allocate()

    def _allocate(self) -> None:
        self.search = Search()
        self.explanation = Explanation()
        self.budget = self.search.evaluator.budget
        self.slots: dict[str, int] = {}  # of the features in use, in the order that users see
        self.columns = np.zeros(0, np.intp)  # where each of them stands in the evaluator's order
        self.plugins: dict[int, PluginCode] = {}  # by slot
        self.scale = 1.0  # the kernels' units in one of the user's
        self._position = Ply(self.search.plies[:1]).position
        self._networks: dict[Role, Network] = {}  # those in the buffers
        self._setup: SearchSetup | None = None
        self._question = (0, False)
        self._multiplier = 1.0

    def configure(self, setup: SearchSetup) -> None:
        if setup == self._setup:
            return
        setup.strategy.check_rules(setup.rules)
        setup.strategy.search_depth(setup.depth)  # the buffers have no room for more
        search = self.search
        same_strategy = self._setup is not None and setup.strategy == self._setup.strategy
        self._setup = None  # in case a part of the new one is refused
        search.forecasts.in_use = setup.strategy.forecasts
        if setup.strategy.forecasts:
            self._set_forecast_weights(setup.strategy)
        elif not same_strategy:
            self._set_features(setup.strategy)
            self._set_weights(setup.strategy)
        prepare(idle_units(setup.rules, setup.strategy, setup.depth, setup.straight), beside=__name__)
        self._set_networks(setup)
        write_rules(search, setup.rules, setup.straight, setup.instant_gravity)
        self._multiplier = 1.0  # as those rules have it
        search.depth = setup.depth
        search.greedy = setup.depth > EXHAUSTIVE_DEPTH
        search.beam.width = setup.beam
        search.cache.enabled = setup.cache and setup.depth > 2
        search.root.pruned[:] = 0
        self._setup = setup

    def load(self, seen: Snapshot, only_move: int, explaining: bool) -> None:
        if (only_move, explaining) != self._question:  # a write to a record costs more than this look
            self._question = (only_move, explaining)
            self.search.root.only_move = only_move
            self.search.root.explaining = explaining
        if seen.active:
            self.set_multiplier(seen.multiplier)
            # Only a network can judge garbage that it cannot see.
            heeded = seen.incoming and self.search.evaluator.predicts_attack
            incoming = min(seen.incoming, _MOST_INCOMING) if heeded else 0
            write_position(self._position, seen, (seen.active.piece, *seen.queue[1:]), incoming)

    def set_multiplier(self, multiplier: float) -> None:
        if multiplier != self._multiplier:
            self._multiplier = self.search.evaluator.bonuses.multiplier = multiplier

    def run(self, kernel: Callable[..., Result], *arguments: Any) -> Result:
        """Call a kernel on this search. A user's feature that fails in it raises a PluginError."""
        search = self.search
        if not self.plugins:
            return kernel(search, *arguments)
        budget = self.budget
        try:
            return watched(search.evaluator, self.plugins, lambda: kernel(search, *arguments))
        finally:
            if budget.abandoned:  # the old memory stays with the thread that was left behind
                self._allocate()
                self.budget.cancelled |= budget.cancelled

    def _set_features(self, strategy: Strategy) -> None:
        evaluator = self.search.evaluator
        self.slots = _slots_of(strategy)
        built_in = [BY_SLOT[slot] for slot in self.slots.values() if slot not in PLUGIN_SLOTS]
        evaluator.features = len(self.slots)
        evaluator.slots[: len(self.slots)] = sorted(self.slots.values())
        self.columns = np.argsort(np.argsort(list(self.slots.values())))
        evaluator.move_features = sum(feature.of_move for feature in built_in)
        evaluator.common_slots = sum(1 << SLOTS[feature.name] for feature in built_in if feature.common)
        evaluator.rare_slots = sum(1 << slot for slot in self.slots.values()) - evaluator.common_slots
        evaluator.reads_position = any(feature.needs_position for feature in built_in)
        evaluator.finds_setups = any(feature.needs_setups for feature in built_in)
        evaluator.predicts_attack = any(feature.needs_prediction for feature in built_in)
        evaluator.digs = any(feature.needs_garbage for feature in built_in)
        self.plugins = {self.slots[name]: code_of(plugin) for name, plugin in strategy.own_features.items()}
        for slot, code in self.plugins.items():
            evaluator.plugins.addresses[slot] = code.address

    def _set_networks(self, setup: SearchSetup) -> None:
        own = setup.strategy.network
        for role in ROLES:
            buffers = getattr(self.search.evaluator.networks, role.name)
            if not setup.strategy.weights.keys().isdisjoint(role.features):
                network = own if own and own.role == role else bundled_network(role, setup.rules)
                if self._networks.get(role) != network:
                    write_network(buffers, network)
                    self._networks[role] = network
            elif self._networks.pop(role, None):
                buffers.interest[:] = 0

    def _set_forecast_weights(self, strategy: Strategy) -> None:
        self.slots, self.plugins = {}, {}
        self.search.options.escape = self.search.evaluator.predicts_attack = False
        self.search.forecasts.points_weight = strategy.weights[POINTS_OVER_PAR]
        self.search.forecasts.chance_weight = strategy.weights[TOP_OUT_CHANCE]

    def _set_weights(self, strategy: Strategy) -> None:
        # Nine digits of the largest weight; doubled, since a landing height can end in a half.
        unit = 10.0 ** (WEIGHT_DIGITS - 1 - round(math.log10(strategy.magnitude)))
        self.scale = 2 * unit
        weights = self.search.evaluator.weights
        weights[:] = 0
        for name, weight in strategy.weights.items():
            weights[self.slots[name]] = 2 * round(weight * unit)
        self.search.evaluator.count_weights[: len(BY_SLOT)] = weights[: len(BY_SLOT)] * UNITS
        self.search.risk_scale = max(0.0, -weights[SLOTS["risk"]]) if list(self.slots) == ["risk"] else 0.0
        self.search.evaluator.seeks_least_risk = self.search.risk_scale > 0

        options = self.search.options
        options.escape = strategy.escape
        options.hole_weight = weights[SLOTS["holes"]]
        options.drift_step = 2 * round(DRIFT_STEP * unit) if strategy.drift else 0
        options.drift_limit = 2 * round(DRIFT_LIMIT * unit) if strategy.drift else 0
