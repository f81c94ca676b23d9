"""The best moves offered for a beam's next level.

Offers pile up unsorted, and now and then the worse half is dropped, which raises the score that a new one
needs. A heap would keep them exactly, but the CPU mispredicts half of its comparisons.
"""

import math
from typing import Any

import numpy as np

from tetris_core.strategy.limits import MAX_BEAM
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.pointers import swapper
from tetris_kernels.jit.simd import ONES
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.position import MAX_MOVES

OFFERS_PER_PLAN = 2  # that are kept, since many reach the same position

_MOVE_SHIFT = (MAX_MOVES - 1).bit_length()
_PLAN_SHIFT = _MOVE_SHIFT + 32
_SHORT_RUN = 8  # it is quicker to sort so few by insertion


class Offer(Record):
    """One more move for a plan."""

    score: float
    origin: int  # the plan's index, the move, and the move's index; the lowest wins a tie
    reward: float
    board_score: float


class Offers(Record):
    pile: Any = array(Offer, 2 * OFFERS_PER_PLAN * MAX_BEAM)
    count: int
    floor: float  # enough offers score this much, so a lower one has no chance
    ranked: bool  # whether the best come first


_swap = swapper(Offer)


@inline
def origin_of(plan_index: int, move: int, move_index: int) -> int:
    return (plan_index << _PLAN_SHIFT) | (move << _MOVE_SHIFT) | move_index


@inline
def plan_index_of(offer: Offer) -> int:
    return offer.origin >> _PLAN_SHIFT


@inline
def move_of(offer: Offer) -> int:
    return (offer.origin >> _MOVE_SHIFT) & ONES


@inline
def move_index_of(offer: Offer) -> int:
    return offer.origin & ((1 << _MOVE_SHIFT) - 1)


@inline
def clear_offers(offers: Offers) -> None:
    offers.count = 0
    offers.floor = -math.inf


@inline
def _beats(offer: Offer, score: float, origin: int) -> bool:
    return (offer.score > score) | ((offer.score >= score) & (offer.origin < origin))


@inline
def _write(offer: Offer, score: float, origin: int, reward: float, board_score: float) -> None:
    offer.score = score
    offer.origin = origin
    offer.reward = reward
    offer.board_score = board_score


@inline
def _partition(offers: Offers, begin: int, end: int) -> int:
    """Put the middle offer in its place, with the better ones before it, and return that place.

    This is Lomuto's partition without a branch: every offer is swapped, but only a better one is kept.
    """
    pivot = offers.pile[end - 1]
    _swap(offers.pile[(begin + end) >> 1], pivot)
    score = pivot.score
    origin = pivot.origin
    place = np.uint64(begin)  # an unsigned index needs no test for Python's negative ones
    for index in range(place, np.uint64(end - 1)):
        better = _beats(offers.pile[index], score, origin)
        _swap(offers.pile[index], offers.pile[place])
        place += np.uint64(better)
    _swap(offers.pile[place], pivot)
    return int(np.int64(place))


@routine
def _sort(offers: Offers, begin: int, end: int, wanted: int) -> None:
    """A quicksort that leaves the offers from place `wanted` on in any order."""
    while end - begin > _SHORT_RUN:
        place = _partition(offers, begin, end)
        if place + 1 < wanted:
            _sort(offers, place + 1, end, wanted)
        end = place
    for index in range(begin + 1, end):
        place = index
        while place > begin and _beats(
            offers.pile[place], offers.pile[place - 1].score, offers.pile[place - 1].origin
        ):
            _swap(offers.pile[place], offers.pile[place - 1])
            place -= 1


@routine
def _drop_worse(offers: Offers, wanted: int) -> None:
    """A quickselect, which is content once it has kept little more than is wanted."""
    begin = 0
    while True:
        place = _partition(offers, begin, offers.count)
        if place + 1 < wanted:
            begin = place + 1
        elif place < wanted + wanted // 4:
            offers.count = place + 1
            offers.floor = offers.pile[place].score
            return
        else:
            offers.count = place


@inline
def add_offer(
    offers: Offers, width: int, score: float, origin: int, reward: float, board_score: float
) -> None:
    _write(offers.pile[offers.count], score, origin, reward, board_score)
    offers.count += 1
    offers.ranked = False
    if offers.count >= 2 * OFFERS_PER_PLAN * width:
        _drop_worse(offers, OFFERS_PER_PLAN * width)


@inline
def rank_offers(offers: Offers, width: int) -> None:
    """Keep just the offers that a beam of this width looks at, best first."""
    if not offers.ranked:
        _sort(offers, 0, offers.count, OFFERS_PER_PLAN * width)
    offers.count = min(offers.count, OFFERS_PER_PLAN * width)
    offers.ranked = True


@inline
def merge_offers(offers: Offers, others: Offers, width: int) -> None:
    """Move another thread's offers here. Merging from the worst end overwrites none that is still needed."""
    rank_offers(offers, width)
    rank_offers(others, width)
    own = offers.count
    offers.count += others.count
    left = others.count
    while left:
        other = others.pile[left - 1]
        takes_own = own > 0 and _beats(other, offers.pile[own - 1].score, offers.pile[own - 1].origin)
        worst = offers.pile[own - 1] if takes_own else other
        _write(offers.pile[own + left - 1], worst.score, worst.origin, worst.reward, worst.board_score)
        own -= takes_own
        left -= not takes_own
    clear_offers(others)
