"""Proves that a build cannot be finished, without trying any order.

It relaxes the game: the pieces that are left may hold each other up and fill rows, but are never in each
other's way, and a turn may take any of its kicks. What cannot be played even so cannot be played at all.
"""

from functools import lru_cache
from itertools import combinations

from tetris_core.game import bitboard
from tetris_core.game.bitboard import SHAPES, STRIDE, shifted
from tetris_core.game.placements import free_places
from tetris_core.rules.pieces import KICKS, Piece
from tetris_lab.openers.building import Build, is_supported
from tetris_lab.openers.opener import Target

_MOST_OPTIONAL_ROWS = 4  # each doubles the boards to try; with more, a place is taken to be in reach


@lru_cache(maxsize=8192)
def unplayable_targets(build: Build) -> tuple[Target, ...]:
    """The targets with a cell that no order can fill. Even with none, there may be no order."""
    if build.only_spins_left:  # spare pieces can change the board in any way
        return ()
    waiting = {target: build.bits_of(target) for target in build.variant.targets if target in build.left}
    heights = bitboard.heights(build.stack)
    covered = bitboard.hole_cells(build.stack)
    filled = build.stack
    while True:
        before = len(waiting)
        for target, bits in list(waiting.items()):
            if is_supported(bits, filled) and (
                not bits & covered or _may_reach(target.piece, bits, build.stack, filled, max(heights))
            ):
                filled |= waiting.pop(target)
        if len(waiting) == before:
            return tuple(target for target, bits in waiting.items() if bits & ~filled)


def _may_reach(piece: Piece, bits: int, stack: int, filled: int, top: int) -> bool:
    """Whether the piece gets to these cells, once some of the rows that are full in `filled` have cleared."""
    own = {y for _, y in bitboard.to_cells(bits)}
    between = [y for y in range(min(own), max(own)) if y not in own]
    optional = [y for y in bitboard.full_rows(filled) if y < top and not min(own) <= y <= max(own)]
    if len(optional) > _MOST_OPTIONAL_ROWS:
        return True
    for count in range(len(optional), -1, -1):
        for rows in combinations(optional, count):
            gone = tuple(sorted((*between, *rows)))
            if _has_way_out(piece, bitboard.without_rows(bits, gone), bitboard.without_rows(stack, gone)):
                return True
    return False


def _place_of(bits: int, shape: int) -> int:
    """The bit of the place at which the shape has these cells, or 0. To multiply by one bit is to shift."""
    place, rest = divmod(bits, shape)
    return place if rest == 0 and place.bit_count() == 1 else 0


@lru_cache(maxsize=8192)
def _has_way_out(piece: Piece, bits: int, stack: int) -> bool:
    """Whether moves taken backwards, with any kick, bring the piece from these cells to the open."""
    free = [free_places(stack, piece, rotation) for rotation in range(4)]
    holes = bitboard.hole_cells(stack)
    in_the_open = [free_places(stack | holes, piece, rotation) for rotation in range(4)]
    reached = [_place_of(bits, shape) for shape in SHAPES[piece]]
    before = None
    while reached != before:
        before = reached.copy()
        for rotation in range(4):
            places = reached[rotation]
            places |= (places << 1) | (places << STRIDE) | (places >> STRIDE)
            for turns in (1, 2, 3):
                for dx, dy in KICKS[piece, rotation, turns]:
                    places |= shifted(reached[(rotation + turns) % 4], -dx, -dy)
            reached[rotation] = places & free[rotation]
            if places & in_the_open[rotation]:
                return True
    return False
