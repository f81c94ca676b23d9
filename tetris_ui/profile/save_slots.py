"""Files of games in progress. A window holds at most one of them, by a lock that ends with the window."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from PyQt5.QtCore import QLockFile

from tetris_core.errors import InputError
from tetris_core.system.files import make_folder
from tetris_lab.replay.writing import replay_text
from tetris_ui.profile.disk import Disk
from tetris_ui.profile.replays import UNFINISHED, Replays
from tetris_ui.profile.store import Store, data_folder

MOST_LEFT = 8  # games that wait to be resumed

Value = TypeVar("Value")
Content = dict[str, Any]  # as JSON, but "replay" is still a Replay: making text of it is the slow part
FileTag = Annotated[str, msgspec.Meta(pattern=r"^[0-9A-Za-z]+\Z")]  # it becomes part of a file's name


class _LeftGame(msgspec.Struct):
    """What is needed of a saved game or match to keep it as a replay."""

    name: FileTag
    replay: str


def _write(store: Store, content: Content) -> None:
    store.write(content | {"replay": replay_text(content["replay"])})


def _write_if_failed(writing: Future[None], store: Store, content: Content) -> None:
    if writing.exception():  # which waits for the write to end
        _write(store, content)


def _remove(path: Path, lock: QLockFile) -> None:
    with suppress(OSError):
        path.unlink()
    lock.unlock()


class SaveSlots:
    """The numbered files of one kind: saved-game.json, saved-game-2.json and so on."""

    def __init__(self, disk: Disk, name: str, version: int, replays: Replays) -> None:
        self._disk = disk
        self._first = data_folder() / name
        self._version = version
        self._replays = replays
        self._held: tuple[Store, QLockFile] | None = None
        self._writer = ThreadPoolExecutor(1, "autosave")
        self._writing: Future[None] | None = None

    def load(self, parse: Callable[[dict[str, Any], int], Value]) -> Value | None:
        """Hold and return the game that was left last, of those that no other window holds."""
        self.release()
        for path in self._newest_first():
            if (store := self._hold(path)) and (game := store.read(parse)) is not None:
                return game
            self.release()
        return None

    def save_soon(self, content: Content | None) -> None:
        """Write in another thread. None stands for a game that is not worth saving."""
        if content is None:
            self.clear()
            return
        if self._writing:
            self._writing.cancel()  # if it still waits behind a slow write
        store = self._store()
        self._writing = self._writer.submit(_write, store, content)
        self._disk.write_later(self, partial(_write_if_failed, self._writing, store, content))

    def save_and_release(self, content: Content | None) -> None:
        """Write at once, and leave the file for the next window."""
        self.save_soon(content)
        self._disk.retry()
        self.release()

    def clear(self) -> None:
        """Remove the file of a game that is over or given up, but not before its replay is written."""
        if self._writing:
            wait([self._writing])
        self._disk.cancel(self)
        if self._held:
            store, lock = self._held
            self._replays.when_written(partial(_remove, store.path, lock))
            self._held = None

    def release(self) -> None:
        if self._held:
            self._held[1].unlock()
            self._held = None

    def _hold(self, path: Path) -> Store | None:
        lock = QLockFile(f"{path}.owner")
        lock.setStaleLockTime(0)  # it is stale only once its process has gone
        # Where no lock can be made, nothing can be written either, and a write will say so.
        if not lock.tryLock(0) and lock.error() == QLockFile.LockError.LockFailedError:
            return None
        store = Store(path, self._version, self._disk.report)
        self._held = (store, lock)
        return store

    def _store(self) -> Store:
        """The file that is held, or else a new one. The oldest of too many becomes a replay."""
        if self._held:
            return self._held[0]
        with suppress(InputError):
            make_folder(self._first.parent)
        for path in self._newest_first()[MOST_LEFT - 1 :]:
            store = self._hold(path)
            if store and (left := store.read(lambda data, version: msgspec.convert(data, _LeftGame))):
                self._replays.add(left.replay, UNFINISHED, left.name)
                self.clear()
            self.release()
        path = self._first
        number = 1
        while not ((store := self._hold(path)) and not os.path.lexists(path)):
            self.release()
            number += 1
            path = self._first.with_stem(f"{self._first.stem}-{number}")
        return store

    def _newest_first(self) -> list[Path]:
        written = {}
        with suppress(OSError):
            for path in (self._first, *self._first.parent.glob(f"{self._first.stem}-[0-9]*.json")):
                with suppress(OSError):  # it may have gone since
                    written[path] = path.lstat().st_mtime_ns
        return sorted(written, key=written.__getitem__, reverse=True)
