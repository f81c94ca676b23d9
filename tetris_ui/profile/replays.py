"""The replays of the user's games. Only the copy of an unfinished game is ever removed, by a later one."""

import os
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from fnmatch import filter as matching
from functools import partial
from pathlib import Path

from tetris_core.game.events import Listeners
from tetris_core.rules import Rules
from tetris_core.system.files import make_folder, write_atomically
from tetris_ui.profile.disk import Disk

UNFINISHED = "unfinished"  # ends the title of a game that can still be resumed
IMPORTED = "imported"  # ends that of a game from elsewhere, which the user has called theirs
_USUAL_RULES = "modern"
_TIME_FORMAT = "%Y-%m-%d %H.%M.%S"
_NOT_TO_COUNT = (UNFINISHED, IMPORTED, ", hinted", ", ai")  # how the titles of such games end


def titled(rules: Rules, about: str) -> str:
    """Put any rules but the usual ones before a title, as in "nes, start level 18, marathon"."""
    if rules.rule_set.frames:
        return f"{rules.name}, start level {rules.start_level}, {about}"
    return about if rules.name == _USUAL_RULES else f"{rules.name}, {about}"


def written_at(name: str) -> datetime:
    """The time in the name of a replay. One that was renamed to no real time counts as new."""
    with suppress(ValueError):
        return datetime.strptime(" ".join(name.split()[:2]), _TIME_FORMAT)
    return datetime.now()


class Replays:
    def __init__(self, disk: Disk, folder: Path) -> None:
        self._disk = disk
        self.folder = folder
        self.on_written: Listeners[[]] = Listeners()
        self._unwritten: set[str] = set()  # the names of their games
        self._afterwards: list[Callable[[], None]] = []

    def files(self, game: str = "*") -> list[str]:
        """The names of the files, newest first: all of them, or those of one game."""
        try:
            names = os.listdir(self.folder)  # noqa: PTH208 (a Path for each of thousands is slow)
        except OSError:
            return []
        return sorted(matching(names, f"????-??-?? ??.??.?? * {game}.replay"), reverse=True)

    def files_without_help(self) -> list[str]:
        """As `files`, less those that may go on, that came from elsewhere, or that an AI had a hand in."""
        return [name for name in self.files() if not name.rpartition(" ")[0].endswith(_NOT_TO_COUNT)]

    def add(self, text: str, title: str, game: str) -> None:
        self._unwritten.add(game)
        self._disk.write((game, title), partial(self._write, text, title, game, datetime.now()))

    def when_written(self, action: Callable[[], None]) -> None:
        """Call `action` as soon as no replay waits for the disk."""
        if self._unwritten:
            self._afterwards.append(action)
        else:
            action()

    def _write(self, text: str, title: str, game: str, time: datetime) -> None:
        earlier = self.files(game)
        while (name := f"{time:{_TIME_FORMAT}} {title} {game}.replay") in earlier:
            time += timedelta(seconds=1)
        write_atomically(make_folder(self.folder) / name, text)
        for copy in matching(earlier, f"* {UNFINISHED} {game}.replay"):
            with suppress(OSError):
                (self.folder / copy).unlink()
        self._unwritten.discard(game)
        self.on_written.emit()
        while self._afterwards and not self._unwritten:
            self._afterwards.pop()()
