"""What each kind of fault cost in each of the user's games, for Progress."""

import hashlib
from datetime import datetime
from typing import Annotated, Self

import msgspec
from msgspec import Meta

from tetris_lab.coach.fault_kinds import FaultKind
from tetris_lab.coach.goals import goal_named
from tetris_lab.coach.lessons import by_kind
from tetris_lab.coach.pace import time_counts
from tetris_lab.coach.review import Review
from tetris_lab.replay.record import Replay
from tetris_ui.profile.disk import Disk
from tetris_ui.profile.game_record import is_unaided
from tetris_ui.profile.store import Count, Stored
from tetris_ui.profile.table import Table

KEPT = 200  # games of each goal
FEWEST_PIECES = 20  # of a game that is counted. They also tell it from any other
REMEMBERED = 1000  # of the replays in `recent/` that have been looked at

Amount = Annotated[float, Meta(ge=0, le=1e12)]


def seat_key(replay: Replay) -> str:
    """A name for one player's side of a game, whichever file it comes from and however long it goes on."""
    first = [(move.placement.bits, round(move.time_ms)) for move in replay.moves[:FEWEST_PIECES]]
    return hashlib.sha256(repr(first).encode()).hexdigest()[:16]


def may_count(replay: Replay) -> bool:
    return len(replay.moves) >= FEWEST_PIECES and is_unaided(replay)


class FaultTotal(Stored, array_like=True):
    count: Count
    cost: Amount  # in the unit of loss, which is about one hole
    seconds: Amount


class GameFaults(Stored):
    seat: str  # a `seat_key`
    time: datetime  # when it was played, or claimed if it is from elsewhere
    goal: str
    pieces: Annotated[int, Meta(ge=1)]
    timed: bool  # whether it was a race against the clock, in which every fault has its seconds
    faults: dict[FaultKind, FaultTotal]

    def __post_init__(self) -> None:
        goal_named(self.goal)
        self.time = self.time.replace(tzinfo=None, microsecond=0)

    @classmethod
    def of(cls, review: Review, time: datetime) -> Self:
        assert review.goal is not None
        rules = review.replay.start.rules
        timed = review.pace is not None and rules.game_mode.is_race and time_counts(rules)
        faults = {
            lesson.kind: FaultTotal(len(lesson.faults), _rounded(lesson.cost), _rounded(lesson.seconds or 0))
            for lesson in by_kind(review.faults)
        }
        return cls(seat_key(review.replay), time, review.goal.name, len(review.verdicts), timed, faults)


def _rounded(amount: float) -> float:
    return round(max(0.0, float(amount)), 3)


class _FaultsFile(Stored):
    games: list[GameFaults]  # oldest first
    seen: list[str]  # the names of replays, whether or not they were games to count


class Faults:
    def __init__(self, disk: Disk) -> None:
        self._table = Table(disk, "faults.json", _FaultsFile, lambda: _FaultsFile([], []))

    def all(self) -> list[GameFaults]:
        return self._table.read().games

    def seen(self) -> set[str]:
        return set(self._table.read().seen)

    def is_new(self, replay: Replay) -> bool:
        """Whether the game may count, and has not been counted as far as it goes."""
        seat = seat_key(replay)
        is_known = any(game.seat == seat and game.pieces >= len(replay.moves) for game in self.all())
        return may_count(replay) and not is_known

    def add(self, review: Review, time: datetime) -> None:
        """Count a game, in the place of a shorter copy of it or of its other seat."""
        new = GameFaults.of(review, time)
        opponent = review.replay.opponent
        seats = (new.seat, opponent and seat_key(opponent))

        def edit(file: _FaultsFile) -> _FaultsFile:
            earliest = min([new.time, *(game.time for game in file.games if game.seat in seats)])
            games = [game for game in file.games if game.seat not in seats]
            games = sorted([*games, msgspec.structs.replace(new, time=earliest)], key=lambda game: game.time)
            forgotten = {game.seat for game in [each for each in games if each.goal == new.goal][:-KEPT]}
            return _FaultsFile([game for game in games if game.seat not in forgotten], file.seen)

        self._table.change(edit)

    def mark_seen(self, name: str) -> None:
        self._table.change(lambda file: _FaultsFile(file.games, sorted({*file.seen, name})[-REMEMBERED:]))
