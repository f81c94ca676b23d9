"""The best children of a beam's plans. A child is a plan with one more move.

Children pile up unsorted, and now and then the worse half is dropped, which raises the score that a new one
needs. A heap would keep them exactly, but the CPU mispredicts half of its comparisons.
"""

import math
from typing import Any

import numpy as np

from tetris_core.strategy.limits import MAX_BEAM
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.pointers import swapper
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.encoding import bit_field
from tetris_kernels.movegen.position import MAX_MOVES

CHILDREN_PER_PLAN = 2  # that are kept, since many reach the same position

_MOVE_SHIFT = (MAX_MOVES - 1).bit_length()
_PLAN_SHIFT = _MOVE_SHIFT + 32
_SHORT_RUN = 8  # it is quicker to sort so few by insertion


class Child(Record):
    score: float
    origin: int  # the plan's index, the move, and the move's index; the lowest wins a tie
    reward: float
    board_score: float


class Children(Record):
    pile: Any = array(Child, 2 * CHILDREN_PER_PLAN * MAX_BEAM)
    count: int
    floor: float  # enough children score this much, so a lower one has no chance
    ranked: bool  # whether the best come first


_swap = swapper(Child)


@inline
def origin_of(plan_index: int, move: int, move_index: int) -> int:
    return (plan_index << _PLAN_SHIFT) | (move << _MOVE_SHIFT) | move_index


plan_index_of = bit_field(_PLAN_SHIFT, MAX_BEAM.bit_length())
move_of = bit_field(_MOVE_SHIFT, 32)
move_index_of = bit_field(0, _MOVE_SHIFT)


@inline
def clear_children(children: Children) -> None:
    children.count = 0
    children.floor = -math.inf


@inline
def _beats(child: Child, score: float, origin: int) -> bool:
    return (child.score > score) | ((child.score >= score) & (child.origin < origin))


@inline
def _partition(children: Children, begin: int, end: int) -> int:
    """Put the middle child in its place, with the better ones before it, and return that place.

    This is Lomuto's partition without a branch: every child is swapped, but only a better one is kept.
    """
    pivot = children.pile[end - 1]
    _swap(children.pile[(begin + end) >> 1], pivot)
    score = pivot.score
    origin = pivot.origin
    place = np.uint64(begin)  # an unsigned index needs no test for Python's negative ones
    for index in range(place, np.uint64(end - 1)):
        better = _beats(children.pile[index], score, origin)
        _swap(children.pile[index], children.pile[place])
        place += np.uint64(better)
    _swap(children.pile[place], pivot)
    return int(np.int64(place))


@routine
def _sort(children: Children, begin: int, end: int, wanted: int) -> None:
    """A quicksort that leaves the children from place `wanted` on in any order."""
    while end - begin > _SHORT_RUN:
        place = _partition(children, begin, end)
        if place + 1 < wanted:
            _sort(children, place + 1, end, wanted)
        end = place
    for index in range(begin + 1, end):
        place = index
        while place > begin and _beats(
            children.pile[place], children.pile[place - 1].score, children.pile[place - 1].origin
        ):
            _swap(children.pile[place], children.pile[place - 1])
            place -= 1


@routine
def _drop_worse(children: Children, wanted: int) -> None:
    """A quickselect, which is content once it has kept little more than is wanted."""
    begin = 0
    while True:
        place = _partition(children, begin, children.count)
        if place + 1 < wanted:
            begin = place + 1
        elif place < wanted + wanted // 4:
            children.count = place + 1
            children.floor = children.pile[place].score
            return
        else:
            children.count = place


@inline
def add_child(
    children: Children, width: int, score: float, origin: int, reward: float, board_score: float
) -> None:
    child = children.pile[children.count]
    child.score = score
    child.origin = origin
    child.reward = reward
    child.board_score = board_score
    children.count += 1
    children.ranked = False
    if children.count >= 2 * CHILDREN_PER_PLAN * width:
        _drop_worse(children, CHILDREN_PER_PLAN * width)


@inline
def rank_children(children: Children, width: int) -> None:
    """Keep just the children that a beam of this width looks at, best first."""
    if not children.ranked:
        _sort(children, 0, children.count, CHILDREN_PER_PLAN * width)
    children.count = min(children.count, CHILDREN_PER_PLAN * width)
    children.ranked = True


@inline
def merge_children(children: Children, others: Children, width: int) -> None:
    """Move another thread's children here. Merging from the worst end overwrites none that is needed."""
    rank_children(children, width)
    rank_children(others, width)
    own = children.count
    children.count += others.count
    left = others.count
    while left:
        other = others.pile[left - 1]
        takes_own = own > 0 and _beats(other, children.pile[own - 1].score, children.pile[own - 1].origin)
        _swap(children.pile[own + left - 1], children.pile[own - 1] if takes_own else other)
        own -= takes_own
        left -= not takes_own
    clear_children(others)
