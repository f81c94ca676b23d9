"""A strategy: named weights and a few options, and its TOML file."""

import math
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from numbers import Real
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self, cast

import tomli_w

from tetris_core import plugins, textfiles
from tetris_core.errors import InputError, unknown, whole_number
from tetris_core.features import FEATURES
from tetris_core.network import Network, load_network
from tetris_core.plugins import MAX_PLUGINS, Function, Plugin
from tetris_core.resources import resource
from tetris_core.textfiles import StrPath

FORMAT = 1
DEFAULT_STRATEGY, DEFAULT_DEPTH, MAX_DEPTH = "dellacherie", 2, 7
EXHAUSTIVE_DEPTH = 3  # a deeper search keeps only a beam of plans
DEFAULT_BEAM, MAX_BEAM = 200, 10_000
MAX_WEIGHT = 1e9

ESCAPE_HEIGHT, ESCAPE_HOLES, ESCAPE_STREAK = 15, 8, 3
DRIFT_STEP, DRIFT_LINES, DRIFT_LIMIT = 0.1, 10, 15.0


@dataclass(frozen=True)
class Strategy:
    name: str
    weights: Mapping[str, float]
    description: str = ""
    depth: int | None = None
    escape: bool = False
    drift: bool = False
    beam: int | None = None
    network: Network | None = None  # behind the feature `risk`; None for the bundled one
    own_features: Mapping[str, Plugin] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        for option in _OPTIONS:
            _check_option(option, getattr(self, option))
        if not self.weights:
            raise InputError("the strategy has no weights; add one, such as holes = -4")
        known, weights = plugins.loaded | dict(self.own_features), {}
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
            raise InputError(f"a strategy can use at most {MAX_PLUGINS} features of your own")

    def with_weights(self, /, **weights: float) -> Self:
        return replace(self, weights={**self.weights, **weights})

    def search_depth(self, asked: int | None) -> int:
        return (self.depth or DEFAULT_DEPTH) if asked is None else whole_number("depth", asked, 1, MAX_DEPTH)

    def beam_width(self, asked: int | None) -> int:
        return (self.beam or DEFAULT_BEAM) if asked is None else whole_number("beam", asked, 1, MAX_BEAM)

    def to_toml(self) -> str:
        options = {option: value for option in _OPTIONS if (value := getattr(self, option))}
        options |= {"network": self.network.path} if self.network else {}
        return tomli_w.dumps({"format": FORMAT, **options, "weights": dict(self.weights)})

    def save(self, path: StrPath) -> None:
        """A network of its own goes beside it, as a file of the same name that ends in .npz."""
        saved = self
        if self.network:
            beside = network_path(path)
            textfiles.write_atomically(beside, self.network.data)
            saved = replace(self, network=replace(self.network, path=beside.name))
        textfiles.write_atomically(path, saved.to_toml())


def network_path(strategy_path: StrPath) -> Path:
    path = Path(strategy_path)
    return path.with_name(path.name.removesuffix(".toml") + ".npz")


StrategyLike = Strategy | StrPath | Mapping[str, float] | Mapping[str | Function, float]

_OPTIONS = ("name", "description", "depth", "escape", "drift", "beam")


def _check_option(option: str, value: object) -> None:
    if option in ("name", "description", "network"):
        if not isinstance(value, str):
            raise InputError(f"{option} must be text in quotes, not {value!r}")
    elif option in ("escape", "drift"):
        if not isinstance(value, bool):
            raise InputError(f"{option} must be true or false, not {value!r}")
    elif option in ("depth", "beam"):
        if value is not None:
            whole_number(option, value, 1, MAX_DEPTH if option == "depth" else MAX_BEAM)
    elif option == "format":
        if whole_number(option, value, 1, 1_000_000) > FORMAT:
            raise InputError(f"format {value} is newer than this program reads ({FORMAT}); upgrade Tetris AI")
    else:
        raise InputError(unknown("setting", option, ("format", *_OPTIONS, "network", "weights")))


def feature_names() -> list[str]:
    return [*FEATURES, *plugins.loaded]


def check_weight(name: str, weight: Any, own_features: Mapping[str, Plugin] = MappingProxyType({})) -> float:
    if name not in feature_names() and name not in own_features:
        advice = ". If it is a feature of your own, load its file first, with --plugin or from the AI menu"
        raise InputError(unknown("feature", name, feature_names()) + advice)
    is_number = isinstance(weight, Real) and not isinstance(weight, bool)
    if not is_number or not abs(weight) < math.inf:
        raise InputError(f"the weight of {name} is {weight!r}; make it a finite number, such as -1.5")
    if not abs(weight) <= MAX_WEIGHT:
        raise InputError(f"the weight of {name} is too large; keep it within ±{MAX_WEIGHT:,.0f}")
    return float(weight)


@cache
def bundled_strategies() -> Mapping[str, Path]:
    return MappingProxyType({path.stem: path for path in sorted(resource("strategies").glob("*.toml"))})


def load_strategy(strategy: StrategyLike = DEFAULT_STRATEGY) -> Strategy:
    """A strategy from a bundled name, the path of a file, or a mapping of features to weights."""
    if isinstance(strategy, Strategy):
        return strategy
    if isinstance(strategy, Mapping):
        return Strategy("custom", cast(Mapping[str, float], strategy))
    path = Path(strategy)
    if isinstance(strategy, str):
        path = bundled_strategies().get(strategy, path)
        if re.fullmatch(r"[\w -]{0,200}", str(path)) and not path.is_file():
            raise InputError(unknown("strategy", strategy, bundled_strategies()) + "; or give a file's path")
    return parse_strategy(textfiles.read_text(path), str(path))


def parse_strategy(text: str, source: str = "the strategy") -> Strategy:
    def checked(check: Callable[[str, object], object], key: str, value: object) -> None:
        try:
            check(key, value)
        except InputError as error:
            found = re.search(
                rf"""(?im)^[^#\n]{{0,200}}?(?<!\w){re.escape(key)}["']?[ \t]*[=:;,\t\].]""", text
            )
            found = found or re.search(rf"(?i){re.escape(key)}", text)
            line = text.count("\n", 0, found.end()) + 1 if found else 1
            raise InputError(f"{source}, line {line}: {error}") from None

    table = _lower_keys(_parse_toml(text, source), source)
    checked(_check_option, "format", table.pop("format", FORMAT))
    weights = table.pop("weights", {})
    if not isinstance(weights, dict):
        raise InputError(f"{source}: weights must be a table: a line [weights], then lines like holes = -4")
    # The [weights] line may be left out, and an option may stand below it.
    entries = _lower_keys(table, source, weights)
    options = {key: entries.pop(key) for key in (*_OPTIONS, "network") if key in entries}
    for key, value in options.items():
        checked(_check_option, key, value)
    for key, value in entries.items():
        is_option = weights and key in table and key not in feature_names()
        checked(_check_option if is_option else check_weight, key, value)
    if not entries:
        raise InputError(f"{source} has no weights; add a line [weights], then lines like holes = -4")
    if "network" in options:
        options["network"] = load_network(Path(source).parent / options["network"])
    return Strategy(**{"name": Path(source).stem, **options, "weights": entries})


def _lower_keys(table: dict[str, Any], source: str, more: dict[str, Any] | None = None) -> dict[str, Any]:
    lowered: dict[str, Any] = {}
    for key, value in (*table.items(), *(more or {}).items()):
        if key.lower() in lowered:
            raise InputError(f"{source}: {key!r} is given twice; remove one")
        lowered[key.lower()] = value
    return lowered


_TYPED_WEIGHT = re.compile(
    r"""["']?(\w+)["']?\s*[=:;,\s]\s*["']?([-+]?)\s*(\d*)(?:[.,](\d*))?["']?[\s;,]*(#.*)?"""
)


def _parse_toml(text: str, source: str) -> dict[str, Any]:
    try:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            return tomllib.loads(_mend_typing(text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: not valid TOML: {error}. Write each weight like holes = -4.5") from None


def _mend_typing(text: str) -> str:
    """Make TOML of what a person types or a spreadsheet saves, keeping the line numbers."""
    lines, in_title = [], True
    for raw in textfiles.plain(text).split("\n"):
        line = raw.strip()
        weight = _TYPED_WEIGHT.fullmatch(line) if len(line) < 500 else None
        names_a_feature = re.split(r"\W", line.lower(), maxsplit=1)[0] in feature_names()
        is_title = in_title and not names_a_feature and "=" not in line and not line.startswith("[")
        if weight and (weight[3] or weight[4]) and not (is_title and not (weight[2] or weight[4])):
            fraction = f".{weight[4]}" if weight[4] else ""
            line, in_title = f"{weight[1]} = {weight[2]}{int(weight[3] or 0)}{fraction}", False
        elif is_title or line.startswith("```"):
            line = ""
        else:
            line, in_title = (
                re.sub(r"(?i)=\s*(true|false)$", lambda m: m[0].lower(), line.rstrip(";,")),
                False,
            )
        lines.append(line)
    return "\n".join(lines)
