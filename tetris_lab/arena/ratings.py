"""Scores and Elo ratings, with 95% intervals.

Two games on one seed are not independent, and may be one game seen from both sides. So the unit of evidence
is the seed, whose score is the mean of its games. That lies from 0 to 1, and varies no more than one game's.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_Z = 1.959964  # 95% of a normal distribution lies within this many standard deviations
_ELO_PER_LOGIT = 400 / math.log(10)
_MOST_STEPS = 200
_TOLERANCE = 1e-10


class Encounter(NamedTuple):
    """All the games between two players."""

    first: int
    second: int
    seeds: int
    score: float  # the first's, from 0 to 1

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's interval for the score, which keeps its width at scores of 0 and 1."""
        pull = _Z**2 / self.seeds
        centre = (self.score + pull / 2) / (1 + pull)
        margin = math.sqrt(pull * self.score * (1 - self.score) + pull**2 / 4) / (1 + pull)
        return max(0.0, centre - margin), min(1.0, centre + margin)


class Rating(NamedTuple):
    elo: float
    low: float
    high: float


def rate(players: int, encounters: Sequence[Encounter]) -> list[Rating]:
    """Bradley and Terry's model, by Newton's method. The ratings' mean is 0.

    Every player is also given one drawn game, shared among the others, to keep a perfect score finite.
    """
    games = (1 - np.eye(players)) / (players - 1)
    points = games / 2
    for first, second, seeds, score in encounters:
        games[first, second] += seeds
        games[second, first] += seeds
        points[first, second] += seeds * score
        points[second, first] += seeds * (1 - score)
    strength = np.zeros(players)
    for _ in range(_MOST_STEPS):
        expected = 1 / (1 + np.exp(strength[None, :] - strength[:, None]))
        variance = games * expected * (1 - expected)
        information = np.diag(variance.sum(axis=1)) - variance
        # Only differences matter, so `information` is singular. This is its inverse among ratings of mean 0.
        covariance = np.linalg.inv(information + 1 / players) - 1 / players
        step = covariance @ (points - games * expected).sum(axis=1)
        longest = float(np.abs(step).max())
        strength += step / max(1.0, longest)
        if longest < _TOLERANCE:
            break
    ratings = _ELO_PER_LOGIT * strength
    margins = _Z * _ELO_PER_LOGIT * np.sqrt(np.diag(covariance))
    return [
        Rating(elo, elo - margin, elo + margin)
        for elo, margin in zip(ratings.tolist(), margins.tolist(), strict=True)
    ]
