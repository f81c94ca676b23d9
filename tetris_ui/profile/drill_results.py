"""How the user's first tries went in each kind of drill, and the streak that each has."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import date
from functools import partial

from tetris_drills.drill import DrillTally
from tetris_ui.profile.disk import Disk
from tetris_ui.profile.store import Count, Stored
from tetris_ui.profile.table import Table

# The names of the drills, which the file holds. The engine's puzzles have those of `puzzle_name`.
OPENERS = "openers"
KEYS = "keys"
MISTAKES = "mistakes"
CLEAR_RUN = "clear-run"
DRAWN = "drawn"

KEPT = 500  # batches of each drill
_BATCH = 10  # tries
_BATCH_OF_KEYS = 50  # where a try is one piece


def puzzle_name(kind: str, level: str) -> str:
    return f"{kind}/{level}"


class Batch(Stored, array_like=True):
    """Tries in a row, which a chart shows as one dot."""

    date: str  # of the last
    tried: Count
    right: Count


class DrillRecord(Stored):
    name: str
    tried: Count = 0
    right: Count = 0
    streak: Count = 0
    best_streak: Count = 0
    batches: tuple[Batch, ...] = ()  # oldest first. The last may not be full yet

    @property
    def batch_size(self) -> int:
        return _BATCH_OF_KEYS if self.name == KEYS else _BATCH

    @property
    def tally(self) -> DrillTally:
        return DrillTally(self.tried, self.right, self.streak, self.best_streak)

    def after(self, right: bool, day: str) -> "DrillRecord":
        tally = self.tally
        tally.count(right)
        batches = list(self.batches)
        last = batches.pop() if batches and batches[-1].tried < self.batch_size else Batch(day, 0, 0)
        batches.append(Batch(day, last.tried + 1, last.right + right))
        return DrillRecord(self.name, **asdict(tally), batches=tuple(batches[-KEPT:]))


class _DrillsFile(Stored):
    drills: list[DrillRecord]  # the one that was played last comes last


class _StoredTally(DrillTally):
    def __init__(self, record: DrillRecord, store: Callable[[bool], None]) -> None:
        super().__init__(**asdict(record.tally))
        self._store = store

    def count(self, right: bool) -> None:
        super().count(right)
        self._store(right)


def _record_in(file: _DrillsFile, name: str) -> DrillRecord:
    return next((record for record in file.drills if record.name == name), DrillRecord(name))


class DrillResults:
    def __init__(self, disk: Disk) -> None:
        self._table = Table(disk, "drills.json", _DrillsFile, lambda: _DrillsFile([]))
        self._tallies: dict[str, DrillTally] = {}

    def all(self) -> list[DrillRecord]:
        return self._table.read().drills

    def tally(self, name: str) -> DrillTally:
        """The tally of a kind of drill, as it was left. What is counted in it is stored."""
        if name not in self._tallies:
            self._tallies[name] = _StoredTally(_record_in(self._table.read(), name), partial(self._add, name))
        return self._tallies[name]

    def _add(self, name: str, right: bool) -> None:
        day = date.today().isoformat()

        def edit(file: _DrillsFile) -> _DrillsFile:
            others = [record for record in file.drills if record.name != name]
            return _DrillsFile([*others, _record_in(file, name).after(right, day)])

        self._table.change_soon(edit)
