"""Python files that users wrote. Such a file travels between processes as its text, and runs when used."""

import sys
import traceback
import types
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import cache
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from tetris_core.errors import InputError, PluginError
from tetris_core.system.files import read_bytes
from tetris_core.translation import tr


@dataclass(frozen=True)
class PlayerCode:
    """A player's function `choose(position)`: that of a file, or one that is `given`."""

    name: str
    path: str
    text: str = field(default="", repr=False)
    given: Callable[[Any], object] | None = None

    @property
    def function(self) -> Callable[[Any], object]:
        choose = self.given or getattr(run_source(self.path, self.text), "choose", None)
        if not callable(choose):
            raise PluginError(tr("{path} is no player: it lacks def choose(position)", path=self.path))
        return choose


def read_source(path: str) -> str:
    """The text of a Python file, decoded as Python would decode it."""
    try:
        return decode_source(read_bytes(path))
    except (SyntaxError, UnicodeDecodeError) as error:
        raise InputError(
            tr("cannot read {path}: {cause}; save it as UTF-8", path=path, cause=error)
        ) from None


@cache
def run_source(path: str, text: str) -> types.ModuleType:
    """Run a file's text as a module, once. Like a script, it can import the files beside it."""
    module = types.ModuleType(f"tetris_user_{Path(path).stem}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    if (folder := str(Path(path).parent)) not in sys.path:
        sys.path.append(folder)  # last, so that a file such as random.py hides no library
    try:
        with redirect_stdout(sys.stderr):  # stdout may be carrying JSON
            exec(compile(text, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise PluginError(
            tr("cannot load {path}: {failure}", path=path, failure=describe_failure(error, path))
        ) from None
    return module


def describe_failure(error: BaseException, path: str) -> str:
    """The error, with the last line of the user's file that it passed through."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
    failure = f"{type(error).__name__}: {error}"
    if not lines:
        return failure
    return tr("{failure} (line {line} of {path})", failure=failure, line=lines[-1], path=path)
