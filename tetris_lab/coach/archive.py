"""Keeps a review's plans packed, and unpacks those that are looked at. Whole, they take 7 kB a move."""

import io
import pickle
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from tetris_core.candidate import Candidate, Navigator
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules import Rules
from tetris_lab.coach.review import Verdict
from tetris_lab.coach.sequel import FOLLOWED, Sequel, Turn
from tetris_lab.replay.record import Replay


class _Entry(NamedTuple):
    played: Candidate
    best: Candidate
    turn: Turn


class Archive:
    """The judged moves of one game, in order."""

    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._packed: list[bytes] = []
        self._rules: list[Rules] = []  # which the pickles name by their places here
        self._example = b""  # the first pickle, against which each is compressed

    def add(self, verdict: Verdict, seen: Snapshot) -> Verdict:
        """Store the next move, and return a verdict that reads its plans and its sequel from here."""
        played = _without_caches(verdict.played)
        best = played if verdict.best is verdict.played else _without_caches(verdict.best)
        file = io.BytesIO()
        pickler: Any = pickle.Pickler(file)
        pickler.persistent_id = self._place_of
        pickler.dump((played, best, seen))
        self._example = self._example or file.getvalue()
        packer = zlib.compressobj(level=1, zdict=self._example)
        self._packed.append(packer.compress(file.getvalue()) + packer.flush())
        address: Any = (self, len(self._packed) - 1)
        return _ArchivedVerdict(**verdict._asdict() | dict.fromkeys(_ARCHIVED_FIELDS, address))

    def turns(self) -> Iterator[Turn]:
        return (_entry(self, index).turn for index in range(len(self._packed)))

    def sequel(self, index: int) -> Sequel:
        """The moves from this one on, up to a gap in the recording."""
        count = len(self._packed)
        end = min(index + FOLLOWED, count)
        end = next((at + 1 for at in range(index, end) if self._replay.moves[at].gap), end)
        turns = tuple(_entry(self, at).turn for at in range(index, end))
        return Sequel(turns, self._replay.ending if end == count else "")

    def unpack(self, index: int) -> _Entry:
        data = zlib.decompressobj(zdict=self._example).decompress(self._packed[index])
        unpickler: Any = pickle.Unpickler(io.BytesIO(data))
        unpickler.persistent_load = self._rules.__getitem__
        played, best, seen = unpickler.load()
        risen = len(self._replay.moves[index].garbage)
        return _Entry(played, best, Turn(seen, played.moves[0], risen))

    def _place_of(self, value: object) -> int | None:
        if type(value) is not Rules:
            return None
        if value not in self._rules:
            self._rules.append(value)
        return self._rules.index(value)


_entry = lru_cache(maxsize=4 * FOLLOWED)(Archive.unpack)
_ARCHIVED_FIELDS = ("played", "best", "sequel")


def _without_caches(plan: Candidate) -> Candidate:
    return replace(plan, _navigator=Navigator(plan.position))


class _ArchivedVerdict(Verdict):
    """In the tuple itself, each of `_ARCHIVED_FIELDS` holds only the archive and the move's index."""

    __slots__ = ()

    @property
    def _address(self) -> Any:
        return super().sequel

    @property
    def played(self) -> Candidate:
        return _entry(*self._address).played

    @property
    def best(self) -> Candidate:
        return _entry(*self._address).best

    @property
    def sequel(self) -> Sequel:
        return Archive.sequel(*self._address)

    def _replace(self, **changes: Any) -> Any:
        return Verdict(*(getattr(self, name) for name in self._fields))._replace(**changes)
