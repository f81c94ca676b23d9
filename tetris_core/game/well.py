"""The cells of the well, with their colours."""

from tetris_core.game import bitboard
from tetris_core.rules.pieces import GARBAGE, ROWS, WIDTH, Cells, Piece

LETTERS = "." + "".join(piece.name for piece in Piece) + "#"  # indexed by a cell's value
_TO_LETTERS = LETTERS.encode().ljust(256, b"#")
EMPTY = bytes(ROWS * WIDTH)
_TO_BINARY = bytes([ord("0")] + [ord("1")] * 255)


def stack_of(cells: bytes | bytearray) -> int:
    digits = cells.translate(_TO_BINARY)
    return bitboard.from_columns([int(digits[x::WIDTH][::-1], 2) for x in range(WIDTH)])


def board_rows(cells: bytes | bytearray) -> list[str]:
    """Board text, top row first, from the highest row that holds a cell."""
    text = cells.translate(_TO_LETTERS).decode()
    used = -(-len(text.rstrip(".")) // WIDTH)
    return [text[y * WIDTH : (y + 1) * WIDTH] for y in reversed(range(used))]


def without_full_rows(cells: bytes) -> bytes:
    rows = (cells[start : start + WIDTH] for start in range(0, len(cells), WIDTH))
    return b"".join(row for row in rows if 0 in row).ljust(len(EMPTY), b"\0")


class Well:
    """`cells` has a byte for each cell, floor row first. It may be edited in place."""

    def __init__(self, cells: bytes | bytearray = EMPTY) -> None:
        self.cells = bytearray(cells)
        self._stack = 0
        self._stack_is_of = EMPTY

    @classmethod
    def from_rows(cls, *rows: str) -> "Well":
        """From what `board_rows` gives. Text from a user goes to `parse_board` instead."""
        return cls(bytes(map(LETTERS.index, "".join(reversed(rows)))).ljust(len(EMPTY), b"\0"))

    def __repr__(self) -> str:
        return f"Well.from_rows({', '.join(map(repr, board_rows(self.cells)))})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Well) and self.cells == other.cells

    @property
    def stack(self) -> int:
        if self.cells != self._stack_is_of:
            self._remember(stack_of(self.cells))
        return self._stack

    def _remember(self, stack: int) -> None:
        self._stack = stack
        self._stack_is_of = bytes(self.cells)

    def lock(self, piece: Piece, cells: Cells) -> tuple[int, ...]:
        """Fill the cells and clear the full rows, which are returned."""
        stack = self.stack | bitboard.from_cells(cells)
        for x, y in cells:
            self.cells[y * WIDTH + x] = piece
        rows = bitboard.full_rows(stack)
        for y in reversed(rows):
            self.cells[y * WIDTH :] = self.cells[(y + 1) * WIDTH :] + bytes(WIDTH)
        self._remember(bitboard.without_rows(stack, rows))
        return rows

    def push_garbage(self, hole: int) -> None:
        row = bytes(0 if x == hole else GARBAGE for x in range(WIDTH))
        self.cells[:] = row + self.cells[:-WIDTH]
