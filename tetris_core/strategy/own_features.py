"""Users' own features: plain functions of a board."""

import inspect
import sys
import traceback
import types
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from tetris_core.errors import InputError, PluginError
from tetris_core.strategy.features import DEATH, FEATURES, PRUNED

MAX_PLUGINS = 16  # in one strategy
HANG_SECONDS = 3.0  # for one call

Function = Callable[[Any], float]


@dataclass(frozen=True)
class Plugin:
    """One from a file travels to other processes as the file's text, and runs there when first used."""

    name: str
    path: str = ""
    code: str = field(default="", repr=False)
    given: Function | None = None

    def __post_init__(self) -> None:
        if self.name.lower() in (*FEATURES, DEATH, PRUNED):
            where = f"{self.path}: " * bool(self.path)
            raise InputError(f"{where}{self.name} is the name of a built-in feature; rename your function")

    @property
    def function(self) -> Function:
        return self.given or run_file(self.path, self.code)[self.name]


loaded: dict[str, Plugin] = {}  # by name in lower case, as strategy files are read


def describe_failure(error: BaseException, path: str) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
    return f"{type(error).__name__}: {error}" + (f" (line {lines[-1]} of {path})" if lines else "")


@cache
def run_file(path: str, code: str) -> dict[str, Function]:
    module = types.ModuleType(f"tetris_plugin_{Path(path).stem}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    try:
        with redirect_stdout(sys.stderr):  # stdout may be carrying JSON
            exec(compile(code, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise PluginError(f"cannot load {path}: {describe_failure(error, path)}") from None
    functions = {name: getattr(value, "py_func", value) for name, value in vars(module).items()}
    return {
        name: function
        for name, function in functions.items()
        if inspect.isfunction(function)
        and function.__module__ == module.__name__
        and not name.startswith("_")
        and function.__code__.co_argcount
        >= 1
        >= function.__code__.co_argcount - len(function.__defaults__ or ())
    }
