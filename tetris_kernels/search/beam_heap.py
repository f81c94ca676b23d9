"""The plans of a beam, and the heap that keeps the best offers for its next level."""

from typing import Any

import numpy as np

from tetris_core.strategy.limits import MAX_BEAM, MAX_DEPTH
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.position import Position
from tetris_kernels.search.transpositions import position_key

SEEN_ENTRIES = 1 << 16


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
    tries: int  # that the search for a perfect clear has left


@inline
def is_new(beam: Beam, position: Position) -> bool:
    """Whether this round meets the position for the first time."""
    key = position_key(position, 0)
    new = beam.seen[key & (SEEN_ENTRIES - 1)] != key + beam.round
    beam.seen[key & (SEEN_ENTRIES - 1)] = key + beam.round
    return bool(new)


@inline
def _worse(score: float, origin: int, other: Offer) -> bool:
    return score < other.score or (score == other.score and origin > other.origin)


@inline
def _copy_offer(source: Offer, target: Offer) -> None:
    target.score = source.score
    target.origin = source.origin
    target.reward = source.reward
    target.board_score = source.board_score


@inline
def _sift_down(beam: Beam, score: float, origin: int) -> int:
    """Drop the heap's worst offer, which is its first, and return where one with this score belongs."""
    at = 0
    while 2 * at + 1 < beam.offered:
        child = 2 * at + 1
        if child + 1 < beam.offered:
            child += _worse(beam.offers[child + 1].score, beam.offers[child + 1].origin, beam.offers[child])
        if _worse(score, origin, beam.offers[child]):
            break
        _copy_offer(beam.offers[child], beam.offers[at])
        at = child
    return at


@routine
def add_offer(beam: Beam, score: float, origin: int, reward: float, board_score: float) -> None:
    """Keep twice the width, since many plans reach the same position."""
    at = beam.offered
    if at < 2 * beam.width:
        beam.offered += 1
        while at and _worse(score, origin, beam.offers[(at - 1) // 2]):
            _copy_offer(beam.offers[(at - 1) // 2], beam.offers[at])
            at = (at - 1) // 2
    elif _worse(score, origin, beam.offers[0]):
        return
    else:
        at = _sift_down(beam, score, origin)
    offer = beam.offers[at]
    offer.score = score
    offer.origin = origin
    offer.reward = reward
    offer.board_score = board_score


@inline
def sort_offers(beam: Beam) -> int:
    """A heap sort, which empties the heap and leaves the best offer first. Returns how many there are."""
    offered = beam.offered
    spare = beam.spare_offer
    while beam.offered > 1:
        beam.offered -= 1
        _copy_offer(beam.offers[beam.offered], spare)
        _copy_offer(beam.offers[0], beam.offers[beam.offered])
        _copy_offer(spare, beam.offers[_sift_down(beam, spare.score, spare.origin)])
    beam.offered = 0
    return offered
