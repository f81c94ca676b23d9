"""What a player sees on a stack: its wells, the places that fit a piece, and the holes that a move makes."""

from collections.abc import Iterator
from functools import cache

from tetris_core.game import bitboard, movement
from tetris_core.game.movement import Placement
from tetris_core.rules import Rules
from tetris_core.rules.pieces import ORIENTATIONS, ROWS, Cells, Piece


def well_depths(heights: list[int]) -> list[int]:
    """How far each column lies below the lower of its neighbours. The walls count as high."""
    walled = [ROWS, *heights, ROWS]
    return [min(walled[x], walled[x + 2]) - height for x, height in enumerate(heights)]


def is_tucked(stack: int, at: Placement, rules: Rules) -> bool:
    """Whether a straight drop would land somewhere else."""
    return movement.landing(stack, at._replace(y=max(at.y, rules.height))).y != at.y


def new_holes(stack: int, at: Placement, width: int) -> int:
    """The cells that a lock turns into holes, on the board that is left once its rows have cleared."""
    rows = bitboard.full_rows(stack | at.bits, width)
    old_holes = bitboard.without_rows(bitboard.hole_cells(stack), rows)
    return bitboard.hole_cells(bitboard.without_rows(stack | at.bits, rows)) & ~old_holes


def after_clears(cells: Cells, rows: tuple[int, ...]) -> Cells:
    """Where these cells are once these rows have cleared."""
    return tuple((x, y - sum(row < y for row in rows)) for x, y in cells if y not in rows)


def flush_drops(heights: list[int], piece: Piece) -> Iterator[Placement]:
    """The straight drops that leave no gap under the piece."""
    for rotation, underside in _undersides(piece):
        for x in range(len(heights) + 1 - len(underside)):
            y = heights[x] - underside[0]
            if heights[x : x + len(underside)] == [y + dy for dy in underside]:
                yield Placement(piece, rotation, x, y)


@cache
def _undersides(piece: Piece) -> list[tuple[int, list[int]]]:
    """Each distinct rotation, with the lowest row of the piece in each of its columns."""
    return [
        (rotation, [min(y for x, y in shape.cells if x == column) for column in range(shape.width)])
        for rotation, shape in enumerate(ORIENTATIONS[piece])
        if shape.twin == rotation
    ]
