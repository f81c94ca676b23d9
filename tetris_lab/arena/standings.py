"""Sums up the arena's games, with scores and Elo ratings and their 95% intervals.

Two games on one seed are not independent, and may be one game seen from both sides. So the unit of evidence
is the seed, whose score is the mean of its games. That lies from 0 to 1, and varies no more than one game's.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from tetris_lab.arena.game import ArenaResult, Player

_Z = 1.959964  # 95% of a normal distribution lies within this many standard deviations
_ELO_PER_LOGIT = 400 / math.log(10)
_MOST_STEPS = 200
_TOLERANCE = 1e-10
Report = dict[str, Any]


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


def standings(players: Sequence[Player], results: Sequence[ArenaResult]) -> Report:
    """Sum up the games. The order in which they ended makes no difference."""
    results = sorted(results, key=lambda result: result.fixture.number)
    by_pair: dict[tuple[int, int], list[ArenaResult]] = defaultdict(list)
    for result in results:
        by_pair[min(result.fixture.seats), max(result.fixture.seats)].append(result)
    encounters = [_encounter(*pair, by_pair[pair]) for pair in sorted(by_pair)]
    ratings = rate(len(players), encounters)
    return {
        "players": [
            player.settings() | _record(number, ratings[number], results)
            for number, player in enumerate(players)
        ],
        "pairs": [_pair(players, each, by_pair[each.first, each.second]) for each in encounters],
        "per_game": [_game(players, result) for result in results],
    }


def _encounter(first: int, second: int, results: Sequence[ArenaResult]) -> Encounter:
    by_seed = defaultdict(list)
    for result in results:
        by_seed[result.fixture.deal].append(result.points_of(first))
    return Encounter(first, second, len(by_seed), fmean(map(fmean, by_seed.values())))


def _tally(player: int, results: Sequence[ArenaResult]) -> Report:
    points = [result.points_of(player) for result in results]
    return {"wins": points.count(1), "losses": points.count(0), "draws": points.count(0.5)}


def _record(player: int, rating: Rating, results: Sequence[ArenaResult]) -> Report:
    played = [result for result in results if player in result.fixture.seats]
    seats = [result.seats[result.fixture.seats.index(player)] for result in played]
    pieces = sum(seat.pieces for seat in seats)
    return _tally(player, played) | {
        "forfeits": sum(bool(seat.failure) for seat in seats),
        "elo": rating.elo,
        "ci95": [rating.low, rating.high],
        "pieces": pieces,
        "attack_per_piece": sum(seat.attack for seat in seats) / max(1, pieces),
        "mean_score": sum(seat.score for seat in seats) / max(1, len(seats)),
        "cpu_ms_per_move": 1000 * sum(seat.cpu_seconds for seat in seats) / max(1, pieces),
    }


def _pair(players: Sequence[Player], encounter: Encounter, results: Sequence[ArenaResult]) -> Report:
    return {
        "first": players[encounter.first].name,
        "second": players[encounter.second].name,
        **_tally(encounter.first, results),
        "capped": sum(result.capped for result in results),
        "seeds": encounter.seeds,
        "score": encounter.score,
        "ci95": list(encounter.interval),
        "one_sided": encounter.score in (0, 1),  # then the gap in Elo is only a floor
    }


def _game(players: Sequence[Player], result: ArenaResult) -> Report:
    names = [players[player].name for player in result.fixture.seats]
    first, second = result.seats
    return {
        "game": result.fixture.number,
        "deal": result.fixture.deal,
        "first": names[0],
        "second": names[1],
        "winner": None if result.winner is None else names[result.winner],
        "capped": result.capped,
        "first_pieces": first.pieces,
        "second_pieces": second.pieces,
        "first_attack": first.attack,
        "second_attack": second.attack,
        "first_score": first.score,
        "second_score": second.score,
    }
