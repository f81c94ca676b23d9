"""The memory that a search works in. It is allocated once, so a move allocates nothing."""

from typing import Any

import numpy as np

from tetris_core.strategy.limits import EXHAUSTIVE_DEPTH, MAX_BEAM, MAX_DEPTH
from tetris_kernels.evaluate.score import Evaluator, Ply
from tetris_kernels.jit.decorators import inline
from tetris_kernels.jit.simd import LANES
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.moves import MoveGen
from tetris_kernels.movegen.position import MAX_MOVES, Position
from tetris_kernels.search.choices import MOST_LOCKS, Choices
from tetris_kernels.search.top_moves import Children
from tetris_kernels.search.transpositions import TranspositionTable

WORST = -1e300
EXACT, ESTIMATING = 0, -1
SEEN_ENTRIES = 1 << 16
KEYS_AT_ONCE = 32


class BeamPlan(Record):
    """The first moves of a plan in a beam."""

    position: Position  # after them
    moves: Any = array(np.uint32, LANES)  # a whole vector, which is copied at once
    root: int  # the index of the first
    reward: float
    board_score: float


class Beam(Record):
    plans: Any = array(BeamPlan, 2, MAX_BEAM)  # of the even levels, and of the odd ones
    children: Children
    seen: Any = array(np.int64, SEEN_ENTRIES)  # the key of a position, plus the round
    keys: Any = array(np.int64, KEYS_AT_ONCE)
    spare: BeamPlan
    width: int
    count: int
    round: int
    tries: int  # that the search for a perfect clear has left


class Options(Record):
    """A strategy's drift and escape."""

    hole_weight: float  # before drift
    drift_step: float
    drift_limit: float
    escape: bool


class Root(Record):
    """What is asked of the root's moves, and what has been found out about each."""

    only_move: int  # if not 0, the one move to search
    explaining: bool
    count: int
    escaping: bool
    best_at_once: float  # the highest score of a move without what follows it
    plan_scores: Any = array(np.float64, MAX_MOVES)  # of the best plan that starts with the move
    plan_moves: Any = array(np.uint32, MAX_MOVES, MAX_DEPTH)  # as far as they are known
    holes: Any = array(np.uint32, MAX_MOVES)  # after the move; counted only while escaping
    pruned: Any = array(np.uint8, MAX_MOVES)  # whether it fell out of the beam
    excess: Any = array(np.float64, MAX_MOVES)  # what a pruned move's score lost to the cap


class ForecastNode(Record):
    """One piece of the NES network's search. The tables are by lock, and then by next piece."""

    choices: Choices  # any search uses the root's, for what its hands commit to
    points: Any = array(np.float64, MOST_LOCKS, LANES)  # over par
    chances: Any = array(np.float64, MOST_LOCKS, LANES)  # of topping out
    depths: Any = array(np.uint32, MOST_LOCKS, LANES)  # the pieces that were placed to find those
    replies: Any = array(
        np.uint32, MOST_LOCKS, LANES
    )  # the next piece's first plan, once it has been searched
    lines: Any = array(np.uint32, MOST_LOCKS)
    roofs: Any = array(np.uint32, MOST_LOCKS)
    start: int
    stage: int
    stake: float  # the points that are still to come, on average
    mean_points: float  # over the next pieces, as the hands play this one
    mean_chance: float


class Forecasts(Record):
    nodes: Any = array(ForecastNode, EXHAUSTIVE_DEPTH)
    in_use: bool  # whether the strategy plays by the NES network
    has_preview: bool
    points_weight: float
    chance_weight: float  # in stakes
    stage_offset: int  # this and the next two are the root's Situation; the stage is the lines plus this
    taps: int
    reaction: int


class Search(Record):
    movegen: MoveGen
    evaluator: Evaluator
    plies: Any = array(Ply, MAX_DEPTH + 1)
    root: Root
    options: Options
    beam: Beam
    cache: TranspositionTable
    forecasts: Forecasts
    depth: int
    greedy: bool  # below an unseen piece, follow only the move that scores best at once
    rollout: int  # EXACT, ESTIMATING, or while estimating the number of the rollout under way
    risk_scale: float  # if risk is the only feature, its weight less the sign; else 0


@inline
def begin_plan(search: Search, index: int) -> None:
    """Forget all of a root move's plan but the move itself."""
    search.root.plan_scores[index] = WORST
    search.root.plan_moves[index, 0] = search.plies[0].legal.moves[index]
    for level in range(1, MAX_DEPTH):
        search.root.plan_moves[index, level] = 0


@inline
def is_new(beam: Beam, key: int) -> bool:
    """Whether this round meets the position with this key for the first time."""
    new = beam.seen[key & (SEEN_ENTRIES - 1)] != key + beam.round
    beam.seen[key & (SEEN_ENTRIES - 1)] = key + beam.round
    return bool(new)
