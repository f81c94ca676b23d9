"""The positions of a reviewed game that are worth playing again: one for each fault."""

import hashlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tetris_core.game.movement import Key, Step
from tetris_core.game.state import GameState
from tetris_core.rules.pieces import STANDARD_WIDTH
from tetris_lab.coach import review as coach
from tetris_lab.coach.fault_kinds import OUTSIDE_CAUSES, FaultKind
from tetris_lab.coach.goals import CoachGoal
from tetris_lab.coach.judging import RegradeRequest
from tetris_lab.coach.lessons import Fault, Lesson, by_kind
from tetris_lab.replay.record import RecordedMove, Replay

MOST_FROM_A_GAME = 10  # of its mistakes and blunders
MOST_FROM_A_LESSON = 3
_KEPT_GRADES = ("mistake", "blunder")


class Mistake(NamedTuple):
    state: GameState
    played: Step
    best: Step
    time_ms: int  # of the move; 0 in a game without a clock
    goal: CoachGoal
    hole_cost: float  # the review's unit of loss
    kinds: tuple[FaultKind, ...] = ()  # of the faults that it drills. The first sets its task

    @property
    def kind(self) -> FaultKind | None:
        return self.kinds[0] if self.kinds else None

    @property
    def key(self) -> str:
        """A name that is the same for the same position, whichever game or review it came from."""
        seen = self.state.snapshot()
        position = (seen.rules.name, seen.stack, *map(int, seen.queue), int(seen.hold or 0))
        width = () if seen.rules.width == STANDARD_WIDTH else (f"width {seen.rules.width}",)
        return hashlib.sha256(repr(position + width).encode()).hexdigest()[:16]

    def regrade_request(self, step: Step) -> RegradeRequest:
        move = RecordedMove(self.state.pieces + 1, *self.played, 0, 0, (), self.time_ms)
        return RegradeRequest(Replay(self.state, [move]), 0, step, self.hole_cost, self.goal)


def mistakes_in(review: coach.Review, by_human: Callable[[RecordedMove], bool]) -> list[Mistake]:
    """Return a person's worst mistakes, and then the costliest faults of each lesson.

    A move that tops out teaches least, so it comes last of the worst.
    """
    if review.goal is None:
        return []
    verdicts = review.verdicts
    own = {index for index, move in enumerate(review.replay.moves) if by_human(move)}
    worst = [at for at in review.worst(len(verdicts)) if verdicts[at].grade in _KEPT_GRADES and at in own]
    worst.sort(key=lambda at: verdicts[at].played.moves[0].tops_out)
    kinds = {at: [fault.kind] if (fault := review.fault_at(at)) else [] for at in worst[:MOST_FROM_A_GAME]}
    # A missed perfect clear is worth finding even where it cost too little to be a lesson.
    clears = [lesson for lesson in by_kind(review.faults) if lesson.kind == FaultKind.MISSED_PERFECT_CLEAR]
    for lesson in (*review.lessons, *clears):
        for fault in [each for each in _to_drill(review, lesson) if each.at in own][:MOST_FROM_A_LESSON]:
            kinds.setdefault(fault.at, []).extend((fault.kind, lesson.kind))
    return [_mistake_at(review, at, tuple(dict.fromkeys(each))) for at, each in kinds.items()]


def _to_drill(review: coach.Review, lesson: Lesson) -> Iterator[Fault]:
    """The faults that teach a lesson, costliest first. A lost round has those that led to its end."""
    faults = lesson.faults
    if lesson.kind == FaultKind.SLOWNESS:
        faults = tuple(each for each in review.faults if each.kind == FaultKind.STALL)
    elif lesson.kind in (*OUTSIDE_CAUSES, FaultKind.OWN_STACK):
        since = faults[0].first
        faults = tuple(each for each in review.faults if each.has_better_move and each.last >= since)
    for fault in sorted(faults, key=lambda fault: -fault.cost):
        # The keys and the time of a move matter only if it was the right one.
        if fault.has_better_move or not review.verdicts[fault.at].flagged:
            yield fault


def _mistake_at(review: coach.Review, index: int, kinds: tuple[FaultKind, ...]) -> Mistake:
    verdict = review.verdicts[index]
    move = review.replay.moves[index]
    model = review.replay.game_at(index)
    for attack in move.received:
        if attack.due_ms <= move.time_ms:
            model.receive_attack(attack)
    played, best = verdict.played.step, verdict.best.step
    clears = [each.line[0].step for each in review.missed_clears if each.at == index]
    if kinds[:1] == (FaultKind.FINESSE,):
        best = played
    if kinds[:1] == (FaultKind.MISSED_PERFECT_CLEAR,) and clears:
        best = clears[0]
        played = move.step
    elif verdict.played.position.hold_spent:  # it was judged after a hold that brought a piece into view
        model.press(Key.HOLD)
    state = model.state.copy(active=None, queue=model.state.queue[: model.rules.previews + 2])
    assert review.goal is not None
    assert review.hole_cost is not None  # a goal's judge has one
    return Mistake(state, played, best, move.time_ms, review.goal, review.hole_cost, kinds)
