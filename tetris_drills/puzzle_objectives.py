"""What a puzzle asks for, and the quick proofs that it can no longer be had.

A puzzle's own objective calls a position hopeless only if it has no solution at all.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, Self

from tetris_core.game import bitboard
from tetris_core.game.bitboard import FLOOR_ROW, shifted
from tetris_core.game.movement import Placement, Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.state import GameState
from tetris_core.game.step import lock_piece
from tetris_core.plain.perfect_clears import walls_allow
from tetris_core.rules.pieces import ORIENTATIONS, ROWS, STANDARD_WIDTH, Piece
from tetris_core.rules.spins import Spin
from tetris_core.translation import tr, tr_count
from tetris_drills.drill import DRILL_RULES

CELLS_PER_PIECE = 4
CLEAR_ROWS = 4  # of the usual perfect clear
CLEAR_PIECES = 10
_NEAREST_MOVES = 3


class PuzzlePosition(NamedTuple):
    """A moment of a puzzle. There is always a piece in hold, so the queue's length is the moves left."""

    stack: int
    queue: tuple[Piece, ...]
    hold: Piece
    garbage_rows: int = 0
    spin_lines: int = 0  # those that the last move cleared by a full T-spin
    all_spin_lines: int = 0  # those that it cleared by a spin of another piece
    cleared_nothing: bool = False  # whether there was such a move, and it cleared no line

    @classmethod
    def of(cls, state: GameState, pieces: int) -> Self:
        assert state.hold is not None
        return cls(state.well.stack, state.queue[:pieces], state.hold, state.garbage_rows)

    @property
    def cells_to_come(self) -> int:
        return CELLS_PER_PIECE * len(self.queue)

    def supply(self, piece: Piece) -> int:
        return (self.hold, *self.queue).count(piece)

    def after(self, step: Step) -> "PuzzlePosition":
        counters = Snapshot(DRILL_RULES, self.stack, None, (), garbage_rows=self.garbage_rows)
        stack, rows, *_, dug = lock_piece(counters, self.stack, step.placement)
        hold = self.queue[0] if step.hold else self.hold
        spin_lines = len(rows) if step.placement.spin == Spin.FULL else 0
        all_spin_lines = len(rows) if step.placement.spin and step.placement.piece != Piece.T else 0
        garbage_rows = self.garbage_rows - dug
        return PuzzlePosition(stack, self.queue[1:], hold, garbage_rows, spin_lines, all_spin_lines, not rows)


Branch = tuple[Step, PuzzlePosition]  # a move, and where it leads


def _nearest(moves: Iterable[Branch], distance: Callable[[PuzzlePosition], float]) -> list[Branch]:
    return sorted(moves, key=lambda move: distance(move[1]))[:_NEAREST_MOVES]


def _gaps_in_row(stack: int, y: int) -> int:
    return STANDARD_WIDTH - (stack & (FLOOR_ROW << y)).bit_count()


class Objective(ABC):
    @abstractmethod
    def task(self, start: PuzzlePosition) -> str:
        """Return the sentence that sets the puzzle."""

    @abstractmethod
    def reached(self, position: PuzzlePosition) -> bool: ...

    @abstractmethod
    def hopeless(self, position: PuzzlePosition) -> bool:
        """Whether counting alone shows that the objective, which is not reached, is out of reach."""

    def can_use(self, position: PuzzlePosition, piece: Piece) -> bool:
        """Whether the piece may help anywhere. If not, the search is spared its moves."""
        return True

    def usable(self, position: PuzzlePosition, placements: list[Placement]) -> list[Placement]:
        """Return the placements that do not lose at a glance."""
        return placements

    def worth_trying(self, moves: Iterable[Branch]) -> Iterable[Branch]:
        """Return the moves to search: all of them, if the search is to prove anything."""
        return moves


@dataclass(frozen=True)
class PerfectClear(Objective):
    """Empty the board. At most five pieces are dealt, so only one height of clear is possible."""

    def task(self, start: PuzzlePosition) -> str:
        return tr_count(
            "Empty the board with {count} piece.", "Empty the board with {count} pieces.", len(start.queue)
        )

    def reached(self, position: PuzzlePosition) -> bool:
        return not position.stack

    def hopeless(self, position: PuzzlePosition) -> bool:
        rows = _rows_to_clear(position)
        return bool(position.stack & ~bitboard.rows_below(rows)) or not walls_allow(position.stack, rows)

    def usable(self, position: PuzzlePosition, placements: list[Placement]) -> list[Placement]:
        rows = _rows_to_clear(position)
        return [at for at in placements if at.top <= rows]


def _rows_to_clear(position: PuzzlePosition) -> int:
    return (position.stack.bit_count() + position.cells_to_come) // STANDARD_WIDTH


@dataclass(frozen=True)
class TSpinDouble(Objective):
    """Clear two lines or more by a T-spin that is no mini."""

    def task(self, start: PuzzlePosition) -> str:
        return tr("Make a T-spin double within {count} pieces.", count=len(start.queue))

    def reached(self, position: PuzzlePosition) -> bool:
        return position.spin_lines >= 2

    def hopeless(self, position: PuzzlePosition) -> bool:
        return not position.supply(Piece.T)

    def can_use(self, position: PuzzlePosition, piece: Piece) -> bool:
        is_last = len(position.queue) == 1
        if piece != Piece.T:
            return not is_last
        if not is_last and position.supply(Piece.T) > 1:
            return True
        stack = position.stack
        return any(
            _gaps_in_row(stack, lower) + _gaps_in_row(stack, upper) <= CELLS_PER_PIECE
            for _, y in bitboard.to_cells(_three_corner_cells(stack))
            for lower, upper in combinations(range(max(0, y - 1), y + 2), 2)
        )


@dataclass(frozen=True)
class CleanTSpinDouble(TSpinDouble):
    """The T-spin double that a player would build: the T points down, and no hole is left.

    It follows only the few moves that come nearest to a slot, so it finds lines but proves nothing.
    """

    def reached(self, position: PuzzlePosition) -> bool:
        return super().reached(position) and not bitboard.count_holes(position.stack)

    def hopeless(self, position: PuzzlePosition) -> bool:
        return super().hopeless(position) or _short_of_a_slot(position.stack) > position.cells_to_come

    def worth_trying(self, moves: Iterable[Branch]) -> Iterable[Branch]:
        return _nearest(moves, lambda after: 0 if self.reached(after) else _short_of_a_slot(after.stack))


def _short_of_a_slot(stack: int) -> float:
    """The fewest cells that the nearest slot still needs: in its two rows, and for its overhang."""
    columns = bitboard.columns(stack, STANDARD_WIDTH)
    heights = [column.bit_length() for column in columns]
    holes = sum(heights) - stack.bit_count()
    if holes > 2:  # an overhang covers no more
        return math.inf
    gaps = [_gaps_in_row(stack, y) for y in range(max(heights) + 1)]
    fewest = math.inf
    for x in range(1, STANDARD_WIDTH - 1):
        beside = columns[x - 1] | columns[x + 1]
        for y in range(heights[x], len(gaps) - 1):
            if not (beside >> (y + 1)) & 1:
                overhangs = (beside >> (y + 2)) & 1
                if overhangs or not holes:
                    fewest = min(fewest, gaps[y] + gaps[y + 1] + 1 - overhangs)
    return fewest


_BOARD = bitboard.rows_below(ROWS, STANDARD_WIDTH)
_RIGHT_COLUMN = shifted(bitboard.COLUMN, STANDARD_WIDTH - 1, 0)


def _three_corner_cells(stack: int) -> int:
    """The empty cells with three solid diagonal neighbours: only there can a spun T have its centre."""
    left = shifted(stack, 1, 0) | bitboard.COLUMN
    right = shifted(stack, -1, 0) | _RIGHT_COLUMN
    lower_left = (left << 1) | FLOOR_ROW
    lower_right = (right << 1) | FLOOR_ROW
    upper_left = left >> 1
    upper_right = right >> 1
    both_below = lower_left & lower_right & (upper_left | upper_right)
    both_above = upper_left & upper_right & (lower_left | lower_right)
    return (both_below | both_above) & _BOARD & ~stack


def _fewest_gaps(stack: int, rows: int) -> int:
    """The empty cells of the fullest rows. A clear of that many, now or later, has to fill as many."""
    return sum(sorted(_gaps_in_row(stack, y) for y in range(bitboard.stack_height(stack) + rows))[:rows])


@dataclass(frozen=True)
class TSpinTriple(TSpinDouble):
    """Clear three lines by a T-spin."""

    def task(self, start: PuzzlePosition) -> str:
        return tr("Make a T-spin triple within {count} pieces.", count=len(start.queue))

    def reached(self, position: PuzzlePosition) -> bool:
        return position.spin_lines == 3

    def hopeless(self, position: PuzzlePosition) -> bool:
        return super().hopeless(position) or _fewest_gaps(position.stack, 3) > position.cells_to_come

    def can_use(self, position: PuzzlePosition, piece: Piece) -> bool:
        if len(position.queue) == 1 and _fewest_gaps(position.stack, 3) > CELLS_PER_PIECE:
            return False
        return super().can_use(position, piece)


@dataclass(frozen=True)
class AllSpin(Objective):
    """Clear two lines or more by a spin of any piece but the T."""

    def task(self, start: PuzzlePosition) -> str:
        return tr("Clear two lines or more with an all-spin, within {count} pieces.", count=len(start.queue))

    def reached(self, position: PuzzlePosition) -> bool:
        return position.all_spin_lines >= 2

    def hopeless(self, position: PuzzlePosition) -> bool:
        return _fewest_gaps(position.stack, 2) > position.cells_to_come

    def can_use(self, position: PuzzlePosition, piece: Piece) -> bool:
        if len(position.queue) > 1:
            return True
        stack = position.stack
        spins = _wedged_places(stack, piece) if piece != Piece.T else ()
        return any(len(bitboard.full_rows(stack | bits, STANDARD_WIDTH)) >= 2 for bits in spins)


def _wedged_places(stack: int, piece: Piece) -> Iterator[int]:
    """The cells of each place where the piece fits and cannot move, whether or not it can get there."""
    empty = _BOARD & ~stack
    for cells in {shape.cells for shape in ORIENTATIONS[piece]}:
        fits = _BOARD  # a bit for each place of the shape's lower left corner
        for x, y in cells:
            fits &= shifted(empty, -x, -y)
        can_move = (fits << 1) | (fits >> 1) | shifted(fits, 1, 0) | shifted(fits, -1, 0)
        for x, y in bitboard.to_cells(fits & ~can_move):
            yield shifted(bitboard.from_cells(cells), x, y)


@dataclass(frozen=True)
class Combo(Objective):
    """Clear a line with every piece."""

    def task(self, start: PuzzlePosition) -> str:
        return tr("Clear a line with each of {count} pieces in a row.", count=len(start.queue))

    def reached(self, position: PuzzlePosition) -> bool:
        return not position.queue and not position.cleared_nothing

    def hopeless(self, position: PuzzlePosition) -> bool:
        return position.cleared_nothing

    def usable(self, position: PuzzlePosition, placements: list[Placement]) -> list[Placement]:
        return [at for at in placements if bitboard.full_rows(position.stack | at.bits, STANDARD_WIDTH)]


@dataclass(frozen=True)
class Downstack(Objective):
    """Clear every row of garbage. No row has its hole where the one below has."""

    def task(self, start: PuzzlePosition) -> str:
        return tr(
            "Clear all {rows} rows of garbage within {count} pieces.",
            rows=start.garbage_rows,
            count=len(start.queue),
        )

    def reached(self, position: PuzzlePosition) -> bool:
        return not position.garbage_rows

    def hopeless(self, position: PuzzlePosition) -> bool:
        """A piece fills one hole at most, and only once the rows that lie right on that hole are gone."""
        spare_pieces = len(position.queue) - position.garbage_rows
        if spare_pieces < 0:
            return True
        cells = CELLS_PER_PIECE * spare_pieces
        for gaps in _gaps_in_the_way(position):
            if gaps > cells:
                return True
            cells += CELLS_PER_PIECE - 1  # what is left of the piece that fills this hole
        return False

    def usable(self, position: PuzzlePosition, placements: list[Placement]) -> list[Placement]:
        if len(position.queue) > position.garbage_rows:
            return placements
        return [at for at in placements if at.y < position.garbage_rows]


@dataclass(frozen=True)
class LikelyDownstack(Downstack):
    """A downstack by the few moves that leave least in the way. It finds lines but proves nothing."""

    def worth_trying(self, moves: Iterable[Branch]) -> Iterable[Branch]:
        return _nearest(moves, lambda at: CELLS_PER_PIECE * at.garbage_rows + sum(_gaps_in_the_way(at)))


def _gaps_in_the_way(position: PuzzlePosition) -> Iterator[int]:
    """For each row of garbage from the top, the gaps in the rows that have to clear before it can."""
    stack = position.stack
    garbage_rows = position.garbage_rows
    columns = bitboard.columns(stack, STANDARD_WIDTH)
    rows = 0
    gaps = 0
    for y in reversed(range(garbage_rows)):
        hole = (_BOARD & ~stack & (FLOOR_ROW << y)).bit_length() // bitboard.STRIDE
        while not ~(columns[hole] >> garbage_rows) & ((2 << rows) - 1):  # `rows + 1` cells lie on the hole
            gaps += _gaps_in_row(stack, garbage_rows + rows)
            rows += 1
        yield gaps
