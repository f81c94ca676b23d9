"""The replays of the user's games. Only the copy of an unfinished game is ever removed, by a later one."""

import os
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from fnmatch import filter as matching
from functools import partial
from pathlib import Path

from tetris_core.system.files import make_folder, write_atomically
from tetris_ui.profile.disk import Disk

UNFINISHED = "unfinished"  # ends the title of a game that can still be resumed


class Replays:
    def __init__(self, disk: Disk, folder: Path) -> None:
        self._disk = disk
        self.folder = folder
        self._unwritten: set[str] = set()  # the names of their games
        self._afterwards: list[Callable[[], None]] = []

    def files(self, game: str = "*") -> list[str]:
        """The names of the files, newest first: all of them, or those of one game."""
        try:
            names = os.listdir(self.folder)  # noqa: PTH208 (a Path for each of thousands is slow)
        except OSError:
            return []
        return sorted(matching(names, f"????-??-?? ??.??.?? * {game}.replay"), reverse=True)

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
        while (name := f"{time:%Y-%m-%d %H.%M.%S} {title} {game}.replay") in earlier:
            time += timedelta(seconds=1)
        write_atomically(make_folder(self.folder) / name, text)
        for copy in matching(earlier, f"* {UNFINISHED} {game}.replay"):
            with suppress(OSError):
                (self.folder / copy).unlink()
        self._unwritten.discard(game)
        while self._afterwards and not self._unwritten:
            self._afterwards.pop()()
