"""A player's own mistake as a puzzle: the same position, to be played better."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from tetris_core.game.events import Lock
from tetris_core.game.movement import Key, Step
from tetris_core.game.state import GameState
from tetris_core.rules.pieces import STANDARD_WIDTH
from tetris_drills.drill import Drill, DrillVerdict, Status, TargetOutline
from tetris_lab.coach import review as coach
from tetris_lab.coach.goals import CoachGoal
from tetris_lab.coach.judging import RegradeRequest
from tetris_lab.replay.record import RecordedMove, Replay
from tetris_model import BoardData

MOST_FROM_A_GAME = 10
_KEPT_GRADES = ("mistake", "blunder")
_RIGHT_GRADES = ("best", "good")


class Mistake(NamedTuple):
    state: GameState
    played: Step
    best: Step
    time_ms: int  # of the move; 0 in a game without a clock
    goal: CoachGoal
    hole_cost: float  # the review's unit of loss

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
    """Return a person's mistakes, the worst first. A move that tops out teaches least, so it comes last."""
    if review.goal is None:
        return []
    worst = [
        index
        for index in review.worst(len(review.verdicts))
        if review.verdicts[index].grade in _KEPT_GRADES and by_human(review.replay.moves[index])
    ]
    worst.sort(key=lambda index: review.verdicts[index].played.moves[0].tops_out)
    return [_mistake_at(review, index, review.goal) for index in worst[:MOST_FROM_A_GAME]]


def _mistake_at(review: coach.Review, index: int, goal: CoachGoal) -> Mistake:
    verdict = review.verdicts[index]
    move = review.replay.moves[index]
    model = review.replay.game_at(index)
    for attack in move.received:
        if attack.due_ms <= move.time_ms:
            model.receive_attack(attack)
    if verdict.played.position.hold_spent:  # it was judged after a hold that brought a piece into view
        model.press(Key.HOLD)
    state = model.state.copy(active=None, queue=model.state.queue[: model.rules.previews + 2])
    assert review.hole_cost is not None  # a goal's judge has one
    return Mistake(state, verdict.played.step, verdict.best.step, move.time_ms, goal, review.hole_cost)


class MistakeDrill(Drill):
    """The judge's own move is right at once. Any other is `ungraded` until `learn` has its verdict."""

    def __init__(self, mistake: Mistake) -> None:
        super().__init__()
        self.mistake = mistake
        state = mistake.state
        self.begin(BoardData.from_state(state.copy(rules=replace(state.rules, mode="practice"))))

    def rewound(self) -> None:
        self.ungraded: Step | None = None
        self.grading: coach.Verdict | None = None
        self.hinted = False
        self.revealed = False

    def judge(self, lock: Lock) -> DrillVerdict:
        self.model.active = None  # the puzzle is one move long
        best = self.mistake.best
        step = Step(lock.placement, lock.held and not self.mistake.state.hold_spent)
        if step.hold == best.hold and step.placement.locks_like(best.placement):
            return DrillVerdict(Status.DONE, "best")
        self.ungraded = step
        return DrillVerdict(Status.GOING, "ungraded")

    def learn(self, step: Step, grading: coach.Verdict) -> None:
        if step != self.ungraded:  # it has been taken back
            return
        self.ungraded = None
        self.grading = grading
        right = grading.grade in _RIGHT_GRADES
        self.count_outcome(right)
        if right:
            self.verdict = DrillVerdict(Status.DONE, grading.grade)
        else:
            cells = () if self.locks[-1].rows else step.placement.cells
            self.verdict = DrillVerdict(Status.WRONG, grading.grade, cells=cells)

    def outlines(self) -> tuple[TargetOutline, ...]:
        return (TargetOutline.of(self.mistake.best.placement),) if self.revealed and not self.locks else ()

    def hint(self) -> None:
        """Show which piece to play, and in which columns."""
        self.retry()
        self.hinted = True
        self.count_outcome(False)

    def show_solution(self) -> None:
        """The first call outlines the judge's move, and the second plays it."""
        was_revealed = self.revealed and not self.locks
        self.hint()
        self.revealed = True
        if was_revealed:
            self.model.place(*self.mistake.best, verify=False)
