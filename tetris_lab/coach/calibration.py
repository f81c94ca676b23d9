"""What one hole costs in a judge's own score. Losses are counted in that unit."""

import statistics
from collections import deque

from tetris_core.game import bitboard
from tetris_core.game.step import stack_after
from tetris_core.rules import Rules, make_rules
from tetris_core.strategy.features import DEATH
from tetris_core.strategy.limits import DEFAULT_DEPTH
from tetris_lab.coach.goals import CoachGoal
from tetris_model import BoardData
from tetris_play.agents.search import SearchAgent

_CALIBRATION_PIECES = 60
_ADD_A_HOLE_EVERY = 15
# A strategy cannot be hashed, so the latest answers are searched in turn.
_remembered: deque[tuple[object, float]] = deque(maxlen=4)


def unit_of_loss(searcher: SearchAgent, goal: CoachGoal | None, rules: Rules) -> float:
    """Return the score that counts as a loss of 1."""
    if goal and goal.hole_cost:
        return goal.hole_cost
    config = searcher.config
    question = (config.strategy, min(config.depth, DEFAULT_DEPTH), config.straight_only, rules)
    cost = next((cost for asked, cost in tuple(_remembered) if asked == question), None)
    if cost is None:
        cost = _hole_cost(searcher, rules)
        _remembered.append((question, cost))
    return cost * goal.holes_per_loss if goal else cost


def _hole_cost(searcher: SearchAgent, rules: Rules) -> float:
    """The median loss of a move that covers one hole more than the best, in a fixed game of the AI's own."""
    ai = searcher.ai_at(min(searcher.config.depth, DEFAULT_DEPTH))
    model = BoardData(make_rules(rules, mode="marathon"), seed=0)
    # A hole adds more risk to a worse board, and the network's own boards are cleaner than anyone's.
    adds_holes = "risk" in ai.strategy.weights
    losses = []
    all_losses = []
    for piece in range(_CALIBRATION_PIECES):
        decision = ai.decide(model.snapshot())
        if not (best := decision.best):
            model = BoardData(model.rules, seed=model.seed + 1)
            continue
        holes = [
            bitboard.count_holes(stack_after(model.stack, each.placement, model.rules))
            for each in decision.candidates
        ]
        for each, count in zip(decision.candidates, holes, strict=True):
            if DEATH not in each.contributions and each.score < best.score:
                all_losses.append(best.score - each.score)
                if count == holes[0] + 1:
                    losses.append(all_losses[-1])
        with_holes = [
            each for each, count in zip(decision.candidates, holes, strict=True) if count > holes[0]
        ]
        if adds_holes and with_holes and piece % _ADD_A_HOLE_EVERY == 0:
            best = with_holes[len(with_holes) // 2]
        model.place(best, verify=False)
    return statistics.median(losses or all_losses or [1.0])
