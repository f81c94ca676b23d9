"""Users' own features: plain functions of a board."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from numbers import Real
from typing import Any

import numpy as np

from tetris_core.errors import InputError, PluginError
from tetris_core.game.board import FILLED, Board
from tetris_core.strategy.catalogue import Feature
from tetris_core.strategy.features import FEATURES, OTHER_TERMS
from tetris_core.strategy.user_code import describe_failure, run_source
from tetris_core.translation import tr

MAX_PLUGINS = 16  # in one strategy
HANG_SECONDS = 3.0  # for one call

Function = Callable[[Any], float]


@dataclass(frozen=True)
class Plugin:
    """A user's feature. One from a file travels to other processes as text, and runs when first used."""

    name: str
    path: str = ""
    code: str = field(default="", repr=False)
    given: Function | None = None

    def __post_init__(self) -> None:
        if self.name.lower() in (*FEATURES, *OTHER_TERMS):
            clash = tr("{name} is the name of a built-in feature; rename your function", name=self.name)
            raise InputError(f"{self.path}: {clash}" if self.path else clash)

    @property
    def function(self) -> Function:
        return self.given or run_file(self.path, self.code)[self.name]


loaded: dict[str, Plugin] = {}  # by name in lower case, as strategy files are read


def checked_value(plugin: Plugin, cells: Any) -> float:
    """Call a user's function on an array of cells. Whatever goes wrong is a PluginError that names it."""
    try:
        value = plugin.function(cells)
    except (Exception, SystemExit) as error:
        failure = describe_failure(error, plugin.path)
        raise PluginError(
            tr("the feature {name} raised {failure}", name=plugin.name, failure=failure)
        ) from error
    if isinstance(value, Real | np.bool_) and math.isfinite(value):
        return float(value)
    shown = "NaN" if isinstance(value, Real) and math.isnan(value) else repr(value)[:60]
    raise PluginError(
        tr(
            "the feature {name} returned {value}; it must return one finite number",
            name=plugin.name,
            value=shown,
        )
    )


def too_large(plugin: Plugin) -> PluginError:
    return PluginError(
        tr("the feature {name} gave a value too large for its weight; scale it down", name=plugin.name)
    )


def as_feature(name: str, plugin: Plugin, weight: float, death_weight: float) -> Feature:
    """Wrap a user's feature for the plain search. It refuses a term near the penalty for dying."""

    def measure(board: Board) -> float:
        text = np.frombuffer("".join(reversed(board.rows)).encode(), np.uint8)
        value = checked_value(plugin, (text == ord(FILLED)).astype(np.int8).reshape(board.height, -1))
        if abs(value * weight) >= abs(death_weight) / 8:
            raise too_large(plugin)
        return value

    return Feature(name, "", measure)


@cache
def run_file(path: str, code: str) -> dict[str, Function]:
    """The public functions of one argument that a file defines."""
    module = run_source(path, code)
    features: dict[str, Function] = {}
    for name, value in vars(module).items():
        function = getattr(value, "py_func", value)
        if inspect.isfunction(function) and function.__module__ == module.__name__ and name[0] != "_":
            parameters = function.__code__.co_argcount
            if parameters and parameters - len(function.__defaults__ or ()) <= 1:
                features[name] = function
    return features
