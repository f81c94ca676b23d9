"""Sums up the arena's games: for each player, for each pair, and one by one."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from tetris_lab.arena.game import ArenaResult, Player
from tetris_lab.arena.ratings import Encounter, Rating, rate

Report = dict[str, Any]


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
    }
