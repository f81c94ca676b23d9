"""Tables for a field: a board of six rows in one word, whose bit `10 y + x` is the cell (x, y)."""

from collections.abc import Iterable, Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from tetris_core.rules.pieces import ORIENTATIONS, STANDARD_WIDTH, Cell, Piece
from tetris_kernels.jit.structs import Record
from tetris_kernels.movegen.constants import ROTATION

FIELD_ROWS = 6
FIELD_CELLS = STANDARD_WIDTH * FIELD_ROWS
MOST_PIECES = FIELD_CELLS // 4
DRAW_SLOTS = MOST_PIECES + 3  # one more piece can end in the hold, and two mark the end
SLOTS = len(Piece) + 1  # tables are indexed by a piece's number, and 0 is none

ROW = (1 << STANDARD_WIDTH) - 1


def field_of(cells: Iterable[Cell]) -> int:
    return sum(1 << (STANDARD_WIDTH * y + x) for x, y in cells)


class Draw(Record):
    """One place in the queues, as in tetris_core/game/patterns.py."""

    pieces: int  # a bit for each that the pattern allows; bit 0 alone past the end
    continues: bool
    queues: int


class _Tile(NamedTuple):
    """A piece in its cells on the first board. Rows that clear before it is played can split it."""

    piece: int
    rotation: int
    x: int
    y: int
    cells: int
    by_columns: int  # the same cells, with (x, y) as bit `6 x + y`
    gaps: int  # the whole rows that split it
    shape: int  # its cells in one piece, on the floor
    shadow: int  # the shape and all above it
    needs: int  # bit `6 a + b`: row a must clear before row b
    forbids: int  # the opposite orders


def _tiles(piece: Piece, rotation: int) -> Iterator[_Tile]:
    """Those at the left wall are worked out, and the others shifted from them."""
    orientation = ORIENTATIONS[piece][rotation]
    shape = field_of(orientation.cells)
    shadow = field_of({(x, above) for x, y in orientation.cells for above in range(y, FIELD_ROWS)})
    for rows in combinations(range(FIELD_ROWS), orientation.height):
        gaps = [y for y in range(rows[0], rows[-1]) if y not in rows]
        cells = field_of((x, rows[y]) for x, y in orientation.cells)
        by_columns = sum(1 << (FIELD_ROWS * x + rows[y]) for x, y in orientation.cells)
        gap_cells = sum(ROW << (STANDARD_WIDTH * y) for y in gaps)
        needs = sum(1 << (FIELD_ROWS * gap + row) for gap, row in product(gaps, rows))
        forbids = sum(1 << (FIELD_ROWS * row + gap) for gap, row in product(gaps, rows))
        for x in range(STANDARD_WIDTH + 1 - orientation.width):
            yield _Tile(
                piece=piece,
                rotation=rotation,
                x=x,
                y=rows[0],
                cells=cells << x,
                by_columns=by_columns << (FIELD_ROWS * x),
                gaps=gap_cells,
                shape=shape << x,
                shadow=shadow << x,
                needs=needs,
                forbids=forbids,
            )


def _tile_table() -> np.ndarray:
    """Every tile, as records with the fields of `_Tile`. Whole ones come first: they are easier to build."""
    tiles = [
        tile
        for piece in Piece
        for rotation in ROTATION.distinct_rotations(piece)
        for tile in _tiles(piece, rotation)
    ]
    tiles.sort(key=lambda tile: tile.gaps.bit_count())
    return np.array(tiles, [(name, np.int64) for name in _Tile._fields])


TILES = _tile_table()
