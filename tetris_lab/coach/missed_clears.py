"""Perfect clears that the pieces in view allowed, and that the player let go."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Move, Snapshot
from tetris_core.translation import tr_count
from tetris_lab.coach.soft_drops import SoftDropToll
from tetris_play.agents.finishes import pieces_to_finish, played_out, runs_past_the_finish
from tetris_play.agents.perfect_clears import PerfectClearRequest, may_clear
from tetris_play.agents.search import SearchAgent


class MissedClear(NamedTuple):
    at: int  # the index of the move that let it go
    frame: int  # that move's number in its game
    line: tuple[Move, ...]  # the clear, from the position before that move

    @property
    def text(self) -> str:
        return tr_count(
            "Piece {frame} could have made a perfect clear.",
            "At piece {frame}, a perfect clear in {count} pieces was in view.",
            len(self.line),
            frame=self.frame,
        )


class ClearsInView:
    """Asks the solver about each position once, though it comes up both after a move and before the next."""

    def __init__(self, searcher: SearchAgent) -> None:
        self._searcher = searcher
        self._last: tuple[Snapshot, tuple[Move, ...]] | None = None

    def find(self, seen: Snapshot) -> tuple[Move, ...]:
        """The quickest perfect clear; empty if none can be played out, or if the rules reward none."""
        garbage_will_rise = seen.incoming or seen.garbage_to_come or seen.rules.game_mode.garbage_rises
        if garbage_will_rise or not (seen.rules.rule_set.has_bonuses and may_clear(seen)):
            return ()
        if self._last is None or self._last[0] != seen:
            solutions = next(PerfectClearRequest(seen, limit=1).answer(self._searcher))
            line = played_out(seen, solutions[0]) if solutions else ()
            self._last = (seen, () if runs_past_the_finish(seen, line) else line)
        return self._last[1]

    def is_followed_by(self, seen: Snapshot, step: Step) -> bool:
        """Whether the step starts a perfect clear of the pieces that were in view before it."""
        line = self.find(seen)
        if not line:
            return False
        return line[0].placement.bits == step.placement.bits or bool(self.find(seen.play(step).after))


def shortens_the_race(
    seen: Snapshot,
    clear: Sequence[Move],
    played: Sequence[Move],
    best: Sequence[Move],
    taken: int | None,
    toll: SoftDropToll,
) -> bool:
    """Whether the clear ends the race sooner than the player did or could, and no later than the judge."""
    if pieces_to_finish(seen, clear) is None:
        return False
    own = min(pieces_to_finish(seen, played) or math.inf, taken or math.inf)
    return len(clear) + toll.of(seen, clear, played) < own and len(clear) <= (
        pieces_to_finish(seen, best) or math.inf
    )
