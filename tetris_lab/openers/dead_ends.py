"""Proves that a build cannot be finished, without trying any order.

It relaxes the game: the pieces that are left may hold each other up and fill rows, but are never in each
other's way, and a turn may take any of its kicks. What cannot be played even so cannot be played at all.
"""

from functools import lru_cache
from itertools import combinations

from tetris_core.game import bitboard
from tetris_core.game.movement import Placement
from tetris_core.game.reach import Reach
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import ORIENTATIONS, STANDARD_WIDTH, Piece, corner_of, from_corner
from tetris_lab.openers.building import Build, is_supported
from tetris_lab.openers.opener import Target

_RULES = make_rules("modern")
_MOST_OPTIONAL_ROWS = 4  # each doubles the boards to try; with more, a place is taken to be in reach


@lru_cache(maxsize=8192)
def unplayable_targets(build: Build) -> tuple[Target, ...]:
    """The targets with a cell that no order can fill. Even with none, there may be no order."""
    if build.only_spins_left:  # spare pieces can change the board in any way
        return ()
    waiting = {target: build.bits_of(target) for target in build.variant.targets if target in build.left}
    top = bitboard.stack_height(build.stack)
    covered = bitboard.hole_cells(build.stack)
    filled = build.stack
    while True:
        before = len(waiting)
        for target, bits in list(waiting.items()):
            if is_supported(bits, filled) and (
                not bits & covered or _may_reach(target.piece, bits, build.stack, filled, top)
            ):
                filled |= waiting.pop(target)
        if len(waiting) == before:
            return tuple(target for target, bits in waiting.items() if bits & ~filled)


def _may_reach(piece: Piece, bits: int, stack: int, filled: int, top: int) -> bool:
    """Whether the piece gets to these cells, once some of the rows that are full in `filled` have cleared."""
    own = {y for _, y in bitboard.to_cells(bits)}
    between = [y for y in range(min(own), max(own)) if y not in own]
    optional = [
        y for y in bitboard.full_rows(filled, STANDARD_WIDTH) if y < top and not min(own) <= y <= max(own)
    ]
    if len(optional) > _MOST_OPTIONAL_ROWS:
        return True
    for count in range(len(optional), -1, -1):
        for rows in combinations(optional, count):
            gone = tuple(sorted((*between, *rows)))
            if _has_way_out(piece, bitboard.without_rows(bits, gone), bitboard.without_rows(stack, gone)):
                return True
    return False


@lru_cache(maxsize=8192)
def _has_way_out(piece: Piece, bits: int, stack: int) -> bool:
    """Whether moves taken backwards, with any kick, bring the piece from these cells to the open."""
    cells = tuple(bitboard.to_cells(bits))
    at = Placement(
        piece, [each.cells for each in ORIENTATIONS[piece]].index(from_corner(cells)), *corner_of(cells)
    )
    return Reach(stack, at, _RULES).has_way_out()
