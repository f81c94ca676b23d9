"""What hands commit to before they may use the next piece. search/commitment.py is the compiled twin."""

import math
from collections.abc import Callable, Mapping

from tetris_core.decision import Decision
from tetris_core.game.movement import Placement, Step
from tetris_core.game.placements import tie_order
from tetris_core.game.snapshot import Snapshot
from tetris_core.search import Commitment, SearchSettings
from tetris_core.strategy.limits import COMMITMENT_DEPTH

_DIGITS = 12  # of a sum of scores, so that float noise cannot break a tie

Scores = Mapping[Placement, float]


def commit(
    blind: Snapshot, settings: SearchSettings, decide: Callable[[Snapshot, SearchSettings], Decision]
) -> Commitment | None:
    """The option whose best adjustment scores most, on average over the pieces that may come next.

    None if there is no option, or if a lock that is chosen now scores more.
    """
    reach = blind.tap_reach()
    if not reach.options:
        return None
    settings = settings._replace(depth=min(settings.depth, COMMITMENT_DEPTH))
    guesses = [(blind.dealt(piece), weight) for piece, weight in blind.next_weights.items()]
    if settings.depth == 1 or settings.strategy.code:  # a user's player does its own guessing
        guesses = [(blind, 1)]
    locks = reach.locks(settings.straight)
    tables = [(_scores(decide(seen, settings), locks), weight) for seen, weight in guesses]

    def worth(within_reach: list[Placement]) -> float:
        total = math.fsum(weight * max(scores[at] for at in within_reach) for scores, weight in tables)
        return float(f"{total:.{_DIGITS}g}")

    plan = min(locks, key=lambda at: (-worth([at]), tie_order(Step(at))))
    worths = {opening: worth(reach.locks_of(opening, settings.straight)) for opening in reach.options}

    def rank(at: Placement) -> tuple[int, ...]:
        """Of options that are worth as much, the one nearest to the first plan wins."""
        return abs(at.x - plan.x) + (at.rotation != plan.rotation), at.x, at.rotation

    best = min(worths, key=lambda opening: (-worths[opening], rank(reach.options[opening].at)))
    return Commitment(best, Step(plan)) if worths[best] >= worth([plan]) else None


def _scores(decision: Decision, locks: list[Placement]) -> Scores:
    """A lock that was given no score counts as worse than all that were."""
    given = {candidate.placement: candidate.score for candidate in decision.candidates}
    lowest = min(given.values(), default=0.0)
    return dict.fromkeys(locks, lowest - 1 - abs(lowest)) | given
