"""A strategy: named weights and a few options, and its TOML file."""

import math
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from numbers import Real
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

import tomli_w

from tetris_core import textfiles
from tetris_core.errors import InputError, unknown, whole_number
from tetris_core.features import FEATURES
from tetris_core.resources import resource
from tetris_core.textfiles import StrPath

FORMAT = 1
DEFAULT_STRATEGY, DEFAULT_DEPTH, MAX_DEPTH = "dellacherie", 2, 7
EXHAUSTIVE_DEPTH = 3  # a deeper search keeps only a beam of plans
DEFAULT_BEAM, MAX_BEAM = 200, 20_000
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

    def __post_init__(self) -> None:
        for option in _OPTIONS:
            _check_option(option, getattr(self, option))
        if not self.weights:
            raise InputError("the strategy has no weights; add one, such as holes = -4")
        object.__setattr__(self, "weights", {k: check_weight(k, v) for k, v in self.weights.items()})

    def with_weights(self, **weights: float) -> Self:
        return replace(self, weights={**self.weights, **weights})

    def search_depth(self, asked: int | None) -> int:
        return (self.depth or DEFAULT_DEPTH) if asked is None else whole_number("depth", asked, 1, MAX_DEPTH)

    def to_toml(self) -> str:
        options = {option: value for option in _OPTIONS if (value := getattr(self, option))}
        return tomli_w.dumps({"format": FORMAT, **options, "weights": dict(self.weights)})

    def save(self, path: StrPath) -> None:
        textfiles.write_atomically(path, self.to_toml())


StrategyLike = Strategy | StrPath | Mapping[str, float]

_OPTIONS = ("name", "description", "depth", "escape", "drift")


def _check_option(option: str, value: object) -> None:
    if option in ("name", "description"):
        if not isinstance(value, str):
            raise InputError(f"{option} must be text in quotes, not {value!r}")
    elif option in ("escape", "drift"):
        if not isinstance(value, bool):
            raise InputError(f"{option} must be true or false, not {value!r}")
    elif option == "depth":
        if value is not None:
            whole_number(option, value, 1, MAX_DEPTH)
    elif option == "format":
        if whole_number(option, value, 1, 1_000_000) > FORMAT:
            raise InputError(f"format {value} is newer than this program reads ({FORMAT}); upgrade Tetris AI")
    else:
        raise InputError(unknown("setting", option, ("format", *_OPTIONS, "weights")))


def check_feature(name: object) -> None:
    if name not in FEATURES:
        raise InputError(unknown("feature", name, FEATURES))


def check_weight(name: str, weight: Any) -> float:
    check_feature(name)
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
        return Strategy("custom", strategy)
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
    options = {key: entries.pop(key) for key in _OPTIONS if key in entries}
    for key, value in options.items():
        checked(_check_option, key, value)
    for key, value in entries.items():
        checked(
            _check_option if weights and key in table and key not in FEATURES else check_weight, key, value
        )
    if not entries:
        raise InputError(f"{source} has no weights; add a line [weights], then lines like holes = -4")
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
        names_a_feature = re.split(r"\W", line.lower(), maxsplit=1)[0] in FEATURES
        is_title = in_title and not names_a_feature and "=" not in line and not line.startswith("[")
        if weight and (weight[3] or weight[4]) and not (is_title and not (weight[2] or weight[4])):
            fraction = f".{weight[4]}" if weight[4] else ""
            line, in_title = f"{weight[1]} = {weight[2]}{int(weight[3] or 0)}{fraction}", False
        elif is_title:
            line = ""
        else:
            line, in_title = (
                re.sub(r"(?i)=\s*(true|false)$", lambda m: m[0].lower(), line.rstrip(";,")),
                False,
            )
        lines.append(line)
    return "\n".join(lines)
