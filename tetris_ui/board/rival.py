"""Which move the best one is compared with, until the user picks another."""

import math
from collections.abc import Sequence

from tetris_core.candidate import Candidate
from tetris_core.translation import tr


def first_rival(moves: Sequence[Candidate], escaping: bool = False) -> int:
    """The index of the first move that scores differently from the best, since a tie teaches little.

    It is the runner-up if all of them tie, or if an escape ranks them by something else than score.
    """
    differing = (
        index
        for index, move in enumerate(moves)
        if not math.isclose(move.score, moves[0].score, rel_tol=1e-13)
    )
    return 1 if escaping or not moves[0].terms else next(differing, 1)


def ties_before(rank: int) -> str:
    """Say how many moves tie for best, given the rank of the first one that does not."""
    if rank <= 2:
        return ""
    if rank == 3:
        return tr("The first two tie.")
    return tr("The first {count} tie.", count=rank - 1)
