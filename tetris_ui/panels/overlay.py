"""A decision as it is drawn on its board: the best move, one rival, and where the next piece would go."""

from typing import NamedTuple

from tetris_core.candidate import Candidate
from tetris_core.decision import Decision
from tetris_core.explain.look_ahead import first_rival
from tetris_core.rules.pieces import Cells
from tetris_core.summary.claims import Kind
from tetris_core.translation import tr
from tetris_ui.board.scene import Look, Mark, Scene
from tetris_ui.board.strip import Strip, strip_of
from tetris_ui.panels.clear_advice import ClearAdvice
from tetris_ui.panels.plans import Playout

_DROPPED_PLAN = 0.6  # the strength of a first plan that the adjustment has left
_LIT_KINDS = (
    Kind.SETS_UP,
    Kind.MAKES_T_SLOT,
    Kind.KEEPS_T_SLOT,
    Kind.TETRIS_READY,
    Kind.KEEPS_GARBAGE_OPEN,
    Kind.HOLE,
    Kind.FORCED_HOLE,
)


class Overlay(NamedTuple):
    marks: tuple[Mark, ...] = ()
    strip: Strip | None = None
    holds: bool = False  # whether the best move starts with a hold
    lit: Cells = ()  # what the summary speaks of, if no mark shows it

    def over(self, scene: Scene) -> Scene:
        return scene._replace(
            marks=self.marks, strip=self.strip, advise_hold=self.holds and not scene.hold_spent
        )


def overlay_of(decision: Decision | None, show_all: bool, picked: int = 0, rival: int = 0) -> Overlay:
    """`picked` is the index of a candidate to take the runner-up's place; its plan is then the one shown.

    While none is picked, `rival` takes that place if it is given.
    """
    if not (decision and decision.best):
        return Overlay(strip=Strip() if show_all else None)
    candidates = decision.candidates
    marks = [Mark(decision.best.cells, Look.BEST, "1")]
    if isinstance(decision, ClearAdvice) and not picked:  # its whole plan is shown, and no rival
        rival = 0
        marks += _plan_marks(decision.best)
    else:
        rival = picked or rival or first_rival(candidates, decision.escaping)
        rival_cells = candidates[rival].cells if rival < len(candidates) else ()
        if rival_cells:
            marks.append(Mark(rival_cells, Look.RUNNER_UP, str(rival + 1)))
        marks += _plan_marks(candidates[picked], 1)
    if decision.first_plan and decision.first_plan.placement.bits != decision.best.placement.bits:
        at = decision.first_plan.placement
        marks.append(Mark(at.cells, Look.TARGET, tr("plan"), _DROPPED_PLAN, at.piece))
    lit = () if picked else _spoken_of(decision.best)
    return Overlay(tuple(marks), strip_of(decision, rival) if show_all else None, decision.best.hold, lit)


def first_plan_overlay(decision: Decision, show_all: bool) -> Overlay:
    """The move that hands head for before they may use the next piece. It does not give that piece away."""
    step = decision.first_plan or (decision.best and decision.best.step)
    marks = (Mark(step.placement.cells, Look.BEST, tr("plan")),) if step else ()
    return Overlay(marks, Strip() if show_all else None)


def _spoken_of(best: Candidate) -> Cells:
    """The cells of the summary's first claim that lies apart from the move, on today's board."""
    for claim in best.claims:
        rows_have_moved = any(move.cleared_rows for move in best.moves[: claim.board])
        is_the_next_piece = claim.kind == Kind.SETS_UP and claim.board == 1
        if claim.kind in _LIT_KINDS and not (rows_have_moved or is_the_next_piece):
            return claim.cells
    return ()


def _plan_marks(candidate: Candidate, pieces: int | None = None) -> list[Mark]:
    """The rest of a plan, drawn on today's board: each row is where it is before any lines clear."""
    _, *later = (
        Playout(candidate.position, (candidate.step, *candidate.follow_up[:pieces])).at_a_glance().placed
    )
    marks = [Mark(each.cells, Look.PLANNED, tr("next"), piece=each.piece) for each in later[:1]]
    return marks + [Mark(each.cells, Look.PLANNED, f"+{n}", 0.5) for n, each in enumerate(later[1:], 2)]


def ties_before(rank: int) -> str:
    """Say how many moves tie for best, given the rank of the first one that does not."""
    if rank <= 2:
        return ""
    if rank == 3:
        return tr("The first two tie.")
    return tr("The first {count} tie.", count=rank - 1)
