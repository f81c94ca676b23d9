"""A player's own mistake as a puzzle: the same position, to be played better, sooner or with fewer keys."""

import time
from dataclasses import replace

from tetris_core.game.events import Lock
from tetris_core.game.finesse import check_finesse, count_faults
from tetris_core.game.movement import Presses, Step
from tetris_drills.drill import Drill, DrillVerdict, Status, TargetOutline
from tetris_drills.mistakes import Mistake
from tetris_lab.coach import review as coach
from tetris_lab.coach.exemptions import Excuse
from tetris_lab.coach.fault_kinds import FaultKind
from tetris_lab.coach.plans import same_move
from tetris_model import BoardData

STALL_SECONDS = 5  # to read the position of a stall afresh, and to move
_RIGHT_GRADES = ("best", "good")


class MistakeDrill(Drill):
    """The judge's own move is right at once. Any other is `ungraded` until `learn` has its verdict."""

    def __init__(self, mistake: Mistake) -> None:
        super().__init__()
        self.mistake = mistake
        self.revealed = False
        state = mistake.state
        self.begin(BoardData.from_state(state.copy(rules=replace(state.rules, mode="practice"))))

    @property
    def advice(self) -> Step | None:
        return self.mistake.best if self.revealed and not self.locks else None

    @property
    def answer_presses(self) -> Presses:
        return check_finesse(self._states[0].snapshot(), self.mistake.best, ()).best

    @property
    def advised_presses(self) -> Presses:
        """The answer's own keys. They stay once it has been played, or has been missed by its keys."""
        return self.answer_presses if self.revealed or self.verdict.reason == "extra_keys" else ()

    def rewound(self) -> None:
        self.ungraded: Step | None = None
        self.grading: coach.Verdict | None = None
        self.hinted = False
        self.revealed = False
        self.shown_at = time.monotonic()

    def judge(self, lock: Lock) -> DrillVerdict:
        self.model.active = None  # the puzzle is one move long
        mistake = self.mistake
        step = Step(lock.placement, lock.held and not mistake.state.hold_spent)
        if mistake.kind == FaultKind.FINESSE:
            return self._verdict_on_keys(step)
        if mistake.kind == FaultKind.STALL and time.monotonic() - self.shown_at > STALL_SECONDS:
            return DrillVerdict(Status.WRONG, "slow")
        if same_move(step, mistake.best):
            return DrillVerdict(Status.DONE, "best")
        if mistake.kind == FaultKind.STALL and same_move(step, mistake.played):
            return DrillVerdict(Status.DONE, "good")
        self.ungraded = step
        return DrillVerdict(Status.GOING, "ungraded")

    def learn(self, step: Step, grading: coach.Verdict) -> None:
        if step != self.ungraded:  # it has been taken back
            return
        self.ungraded = None
        self.grading = grading
        cells = () if self.locks[-1].rows else step.placement.cells
        keeps_the_clear = grading.excuse == Excuse.CLEAR_IN_VIEW or not self.model.stack
        # The judge looks for no clear while garbage is on its way, so then the grade decides.
        asks_for_one = self.mistake.kind == FaultKind.MISSED_PERFECT_CLEAR and not self.mistake.state.incoming
        if asks_for_one and not keeps_the_clear:
            self.give_verdict(DrillVerdict(Status.WRONG, "no_clear", cells=cells))
        elif grading.grade in _RIGHT_GRADES:
            self.give_verdict(DrillVerdict(Status.DONE, grading.grade))
        else:
            self.give_verdict(DrillVerdict(Status.WRONG, grading.grade, cells=cells))

    def outlines(self) -> tuple[TargetOutline, ...]:
        is_shown = self.revealed or self.mistake.kind == FaultKind.FINESSE
        return (TargetOutline.of(self.mistake.best.placement),) if is_shown and not self.locks else ()

    def hint(self) -> None:
        """Show which piece to play, and in which columns; or the keys, where those are the question."""
        if self.verdict.status != Status.DONE:
            self._start_again_with_help()
            self.revealed = self.mistake.kind == FaultKind.FINESSE

    def show_solution(self) -> None:
        """The first call outlines the judge's move, and the second plays it."""
        was_revealed = self.revealed and not self.locks
        self._start_again_with_help()
        self.revealed = True
        if was_revealed:
            self.model.place(*self.mistake.best, verify=False)

    def _start_again_with_help(self) -> None:
        self.retry()
        self.hinted = True
        self.count_outcome(False)

    def _verdict_on_keys(self, step: Step) -> DrillVerdict:
        if step.placement.bits != self.mistake.best.placement.bits:
            return DrillVerdict(Status.WRONG, "missed")
        if count_faults(self.state_before.snapshot(), step, self.presses or ()):
            return DrillVerdict(Status.WRONG, "extra_keys")
        return DrillVerdict(Status.DONE, "clean")
