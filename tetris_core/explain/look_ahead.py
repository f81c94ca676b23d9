"""What looking ahead bought in one decision, and whether a watcher would want to stop there."""

import math
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from tetris_core.candidate import Candidate
from tetris_core.explain.names import move_in_brief
from tetris_core.explain.points import top_out_chance
from tetris_core.explain.reasons import Cause
from tetris_core.explain.wording import Reason
from tetris_core.game.bitboard import stack_height
from tetris_core.game.surface import is_tucked
from tetris_core.strategy.features import DEATH
from tetris_core.summary.nes_claims import is_spin
from tetris_core.translation import join_sentences, tr, translatable

_ROUNDING_ERROR = 1e-13
_SHALLOW = 2
_DANGER = 0.75  # of the well's height
_DANGEROUS_CHANCE = 0.2  # of topping out soon. At a high speed, a low stack can have it
# Strategies score on different scales, so these are shares of the best move's lead over a middling one.
_WIDE_GAP = 0.2  # for each piece looked ahead, since a deep search overrules as a matter of course
_NARROW_GAP = 0.01


class Interest(Enum):
    """Why a move is worth a look. The first that applies is the one given."""

    PERFECT_CLEAR = translatable("Perfect clear")
    SPIN = translatable("Spin")
    TETRIS = translatable("Tetris")
    OVERRULED = translatable("Looking ahead paid")
    TUCK = translatable("Tuck")
    DANGER = translatable("Danger")
    CLOSE_CALL = translatable("Close call")

    @property
    def title(self) -> str:
        return tr(self.value)


class LookAhead(NamedTuple):
    """The move that the strategy would play at depth 1, as the deeper search judged it."""

    greedy: Candidate
    reason: Reason | None  # why it lost; None if it is the best move

    @property
    def overruled(self) -> bool:
        """Whether the search found better: not a tie, and not the same board by another order."""
        return bool(self.reason and self.reason.loss.cause != Cause.TIE and not self.reason.loss.same_board)

    @property
    def first_sight(self) -> str:
        """Which move looks best at depth 1, worded so that its faults can follow."""
        return tr("Move {rank} looks best only at first sight.", rank=self.reason.rank if self.reason else 1)

    @property
    def text(self) -> str:
        if not self.reason:
            return tr("Looking ahead changes nothing: this move also looks best at first sight.")
        first_sight = tr(
            "Without looking ahead, it would play move {rank}: {move}.",
            rank=self.reason.rank,
            move=move_in_brief(self.greedy),
        )
        return join_sentences((first_sight, self.reason.plain))


def first_rival(moves: Sequence[Candidate], escaping: bool = False) -> int:
    """The index of the first move that scores differently from the best, since a tie teaches little.

    It is the runner-up if all of them tie, or if an escape ranks them by something else than score.
    """
    differing = (
        index
        for index, move in enumerate(moves)
        if not math.isclose(move.score, moves[0].score, rel_tol=_ROUNDING_ERROR)
    )
    return 1 if escaping or not moves[0].terms else next(differing, 1)


def interest_of(moves: Sequence[Candidate], look_ahead: LookAhead | None) -> Interest | None:
    """None for an obvious move. `moves` has the best first."""
    best = moves[0]
    seen = best.position
    clear = best.moves[0].clear
    if clear.perfect:
        return Interest.PERFECT_CLEAR
    if clear.difficult:
        return Interest.SPIN if clear.spin else Interest.TETRIS
    wide_gap = _WIDE_GAP * (best.depth - 1)
    if look_ahead and look_ahead.overruled and _gap(moves, look_ahead.greedy) >= wide_gap:
        return Interest.OVERRULED
    is_routine = best.depth > _SHALLOW and not clear.lines  # a deep search builds with tucks all the time
    if is_tucked(seen.stack, best.placement, seen.rules) and (seen.rules.rule_set.frames or not is_routine):
        return Interest.SPIN if is_spin(best.taps) else Interest.TUCK
    is_at_risk = best.is_forecast and top_out_chance(best) >= _DANGEROUS_CHANCE
    if is_at_risk or stack_height(seen.stack) >= _DANGER * seen.rules.height:
        return Interest.DANGER
    if moves[1:] and _is_close_call(moves, moves[first_rival(moves)]):
        return Interest.CLOSE_CALL
    return None


def _gap(moves: Sequence[Candidate], other: Candidate) -> float:
    """How far a move is behind the best, where 1 is as far as the median of those that live."""
    living = [
        move for move in moves if move is moves[0] or (move.terms[-1:] and move.terms[-1].name != DEATH)
    ]
    spread = moves[0].score - living[len(living) // 2].score
    return (moves[0].score - other.score) / spread if spread > 0 else math.inf


def _is_close_call(moves: Sequence[Candidate], rival: Candidate) -> bool:
    """Whether a move in other columns, whose plan is not the best one in another order, is nearly as good."""
    best = moves[0]
    return (
        _gap(moves, rival) <= _NARROW_GAP
        and not {x for x, _ in best.cells} & {x for x, _ in rival.cells}
        and not any(step.placement.bits == best.placement.bits for step in rival.follow_up)
    )
