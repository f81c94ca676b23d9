"""The cells of the well, with their colours."""

from tetris_core.game import bitboard
from tetris_core.game.pieces import GARBAGE, ROWS, WIDTH, Cells, Piece

EMPTY = bytes(ROWS * WIDTH)
_TO_BINARY = bytes([ord("0")] + [ord("1")] * 255)


def stack_of(cells: bytes | bytearray) -> int:
    digits = cells.translate(_TO_BINARY)
    return bitboard.from_columns([int(digits[x::WIDTH][::-1], 2) for x in range(WIDTH)])


class Well:
    """`cells` has a byte for each cell, floor row first. It may be edited in place."""

    def __init__(self, cells: bytes = EMPTY) -> None:
        self.cells = bytearray(cells)
        self._stack, self._stack_is_of = 0, EMPTY

    @property
    def stack(self) -> int:
        if self.cells != self._stack_is_of:
            self._remember(stack_of(self.cells))
        return self._stack

    def _remember(self, stack: int) -> None:
        self._stack, self._stack_is_of = stack, bytes(self.cells)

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
