"""The two plans of a reason, as they can be seen, and a clause that says how they differ."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tetris_core.explain.highlights import board_highlight
from tetris_core.explain.reasons import Loss
from tetris_core.game import bitboard
from tetris_core.game.board import Board
from tetris_core.game.snapshot import Move
from tetris_core.game.surface import well_depths
from tetris_core.rules.pieces import Cell
from tetris_core.strategy.features import FEATURES


class Clause(NamedTuple):
    """One visible fault of the loser's plan. The cells are lit on the boards where the plans end."""

    text: str  # it follows "move 2"
    term: str = ""  # that backs it
    winner_cells: frozenset[Cell] = frozenset()
    loser_cells: frozenset[Cell] = frozenset()
    is_broad: bool = False  # whether those are whole rows or pieces, which would hide a lit hole or gap


class Side:
    """One plan, as far as both can be seen."""

    def __init__(self, moves: Sequence[Move]) -> None:
        self.moves = moves
        self.end = moves[-1].after
        self.board = Board(self.end)
        self.stack = self.end.stack
        self.heights = bitboard.heights(self.stack, self.end.rules.width)
        self.lines = sum(move.clear.lines for move in moves)

    def measure(self, name: str) -> float:
        feature = FEATURES[name]
        return sum(map(feature.measure, self.moves)) if feature.of_move else feature.measure(self.board)

    def cells(self, name: str) -> frozenset[Cell]:
        """What a board feature counts. For a move feature, what is left of the plan's pieces."""
        if not FEATURES[name].of_move:
            return board_highlight(name, self.board).cells
        placed = 0
        for move in self.moves:
            placed = bitboard.without_rows(placed | move.placement.bits, move.cleared_rows)
        return frozenset(bitboard.to_cells(placed))

    def well(self, x: int) -> range:
        """The rows in which the column is open, and lower than both of its neighbours."""
        return range(self.heights[x], self.heights[x] + well_depths(self.heights)[x])

    def gaps(self, y: int) -> list[Cell]:
        """The first cell of each run of empty cells in a row."""
        width = len(self.heights)
        solid = [bitboard.is_solid(self.stack, x, y, width) for x in range(-1, width)]
        return [(x, y) for x in range(width) if solid[x] and not solid[x + 1]]


class Pair(NamedTuple):
    loss: Loss
    winner: Side
    loser: Side


Finder = Callable[[Pair, str], Clause | None]  # it is given the name of a term
