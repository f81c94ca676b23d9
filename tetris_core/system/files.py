"""Reading files within a limit, and writing them so that none is ever half there or written over."""

import os
import secrets
import stat
import sys
import time
from collections.abc import Callable, Iterator, Sequence, Sized
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from typing import TypeVar

from tetris_core.errors import InputError
from tetris_core.system.decoding import decode
from tetris_core.translation import tr, translatable

MEGABYTE = 1 << 20
is_file = os.path.isfile  # unlike Path's, it raises nothing for text that cannot be a path
StrPath = str | os.PathLike[str]
Result = TypeVar("Result")

_CANNOT_WRITE = translatable("cannot write {path}: {cause}")
_BUSY_WAITS = (0.01, 0.04, 0.15) if sys.platform == "win32" else ()  # seconds
_files_read: ContextVar[list[Path]] = ContextVar("files_read")


@contextmanager
def noting_reads() -> Iterator[list[Path]]:
    """Yield a list that grows by each file that this thread reads, such as a strategy's network."""
    paths: list[Path] = []
    token = _files_read.set(paths)
    try:
        yield paths
    finally:
        _files_read.reset(token)


@contextmanager
def _explained(message: str, path: StrPath) -> Iterator[None]:
    """Turn the system's refusal into an InputError. The message has the blanks `path` and `cause`."""
    try:
        yield
    except (OSError, ValueError) as error:  # the second is for a name that no path can have
        raise InputError(tr(message, path=path, cause=getattr(error, "strerror", None) or error)) from error


def _patiently(use_file: Callable[[], Result]) -> Result:
    """Try a few times, since Windows refuses a file that even a virus scanner has open for a moment."""
    for seconds in _BUSY_WAITS:
        with suppress(PermissionError):
            return use_file()
        time.sleep(seconds)
    return use_file()


def check_size(content: Sized, limit: int, source: StrPath) -> None:
    if len(content) > limit:
        refusal = translatable("{path} is larger than the limit of {limit} MB for a file of its kind")
        raise InputError(tr(refusal, path=source, limit=limit // MEGABYTE))


def read_bytes(path: StrPath, limit: int = MEGABYTE) -> bytes:
    refusal = translatable("cannot read {path}: {cause}")
    with _explained(refusal, path), _patiently(lambda: Path(path).open("rb")) as file:
        data = file.read(limit + 1)
    check_size(data, limit, path)
    _files_read.get([]).append(Path(path))
    return data


def read_text(path: StrPath, limit: int = MEGABYTE) -> str:
    """Read a user's text file, in whichever encoding it was saved."""
    return decode(read_bytes(path, limit), str(path))


def make_folder(folder: Path) -> Path:
    with _explained(translatable("cannot write to {path}: {cause}"), folder):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def _scratch_beside(path: Path) -> Path:
    return path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.tmp")


def check_writable(path: StrPath) -> None:
    """Refuse an output path now, rather than after the work that was to fill it."""
    target = Path(path)
    if os.path.isdir(path):  # noqa: PTH112
        raise InputError(tr("cannot write {path}: it is a folder", path=path))
    with _explained(_CANNOT_WRITE, path):
        if target.is_file() or not target.exists():
            scratch = _scratch_beside(target.resolve())
            scratch.touch()
            scratch.unlink()


def write_atomically(path: StrPath, content: str | bytes) -> None:
    """Replace the file in one step, so that a failure leaves the earlier one whole."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    target = Path(path)
    with _explained(_CANNOT_WRITE, path):
        if target.exists() and not target.is_file():
            target.write_bytes(data)  # a pipe or a device must be written to, never replaced
        else:
            _replace(target.resolve(), data)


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


def unused_names(*paths: Path) -> list[Path]:
    """Return names such as tuned-1.toml for tuned.toml. Files that belong together get one number."""
    numbered = ([path.with_stem(f"{path.stem}-{number}") for path in paths] for number in count(1))
    return next(names for names in numbered if not any(map(os.path.lexists, names)))


def move(path: Path, target: Path) -> None:
    with _explained(translatable("cannot move {path} out of the way: {cause}"), path):
        path.rename(target)


def move_earlier_run(folder: Path, patterns: Sequence[str]) -> str:
    """Move the files that match into a new subfolder. Returns what the user is to be told, if anything."""
    earlier = [path for pattern in patterns for path in folder.glob(pattern)]
    if not earlier:
        return ""
    (subfolder,) = unused_names(folder / "earlier")
    make_folder(subfolder)
    for path in earlier:
        move(path, subfolder / path.name)
    return tr("An earlier run's files are now in {folder}.", folder=subfolder)
