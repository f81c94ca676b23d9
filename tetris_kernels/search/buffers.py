"""The memory that a search works in. It is allocated once, so a move allocates nothing."""

from typing import Any

import numpy as np

from tetris_core.game.pieces import WIDTH
from tetris_core.rules import MAX_HEIGHT
from tetris_core.strategy.limits import MAX_BEAM, MAX_DEPTH
from tetris_core.strategy.network import FIRST_UNITS, INPUTS, SECOND_UNITS, SHAPES
from tetris_kernels.jit.simd import LANES
from tetris_kernels.jit.structs import Record, array

MAX_MOVES = 1024  # two pieces, 34 ways across, and a resting place in every second row
MAX_FEATURES = 48
SEEN_ENTRIES = 1 << 16
CACHE_ENTRIES = 1 << 15

# Weights are scaled to whole numbers below 2e9, so that sums of floats are exact and ties are real ties.
DEATH_PENALTY = 2e14  # for each placement that a plan falls short by


class Position(Record):
    columns: Any = array(np.uint32, LANES)  # bit y is the cell (x, y); the words past the well are walls
    queue: int
    hold: int
    hold_spent: int
    bag: int
    combo: int
    back_to_back: int
    start: int  # where the current piece is, as a move; 0 if it has yet to spawn


class Ply(Record):
    """A position and its moves, with their scores."""

    position: Position
    moves: Any = array(np.uint32, MAX_MOVES)
    rewards: Any = array(np.float64, MAX_MOVES)  # the weighted move features
    board_scores: Any = array(
        np.float64, MAX_MOVES
    )  # the weighted features of the board that the move leaves
    scores: Any = array(np.float64, MAX_MOVES)  # both, less any penalty for dying
    values: Any = array(np.float64, MAX_FEATURES)  # the features of the move being explained
    count: int
    choice: int  # the best move, once it has been looked for


class Batch(Record):
    """The boards that 16 moves leave, a lane for each."""

    columns: Any = array(np.uint32, WIDTH + 2, LANES)  # with a wall on either side
    heights: Any = array(np.uint32, WIDTH, LANES)
    holes: Any = array(np.uint32, WIDTH, LANES)
    moves: Any = array(np.uint32, LANES)
    cleared: Any = array(np.uint32, LANES)  # a bit for each row
    markers: Any = array(np.uint32, WIDTH, LANES)  # working space for one feature at a time
    values: Any = array(np.float64, MAX_FEATURES, LANES)
    setups: Any = array(np.uint32, 8, LANES)  # the counts that attack_features.find_setups makes
    height: int  # of the well
    rising: bool  # whether garbage does
    live: int  # the lanes from here on only pad the batch


class NetworkBuffers(Record):
    """A network's weights, and its work on one batch."""

    first: Any = array(np.float32, *SHAPES["first"])
    second: Any = array(np.float32, *SHAPES["second"])
    output: Any = array(np.float32, *SHAPES["output"])
    inputs: Any = array(np.uint32, INPUTS, LANES)
    units: Any = array(np.float32, LANES, FIRST_UNITS + SECOND_UNITS)
    risks: Any = array(np.float64, LANES)
    lowest_well: int  # a lower one is judged as if it were this high


class PluginSlots(Record):
    """Users' own features."""

    addresses: Any = array(np.int64, MAX_FEATURES)  # by slot
    columns: Any = array(np.uint32, LANES)  # the board that one is being shown
    cells: Any = array(np.int8, MAX_HEIGHT * WIDTH + LANES)
    running: int  # the slot of the one that is being called, or 0
    calls: int
    failed: int  # the slot of the one that gave no usable value, or 0


class Flood(Record):
    """The move generator's work: by rotation, a lane for each x and a bit for each y."""

    free: Any = array(np.uint32, 4, LANES)
    reached: Any = array(np.uint32, 4, LANES)
    spun: Any = array(np.uint32, 4, LANES)  # entered by a turn
    fifth: Any = array(np.uint32, 4, LANES)  # entered by the fifth kick
    landed: Any = array(np.uint32, 4, LANES)
    straight: bool  # turn, slide and drop, in that order
    instant_gravity: bool
    half_turns: bool
    spins: bool


class CacheEntry(Record):
    """A position whose value is known."""

    key: int
    value: float
    nodes: int  # what finding the value took


class BeamPlan(Record):
    """The first moves of a plan in a beam."""

    position: Position  # after them
    moves: Any = array(np.uint32, MAX_DEPTH)
    root: int  # the index of the first
    reward: float
    board_score: float


class Offer(Record):
    """One more move for a plan."""

    score: float
    origin: int  # the plan's index, the move, and the move's index
    reward: float
    board_score: float


class Beam(Record):
    plans: Any = array(BeamPlan, 2, MAX_BEAM)  # of the even levels, and of the odd ones
    offers: Any = array(Offer, 2 * MAX_BEAM)  # a heap with the worst first
    seen: Any = array(np.int64, SEEN_ENTRIES)  # the key of a position, plus the round
    spare: BeamPlan
    spare_offer: Offer
    width: int
    count: int
    offered: int
    round: int


class Search(Record):
    plies: Any = array(Ply, MAX_DEPTH + 1)
    batch: Batch
    flood: Flood
    probe: Ply  # for features that try a piece on a board
    probed: Position
    probe_flood: Flood
    network: NetworkBuffers
    plugins: PluginSlots
    beam: Beam

    weights: Any = array(np.float64, MAX_FEATURES)  # by slot
    slots: Any = array(np.int64, MAX_FEATURES)  # those in use: move features, then board features
    shown_slots: Any = array(np.int64, MAX_FEATURES)  # the same, in the order of an observation
    move_features: int
    features: int
    finds_setups: bool
    risk_scale: float  # if risk is the only feature, its weight less the sign; else 0
    hole_weight: float  # before drift
    drift_step: float
    drift_limit: float
    escape: bool

    height: int
    srs: bool
    modern: bool
    source: int
    may_hold: bool
    depth: int

    plan_scores: Any = array(np.float64, MAX_MOVES)  # the score of each root move's best plan
    plan_moves: Any = array(np.uint32, MAX_MOVES, MAX_DEPTH)  # that plan's moves, as far as they are known
    holes: Any = array(np.uint32, MAX_MOVES)  # after each root move, while escaping; else 0
    pruned: Any = array(np.uint8, MAX_MOVES)  # whether a root move fell out of the beam
    only_move: int  # if not 0, the one root move to search
    root_moves: int
    escaping: bool
    explaining: bool
    best_at_once: float  # the highest score of a root move without what follows it
    ranking: Any = array(np.int64, MAX_MOVES)
    first_values: Any = array(np.float64, MAX_MOVES, MAX_FEATURES)  # each root move's own features
    totals: Any = array(np.float64, MAX_MOVES, MAX_FEATURES)  # the features of its whole plan
    lines_cleared: Any = array(np.uint32, MAX_MOVES)

    cache: Any = array(CacheEntry, CACHE_ENTRIES)
    caching: bool
    cache_salt: int  # a new one empties the cache
    greedy: bool  # below an unseen piece, follow only the move that scores best at once
    nodes: int  # placements scored, counting those that the cache saved
    node_limit: int  # the search gives up beyond this; another thread may lower it
