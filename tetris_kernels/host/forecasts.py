"""Turns the search of the NES network into candidates, in the points of the game that is being played."""

from tetris_core.candidate import Candidate, Navigator, Term
from tetris_core.game.snapshot import Snapshot
from tetris_core.strategy.network_kinds import POINTS_OVER_PAR, TOP_OUT_CHANCE
from tetris_core.strategy.stakes import POINTS_FACTORS
from tetris_kernels.movegen.encoding import decode
from tetris_kernels.search.buffers import Search


def read_forecasts(search: Search, seen: Snapshot, count: int) -> list[Candidate]:
    """Return the root's `count` locks, best first. The weight of a top-out is all the score still to come."""
    if not count:
        return []
    forecasts = search.forecasts
    node = forecasts.nodes[0]
    shares = node["choices"]["weights"] / node["choices"]["weights"].sum()
    to_real_points = float(seen.rules.points_factor(seen.lines, 0) / POINTS_FACTORS[node["stage"]])
    points_weight = forecasts.points_weight
    chance_weight = forecasts.chance_weight * float(node["stake"]) * to_real_points
    plans = search.root.plan_moves[:count, :2].tolist()
    scores = search.root.plan_scores[:count].tolist()
    navigator = Navigator(seen)
    candidates = []
    for lock in sorted(range(count), key=lambda lock: (-scores[lock], plans[lock][0])):
        points = float(node["points"][lock] @ shares) * to_real_points
        chance = float(node["chances"][lock] @ shares)
        terms = (
            Term(POINTS_OVER_PAR, points, points_weight, points * points_weight),
            Term(TOP_OUT_CHANCE, chance, chance_weight, chance * chance_weight),
        )
        first, *later = map(decode, filter(None, plans[lock]))
        features = {term.name: term.value for term in terms}
        score = scores[lock] * to_real_points
        lines = int(node["lines"][lock])
        candidates.append(Candidate(*first, lines, score, features, terms, tuple(later), navigator))
    return candidates
