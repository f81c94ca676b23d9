"""A board as the features see it: short strings, which a debugger shows as they are."""

from tetris_core.game.bitboard import STRIDE
from tetris_core.game.snapshot import Snapshot

FILLED, EMPTY = "#", "."
WALL = FILLED * STRIDE

_DRAW_BITS = str.maketrans("10", FILLED + EMPTY)


class Board:
    """For this board, `rows[0]` is "##.#......", `columns[1]` is "##" and `columns[2]` is ".#".

    .##.......
    ##.#......
    """

    def __init__(self, position: Snapshot) -> None:
        self.position = position
        self.width = position.rules.width
        self.height = position.rules.height  # of the well
        self._text = f"{position.stack:0{STRIDE * self.width}b}"[::-1].translate(_DRAW_BITS)
        # From the floor to the column's highest filled cell, so an empty column is "".
        self.columns = [self._text[x * STRIDE : (x + 1) * STRIDE].rstrip(EMPTY) for x in range(self.width)]
        self.heights = [len(column) for column in self.columns]
        self.rows = [self._text[y::STRIDE] for y in range(self.height)]  # the well's, from the floor

    def __repr__(self) -> str:
        return "\n".join(reversed(self.rows))

    def filled(self, x: int, y: int) -> bool:
        """The walls and the floor are."""
        return not 0 <= x < self.width or y < 0 or self.columns[x][y : y + 1] == FILLED

    def gaps(self, y: int) -> int:
        """The empty cells of a row."""
        return self._text[y::STRIDE].count(EMPTY) if y < STRIDE else self.width
