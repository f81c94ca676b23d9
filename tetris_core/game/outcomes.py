"""The results of games: a table of whole numbers with a row for each game."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Outcomes = NDArray[np.int64]


class Outcome(NamedTuple):
    lines: int
    pieces: int
    score: int
    attack: int
    singles: int
    doubles: int
    triples: int
    tetrises: int
    spin_clears: int
    died: int
    finished: int  # at the mode's goal; a game that neither died nor finished was capped


COLUMN = Outcome(*range(len(Outcome._fields)))


def blank_outcomes(games: int) -> Outcomes:
    return np.zeros((games, len(COLUMN)), np.int64)
