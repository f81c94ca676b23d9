"""Which move the best one is compared with, until the user picks another."""

import math
from collections.abc import Sequence

from tetris_core.candidate import Candidate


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
