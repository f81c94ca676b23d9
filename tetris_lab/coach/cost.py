"""What a move costs beside the better one, in the unit of the goal."""

from typing import Any, NamedTuple

from tetris_core.candidate import Candidate
from tetris_core.game import bitboard
from tetris_core.strategy.features import DEATH
from tetris_core.strategy.network_kinds import TOP_OUT_CHANCE
from tetris_core.translation import join_sentences, tr, tr_count, translatable
from tetris_lab.coach.goals import CoachGoal, Unit

POINTS_PER_ATTACK = 250  # at level 1: from 200 for a tetris to 360 for a T-spin double back to back
_TELLING_CHANCE = 0.05  # a smaller change in the chance of losing says less than the attack does
_RISKS_SHARE = 0.4  # of a cost in points, from which the risk is named as its reason
_TELLING_RISE = 0.001  # of that risk
_NEAR_THE_TOP = 0.7  # of the well's height, with the rows that are to rise
_SAFETY_TERMS = ("death_chance", "exposure")

_ESTIMATES = {
    Unit.PIECES: translatable("This move costs about {amount:.1f} pieces."),
    Unit.POINTS: translatable("This move costs about {amount:,.0f} points."),
    Unit.ATTACK: translatable("This move costs about {amount:.1f} lines of attack."),
}


class Cost(NamedTuple):
    unit: Unit
    amount: float
    baseline: float | None = None  # the better move's own figure; None if only the difference is estimated
    top_out_chances: tuple[float, float] | None = None  # of the better move and this, if that is the reason
    near_the_top: bool = False  # the better move is the safer one there, so the amount is mostly risk

    @property
    def is_for_safety(self) -> bool:
        """Whether nothing but staying alive is at stake."""
        return self.unit == Unit.CHANCE_TO_LOSE or self.near_the_top

    @property
    def is_a_risk(self) -> bool:
        """Whether it lies in the chance of topping out."""
        return self.is_for_safety or self.top_out_chances is not None

    @property
    def text(self) -> str:
        if self.top_out_chances:
            before, after = self.top_out_chances
            risk = tr(
                "It raises the chance of topping out soon from {before:.1%} to {after:.1%}.",
                before=before,
                after=after,
            )
            return join_sentences((self._replace(top_out_chances=None).text, risk))
        if self.near_the_top:
            return tr("This near the top, the cost is the risk of topping out.")
        if self.unit == Unit.HOLES:
            return _holes_in_words(self.amount)
        if self.baseline is None:
            return tr(_ESTIMATES[self.unit], amount=self.amount)
        if self.unit == Unit.PIECES:
            return tr_count(
                "This move costs at least {count} piece: the race could have ended in {fewest}.",
                "This move costs at least {count} pieces: the race could have ended in {fewest}.",
                round(self.amount),
                fewest=round(self.baseline),
            )
        if self.unit == Unit.POINTS:
            return tr("This move costs {amount:,.0f} points before time runs out.", amount=self.amount)
        return tr(
            "This move raises the chance of topping out soon from {before:.0%} to {after:.0%}.",
            before=self.baseline,
            after=self.baseline + self.amount,
        )

    def to_json(self) -> dict[str, Any]:
        chances = {"top_out_chances": self.top_out_chances} if self.top_out_chances else {}
        return {"unit": self.unit, "amount": self.amount, "text": self.text, **chances}


def _holes_in_words(holes: float) -> str:
    if round(holes, 1) < 1:
        return tr("This move costs about {share:.0%} as much as a hole.", share=round(holes, 1))
    return tr_count(
        "This move costs about as much as a hole.",
        "This move costs about as much as {count} holes.",
        round(holes),
    )


def cost_of(
    played: Candidate, best: Candidate, goal: CoachGoal, loss: float, hole_cost: float
) -> Cost | None:
    """Express a loss in the goal's unit. None for a move that may die, which its reason says."""
    if DEATH in played.contributions:
        return None
    if TOP_OUT_CHANCE in played.contributions:
        return _cost_in_points(played, best)
    unit = goal.unit
    score = loss * hole_cost
    if unit == Unit.CHANCE_TO_LOSE:
        before = _death_chance(best)
        added = _death_chance(played) - before
        if added >= _TELLING_CHANCE:
            return Cost(unit, added, before)
        unit = Unit.ATTACK
    if unit in (Unit.HOLES, Unit.PIECES):
        return Cost(unit, loss * goal.holes_per_loss if unit == Unit.HOLES else score)
    seen = played.position
    amount = round(score * POINTS_PER_ATTACK * seen.level, -2) if unit == Unit.POINTS else score
    is_high = bitboard.stack_height(seen.stack) + seen.incoming >= _NEAR_THE_TOP * seen.rules.height
    return Cost(unit, amount, near_the_top=is_high and _safety(best) > _safety(played))


def _safety(plan: Candidate) -> tuple[float, int]:
    """Plans sort by this: what their judge makes of their danger, and then how low they end."""
    shares = sum(plan.contributions.get(name, 0.0) for name in _SAFETY_TERMS)
    return shares, -bitboard.stack_height(plan.moves[-1].after.stack)


def _cost_in_points(played: Candidate, best: Candidate) -> Cost:
    """The NES judge's scores are points of the final score."""
    points = best.score - played.score
    for_risk = best.contributions[TOP_OUT_CHANCE] - played.contributions[TOP_OUT_CHANCE]
    before, after = (min(1.0, each.features[TOP_OUT_CHANCE]) for each in (best, played))
    is_the_reason = for_risk >= _RISKS_SHARE * points and after - before >= _TELLING_RISE
    return Cost(Unit.POINTS, round(points, -2), top_out_chances=(before, after) if is_the_reason else None)


def _death_chance(plan: Candidate) -> float:
    return next(term.value for term in plan.terms if term.name == "death_chance")
