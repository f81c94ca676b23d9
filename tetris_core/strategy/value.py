"""A strategy: named weights and a few options, or else a function that a user wrote."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

import tomli_w

from tetris_core.errors import InputError, unknown, whole_number
from tetris_core.rules import Rules, require_standard_width
from tetris_core.strategy.features import FEATURES
from tetris_core.strategy.limits import (
    DEFAULT_BEAM,
    DEFAULT_DEPTH,
    DRIFT_LIMIT,
    DRIFT_LINES,
    DRIFT_STEP,
    EXHAUSTIVE_DEPTH,
    MAX_BEAM,
    MAX_DEPTH,
    MAX_WEIGHT,
    WEIGHT_DIGITS,
)
from tetris_core.strategy.network import Network
from tetris_core.strategy.network_kinds import NES, RISK, ROLES
from tetris_core.strategy.own_features import MAX_PLUGINS, Plugin, loaded
from tetris_core.strategy.user_code import PlayerCode
from tetris_core.system.files import StrPath, write_atomically
from tetris_core.translation import tr

FORMAT = 1


@dataclass(frozen=True)
class Strategy:
    name: str
    weights: Mapping[str, float]
    description: str = ""
    depth: int | None = None
    escape: bool = False
    drift: bool = False
    beam: int | None = None
    network: Network | None = None  # in the place of the bundled one of its kind
    own_features: Mapping[str, Plugin] = field(default_factory=dict, repr=False)
    code: PlayerCode | None = None  # it plays in the place of the search, and there are no weights

    def __post_init__(self) -> None:
        for option in OPTIONS:
            check_option(option, getattr(self, option))
        if self.code and self.weights:
            raise InputError(tr("{name} is a player's own code, which has no weights", name=self.name))
        if not (self.weights or self.code):
            raise InputError(tr("the strategy has no weights; add one, such as holes = -4"))
        known, weights = loaded | dict(self.own_features), {}
        for key, weight in self.weights.items():
            name = key
            if callable(key):
                name = re.sub(r"\W", "", getattr(key, "__name__", "feature")).lower()
                while name in weights:  # two lambdas
                    name += "_"
                known[name] = Plugin(name, given=getattr(key, "py_func", key))
            weights[name] = check_weight(name, weight, known)
        object.__setattr__(self, "weights", weights)
        object.__setattr__(self, "own_features", {name: known[name] for name in weights if name in known})
        if len(self.own_features) > MAX_PLUGINS:
            raise InputError(tr("a strategy can use at most {most} features of your own", most=MAX_PLUGINS))
        if self.network:
            _check_network(self.network, weights)
        if self.forecasts and (set(weights) != set(NES.role.features) or self.escape or self.drift):
            raise InputError(
                tr(
                    "{features} go together, and with no other feature or option",
                    features=" / ".join(NES.role.features),
                )
            )

    @property
    def forecasts(self) -> bool:
        """Whether it plays by the NES network, which has a search of its own."""
        return not self.weights.keys().isdisjoint(NES.role.features)

    def check_rules(self, rules: Rules) -> None:
        """Raise an InputError if the strategy plays by a network that cannot judge such a game."""
        if self.forecasts and not rules.rule_set.frames:
            raise InputError(tr("{strategy} plays only under the nes rules", strategy=self.name))
        if any(name in self.weights for role in ROLES for name in role.features):
            require_standard_width(rules, tr("the network of {strategy}", strategy=self.name))

    def with_weights(self, /, **weights: float) -> Self:
        return replace(self, weights={**self.weights, **weights})

    @property
    def magnitude(self) -> float:
        """The power of ten of the largest weight: 10 for −24.04."""
        largest = max(*map(abs, self.weights.values()), DRIFT_LIMIT if self.drift else 0)
        return 10.0 ** max(math.floor(math.log10(largest or 1)), -292)

    def weights_after(self, lines: int) -> dict[str, float]:
        """The weights that a search uses this far into a game: drifted, and rounded."""
        weights = dict(self.weights)
        if self.drift:
            usual = weights.get("holes", 0.0)
            weights["holes"] = min(usual, max(usual - lines // DRIFT_LINES * DRIFT_STEP, -DRIFT_LIMIT))
        digits = WEIGHT_DIGITS - 1 - round(math.log10(self.magnitude))
        return {name: round(weight, digits) for name, weight in weights.items()}

    def search_depth(self, asked: int | None) -> int:
        depth = (self.depth or DEFAULT_DEPTH) if asked is None else asked
        return whole_number("depth", depth, 1, EXHAUSTIVE_DEPTH if self.forecasts else MAX_DEPTH)

    def beam_width(self, asked: int | None) -> int:
        return (self.beam or DEFAULT_BEAM) if asked is None else whole_number("beam", asked, 1, MAX_BEAM)

    def to_toml(self) -> str:
        if self.code:
            raise InputError(tr("{name} is a player's own code, which has no weights", name=self.name))
        options = {option: value for option in OPTIONS if (value := getattr(self, option))}
        options |= {"network": self.network.path} if self.network else {}
        return tomli_w.dumps({"format": FORMAT, **options, "weights": dict(self.weights)})

    def save(self, path: StrPath) -> None:
        """Write the strategy's file. Its own network goes beside it, under the same name with .npz."""
        saved = self
        if self.network:
            beside = network_path(path)
            write_atomically(beside, self.network.data)
            saved = replace(self, network=replace(self.network, path=beside.name))
        write_atomically(path, saved.to_toml())


def _check_network(network: Network, weights: Mapping[str, float]) -> None:
    """Refuse a network that none of the features would read."""
    # The attack features fall back on a risk network only where nothing can spin.
    readers = ("risk",) if network.role == RISK.role else network.role.features
    if weights.keys().isdisjoint(readers):
        raise InputError(
            tr(
                "{path} is a network for {features}, which the strategy does not weigh; name another network",
                path=network.path or tr("the network"),
                features=" / ".join(readers),
            )
        )


def network_path(strategy_path: StrPath) -> Path:
    path = Path(strategy_path)
    return path.with_name(path.name.removesuffix(".toml") + ".npz")


OPTIONS = ("name", "description", "depth", "escape", "drift", "beam")


def check_option(option: str, value: object) -> None:
    if option in ("name", "description", "network"):
        if not isinstance(value, str):
            raise InputError(tr("{option} must be text in quotes, not {value!r}", option=option, value=value))
    elif option in ("escape", "drift"):
        if not isinstance(value, bool):
            raise InputError(tr("{option} must be true or false, not {value!r}", option=option, value=value))
    elif option in ("depth", "beam"):
        if value is not None:
            whole_number(option, value, 1, MAX_DEPTH if option == "depth" else MAX_BEAM)
    elif option == "format":
        if whole_number(option, value, 1, 1_000_000) > FORMAT:
            raise InputError(
                tr(
                    "format {value} is newer than this program reads ({known}); upgrade Tetris AI",
                    value=value,
                    known=FORMAT,
                )
            )
    else:
        raise InputError(unknown(tr("setting"), option, ("format", *OPTIONS, "network", "weights")))


def feature_names() -> list[str]:
    return [*FEATURES, *loaded]


def check_weight(name: str, weight: Any, own_features: Mapping[str, Plugin] = MappingProxyType({})) -> float:
    if name not in feature_names() and name not in own_features:
        raise InputError(
            tr(
                "{problem}. If it is a feature of your own, load its file first, "
                "with --plugin or from the AI menu",
                problem=unknown(tr("feature"), name, feature_names()),
            )
        )
    is_number = isinstance(weight, Real) and not isinstance(weight, bool)
    if not is_number or not abs(weight) < math.inf:
        raise InputError(
            tr(
                "the weight of {name} is {weight!r}; make it a finite number, such as -1.5",
                name=name,
                weight=weight,
            )
        )
    if not abs(weight) <= MAX_WEIGHT:
        raise InputError(
            tr("the weight of {name} is too large; keep it within ±{most:,.0f}", name=name, most=MAX_WEIGHT)
        )
    return float(weight)
