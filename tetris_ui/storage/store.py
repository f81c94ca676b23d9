"""Small versioned JSON files in the user's folders. One that cannot be read is set aside, not replaced."""

import json
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import platformdirs
from PyQt5.QtCore import QLockFile

from tetris_core.errors import InputError
from tetris_core.text.files import MEGABYTE, make_folder, read_text, write_atomically
from tetris_core.translation import tr, translatable

HOME_VARIABLE = "TETRIS_AI_HOME"
_STALE_MS = 15_000  # a lock's age at which its owner, though alive, is taken to hang
_RETRY_SECONDS = 0.005  # Qt's own wait doubles its pauses, and so keeps missing its turn
_MOST_REFUSALS = 5
_ABANDONED_SECONDS = 3600  # no write takes so long

Value = TypeVar("Value")
Report = Callable[[str], None]


class Stored(msgspec.Struct, forbid_unknown_fields=True):
    """A part of a stored file. A key that it does not know is an error, so that nothing is dropped unseen."""


class FrozenStored(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """Likewise, but it can be the key of a cache."""


class _Versioned(msgspec.Struct):
    format: Annotated[int, msgspec.Meta(ge=1)]


def config_folder() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_config_dir("tetris-ai", appauthor=False))


def data_folder() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_data_dir("tetris-ai", appauthor=False))


def remove_half_written(folder: Path) -> None:
    """What `write_atomically` had begun when its process was killed. The file itself is whole."""
    with suppress(OSError):  # another window may be tidying too
        for scratch in folder.glob(".*." + "[0-9a-f]" * 8 + ".tmp"):
            if time.time() - scratch.stat().st_mtime > _ABANDONED_SECONDS:
                scratch.unlink()


def changes(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    """To lay over what another window may have stored since."""
    return {name: value for name, value in after.items() if name not in before or before[name] != value}


def _take(lock: QLockFile) -> None:
    """Unless the folder cannot be written. Windows says the same for a moment, while a lock is removed."""
    started = time.monotonic()
    refusals = 0
    while not lock.tryLock(0):
        refusals = 0 if lock.error() == QLockFile.LockError.LockFailedError else refusals + 1
        if refusals > _MOST_REFUSALS or time.monotonic() - started > 2 * _STALE_MS / 1000:
            return
        time.sleep(_RETRY_SECONDS)


class Store:
    """Trouble goes to `report`, and never stops the game."""

    def __init__(self, path: Path, version: int, report: Report) -> None:
        """`version` is the format that this kind of file is written in."""
        self.path = path
        self._version = version
        self._report = report
        self._in_the_way = False  # an unreadable file that could not be moved

    def read(self, parse: Callable[[dict[str, Any], int], Value]) -> Value | None:
        """`parse` is given the file's content and its format, which may be an older one."""
        if not os.path.lexists(self.path):
            return None
        try:
            data = json.loads(read_text(self.path, 8 * MEGABYTE))
            version = msgspec.convert(data, _Versioned).format
            if version > self._version:
                raise InputError(tr("a newer Tetris AI wrote it"))
            del data["format"]
            return parse(data, version)
        except (ValueError, msgspec.ValidationError, RecursionError) as error:
            self._set_aside(str(error))
            return None

    def write(self, data: dict[str, Any]) -> bool:
        """Says whether it could."""
        if self._in_the_way:
            return False
        try:
            make_folder(self.path.parent)
            write_atomically(self.path, json.dumps({"format": self._version} | data, indent=1) + "\n")
        except InputError as error:
            self._report(str(error))
            return False
        return True

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other windows out between a read and a write."""
        lock = QLockFile(f"{self.path}.lock")
        lock.setStaleLockTime(_STALE_MS)
        try:
            make_folder(self.path.parent)
            _take(lock)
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
            message = translatable("Could not read {path}: {cause}. It is kept as {aside}.")
        except OSError:
            self._in_the_way = True
            message = translatable(
                "Could not read {path}: {cause}. It is left as it is, so nothing is saved in its place."
            )
        self._report(tr(message, path=self.path, cause=cause, aside=aside.name))
