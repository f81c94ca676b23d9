"""Walks each root move's best plan again, and measures all that its score is made of.

Nothing here is derived from that score, so the host can hold the two against each other.
"""

from typing import Any

import numpy as np

from tetris_core.strategy.limits import MAX_DEPTH
from tetris_kernels.evaluate.garbage import advance
from tetris_kernels.evaluate.score import DEATH_PENALTY, Evaluator, score_batch, shortfall
from tetris_kernels.feature_table import MAX_FEATURES
from tetris_kernels.jit.decorators import inline, kernel, routine
from tetris_kernels.jit.exponents import log
from tetris_kernels.jit.simd import count_bits
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.moves import locks_out
from tetris_kernels.movegen.position import MAX_MOVES
from tetris_kernels.search.buffers import ESTIMATING, EXACT, Search
from tetris_kernels.search.expectimax import (
    HOLD_BLIND,
    chance_of_dying,
    choice_key,
    conceal,
    guesses,
    hold_blind,
    look_ahead,
    reveal,
    survives,
    undo_hold_blind,
)
from tetris_kernels.search.root import beats
from tetris_kernels.search.transpositions import recall_choice


class Explanation(Record):
    """By root move, then by feature in the evaluator's order."""

    ranking: Any = array(np.int64, MAX_MOVES)  # the root moves, best first
    lines: Any = array(np.uint32, MAX_MOVES)  # that the move itself clears
    first_values: Any = array(np.float64, MAX_MOVES, MAX_FEATURES)  # the features of the move itself
    totals: Any = array(np.float64, MAX_MOVES, MAX_FEATURES)  # those of its whole plan
    shortfalls: Any = array(np.float64, MAX_MOVES)  # the placements that the plan must expect to lose

    candidate: int  # the root move whose plan is being walked
    values: Any = array(np.float64, MAX_DEPTH, MAX_FEATURES)  # the features of that plan's move at each level
    board_scores: Any = array(np.float64, MAX_DEPTH)


@inline
def _add_features(found: Explanation, level: int, first: int, last: int, chance: float) -> None:
    for order in range(first, last):
        found.totals[found.candidate, order] += chance * found.values[level, order]


@inline
def _end_plan(evaluator: Evaluator, found: Explanation, level: int, lost: float, chance: float) -> None:
    """The plan ends on the board that its move at `level` leaves."""
    _add_features(found, level, evaluator.move_features, evaluator.features, chance)
    found.shortfalls[found.candidate] += chance * lost


@inline
def _choice(search: Search, level: int, board_score: float) -> int:
    move = recall_choice(search.cache, choice_key(search, level))
    if move:
        return move
    look_ahead(search, level, board_score)
    return search.plies[level].choice


@routine
def _trace_risks(search: Search, found: Explanation, level: int, bag: int) -> None:
    """Average over the unseen piece as the search does: the risk is the log of the mean chance of dying.

    A plan that dies counts in that mean as a chance of 1. So a shortfall remains only if every plan dies.
    """
    candidate = found.candidate
    risks = 0.0
    shortfalls = 0.0
    chances = 0.0
    hope = False
    rollout = search.rollout
    first, count, weights = guesses(search, level, bag)
    for nth in range(first, first + count):
        weight = reveal(search, search.plies[level].position, bag, nth, rollout)
        found.totals[candidate, 0] = 0.0
        found.shortfalls[candidate] = 0.0
        _trace(search, found, level, 1.0, False)
        risks += weight * found.totals[candidate, 0]
        shortfalls += weight * found.shortfalls[candidate]
        score = -search.risk_scale * found.totals[candidate, 0] - DEATH_PENALTY * found.shortfalls[candidate]
        hope |= survives(score)
        chances += weight * chance_of_dying(search, score)
    found.totals[candidate, 0] = log(chances / weights) if hope else risks / weights
    found.shortfalls[candidate] = 0.0 if hope else shortfalls / weights


@routine
def _trace_move(
    search: Search, found: Explanation, level: int, move: int, chance: float, visible: bool
) -> int:
    """Measure one move of the plan, and go on from it. Returns the lines that it clears."""
    evaluator = search.evaluator
    ply = search.plies[level]
    left = search.depth - level
    ply.legal.moves[0] = move
    ply.legal.count = 1
    score_batch(evaluator, ply, 0, left)
    found.board_scores[level] = ply.board_scores[0]
    for order in range(evaluator.features):
        found.values[level, order] = evaluator.batch.values[evaluator.slots[order], 0]
    _add_features(found, level, 0, evaluator.move_features, chance)
    cleared = advance(search.evaluator.bonuses, ply.position, move, search.plies[level + 1].position)
    if left == 1 or locks_out(move, search.movegen.height):
        _end_plan(evaluator, found, level, shortfall(evaluator, ply.position, move, left), chance)
    else:
        _trace(search, found, level + 1, chance, visible)
    return count_bits(cleared)


@routine
def _trace(search: Search, found: Explanation, level: int, chance: float, visible: bool) -> None:
    """Add the rest of the plan, times its chance. It is `visible` until it passes an unseen piece."""
    ply = search.plies[level]
    position = ply.position
    if not position.queue:
        bag = position.bag
        rollout = search.rollout
        if search.risk_scale:
            _trace_risks(search, found, level, bag)
        else:
            first, count, weights = guesses(search, level, bag)
            for nth in range(first, first + count):
                weight = reveal(search, position, bag, nth, rollout)
                _trace(search, found, level, chance * weight / weights, False)
        conceal(search, position, bag, rollout)
        return

    move = search.root.plan_moves[found.candidate, level] if visible else 0
    if not move:
        move = _choice(search, level, found.board_scores[level - 1])
    if not move:
        _end_plan(search.evaluator, found, level - 1, search.depth - level + 1.0, chance)
    elif move == HOLD_BLIND:
        hold_blind(position)
        _trace(search, found, level, chance, visible)
        undo_hold_blind(position)
    else:
        if visible:
            search.root.plan_moves[found.candidate, level] = move
        _trace_move(search, found, level, move, chance, visible)


@kernel
def rank_moves(search: Search, found: Explanation) -> None:
    for index in range(search.root.count):
        place = index
        while place and beats(search, index, found.ranking[place - 1]):
            found.ranking[place] = found.ranking[place - 1]
            place -= 1
        found.ranking[place] = index


@kernel
def explain(search: Search, found: Explanation, begin: int, stride: int) -> None:
    """Measure the features of every `stride`th root move, and of its plan."""
    for index in range(begin, search.root.count, stride):
        search.rollout = ESTIMATING if search.root.pruned[index] else EXACT
        found.candidate = index
        found.shortfalls[index] = 0.0
        for order in range(search.evaluator.features):
            found.totals[index, order] = 0.0
        found.lines[index] = _trace_move(search, found, 0, search.root.plan_moves[index, 0], 1.0, True)
        for order in range(search.evaluator.features):
            found.first_values[index, order] = found.values[0, order]
    search.rollout = EXACT
