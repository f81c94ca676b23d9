"""The user's reviewed mistakes, kept as puzzles until each is put right at the first try."""

from collections import Counter
from functools import lru_cache, partial
from typing import Annotated, NamedTuple, Self

from msgspec import Meta, structs

from tetris_core.game.movement import Placement, Step
from tetris_core.rules.pieces import HIGHEST_Y, MAX_WIDTH, Piece
from tetris_core.rules.spins import Spin
from tetris_core.translation import tr
from tetris_drills.mistakes import Mistake, mistakes_in
from tetris_lab.coach.fault_kinds import FaultKind
from tetris_lab.coach.goals import goal_named
from tetris_lab.coach.review import Review
from tetris_lab.replay.header import state_entries, stored_state
from tetris_lab.replay.record import RecordedMove, Replay
from tetris_model import BoardData
from tetris_ui.profile.disk import Disk
from tetris_ui.profile.faults import seat_key
from tetris_ui.profile.game_record import has_an_ai, played_by_human
from tetris_ui.profile.store import Count, FrozenStored, Stored
from tetris_ui.profile.table import Table

KEPT = 100  # the oldest of the commonest kind makes room
REMEMBERED = 2000  # of those that are done with, so that a second review does not bring them back
WAIT_SECONDS = 600  # before one that was missed comes back


class _StoredStep(FrozenStored, frozen=True):
    piece: Annotated[str, Meta(pattern=r"^[IOTSZJL]\Z")]
    rotation: Annotated[int, Meta(ge=0, le=3)]
    x: Annotated[int, Meta(ge=0, lt=MAX_WIDTH)]
    y: Annotated[int, Meta(ge=0, le=HIGHEST_Y)]
    spin: Spin
    hold: bool

    @classmethod
    def of(cls, step: Step) -> Self:
        at = step.placement
        return cls(at.piece.name, at.rotation, at.x, at.y, at.spin, step.hold)

    @property
    def step(self) -> Step:
        return Step(Placement(Piece[self.piece], self.rotation, self.x, self.y, self.spin), self.hold)


class _StoredMistake(FrozenStored, frozen=True, omit_defaults=True):
    state: tuple[tuple[str, str], ...]  # as in a replay's header
    played: _StoredStep
    best: _StoredStep
    time_ms: Count
    goal: str
    hole_cost: Annotated[float, Meta(gt=0, le=1e300)]
    due: Count
    kinds: tuple[FaultKind, ...] = ()
    seat: str = ""  # the `seat_key` of its game

    def __post_init__(self) -> None:
        _entry_from(self)  # refuses one that cannot be played

    @classmethod
    def of(cls, mistake: Mistake, seat: str) -> Self:
        played, best = map(_StoredStep.of, (mistake.played, mistake.best))
        state = tuple(state_entries(mistake.state))
        unit = float(mistake.hole_cost)
        return cls(state, played, best, mistake.time_ms, mistake.goal.name, unit, 0, mistake.kinds, seat)

    @property
    def key(self) -> str:
        return _entry_from(self).mistake.key


class _MistakesFile(Stored):
    mistakes: list[_StoredMistake]  # oldest first
    done: list[str]


class Entry(NamedTuple):
    mistake: Mistake
    due: int = 0  # in seconds since 1970


@lru_cache(maxsize=3 * KEPT)  # checking its moves is slow
def _entry_from(stored: _StoredMistake) -> Entry:
    state = stored_state(stored.state, tr("its state"))
    for move in (stored.played, stored.best):
        BoardData.from_state(state).place(*move.step)  # refuses a move that cannot be played
    goal = goal_named(stored.goal)
    mistake = Mistake(
        state, stored.played.step, stored.best.step, stored.time_ms, goal, stored.hole_cost, stored.kinds
    )
    return Entry(mistake, stored.due)


def _by_user(replay: Replay, claimed: bool, move: RecordedMove) -> bool:
    """Whether the user made the move. In a game shared with an AI, only a person's pieces have presses."""
    if played_by_human(replay) or move.presses is not None:
        return True
    return claimed and not has_an_ai(replay)


def _other_seat(replay: Replay, claimed: bool) -> str | None:
    """The seat that cannot be the user's, once this one is claimed."""
    return seat_key(replay.opponent) if claimed and replay.opponent else None


class Mistakes:
    def __init__(self, disk: Disk) -> None:
        self._table = Table(disk, "mistakes.json", _MistakesFile, lambda: _MistakesFile([], []))

    def all(self) -> list[Entry]:
        """The mistakes that are still to be put right, oldest first."""
        return [_entry_from(stored) for stored in self._table.read().mistakes]

    def new_in(self, review: Review, claimed: bool = False) -> list[Mistake]:
        """The user's mistakes that are not yet known. If `claimed`, a game from elsewhere is theirs."""
        found = mistakes_in(review, partial(_by_user, review.replay, claimed))
        file = self._table.read()
        other_seat = _other_seat(review.replay, claimed)
        known = {*(stored.key for stored in file.mistakes if stored.seat != other_seat), *file.done}
        return [mistake for mistake in found if mistake.key not in known]

    def add(self, review: Review, claimed: bool = False) -> int:
        """Store the review's new mistakes, and return how many there are. Those of its other seat go."""
        seat = seat_key(review.replay)
        new = {mistake.key: _StoredMistake.of(mistake, seat) for mistake in self.new_in(review, claimed)}
        other_seat = _other_seat(review.replay, claimed)

        def edit(file: _MistakesFile) -> _MistakesFile:
            others = [
                stored for stored in file.mistakes if stored.key not in new and stored.seat != other_seat
            ]
            return _MistakesFile(_within_bounds([*others, *new.values()]), file.done)

        if new or other_seat:
            self._table.change(edit)
        return len(new)

    def put_off(self, mistake: Mistake, now: float) -> None:
        self._table.change(partial(_after_a_try, mistake, int(now) + WAIT_SECONDS))

    def remove(self, mistake: Mistake) -> None:
        self._table.change(partial(_after_a_try, mistake, None))


def _within_bounds(mistakes: list[_StoredMistake]) -> list[_StoredMistake]:
    """Drop mistakes until KEPT are left, so that no kind of fault crowds out the others.

    Those without a seat stay. The user chose them, before games were reviewed in the background.
    """
    while len(droppable := [stored for stored in mistakes if stored.seat]) > KEPT:
        ((commonest, _),) = Counter(stored.kinds[:1] for stored in droppable).most_common(1)
        mistakes.remove(next(stored for stored in droppable if stored.kinds[:1] == commonest))
    return mistakes


def _after_a_try(mistake: Mistake, due: int | None, file: _MistakesFile) -> _MistakesFile:
    """The file with the mistake moved to its end, or among the done if it is never due again."""
    others = [stored for stored in file.mistakes if stored.key != mistake.key]
    if len(others) == len(file.mistakes):  # another window has removed it
        return file
    if due is None:
        return _MistakesFile(others, [*file.done, mistake.key][-REMEMBERED:])
    tried = next(stored for stored in file.mistakes if stored.key == mistake.key)
    return _MistakesFile([*others, structs.replace(tried, due=due)], file.done)
