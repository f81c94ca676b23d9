"""Finds a strategy, and reads its TOML file."""

import re
import tomllib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any, cast

from tetris_core.errors import InputError, unknown
from tetris_core.resources import resource
from tetris_core.rules import Rules
from tetris_core.strategy.limits import DEFAULT_STRATEGY
from tetris_core.strategy.loose_syntax import at_line, to_toml
from tetris_core.strategy.network import load_network
from tetris_core.strategy.own_features import Function
from tetris_core.strategy.user_code import PlayerCode, read_source
from tetris_core.strategy.value import FORMAT, OPTIONS, Strategy, check_option, check_weight, feature_names
from tetris_core.system.files import StrPath, read_text
from tetris_core.translation import tr

StrategyLike = (
    Strategy | StrPath | Mapping[str, float] | Mapping[str | Function, float] | Callable[[Any], object]
)
NES_STRATEGY = "nes"
RANDOM = "random"  # the bundled player that has no weights
_BARE_NAME = re.compile(r"[\w -]{0,200}")  # with no folder and no extension


@cache
def bundled_strategies() -> Mapping[str, Path]:
    return MappingProxyType({path.stem: path for path in sorted(resource("strategies").glob("*.toml"))})


def match_strategy(rules: Rules) -> str:
    """The bundled strategy that learned to play matches under such rules."""
    return "league" if rules.rule_set.attack and rules.rule_set.spins.immobile else "versus"


def strategy_under(rules: Rules, name: str) -> str:
    """The bundled strategy that plays for this one.

    Where any piece can spin, `league` is the attacker. A game of frames has no attack, so `nes` plays for its
    score instead; and it plays nowhere else.
    """
    if rules.rule_set.frames:
        return NES_STRATEGY if name in ("striker", "versus", "league") else name
    if name == NES_STRATEGY:
        return DEFAULT_STRATEGY
    return "league" if name in ("striker", "versus") and match_strategy(rules) == "league" else name


def load_strategy(strategy: StrategyLike = DEFAULT_STRATEGY) -> Strategy:
    """Load a strategy from a bundled name, a file, a mapping of features to weights, or a function.

    A file that ends in .py is a player's code. It is only read here, and runs when it first plays.
    """
    if isinstance(strategy, Strategy):
        return strategy
    if isinstance(strategy, Mapping):
        return Strategy("custom", cast(Mapping[str, float], strategy))
    if callable(strategy):
        name = getattr(strategy, "__name__", "custom")
        file = getattr(getattr(strategy, "__code__", None), "co_filename", "")
        return Strategy(name, {}, code=PlayerCode(name, file, given=strategy))
    path = resource("players") / "random.py" if strategy == RANDOM else Path(strategy)
    if is_player_file(path):
        code = PlayerCode(path.stem, str(path.absolute()), read_source(str(path)))
        return Strategy(path.stem, {}, code=code)
    if isinstance(strategy, str):
        if bundled := bundled_strategies().get(strategy):
            return parse_strategy(bundled.read_text(encoding="utf-8"), str(bundled))
        if _BARE_NAME.fullmatch(str(path)) and not path.is_file():
            problem = unknown(tr("strategy"), strategy, [*bundled_strategies(), RANDOM])
            raise InputError(tr("{problem}; or give a file's path", problem=problem))
    return parse_strategy(read_text(path), str(path))


def is_player_file(path: StrPath) -> bool:
    return Path(path).suffix.lower() == ".py"


def parse_strategy(text: str, source: str = "") -> Strategy:
    source = source or tr("the strategy")

    def checked(check: Callable[[str, object], object], key: str, value: object) -> None:
        try:
            check(key, value)
        except InputError as error:
            raise at_line(source, _line_of(key, text), error) from None

    table = _lower_keys(_parse_toml(text, source), source)
    checked(check_option, "format", table.pop("format", FORMAT))
    weights = table.pop("weights", {})
    if not isinstance(weights, dict):
        raise InputError(
            tr(
                "{source}: weights must be a table: a line [weights], then lines like holes = -4",
                source=source,
            )
        )
    # The [weights] line may be left out, and an option may stand below it.
    entries = _lower_keys(table, source, weights)
    options = {key: entries.pop(key) for key in (*OPTIONS, "network") if key in entries}
    for key, value in options.items():
        checked(check_option, key, value)
    for key, value in entries.items():
        is_option = weights and key in table and key not in feature_names()
        checked(check_option if is_option else check_weight, key, value)
    if not entries:
        raise InputError(
            tr("{source} has no weights; add a line [weights], then lines like holes = -4", source=source)
        )
    if "network" in options:
        options["network"] = load_network(Path(source).parent / options["network"])
    return Strategy(**{"name": Path(source).stem, **options, "weights": entries})


def _line_of(key: str, text: str) -> int:
    """Return the number of the line that sets this key, or else of the first that mentions it."""
    typed = re.escape(key).replace("_", "[-_ ]")
    before_a_separator = rf"""(?im)^[^#\n]{{0,200}}?(?<!\w){typed}["']?[ \t]*[=:;,\t\].]"""
    found = re.search(before_a_separator, text) or re.search(typed, text, re.IGNORECASE)
    return text.count("\n", 0, found.end()) + 1 if found else 1


def _lower_keys(table: dict[str, Any], source: str, more: dict[str, Any] | None = None) -> dict[str, Any]:
    lowered: dict[str, Any] = {}
    for key, value in (*table.items(), *(more or {}).items()):
        if key.lower() in lowered:
            raise InputError(tr("{source}: {key!r} is given twice; remove one", source=source, key=key))
        lowered[key.lower()] = value
    return lowered


def _parse_toml(text: str, source: str) -> dict[str, Any]:
    try:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            return tomllib.loads(to_toml(text, source))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(
            tr(
                "{source}: not valid TOML: {error}. Write each weight like holes = -4.5",
                source=source,
                error=error,
            )
        ) from None
