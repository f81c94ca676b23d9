"""Reading files within a limit, and writing them so that none is ever half there."""

import os
import secrets
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TypeVar

from tetris_core.errors import InputError
from tetris_core.system.decoding import decode
from tetris_core.translation import tr

MEGABYTE = 1 << 20
StrPath = str | os.PathLike[str]
Result = TypeVar("Result")

_BUSY_WAITS = (0.01, 0.04, 0.15) if sys.platform == "win32" else ()  # seconds
_files_read: ContextVar[list[Path]] = ContextVar("files_read")


@contextmanager
def noting_reads() -> Iterator[list[Path]]:
    """A list that grows by each file that this thread reads, such as the network that a strategy names."""
    paths: list[Path] = []
    token = _files_read.set(paths)
    try:
        yield paths
    finally:
        _files_read.reset(token)


def _patiently(use_file: Callable[[], Result]) -> Result:
    """Windows refuses a file that another program has open, be it only a virus scanner for a moment."""
    for seconds in _BUSY_WAITS:
        with suppress(PermissionError):
            return use_file()
        time.sleep(seconds)
    return use_file()


def read_bytes(path: StrPath, limit: int = MEGABYTE) -> bytes:
    try:
        with _patiently(lambda: Path(path).open("rb")) as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(tr("cannot read {path}: {cause}", path=path, cause=cause)) from error
    if len(data) > limit:
        raise InputError(
            tr(
                "{path} is larger than the limit of {limit} MB for a file of its kind",
                path=path,
                limit=limit // MEGABYTE,
            )
        )
    _files_read.get([]).append(Path(path))
    return data


def read_text(path: StrPath, limit: int = MEGABYTE) -> str:
    """Read a user's text file, in whichever encoding it was saved."""
    return decode(read_bytes(path, limit), str(path))


def is_file(path: StrPath) -> bool:
    """False too for text that cannot be a path at all."""
    return os.path.isfile(path)  # noqa: PTH113


def make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            tr("cannot write to {folder}: {cause}", folder=folder, cause=error.strerror)
        ) from error
    return folder


def _scratch_beside(path: Path) -> Path:
    return path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.tmp")


def check_writable(path: StrPath) -> None:
    """Refuse an output path now, rather than after the work that was to fill it."""
    target = Path(path)
    try:
        if target.is_dir():
            raise InputError(tr("cannot write {path}: it is a folder", path=path))
        if target.is_file() or not target.exists():
            scratch = _scratch_beside(target.resolve())
            scratch.touch()
            scratch.unlink()
    except OSError as error:
        raise InputError(tr("cannot write {path}: {cause}", path=path, cause=error.strerror)) from error


def write_atomically(path: StrPath, content: str | bytes) -> None:
    """Replace the file in one step, so that a failure leaves the earlier one whole."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            target.write_bytes(data)  # a pipe or a device must be written to, never replaced
        else:
            _replace(target.resolve(), data)
    except OSError as error:
        raise InputError(tr("cannot write {path}: {cause}", path=path, cause=error.strerror)) from error


def _replace(target: Path, data: bytes) -> None:
    scratch = _scratch_beside(target)
    try:
        with scratch.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            scratch.chmod(stat.S_IMODE(target.stat().st_mode))
        _patiently(lambda: scratch.replace(target))
    finally:
        scratch.unlink(missing_ok=True)
