"""What hands commit to before they may use the next piece. search/commitment.py is the compiled twin."""

import math
from collections.abc import Callable

from tetris_core.decision import Decision
from tetris_core.game.movement import Placement, Step
from tetris_core.game.placements import tie_order
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.taps import Opening
from tetris_core.search import Commitment, SearchSettings
from tetris_core.strategy.limits import COMMITMENT_DEPTH

_DIGITS = 12  # of a sum of scores, so that float noise cannot break a tie


class _Scores(dict[Placement, float]):
    """The score of each lock. One that was given none counts as worse than all that were."""

    def __init__(self, decision: Decision) -> None:
        super().__init__((candidate.placement, candidate.score) for candidate in decision.candidates)
        self._lowest = min(self.values(), default=0.0)

    def __missing__(self, at: Placement) -> float:
        return self._lowest - 1 - abs(self._lowest)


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
    tables = [(_Scores(decide(seen, settings)), weight) for seen, weight in guesses]

    def worth(within_reach: list[Placement]) -> float:
        total = math.fsum(weight * max(scores[at] for at in within_reach) for scores, weight in tables)
        return float(f"{total:.{_DIGITS}g}")

    scored = list({at for scores, _ in tables for at in scores})
    if not scored:
        return None

    def best_on_average(locks: list[Placement]) -> Placement:
        return min(locks, key=lambda at: (-worth([at]), tie_order(Step(at))))

    plan = best_on_average(scored)

    def rank(opening: Opening) -> tuple[int, ...]:
        """Of options that are worth as much, the one nearest to the best single lock wins."""
        at = reach.options[opening].at
        return abs(at.x - plan.x) + (at.rotation != plan.rotation), at.x, at.rotation

    most = worth(scored)
    worths = {}
    for opening in sorted(reach.options, key=rank):
        locks = reach.locks_of(opening, settings.straight)
        worths[opening] = worth(locks) if locks else -math.inf
        if worths[opening] == most:
            break
    best = max(worths, key=worths.__getitem__)
    if worths[best] < worth([plan]):
        return None
    return Commitment(best, Step(best_on_average(reach.locks_of(best, settings.straight))))
