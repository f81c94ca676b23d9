"""A game's faults, and the lessons that they add up to, as values."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

from tetris_core.explain.names import listed
from tetris_core.translation import join_phrases, join_sentences, tr, tr_count
from tetris_lab.coach.chances import Chance
from tetris_lab.coach.fault_kinds import FaultKind, kind_advice, kind_title

MOST_LESSONS = 3
_LEAST_LESSON = 0.12  # the cost of the mildest inaccuracy
_NEGLIGIBLE_SECONDS = 0.2
_PIECES_NAMED = 4
_LEAST_SECONDS = 0.05  # less would be written as 0.0


class Account(Protocol):
    @property
    def text(self) -> str:
        """What happened, in whole sentences."""


class Fault(NamedTuple):
    """One thing that went wrong, however many moves it lasted."""

    kind: FaultKind
    at: int  # the index of the move that shows it best
    first: int
    last: int
    frames: tuple[int, int, int]  # the numbers of those three moves in their game
    cost: float  # in the unit of loss, which is about one hole under every goal
    seconds: float | None  # that it cost, in a race against the clock or by a stall
    account: Account
    chance: Chance | None = None  # that was passed up, as it stood at `last`
    moves: tuple[int, ...] = ()  # the indices of its flagged moves
    loss: float = 0.0  # the judge's estimate for the worst of them, which a race may have proved too high
    risked: float | None = None  # that estimate in seconds, if the race proved it far too high

    @property
    def got_away(self) -> bool:
        """Whether a move that deserved its grade cost next to nothing in the race."""
        return self.risked is not None and (self.seconds or 0.0) < _NEGLIGIBLE_SECONDS <= self.risked

    @property
    def has_better_move(self) -> bool:
        """Whether the verdict on the move `at` holds an answer, so that it can be a puzzle."""
        return bool(self.moves)

    @property
    def pieces(self) -> str:
        """Such as "22–33"."""
        _, first, last = self.frames
        return str(first) if self.first == self.last else f"{first}–{last}"

    @property
    def title(self) -> str:
        if self.chance is None:
            return kind_title(self.kind)
        if self.kind == FaultKind.LATE_CLEAR:
            return tr("late {chance}", chance=self.chance.name)
        if self.kind == FaultKind.MISSED_SETUP:
            return tr("missed setup of a {chance}", chance=self.chance.name)
        return tr("missed {chance}", chance=self.chance.name)

    @property
    def race_text(self) -> str:
        """What a fault of placement cost in a race against the clock; empty for any other."""
        if self.seconds is None or not self.moves:
            return ""
        cost = seconds_text(self.seconds)
        risk = self.risked and tr("The grade is for the {seconds:.1f} s that it risked.", seconds=self.risked)
        if self.got_away:
            outcome = tr("The player got away with it: it cost {seconds}.", seconds=cost)
        else:
            outcome = tr("As the race went, it cost {seconds}.", seconds=cost)
        return join_sentences((risk or "", outcome))

    @property
    def heading(self) -> str:
        """Such as "Pieces 22–33: missed S-spin double, 0.4 s"."""
        cost = tr("got away with it") if self.got_away else seconds_text(self.seconds)
        title = join_phrases(filter(None, (self.title, cost)))
        count = self.last - self.first + 1
        return tr_count(
            "Piece {pieces}: {title}", "Pieces {pieces}: {title}", count, pieces=self.pieces, title=title
        )

    @property
    def text(self) -> str:
        return self.account.text

    def to_json(self) -> dict[str, Any]:
        frame, first, last = self.frames
        return {
            "kind": self.kind,
            "title": self.title,
            "move": self.at,
            "frame": frame,
            "first_frame": first,
            "last_frame": last,
            "cost": self.cost,
            "seconds": self.seconds,
            "got_away": self.got_away,
            "text": self.text,
        }


class Lesson(NamedTuple):
    """All of a game's faults of one kind."""

    kind: FaultKind
    faults: tuple[Fault, ...]  # the costliest first

    @property
    def cost(self) -> float:
        return sum(fault.cost for fault in self.faults)

    @property
    def seconds(self) -> float | None:
        known = [fault.seconds for fault in self.faults if fault.seconds is not None]
        return sum(known) if known else None

    @property
    def is_negligible(self) -> bool:
        seconds = self.seconds
        return self.cost < _LEAST_LESSON or (seconds is not None and seconds < _NEGLIGIBLE_SECONDS)

    @property
    def title(self) -> str:
        """Such as "Stall ×2, 3.4 s"."""
        title = kind_title(self.kind) if self.faults[1:] else self.faults[0].title
        count = f" ×{len(self.faults)}" if self.faults[1:] else ""
        return join_phrases(filter(None, (title[0].upper() + title[1:] + count, seconds_text(self.seconds))))

    @property
    def text(self) -> str:
        """Its costliest fault, where the next ones are, and what to do about them."""
        others = sorted(self.faults[1:_PIECES_NAMED], key=lambda fault: fault.first)
        also = ""
        if others:
            count = sum(fault.last - fault.first + 1 for fault in others)
            pieces = listed([fault.pieces for fault in others])
            also = tr_count("See also piece {pieces}.", "See also pieces {pieces}.", count, pieces=pieces)
        return join_sentences((self.faults[0].text, also, kind_advice(self.kind)))

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "title": self.title,
            "text": self.text,
            "cost": self.cost,
            "seconds": self.seconds,
            "frames": [fault.frames[0] for fault in self.faults],
        }


def seconds_text(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return tr("{seconds:.1f} s", seconds=seconds) if seconds >= _LEAST_SECONDS else tr("under 0.1 s")


def costliest_first(faults: Iterable[Fault]) -> list[Fault]:
    return sorted(faults, key=lambda fault: (-fault.cost, -fault.loss))


def by_kind(faults: Iterable[Fault]) -> list[Lesson]:
    """Return a lesson for each kind of fault, the costliest first."""
    groups = defaultdict(list)
    for fault in costliest_first(faults):
        groups[fault.kind].append(fault)
    lessons = (Lesson(kind, tuple(group)) for kind, group in groups.items())
    return sorted(lessons, key=lambda lesson: (-lesson.cost, -lesson.faults[0].loss))


def lessons_of(faults: Iterable[Fault], lost_to: FaultKind | None) -> list[Lesson]:
    """Choose the few that a review opens with. What lost a round comes first."""
    lessons = [lesson for lesson in by_kind(faults) if not lesson.is_negligible]
    lessons.sort(key=lambda lesson: lesson.kind != lost_to)
    return lessons[:MOST_LESSONS]
