"""The seven pieces, and the four ways that each can face.

A piece's rotation is the number of clockwise quarter turns from north, where its flat side is down.
It is located by the bottom-left corner of the box around its cells.
"""

from enum import IntEnum
from typing import NamedTuple

from tetris_core.errors import InputError
from tetris_core.translation import tr

Cell = tuple[int, int]
Cells = tuple[Cell, ...]

STANDARD_WIDTH = 10  # networks, fumen, the bot protocol and the perfect-clear solver know no other
MAX_WIDTH = 16  # the kernels give each column one lane of a vector
ROWS = 31  # rows that can hold a cell, visible or not: a column fits a 32-bit word
MAX_QUEUE = 4096  # typed pieces that the window and the kernels take at once
HIGHEST_Y = 27  # the highest row for a piece's lowest cell


class Piece(IntEnum):
    I = 1  # noqa: E741
    O = 2  # noqa: E741
    T = 3
    S = 4
    Z = 5
    J = 6
    L = 7

    def __repr__(self) -> str:
        return f"Piece.{self.name}"


GARBAGE = 8  # the value of a filled cell that no piece made

# Cells around the centre of rotation, facing north.
NORTH: dict[Piece, Cells] = {
    Piece.I: ((-1, 0), (0, 0), (1, 0), (2, 0)),
    Piece.O: ((0, 0), (1, 0), (0, 1), (1, 1)),
    Piece.T: ((-1, 0), (0, 0), (1, 0), (0, 1)),
    Piece.S: ((-1, 0), (0, 0), (0, 1), (1, 1)),
    Piece.Z: ((-1, 1), (0, 1), (0, 0), (1, 0)),
    Piece.J: ((-1, 1), (-1, 0), (0, 0), (1, 0)),
    Piece.L: ((-1, 0), (0, 0), (1, 0), (1, 1)),
}


class Orientation(NamedTuple):
    cells: Cells  # from the bottom-left corner of the box
    width: int
    height: int
    centre: Cell  # the SRS centre of rotation, from the same corner
    twin: int  # the lowest rotation with the same cells


def corner_of(cells: Cells) -> Cell:
    """The bottom-left corner of the box around the cells."""
    return min(x for x, _ in cells), min(y for _, y in cells)


def from_corner(cells: Cells) -> Cells:
    """The same shape, sorted, with the corner of its box at (0, 0)."""
    left, bottom = corner_of(cells)
    return tuple(sorted((x - left, y - bottom) for x, y in cells))


def _orientations(piece: Piece) -> tuple[Orientation, ...]:
    found: list[Orientation] = []
    turned = NORTH[piece]
    for rotation in range(4):
        left, bottom = corner_of(turned)
        cells = from_corner(turned)
        twin = next((r for r, other in enumerate(found) if other.cells == cells), rotation)
        width, height = (1 + max(axis) for axis in zip(*cells, strict=True))
        found.append(Orientation(cells, width, height, (-left, -bottom), twin))
        turned = tuple((y, -x) for x, y in turned)
    return tuple(found)


ORIENTATIONS = {piece: _orientations(piece) for piece in Piece}


def _t_corners(rotation: int) -> Cells:
    x, y = ORIENTATIONS[Piece.T][rotation].centre
    clockwise = ((-1, 1), (1, 1), (1, -1), (-1, -1))
    return tuple((x + dx, y + dy) for dx, dy in clockwise[rotation:] + clockwise[:rotation])


# The cells diagonal to a T's centre, by rotation. It points to the first two.
T_CORNERS = tuple(_t_corners(rotation) for rotation in range(4))


def parse_queue(text: str) -> tuple[Piece, ...]:
    """Read piece letters in either case, with or without separators."""
    if not isinstance(text, str):
        raise InputError(tr("a queue is text such as 'TIOL', not {text!r}", text=text))
    letters = [letter for letter in text.upper() if not letter.isspace() and letter not in ",;"]
    for position, letter in enumerate(letters, 1):
        if letter not in Piece.__members__:
            raise InputError(
                tr(
                    "{letter!r} (piece {position} of the queue) is no piece: use I O T S Z J L",
                    letter=letter,
                    position=position,
                )
            )
    return tuple(Piece[letter] for letter in letters)


def parse_typed_queue(text: str) -> tuple[Piece, ...]:
    """As `parse_queue`, within `MAX_QUEUE`. Only the queue of a recorded game may be longer."""
    pieces = parse_queue(text)
    if len(pieces) > MAX_QUEUE:
        raise InputError(
            tr("the queue has {count:,} pieces; the limit is {limit:,}", count=len(pieces), limit=MAX_QUEUE)
        )
    return pieces


def queue_text(pieces: tuple[Piece, ...]) -> str:
    return "".join(piece.name for piece in pieces)
