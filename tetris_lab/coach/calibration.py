"""What one hole costs in a judge's own score. Losses are counted in that unit."""

import statistics
from collections import deque

from tetris_ai import TetrisAI
from tetris_core.game import bitboard
from tetris_core.game.step import stack_after
from tetris_core.rules import Rules, make_rules
from tetris_core.strategy.features import DEATH
from tetris_model import BoardData

_CALIBRATION_PIECES = 60
_SPOIL_EVERY = 15
# A strategy cannot be hashed, so the latest answers are searched in turn.
_remembered: deque[tuple[object, float]] = deque(maxlen=4)


def hole_cost(ai: TetrisAI, rules: Rules) -> float:
    """The median loss of a move that covers one hole more than the best, in a fixed game of the AI's own."""
    question = (ai.strategy, ai.depth, ai.straight_only, rules)
    for asked, cost in tuple(_remembered):
        if asked == question:
            return cost
    cost = _measured(ai, rules)
    _remembered.append((question, cost))
    return cost


def _measured(ai: TetrisAI, rules: Rules) -> float:
    model = BoardData(make_rules(rules, mode="marathon"), seed=0)
    # A hole adds more risk to a worse board, and the network's own boards are cleaner than anyone's.
    spoils = "risk" in ai.strategy.weights
    losses = []
    all_losses = []
    for piece in range(_CALIBRATION_PIECES):
        decision = ai.decide(model.snapshot())
        if not (best := decision.best):
            model = BoardData(model.rules, seed=model.seed + 1)
            continue
        holes = [
            bitboard.count_holes(stack_after(model.stack, each.placement, model.width))
            for each in decision.candidates
        ]
        for each, count in zip(decision.candidates, holes, strict=True):
            if DEATH not in each.contributions and each.score < best.score:
                all_losses.append(best.score - each.score)
                if count == holes[0] + 1:
                    losses.append(all_losses[-1])
        spoilt = [each for each, count in zip(decision.candidates, holes, strict=True) if count > holes[0]]
        if spoils and spoilt and piece % _SPOIL_EVERY == 0:
            best = spoilt[len(spoilt) // 2]
        model.place(best, verify=False)
    return statistics.median(losses or all_losses or [1.0])
