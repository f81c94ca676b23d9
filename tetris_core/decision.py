"""What the AI answers: every candidate, ranked and explained. Plain values, free of numba."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from tetris_core.candidate import Candidate, not_a_move
from tetris_core.deferred import Deferrable, deferred_fields
from tetris_core.errors import InputError
from tetris_core.explain.hands import adjustment_text
from tetris_core.explain.look_ahead import Interest, LookAhead, first_rival, interest_of
from tetris_core.explain.outlook import Outlook, RankMoves, look_past
from tetris_core.explain.reasons import explain_loss
from tetris_core.explain.wording import Reason
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.translation import tr
from tetris_core.walk import Walk


@deferred_fields("candidates")
@dataclass
class Decision(Deferrable):
    snapshot: Snapshot
    candidates: list[Candidate]  # best first
    depth: int
    nodes: int  # placements scored
    seconds: float
    escaping: bool = False
    beam: int = 0  # how many plans were kept at each level; 0 if nothing was pruned
    skipped: int = field(default=0, kw_only=True)  # legal moves that a user's code gave no score
    walk: Walk | None = field(default=None, kw_only=True, repr=False)  # recorded when a user's code searched
    # What the hands headed for before they could use the next piece. The candidates are its adjustments.
    first_plan: Step | None = field(default=None, kw_only=True)
    final: bool = True  # False while a deeper search is still to come
    # The same strategy at depth 1, which is run only when asked for. What it has found is kept below.
    rank_moves: RankMoves | None = field(default=None, kw_only=True, repr=False, compare=False)
    _greedy: Step | None = field(default=None, kw_only=True, repr=False, compare=False)
    _outlooks: dict[Snapshot, Outlook] = field(default_factory=dict, kw_only=True, repr=False, compare=False)
    _best: Candidate | None = field(default=None, kw_only=True, repr=False, compare=False)  # while deferred

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"rank_moves": None}  # a search stays in its process

    def defer_candidates(self, best_step: Step, explain: Callable[[], list[Candidate]]) -> None:
        """Put off `explain`, which gives the candidates, until more than the best move is asked for."""
        best = self._best = Candidate.unexplained(best_step, lambda: explain()[0])

        def find_rest() -> dict[str, Any]:
            best.complete()
            return {"candidates": [best, *explain()[1:]]}

        del self.candidates
        self.defer(find_rest)

    @property
    def best(self) -> Candidate | None:
        if "candidates" not in vars(self):
            return self._best
        return self.candidates[0] if self.candidates else None

    @property
    def adjustment(self) -> str:
        """What NES hands headed for, and what the next piece changed. Empty if that needs no words."""
        return adjustment_text(self.best, self.first_plan) if self.best else ""

    def reason(self, other: Candidate) -> Reason:
        """Why one of the other candidates lost to the best."""
        if not isinstance(other, Candidate):
            raise not_a_move(other, "decision.reason(decision.candidates[1])")
        steps = [candidate.step for candidate in self.candidates]
        if other.step not in steps[1:]:
            raise InputError(tr("only one of the decision's candidates, other than the best, has a reason"))
        loss = explain_loss(self.candidates[0], other, self.depth, self.escaping)
        reason = Reason(loss, rank=steps.index(other.step) + 1)
        if not reason.lacks_outlooks:
            return reason
        for end in reason.ends:
            if end not in self._outlooks:
                if not self.rank_moves:
                    return reason
                self._outlooks[end] = look_past(end, self.rank_moves)
        return replace(reason, outlooks=tuple(self._outlooks[end] for end in reason.ends))

    @property
    def look_ahead(self) -> LookAhead | None:
        """What the strategy would play at depth 1. None at that depth, and for a user's code or a bot."""
        if self.rank_moves and self.best and self.depth > 1 and not self._greedy:
            self._greedy = self.rank_moves(self.snapshot)[0].step
        greedy = next((each for each in self.candidates if each.step == self._greedy), None)
        if greedy is None:
            return None
        return LookAhead(greedy, None if greedy is self.best else self.reason(greedy))

    @property
    def interest(self) -> Interest | None:
        """Why the best move is worth a look; None if it is obvious."""
        return interest_of(self.candidates, self.look_ahead) if self.candidates else None

    def detached(self) -> Self:
        """A complete copy that never searches, for another thread. A final one has what is shown first."""
        if self.final and self.rank_moves and self.candidates[1:]:
            self.reason(self.candidates[first_rival(self.candidates, self.escaping)])
            _ = self.look_ahead
        return replace(self, rank_moves=None)


class Choice(NamedTuple):
    """An answer without reasons, for those who need only the move."""

    steps: list[Step]  # every legal one, best first
    depth: int
    nodes: int

    @property
    def best(self) -> Step | None:
        return self.steps[0] if self.steps else None
