"""What anyone can see on a board, whatever the strategy weighs."""

from itertools import pairwise
from typing import NamedTuple

from tetris_core.game import bitboard
from tetris_core.rules.pieces import MAX_WIDTH, ROWS


class Facts(NamedTuple):
    holes: int
    height: int
    bumpiness: int
    well_depth: int  # of the deepest gap that is one column wide
    well_column: int


def facts_of(stack: int, width: int) -> Facts:
    heights = bitboard.heights(stack, width)
    walled = [ROWS, *heights, ROWS]
    depths = [min(walled[x], walled[x + 2]) - heights[x] for x in range(width)]
    bumpiness = sum(abs(left - right) for left, right in pairwise(heights))
    return Facts(bitboard.count_holes(stack), max(heights), bumpiness, max(depths), depths.index(max(depths)))


def columns_with_more_holes(stack: int, *others: int) -> list[int]:
    """The columns in which `stack` has more holes than each of the others."""
    own, *rest = (bitboard.columns(bitboard.hole_cells(each), MAX_WIDTH) for each in (stack, *others))
    return [x for x in range(MAX_WIDTH) if all(own[x].bit_count() > other[x].bit_count() for other in rest)]
