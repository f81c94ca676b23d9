"""What the AI answers: every candidate, ranked and explained. Plain values, free of numba."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tetris_core.candidate import Candidate
from tetris_core.errors import InputError
from tetris_core.explain.reasons import explain_loss
from tetris_core.explain.wording import Reason
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.translation import tr
from tetris_core.walk import Walk


@dataclass
class Decision:
    snapshot: Snapshot
    candidates: list[Candidate]  # best first
    depth: int
    nodes: int  # placements scored
    seconds: float
    escaping: bool = False
    beam: int = 0  # how many plans were kept at each level; 0 if nothing was pruned
    skipped: int = field(default=0, kw_only=True)  # legal moves that a user's code gave no score
    walk: Walk | None = field(default=None, kw_only=True, repr=False)  # recorded when a user's code searched
    final: bool = True  # False while a deeper search is still to come

    @property
    def best(self) -> Candidate | None:
        return self.candidates[0] if self.candidates else None

    def reason(self, other: Candidate) -> Reason:
        """Why one of the other candidates lost to the best."""
        steps = [candidate.step for candidate in self.candidates]
        if other.step not in steps[1:]:
            raise InputError(tr("only one of the decision's candidates, other than the best, has a reason"))
        loss = explain_loss(self.candidates[0], other, self.depth, self.escaping)
        return Reason(loss, rank=steps.index(other.step) + 1)


class Choice(NamedTuple):
    """An answer without reasons, for those who need only the move."""

    steps: list[Step]  # every legal one, best first
    depth: int
    nodes: int

    @property
    def best(self) -> Step | None:
        return self.steps[0] if self.steps else None
