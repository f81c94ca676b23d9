"""Names for new files, and for old ones that make way, so that none is written over."""

import os
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from tetris_core.errors import InputError
from tetris_core.system.files import make_folder
from tetris_core.translation import tr


def unused_names(*paths: Path) -> list[Path]:
    """Such as tuned-1.toml for tuned.toml. Files that belong together get the same number."""
    numbered = ([path.with_stem(f"{path.stem}-{number}") for path in paths] for number in count(1))
    return next(names for names in numbered if not any(map(os.path.lexists, names)))


def move(path: Path, target: Path) -> None:
    try:
        path.rename(target)
    except OSError as error:
        raise InputError(
            tr("cannot move {path} out of the way: {cause}", path=path, cause=error.strerror)
        ) from error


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
