"""One stroke of the brush, from the press of a button until its release."""

from tetris_core.game.well import width_of
from tetris_core.rules.pieces import GARBAGE, ORIENTATIONS, Cell, Piece, from_corner

AUTO = -1  # an ink: grey, unless the stroke fills the four cells of a piece
ERASER = 0

_PIECES = {each.cells: piece for piece, orientations in ORIENTATIONS.items() for each in orientations}


class Stroke:
    def __init__(self, cells: bytes, ink: int, whole_rows: bool = False) -> None:
        """With `whole_rows` it fills each row but for a hole under the brush, or else empties the row."""
        self.cells = bytearray(cells)
        self._width = width_of(cells)
        self._ink = ink
        self._whole_rows = whole_rows
        self._has_begun = False
        self._last: Cell | None = None
        self._filled: list[Cell] = []

    def move_to(self, cell: Cell | None) -> None:
        """Paint up to this cell. None is outside the well, where the brush is lifted."""
        if cell and not self._has_begun:
            self._has_begun = True
            is_painted_so = self._at(cell) and self._ink in (AUTO, self._at(cell))
            if is_painted_so and not self._whole_rows:
                self._ink = ERASER
        if cell:
            for each in _line(self._last or cell, cell):
                self._paint(each)
        self._last = cell

    def _paint(self, cell: Cell) -> None:
        if self._whole_rows:
            for x in range(self._width):
                self._set((x, cell[1]), GARBAGE if self._ink == AUTO else self._ink)
            self._set(cell, ERASER)
        elif self._ink != AUTO:
            self._set(cell, self._ink)
        elif not self._at(cell):
            self._filled.append(cell)
            piece: Piece | None = _PIECES.get(from_corner(tuple(self._filled)))
            for each in self._filled:
                self._set(each, piece or GARBAGE)

    def _at(self, cell: Cell) -> int:
        x, y = cell
        return self.cells[y * self._width + x]

    def _set(self, cell: Cell, value: int) -> None:
        x, y = cell
        self.cells[y * self._width + x] = value


def _line(start: Cell, end: Cell) -> list[Cell]:
    """The cells from one to the other, since a quick hand skips some between two events."""
    (x, y), (end_x, end_y) = start, end
    length = max(abs(end_x - x), abs(end_y - y), 1)
    shares = (step / length for step in range(length + 1))
    return [(round(x + (end_x - x) * share), round(y + (end_y - y) * share)) for share in shares]
