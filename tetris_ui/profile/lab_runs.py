"""The Lab view's runs, a file for each. Their names are the list, so a run is only read when it is chosen."""

import os
import re
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from tetris_core.system.files import make_folder, move
from tetris_core.translation import tr
from tetris_ui.profile.disk import Disk
from tetris_ui.profile.store import Store, Stored, Value

FORMAT = 1
_NAME = re.compile(r"(\d{4}-\d\d-\d\d) (\d\d)\.(\d\d)\.[\d.]+ (bench|compare|sweep|tune|arena) (.*)\.json")
_NOT_IN_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*]')  # of files, on Windows
_LONGEST_SUBJECT = 150  # bytes


class LabRun(Stored):
    job: Literal["bench", "compare", "sweep", "tune", "arena"]
    arguments: list[str]  # of the `tetris-lab` command that repeats it
    players: list[str]  # as `make_player` takes them
    result: dict[str, Any]  # as the command gives it with --json
    notes: list[str]


class ListedRun(NamedTuple):
    file: str
    time: str
    job: str
    subject: str


class LabRuns:
    def __init__(self, disk: Disk, folder: Path) -> None:
        self._disk = disk
        self.folder = folder
        self._unwritten: dict[str, LabRun] = {}

    def listed(self) -> list[ListedRun]:
        """Return the runs, newest first, with those that still wait for the disk."""
        try:
            files = os.listdir(self.folder)  # noqa: PTH208 (a Path for each of thousands is slow)
        except OSError:
            files = []
        names = filter(None, map(_NAME.fullmatch, sorted({*files, *self._unwritten}, reverse=True)))
        return [ListedRun(name[0], f"{name[1]} {name[2]}:{name[3]}", name[4], name[5]) for name in names]

    def add(self, run: LabRun, subject: str) -> str:
        """Keep a run, and return its file's name. `subject` tells it from others in the list."""
        short = _NOT_IN_NAMES.sub(" ", subject).encode(errors="replace")[:_LONGEST_SUBJECT]
        file = f"{datetime.now():%Y-%m-%d %H.%M.%S.%f} {run.job} {short.decode(errors='ignore')}.json"

        def write() -> None:
            self._store(file).write(msgspec.structs.asdict(run))
            del self._unwritten[file]

        self._unwritten[file] = run
        self._disk.write(file, write)
        return file

    def read(self, file: str, present: Callable[[LabRun], Value]) -> Value | None:
        """Return what `present` makes of a run, or None if the file is gone or has had to be set aside."""

        def parse(data: dict[str, Any], version: int) -> Value:
            try:
                return present(msgspec.convert(data, LabRun))
            except (LookupError, TypeError, AttributeError, ArithmeticError, StopIteration) as error:
                raise ValueError(tr("its result is damaged ({error})", error=repr(error))) from error

        return present(self._unwritten[file]) if file in self._unwritten else self._store(file).read(parse)

    def remove(self, file: str) -> Path:
        """Move a run into a folder from which it can be put back, and return that folder."""
        removed = make_folder(self.folder / "removed")
        move(self.folder / file, removed / file)
        return removed

    def _store(self, file: str) -> Store:
        return Store(self.folder / file, FORMAT, self._disk.report)
