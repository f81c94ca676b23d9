"""Turns the search of the NES network into candidates, in the points of the game that is being played."""

from dataclasses import replace

from tetris_core.candidate import Candidate, Navigator, Term
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules.options import MAX_LINE_CAP
from tetris_core.rules.scoring import NES_POINTS
from tetris_core.strategy.network_kinds import POINTS_OVER_PAR, TOP_OUT_CHANCE
from tetris_core.strategy.stakes import POINTS_FACTORS, situations
from tetris_kernels.movegen.encoding import decode
from tetris_kernels.search.buffers import Search


def read_forecasts(search: Search, seen: Snapshot, count: int) -> list[Candidate]:
    """Return the root's `count` locks, best first. The weight of a top-out is all the score still to come."""
    forecasts = search.forecasts
    node = forecasts.nodes[0]
    shares = node["choices"]["weights"] / node["choices"]["weights"].sum()
    to_real_points = float(seen.rules.points_factor(seen.lines, 0) / POINTS_FACTORS[node["stage"]])
    points_weight = forecasts.points_weight
    chance_weight = forecasts.chance_weight * float(node["stake"]) * to_real_points
    plans = search.root.plan_moves[:count, :2].tolist()
    scores = search.root.plan_scores[:count].tolist()
    depths = node["depths"][:count, shares > 0].min(axis=1).tolist()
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
        # Only the likely moves get the whole depth. Any can be opened, unless it reaches the line cap.
        depth = 1 if depths[lock] > search.depth else max(depths[lock], min(2, search.depth))
        candidates.append(
            Candidate(*first, lines, score, features, terms, tuple(later), navigator, depth=depth)
        )
    return candidates


def as_forecast_replies(
    search: Search, replies: list[Candidate], earlier: tuple[Candidate, ...]
) -> list[Candidate]:
    """Make the ends of a plan whole, best first, by backing each up through the moves before it.

    This is `_back_up` of search/forecast.py, in the points of the game that is being played.
    """
    start = earlier[0].position
    rules = start.rules
    first_stage, taps, reaction = situations(rules)[min(start.lines, MAX_LINE_CAP)]
    network = search.evaluator.networks.nes
    to_come = network.to_come[taps, min(reaction, 1)]
    discount = float(network.discount)

    def stage_of(seen: Snapshot) -> int:
        return first_stage + seen.lines - start.lines

    def real_points(seen: Snapshot) -> float:
        """What a point of the learned game is worth in a position of the plan."""
        return float(rules.points_factor(seen.lines, 0) / POINTS_FACTORS[stage_of(seen)])

    whole = []
    for reply in replies:
        points, chance = (term.value for term in reply.terms)
        points /= real_points(reply.position)
        for move in reversed(earlier):
            stage = stage_of(move.position)
            par = float(to_come[stage] - to_come[stage + move.lines])
            scored = NES_POINTS.clears[0][move.lines] * float(POINTS_FACTORS[stage + move.lines])
            points = (points + chance * par) * discount + scored - par
            chance *= discount
        terms = tuple(
            term._replace(value=value, share=value * term.weight)
            for term, value in zip(earlier[0].terms, (points * real_points(start), chance), strict=True)
        )
        score = sum(term.share for term in terms)
        depth = len(earlier) + reply.depth
        whole.append(replace(reply, score=score, terms=terms, depth=depth, earlier=earlier))
    return sorted(whole, key=lambda reply: -reply.score)
