"""Small versioned JSON files in the user's folders. One that cannot be read is set aside, not replaced."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import platformdirs
from PyQt5.QtCore import QLockFile

from tetris_core.errors import InputError
from tetris_core.system.files import MEGABYTE, make_folder, read_bytes, write_atomically
from tetris_core.translation import tr, translatable
from tetris_ui.profile.disk import Report

HOME_VARIABLE = "TETRIS_AI_HOME"
_STALE_MS = 15_000  # a lock's age at which its owner, though alive, is taken to hang
_RETRY_SECONDS = 0.005  # Qt's own wait doubles its pauses, and so keeps missing its turn
_MOST_REFUSALS = 5 if sys.platform == "win32" else 0  # Windows refuses for a moment, while a lock is removed
_HALF_WRITTEN = ".*." + "[0-9a-f]" * 8 + ".tmp"  # the scratch files of `write_atomically`
_ABANDONED_SECONDS = 3600  # no write takes so long

Value = TypeVar("Value")
Count = Annotated[int, msgspec.Meta(ge=0, le=1 << 62)]


class Stored(msgspec.Struct, forbid_unknown_fields=True):
    """A part of a stored file. A key that it does not know is an error, so that nothing is dropped unseen."""


class FrozenStored(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """A `Stored` that cannot change, and so can be the key of a cache."""


class _Versioned(msgspec.Struct):
    format: Annotated[int, msgspec.Meta(ge=1)]


def config_folder() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_config_dir("tetris-ai", appauthor=False))


def data_folder() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_data_dir("tetris-ai", appauthor=False))


def remove_half_written(folder: Path) -> None:
    """Remove what `write_atomically` had begun when its process was killed. The file itself is whole."""
    with suppress(OSError):  # another window may be tidying too
        for scratch in folder.glob(_HALF_WRITTEN):
            if time.time() - scratch.stat().st_mtime > _ABANDONED_SECONDS:
                scratch.unlink()


def changes(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    """The entries that differ, to lay over what another window may have stored since."""
    return {name: value for name, value in after.items() if name not in before or before[name] != value}


def _wait_for(lock: QLockFile) -> None:
    """Wait for the lock, unless none can be written."""
    started = time.monotonic()
    refusals = 0
    while not lock.tryLock(0):
        refusals = 0 if lock.error() == QLockFile.LockError.LockFailedError else refusals + 1
        if refusals > _MOST_REFUSALS or time.monotonic() - started > 2 * _STALE_MS / 1000:
            return
        time.sleep(_RETRY_SECONDS)


class Store:
    def __init__(self, path: Path, version: int, report: Report) -> None:
        """`version` is the format that this kind of file is written in."""
        self.path = path
        self._version = version
        self._report = report
        self._in_the_way = ""  # why an unreadable file could not be moved

    def read(self, parse: Callable[[dict[str, Any], int], Value]) -> Value | None:
        """Return `parse(content, format)`, or None without a file."""
        return self.read_raw(lambda raw: parse(*self.decode(raw)))

    def read_raw(self, parse: Callable[[bytes], Value]) -> Value | None:
        value = None
        try:
            if os.path.lexists(self.path):
                value = parse(read_bytes(self.path, 64 * MEGABYTE))
            self._in_the_way = ""
        except (ValueError, msgspec.ValidationError, RecursionError) as error:
            self._set_aside(str(error))
        return value

    def write(self, data: dict[str, Any]) -> None:
        """Write the file or raise an InputError."""
        self.write_raw(self.encode(data))

    def write_raw(self, raw: bytes) -> None:
        if self._in_the_way:
            raise InputError(self._in_the_way)
        make_folder(self.path.parent)
        write_atomically(self.path, raw)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other windows out between a read and a write."""
        make_folder(self.path.parent)
        lock = QLockFile(f"{self.path}.lock")
        lock.setStaleLockTime(_STALE_MS)
        _wait_for(lock)
        try:
            yield
        finally:
            lock.unlock()

    def encode(self, data: dict[str, Any]) -> bytes:
        # A value a line, but with no indent, for which the encoder is five times slower.
        return (json.dumps({"format": self._version} | data, separators=(",\n", ": ")) + "\n").encode()

    def decode(self, raw: bytes) -> tuple[dict[str, Any], int]:
        data = json.loads(raw.decode("utf-8-sig"))
        version = msgspec.convert(data, _Versioned).format
        if version > self._version:
            raise InputError(tr("a newer Tetris AI wrote it"))
        del data["format"]
        return data, version

    def _set_aside(self, cause: str) -> None:
        aside = self.path.with_name(f"{self.path.name}.unreadable-{time.time_ns()}")
        was_in_the_way = self._in_the_way
        try:
            self.path.rename(aside)
            self._in_the_way = ""
            message = translatable("Could not read {path}: {cause}. It is kept as {aside}.")
        except OSError as error:
            self._in_the_way = tr("cannot write {path}: {cause}", path=self.path, cause=error.strerror)
            message = translatable(
                "Could not read {path}: {cause}. It is left as it is, so nothing is saved in its place."
            )
        if not (was_in_the_way and self._in_the_way):
            self._report(tr(message, path=self.path, cause=cause, aside=aside.name))
