"""What the checkpoints of tuning and of training have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from tetris_core.errors import InputError
from tetris_core.system.files import write_atomically
from tetris_core.translation import tr
from tetris_lab.measure.listener import ProgressListener

FORMATS = {"tune": 1, "train": 2}
_DAMAGE = (ValueError, LookupError, TypeError, AssertionError, RecursionError, msgspec.ValidationError)


class _Header(msgspec.Struct):
    format: int
    command: str
    run: dict[str, Any]  # the flags that decide the result


def header(command: str, run: dict[str, Any]) -> dict[str, Any]:
    return msgspec.structs.asdict(_Header(FORMATS[command], command, run))


def save(path: Path, content: str | bytes, listener: ProgressListener) -> None:
    """Write a checkpoint. If that fails, tell the listener and let the run go on."""
    try:
        write_atomically(path, content)
    except InputError as error:
        listener.note(tr("The run goes on without a new checkpoint: {error}", error=error))


def check_header(content: Any, command: str, run: dict[str, Any], path: Path) -> None:
    """Raise an InputError unless the header is that of this very run. Call it within `resuming`."""
    if not isinstance(content, dict) or content.get("command") != command:
        raise InputError(
            tr(
                "{path} is not a checkpoint of {command}; name another with --checkpoint",
                path=path,
                command=command,
            )
        )
    found = msgspec.convert(content, _Header)
    known = FORMATS[command]
    if found.format != known:
        raise InputError(
            tr(
                "{path} has format {format}, and this program reads {known}; upgrade Tetris AI",
                path=path,
                format=found.format,
                known=known,
            )
        )
    for name, wanted in run.items():
        stored = found.run.get(name)
        if stored != wanted:
            raise InputError(
                tr(
                    "{path} is the checkpoint of another run: {name} is {stored}, not {wanted}. Repeat "
                    "that run's flags, or name another --checkpoint",
                    path=path,
                    name=name,
                    stored=stored,
                    wanted=wanted,
                )
            )


@contextmanager
def resuming(path: Path) -> Iterator[None]:
    """Turn any error from reading a checkpoint's content into an InputError that calls it damaged."""
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            tr(
                "the checkpoint {path} is damaged ({error}); name another with --checkpoint",
                path=path,
                error=error,
            )
        ) from None
