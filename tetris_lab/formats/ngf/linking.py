"""Finds the locks that lead from one board to another."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tetris_core.game import bitboard, movement
from tetris_core.game.movement import Placement
from tetris_core.game.placements import resting_places
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.step import lock_piece
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import STANDARD_WIDTH, Piece

MOST_LOCKS = 3  # that are searched for at once
MOST_MISREAD = 2  # cells
_MOST_POSITIONS = 300  # that one search lists the locks of
_RULES = make_rules("nes")
_GAME = Snapshot(_RULES, 0, None, ())
_CELLS = 4


class Link(NamedTuple):
    at: Placement
    shown: int  # the field as the piece came to rest
    stack: int  # once any rows have cleared


def locks_of(stack: int, piece: Piece | None) -> Iterator[Link]:
    """Yield every lock that the geometry allows, however quick the hands must be. None is any piece."""
    for each in (piece,) if piece else Piece:
        start = movement.spawn(stack, each, _RULES)
        for at in resting_places(stack, start, _RULES) if start else ():
            shown = (stack | at.bits) & bitboard.rows_below(_RULES.height)
            yield Link(at, shown, lock_piece(_GAME, stack, at)[0])


def locks_between(before: int, after: int) -> int:
    """Return the fewest locks that can explain two boards' counts of cells; 0 if none can."""
    added = after.bit_count() - before.bit_count()
    counts = range(1, 100)
    return next((n for n in counts if _CELLS * n >= added and (_CELLS * n - added) % STANDARD_WIDTH == 0), 0)


def ways_between(before: int, after: int, pieces: Sequence[Piece | None]) -> list[tuple[Link, ...]]:
    """Return each way to lock these pieces in turn, and get the second board. Empty if there are too many."""
    ways: list[tuple[Link, ...]] = [()]
    for placed, piece in enumerate(pieces, 1):
        if len(ways) > _MOST_POSITIONS:
            return []
        ways = [
            (*way, link)
            for way in ways
            for link in locks_of(way[-1].stack if way else before, piece)
            if _may_become(link.stack, after, len(pieces) - placed)
        ]
    return ways


def _may_become(stack: int, target: int, pieces: int) -> bool:
    """Whether each row is part of one of the target's, but for as many as these pieces must clear."""
    if not pieces:
        return stack == target
    clears = (stack.bit_count() + _CELLS * pieces - target.bit_count()) // STANDARD_WIDTH
    for _ in range(clears):
        if strays := stack & ~target:
            stack = bitboard.without_rows(stack, (min(y for _, y in bitboard.to_cells(strays)),))
    return not stack & ~target


def nearest_locks(before: int, after: int, piece: Piece) -> list[tuple[Link, ...]]:
    """Return the locks that come nearest to a board of which a cell or two were misread."""
    wrong = {link: (link.stack ^ after).bit_count() for link in locks_of(before, piece)}
    fewest = min([MOST_MISREAD, *wrong.values()])
    return [(link,) for link, cells in wrong.items() if cells == fewest]
