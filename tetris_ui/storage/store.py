"""Small versioned JSON files in the user's folders. One that cannot be read is set aside, not replaced."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import platformdirs
from PyQt5.QtCore import QLockFile

from tetris_core.errors import InputError, whole_number
from tetris_core.text.files import MEGABYTE, make_folder, read_text, write_atomically

HOME_VARIABLE = "TETRIS_AI_HOME"
FORMAT = 1
_LOCK_MS = 3000

Value = TypeVar("Value")
Report = Callable[[str], None]


def config_folder() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_config_dir("tetris-ai", appauthor=False))


def data_folder() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_data_dir("tetris-ai", appauthor=False))


class Store:
    """Trouble goes to `report`, and never stops the game."""

    def __init__(self, path: Path, report: Report) -> None:
        self.path, self._report = path, report
        self._in_the_way = False  # an unreadable file that could not be moved

    def read(self, parse: Callable[[dict[str, Any]], Value]) -> Value | None:
        if not os.path.lexists(self.path):
            return None
        try:
            data = json.loads(read_text(self.path, 8 * MEGABYTE))
            if whole_number("format", data.pop("format"), 1, 1_000_000) > FORMAT:
                raise InputError("a newer Tetris AI wrote it")
            return parse(data)
        except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
            self._set_aside(f"{error} is missing" if isinstance(error, KeyError) else str(error))
            return None

    def write(self, data: dict[str, Any]) -> None:
        try:
            if not self._in_the_way:
                make_folder(self.path.parent)
                write_atomically(self.path, json.dumps({"format": FORMAT} | data, indent=1) + "\n")
        except InputError as error:
            self._report(str(error))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other windows out between a read and a write."""
        lock = QLockFile(f"{self.path}.lock")
        lock.setStaleLockTime(_LOCK_MS // 2)
        try:
            make_folder(self.path.parent)
            lock.tryLock(_LOCK_MS)
        except InputError:
            pass  # the write will fail too, and say so
        try:
            yield
        finally:
            lock.unlock()

    def _set_aside(self, cause: str) -> None:
        aside = self.path.with_name(f"{self.path.name}.unreadable-{time.time_ns()}")
        try:
            self.path.rename(aside)
            fate = f"It is kept as {aside.name}."
        except OSError:
            self._in_the_way, fate = True, "It is left as it is, so nothing is saved in its place."
        self._report(f"Could not read {self.path}: {cause}. {fate}")
