"""What a move costs beside the better one, in the unit of the goal."""

from typing import Any, NamedTuple

from tetris_core.candidate import Candidate
from tetris_core.strategy.features import DEATH
from tetris_core.translation import tr, tr_count, translatable
from tetris_lab.coach.goals import CoachGoal, Unit

POINTS_PER_ATTACK = 250  # at level 1: from 200 for a tetris to 360 for a T-spin double back to back
_TELLING_CHANCE = 0.05  # a smaller change in the chance of losing says less than the attack does

_ESTIMATES = {
    Unit.PIECES: translatable("This move costs about {amount:.1f} pieces."),
    Unit.POINTS: translatable("This move costs about {amount:,.0f} points."),
    Unit.ATTACK: translatable("This move costs about {amount:.1f} lines of attack."),
}


class Cost(NamedTuple):
    unit: Unit
    amount: float
    baseline: float | None = None  # the better move's own figure; None if only the difference is estimated

    @property
    def text(self) -> str:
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
        return {"unit": self.unit, "amount": self.amount, "text": self.text}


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
    unit = goal.unit
    score = loss * hole_cost
    if unit == Unit.CHANCE_TO_LOSE:
        before = _death_chance(best)
        added = _death_chance(played) - before
        return Cost(unit, added, before) if added >= _TELLING_CHANCE else Cost(Unit.ATTACK, score)
    if unit == Unit.POINTS:
        return Cost(unit, round(score * POINTS_PER_ATTACK * played.position.level, -2))
    return Cost(unit, loss * goal.holes_per_loss if unit == Unit.HOLES else score)


def _death_chance(plan: Candidate) -> float:
    return next(term.value for term in plan.terms if term.name == "death_chance")
