"""The features that a plan is judged by. To add one, write a function like these; its docstring is shown.

A move feature is summed over the plan's moves. A board feature is measured once, on the plan's last board,
after its lines have cleared. A board's rows and columns are strings of "#" and ".", from the floor up.
"""

import math
from itertools import pairwise

from tetris_core.game.board import EMPTY, FILLED, WALL, Board
from tetris_core.game.snapshot import Move
from tetris_core.rules.pieces import ROWS, Piece
from tetris_core.rules.spins import Spin
from tetris_core.strategy.catalogue import FEATURES, Feature, board_feature, move_feature
from tetris_core.strategy.spin_setups import double_setups, t_spin_doubles, triple_setups
from tetris_core.translation import translatable

__all__ = ["DEATH", "FEATURES", "OTHER_TERMS", "PLAYER_SCORE", "PRUNED", "describe"]


def _changes(line: str) -> int:
    return line.count(FILLED + EMPTY) + line.count(EMPTY + FILLED)


@move_feature
def lines(move: Move) -> float:
    """Lines cleared."""
    return len(move.cleared_rows)


@move_feature
def landing_height(move: Move) -> float:
    """How high the middle of the piece lands."""
    return (move.placement.y + move.placement.top - 1) / 2


@move_feature
def eroded_cells(move: Move) -> float:
    """Lines cleared, times the piece's own cells in them."""
    return sum(len(move.cleared_rows) for _, y in move.placement.cells if y in move.cleared_rows)


@move_feature
def attack(move: Move) -> float:
    """Garbage sent, with back to back, combos and perfect clears."""
    return move.clear.attack(move.after.rules.rule_set.attack)


@move_feature
def burned_lines(move: Move) -> float:
    """Lines cleared without a tetris or a T-spin."""
    return 0 if move.clear.difficult else move.clear.lines


@move_feature
def wasted_t(move: Move) -> float:
    """A T played without a T-spin double or triple."""
    well_spent = move.clear.spin == Spin.FULL and move.clear.lines >= 2
    return int(move.placement.piece == Piece.T and not well_spent)


@move_feature
def lingering_holes(move: Move) -> float:
    """Holes after each move, so that one counts for as long as it stays."""
    return holes(Board(move.after))


@board_feature
def row_transitions(board: Board) -> float:
    """Changes between filled and empty along the rows. The walls count as filled."""
    return sum(_changes(FILLED + row + FILLED) for row in board.rows)


@board_feature
def column_transitions(board: Board) -> float:
    """Changes between filled and empty up the columns. The floor counts as filled."""
    return sum(_changes(FILLED + column + EMPTY) for column in board.columns)


@board_feature
def holes(board: Board) -> float:
    """Empty cells with a filled cell above."""
    return sum(column.count(EMPTY) for column in board.columns)


@board_feature
def wells(board: Board) -> float:
    """Gaps one cell wide. Each cell of one counts 1, plus the empty cells straight below it."""
    total = 0
    walled = [WALL, *board.columns, WALL]
    for x, column in enumerate(board.columns):
        empty_run = 0
        for left, cell, right in zip(walled[x], column.ljust(ROWS, EMPTY), walled[x + 2], strict=False):
            empty_run = empty_run + 1 if cell == EMPTY else 0
            if left == right == FILLED:
                total += empty_run
    return total


@board_feature
def hole_depth(board: Board) -> float:
    """Filled cells with a hole below."""
    return sum(column.lstrip(FILLED).count(FILLED) for column in board.columns)


@board_feature
def rows_with_holes(board: Board) -> float:
    """Rows that hold a hole."""
    return len({y for column in board.columns for y, cell in enumerate(column) if cell == EMPTY})


@board_feature
def diversity(board: Board) -> float:
    """How many of the steps from −2 to 2 occur between neighbouring columns."""
    return len({right - left for left, right in pairwise(board.heights) if abs(right - left) <= 2})


@board_feature
def height_range(board: Board) -> float:
    """The highest column less the lowest."""
    return max(board.heights) - min(board.heights)


@board_feature
def inner_row_transitions(board: Board) -> float:
    """Changes between filled and empty along the rows, walls aside."""
    return sum(_changes(row) for row in board.rows)


@board_feature
def inner_column_transitions(board: Board) -> float:
    """Changes between filled and empty up the columns, floor and sky aside."""
    return sum(_changes((column + EMPTY)[: board.height]) for column in board.columns)


@board_feature
def height_penalty(board: Board) -> float:
    """The highest column to the power 1.5."""
    return math.pow(max(board.heights), 1.5)


@board_feature
def aggregate_height(board: Board) -> float:
    """The sum of the column heights."""
    return sum(board.heights)


@board_feature
def bumpiness(board: Board) -> float:
    """The sum of the height differences between neighbouring columns."""
    return sum(abs(right - left) for left, right in pairwise(board.heights))


# The rest are for attacking under modern rules.


@board_feature
def t_slots(board: Board) -> float:
    """Places where a T can be spun in to clear two lines."""
    return len(t_spin_doubles(board))


@board_feature
def t_notches(board: Board) -> float:
    """Shapes for a T-spin double that lack their roof, and whose bottom row is ready."""
    return sum(board.gaps(setup.bottom) == 1 for setup in double_setups(board) if not setup.roofed)


@board_feature
def double_slots(board: Board) -> float:
    """Shapes for a T-spin double, whether or not their rows are full."""
    return sum(setup.roofed for setup in double_setups(board))


@board_feature
def double_rows(board: Board) -> float:
    """Rows that a T would complete in the shapes for a T-spin double."""
    return sum(len(setup.ready_rows(board)) for setup in double_setups(board) if setup.roofed)


@board_feature
def triple_bases(board: Board) -> float:
    """Shapes for a T-spin triple that lack their roof."""
    return sum(not setup.roofed for setup in triple_setups(board))


@board_feature
def triple_slots(board: Board) -> float:
    """Shapes for a T-spin triple, whether or not their rows are full."""
    return sum(setup.roofed for setup in triple_setups(board))


@board_feature
def triple_rows(board: Board) -> float:
    """Rows that a T would complete in the shapes for a T-spin triple."""
    return sum(len(setup.ready_rows(board)) for setup in triple_setups(board) if setup.roofed)


@board_feature
def tetris_rows(board: Board) -> float:
    """Rows that an upright I would clear in the lowest column."""
    rows = 0
    while rows < 4 and board.gaps(min(board.heights) + rows) == 1:
        rows += 1
    return rows


@board_feature
def back_to_back(board: Board) -> float:
    """1 if the back-to-back chain is alive."""
    return int(board.position.back_to_back > 0)


@board_feature
def t_in_hold(board: Board) -> float:
    """1 if a T waits in hold."""
    return int(board.position.hold == Piece.T)


@board_feature
def danger(board: Board) -> float:
    """The square of how far the highest column passes half the well."""
    return max(0, max(board.heights) - board.height // 2) ** 2


# Only the kernels measure these.
_COMPILED_ONLY = {
    "risk": translatable("The log of the chance of topping out soon, by a learned network."),
    "tempo": translatable("What an attack is worth beyond its rows for coming early in the plan."),
    "exposure": translatable(
        "The chance of topping out from each board on the way, since an attack can come before the plan ends."
    ),
    "expected_attack": translatable(
        "The attack still to come, by a learned network. Later attack counts less."
    ),
    "death_chance": translatable("The chance of topping out soon under attack, by a learned network."),
    "pieces_used": translatable("Pieces placed, up to the one that clears the last garbage."),
    "garbage_left": translatable("Rows of garbage still to clear, with those that have yet to rise."),
    "extra_pieces": translatable(
        "The pieces that the garbage will take beyond two a row, by a learned network."
    ),
    "points_over_par": translatable(
        "The points that this move and those soon after it should score, less the average for their lines."
    ),
    "top_out_chance": translatable(
        "The chance of topping out soon under NES rules. It costs the score that is still to come."
    ),
}
for _name, _definition in _COMPILED_ONLY.items():
    FEATURES[_name] = Feature(_name, _definition, of_move=_name in ("tempo", "exposure", "pieces_used"))

# These terms of a score are no features, and have no weight of their own to set.
DEATH = "death"
PRUNED = "pruned"
PLAYER_SCORE = "player_score"
OTHER_TERMS = {
    DEATH: translatable("The penalty for a plan that ends the game. An earlier death counts more."),
    PRUNED: translatable("What keeps a move that fell out of the beam from passing the beam's best."),
    PLAYER_SCORE: translatable("The score that the player's own code gave the move."),
}


def describe(name: str) -> Feature:
    """The catalogue's entry, or one for any other term of a score."""
    return FEATURES.get(name) or Feature(name, OTHER_TERMS.get(name, translatable("A feature of your own.")))
