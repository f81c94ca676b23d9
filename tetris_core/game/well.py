"""The cells of the well, with their colours: a byte for each cell of all ROWS rows, floor row first."""

from collections.abc import Iterable

from tetris_core.game import bitboard
from tetris_core.game.movement import Placement
from tetris_core.rules.pieces import GARBAGE, ORIENTATIONS, ROWS, STANDARD_WIDTH, Piece

LETTERS = "." + "".join(piece.name for piece in Piece) + "#"  # indexed by a cell's value
_TO_LETTERS = LETTERS.encode().ljust(256, b"#")
_TO_BINARY = bytes([ord("0")] + [ord("1")] * 255)


def empty_cells(width: int) -> bytes:
    return bytes(ROWS * width)


EMPTY = empty_cells(STANDARD_WIDTH)


def width_of(cells: bytes | bytearray) -> int:
    return len(cells) // ROWS


def stack_of(cells: bytes | bytearray) -> int:
    digits = cells.translate(_TO_BINARY)
    width = width_of(cells)
    return bitboard.from_columns([int(digits[x::width][::-1], 2) for x in range(width)])


def board_rows(cells: bytes | bytearray) -> list[str]:
    """Board text, top row first, from the highest row that holds a cell."""
    text = cells.translate(_TO_LETTERS).decode()
    width = width_of(cells)
    return [text[start : start + width] for start in range(0, len(text.rstrip(".")), width)][::-1]


def without_full_rows(cells: bytes) -> bytes:
    width = width_of(cells)
    rows = (cells[start : start + width] for start in range(0, len(cells), width))
    return b"".join(row for row in rows if 0 in row).ljust(len(cells), b"\0")


class Well:
    """The cells, which may be edited in place, and the stack that they make."""

    def __init__(self, cells: bytes | bytearray = EMPTY) -> None:
        self.cells = bytearray(cells)
        self.width = width_of(cells)
        self._stack = 0
        self._stack_is_of = empty_cells(self.width)

    @classmethod
    def from_rows(cls, *rows: str, width: int = STANDARD_WIDTH) -> "Well":
        """Read what `board_rows` gives. Text from a user goes to `parse_board` instead."""
        return cls(bytes(map(LETTERS.index, "".join(reversed(rows)))).ljust(ROWS * width, b"\0"))

    def __repr__(self) -> str:
        width = [] if self.width == STANDARD_WIDTH else [f"width={self.width}"]
        return f"Well.from_rows({', '.join([*map(repr, board_rows(self.cells)), *width])})"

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

    def lock(self, at: Placement) -> None:
        """Draw a piece and clear the full rows, for a picture that needs no rules."""
        stack = self.stack | at.bits
        rows = bitboard.full_rows(stack, self.width)
        self.paint(at, rows, bitboard.without_rows(stack, rows))

    def paint(self, at: Placement, cleared_rows: tuple[int, ...], stack: int) -> None:
        """Bring the colours up to date with a lock, which cleared these rows and left this stack."""
        cells = self.cells
        width = self.width
        piece, rotation, x, y, _ = at
        for dx, dy in ORIENTATIONS[piece][rotation].cells:
            cells[(y + dy) * width + x + dx] = piece
        self._remove_rows(reversed(cleared_rows), stack)

    def paint_within(self, height: int, at: Placement, cleared_rows: tuple[int, ...], stack: int) -> None:
        """As `paint`, in a well that loses the cells above its top, and its floor when its top row clears."""
        self.paint(at, (), stack)
        self.cells[height * self.width :] = bytes((ROWS - height) * self.width)
        floor = [0] if height - 1 in cleared_rows else []
        self._remove_rows((*reversed(cleared_rows), *floor), stack)

    def _remove_rows(self, rows: Iterable[int], stack: int) -> None:
        """Remove these rows, the highest first, which leaves this stack."""
        for row in rows:
            self.cells[row * self.width :] = self.cells[(row + 1) * self.width :] + bytes(self.width)
        self._remember(stack)

    def push_garbage(self, hole: int) -> None:
        floor = bitboard.rows_below(1, self.width) ^ bitboard.from_cells(((hole, 0),))
        stack = ((self.stack << 1) & bitboard.rows_below(ROWS)) | floor
        self.cells[:] = bytes([GARBAGE]) * self.width + self.cells[: -self.width]
        self.cells[hole] = 0
        self._remember(stack)
