"""The plans of a beam."""

from typing import Any

import numpy as np

from tetris_core.strategy.limits import MAX_BEAM
from tetris_kernels.jit.decorators import inline
from tetris_kernels.jit.simd import LANES
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.position import Position
from tetris_kernels.search.top_moves import Offers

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
    offers: Offers
    seen: Any = array(np.int64, SEEN_ENTRIES)  # the key of a position, plus the round
    keys: Any = array(np.int64, KEYS_AT_ONCE)
    spare: BeamPlan
    width: int
    count: int
    round: int
    tries: int  # that the search for a perfect clear has left


@inline
def is_new(beam: Beam, key: int) -> bool:
    """Whether this round meets the position with this key for the first time."""
    new = beam.seen[key & (SEEN_ENTRIES - 1)] != key + beam.round
    beam.seen[key & (SEEN_ENTRIES - 1)] = key + beam.round
    return bool(new)
