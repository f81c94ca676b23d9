"""A whole board as one Python int, called a stack: bit `32 x + y` is the cell (x, y)."""

import struct
from collections.abc import Iterator
from functools import lru_cache

from tetris_core.rules.pieces import ORIENTATIONS, ROWS, WIDTH, Cell, Cells

STRIDE = 32
COLUMN = (1 << STRIDE) - 1
FLOOR_ROW = sum(1 << STRIDE * x for x in range(WIDTH))
_WORDS = struct.Struct(f"<{WIDTH}I")


def from_cells(cells: Cells) -> int:
    return sum(1 << STRIDE * x + y for x, y in cells)


def to_cells(stack: int) -> Iterator[Cell]:
    while stack:
        lowest = stack & -stack
        yield divmod(lowest.bit_length() - 1, STRIDE)
        stack ^= lowest


SHAPES = {piece: tuple(from_cells(o.cells) for o in turns) for piece, turns in ORIENTATIONS.items()}


def columns(stack: int) -> tuple[int, ...]:
    return _WORDS.unpack(stack.to_bytes(_WORDS.size, "little"))


def from_columns(words: tuple[int, ...] | list[int]) -> int:
    return int.from_bytes(_WORDS.pack(*words), "little")


def rows_below(y: int) -> int:
    return FLOOR_ROW * ((1 << y) - 1)


def shifted(bits: int, dx: int, dy: int) -> int:
    distance = STRIDE * dx + dy
    return bits << distance if distance >= 0 else bits >> -distance


def is_solid(stack: int, x: int, y: int) -> bool:
    """Whether a cell is filled; the walls and the floor are."""
    return not 0 <= x < WIDTH or y < 0 or (y < ROWS and bool(stack >> STRIDE * x + y & 1))


def heights(stack: int) -> list[int]:
    return [column.bit_length() for column in columns(stack)]


def hole_cells(stack: int) -> int:
    return from_columns([(1 << column.bit_length()) - 1 & ~column for column in columns(stack)])


@lru_cache(maxsize=8)  # a game asks of each board twice: after one lock, and before the next
def count_holes(stack: int) -> int:
    return sum(heights(stack)) - stack.bit_count()


def full_rows(stack: int) -> tuple[int, ...]:
    full = COLUMN
    for column in columns(stack):
        full &= column
    return tuple(y for y in range(full.bit_length()) if full >> y & 1)


def without_rows(stack: int, rows: tuple[int, ...]) -> int:
    for y in reversed(rows):
        stack = stack & rows_below(y) | (stack & ~rows_below(y + 1)) >> 1
    return stack
