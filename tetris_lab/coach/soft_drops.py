"""What a soft drop costs where time counts. The searches count pieces, and know nothing of it."""

from collections.abc import Sequence
from typing import NamedTuple

from tetris_core.game import surface
from tetris_core.game.snapshot import Move, Snapshot
from tetris_core.rules import Rules
from tetris_lab.coach.goals import CoachGoal
from tetris_lab.coach.pace import Pace, time_counts


class SoftDropToll(NamedTuple):
    pieces: float = 0.0  # that the player could place in the time of one soft drop

    def of(self, seen: Snapshot, better: Sequence[Move], played: Sequence[Move]) -> float:
        """Return the time, in pieces, of the soft drops that only the better move or its plan needs."""
        if not self.pieces:
            return 0.0
        own, others = _soft_drops(seen, played), _soft_drops(seen, better)
        return self.pieces * max(0, others[0] - own[0], sum(others) - sum(own))


def toll_of(rules: Rules, pace: Pace | None, goal: CoachGoal | None) -> SoftDropToll:
    return SoftDropToll(pace.soft_drop / pace.piece if pace and goal and time_counts(rules) else 0.0)


def _soft_drops(seen: Snapshot, line: Sequence[Move]) -> list[bool]:
    """Say of each move whether it needs one: whether it is a tuck or a spin."""
    stacks = (seen.stack, *(move.after.stack for move in line))
    return [
        not seen.instant_gravity
        and (bool(move.placement.spin) or surface.is_tucked(stack, move.placement, seen.rules))
        for stack, move in zip(stacks, line, strict=False)
    ]
