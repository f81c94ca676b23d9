"""A whole board as one Python int, called a stack: bit `32 x + y` is the cell (x, y)."""

import struct
from collections.abc import Iterator
from functools import cache, lru_cache

from tetris_core.rules.pieces import MAX_WIDTH, ORIENTATIONS, ROWS, Cell, Cells

STRIDE = 32
COLUMN = (1 << STRIDE) - 1
FLOOR_ROW = sum(1 << (STRIDE * x) for x in range(MAX_WIDTH))  # a mask, for a well of any width
_WORDS = struct.Struct(f"<{MAX_WIDTH}I")
_WALLS = [(1 << (STRIDE * MAX_WIDTH)) - (1 << (STRIDE * width)) for width in range(MAX_WIDTH + 1)]


def from_cells(cells: Cells) -> int:
    return sum(1 << (STRIDE * x + y) for x, y in cells)


def to_cells(stack: int) -> Iterator[Cell]:
    while stack:
        lowest = stack & -stack
        yield divmod(lowest.bit_length() - 1, STRIDE)
        stack ^= lowest


SHAPES = {piece: tuple(from_cells(o.cells) for o in turns) for piece, turns in ORIENTATIONS.items()}


def columns(stack: int, width: int) -> tuple[int, ...]:
    return _WORDS.unpack(stack.to_bytes(_WORDS.size, "little"))[:width]


def from_columns(words: tuple[int, ...] | list[int]) -> int:
    return int.from_bytes(struct.pack(f"<{len(words)}I", *words), "little")


@cache
def rows_below(y: int, width: int = MAX_WIDTH) -> int:
    return (FLOOR_ROW * ((1 << y) - 1)) & ~_WALLS[width]


def shifted(bits: int, dx: int, dy: int) -> int:
    distance = STRIDE * dx + dy
    return bits << distance if distance >= 0 else bits >> -distance


def is_solid(stack: int, x: int, y: int, width: int) -> bool:
    """Whether a cell is filled; the walls and the floor are."""
    return not 0 <= x < width or y < 0 or (y < ROWS and bool((stack >> (STRIDE * x + y)) & 1))


def heights(stack: int, width: int) -> list[int]:
    return [column.bit_length() for column in columns(stack, width)]


def stack_height(stack: int) -> int:
    """The height of the highest column. Each round lays one half of the columns over the other."""
    for half in (8, 4, 2, 1):
        stack |= stack >> (STRIDE * half)
    return (stack & COLUMN).bit_length()


_SMEARS = [(distance, rows_below(STRIDE - distance)) for distance in (1, 2, 4, 8, 16)]


@lru_cache(maxsize=8)  # a game asks of each board twice: after one lock, and before the next
def covered_cells(stack: int) -> int:
    """The filled cells, and all that lie under one. Each round copies the cells down twice as far."""
    for distance, same_column in _SMEARS:
        lowered = (stack >> distance) & same_column
        if (lowered & stack) == lowered:
            break
        stack |= lowered
    return stack


def hole_cells(stack: int) -> int:
    return covered_cells(stack) ^ stack


def count_holes(stack: int) -> int:
    return (covered_cells(stack) ^ stack).bit_count()


def full_rows(stack: int, width: int) -> tuple[int, ...]:
    """Each line folds the columns in half, and keeps the cells that both halves have."""
    full = stack | _WALLS[width]
    full &= full >> (8 * STRIDE)
    full &= full >> (4 * STRIDE)
    full &= full >> (2 * STRIDE)
    full &= full >> STRIDE
    return tuple([y for y in range(full.bit_length()) if (full >> y) & 1]) if full else ()


def without_rows(stack: int, rows: tuple[int, ...]) -> int:
    for y in reversed(rows):
        stack = (stack & rows_below(y)) | ((stack & ~rows_below(y + 1)) >> 1)
    return stack
