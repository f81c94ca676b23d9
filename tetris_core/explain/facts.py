"""What anyone can see on a board, whatever the strategy weighs."""

from itertools import pairwise
from typing import NamedTuple

from tetris_core.game import bitboard
from tetris_core.game.movement import Placement
from tetris_core.rules.pieces import ROWS, WIDTH


class Facts(NamedTuple):
    holes: int
    height: int
    bumpiness: int
    well_depth: int  # of the deepest gap that is one column wide
    well_column: int


def facts_of(stack: int) -> Facts:
    heights = bitboard.heights(stack)
    walled = [ROWS, *heights, ROWS]
    depths = [min(walled[x], walled[x + 2]) - heights[x] for x in range(WIDTH)]
    bumpiness = sum(abs(left - right) for left, right in pairwise(heights))
    return Facts(bitboard.count_holes(stack), max(heights), bumpiness, max(depths), depths.index(max(depths)))


def stack_after(stack: int, at: Placement) -> int:
    return bitboard.without_rows(stack | at.bits, bitboard.full_rows(stack | at.bits))


def columns_with_more_holes(stack: int, *others: int) -> list[int]:
    """The columns in which `stack` has more holes than each of the others."""
    own, *rest = (bitboard.columns(bitboard.hole_cells(each)) for each in (stack, *others))
    return [x for x in range(WIDTH) if all(own[x].bit_count() > other[x].bit_count() for other in rest)]
