"""A plan as the boards that it passes through."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tetris_core.candidate import Candidate
from tetris_core.explain.reasons import surely_dies
from tetris_core.game import bitboard
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Move, Snapshot
from tetris_core.game.surface import after_clears
from tetris_core.rules.pieces import ROWS, Cell, Cells, Piece

_LEAST_ROWS = 8
_ROWS_UNDER = 2  # any lower rows of a high stack are left out


class Placed(NamedTuple):
    """What is left of one of the plan's pieces."""

    piece: Piece
    cells: Cells


class Frame(NamedTuple):
    stack: int  # the plan's pieces are drawn over it
    width: int
    placed: tuple[Placed, ...] = ()  # in the order of play
    full_rows: tuple[int, ...] = ()  # about to clear
    cleared: int = 0  # lines that went just before this frame

    @property
    def top(self) -> int:
        pieces = (y + 1 for each in self.placed for _, y in each.cells)
        return max((bitboard.stack_height(self.stack), *pieces))

    def from_row(self, row: int) -> "Frame":
        """With the rows under this one cut off."""
        cut = tuple(range(row))
        return Frame(
            bitboard.without_rows(self.stack, cut),
            self.width,
            tuple(each._replace(cells=after_clears(each.cells, cut)) for each in self.placed),
            tuple(y - row for y in self.full_rows if y >= row),
            self.cleared,
        )


class Playout:
    """Steps played one after another from a position."""

    def __init__(self, start: Snapshot, steps: Iterable[Step]) -> None:
        self.start = start
        self.moves: list[Move] = []
        self.frames = [Frame(start.stack, start.rules.width)]
        self.locks: list[int] = []  # for each move, the frame in which it has locked and nothing has cleared
        for step in steps:
            self.moves.append(self.position_before(len(self.moves)).play(step))
            self._add(self.moves[-1])

    def position_before(self, move: int) -> Snapshot:
        return self.moves[move - 1].after if move else self.start

    def at_a_glance(self) -> Frame:
        """Every piece on the starting board, with the rows that they fill still in place."""
        rows_at_start = list(range(2 * ROWS))
        placed = []
        full_rows = []
        for move in self.moves:
            cells = tuple((x, rows_at_start[y]) for x, y in move.placement.cells)
            placed.append(Placed(move.placement.piece, cells))
            full_rows += [rows_at_start.pop(y) for y in sorted(move.cleared_rows, reverse=True)]
        return Frame(self.start.stack, self.start.rules.width, tuple(placed), tuple(sorted(full_rows)))

    def _add(self, move: Move) -> None:
        before = self.frames[-1]
        rows = move.cleared_rows
        placed = (*before.placed, Placed(move.placement.piece, move.placement.cells))
        self.locks.append(len(self.frames))
        self.frames.append(Frame(before.stack | move.placement.bits, before.width, placed, rows))
        if rows:
            fallen = tuple(each._replace(cells=after_clears(each.cells, rows)) for each in placed)
            self.frames.append(Frame(move.after.stack, before.width, fallen, cleared=len(rows)))


class ShownPlan(Playout):
    """From the root of the tree, as far as the pieces are in view."""

    def __init__(self, start: Snapshot, candidate: Candidate | None) -> None:
        super().__init__(start, ())
        self.candidate = candidate
        if candidate:
            self.moves = [*(earlier.moves[0] for earlier in candidate.earlier), *candidate.moves]
        for move in self.moves:
            self._add(move)

    @property
    def own_move(self) -> int:
        """Which of the moves is the candidate itself."""
        return len(self.candidate.earlier) if self.candidate else 0

    @property
    def averaged(self) -> bool:
        """Whether the score is a mean over pieces that are not in view, so that no one board has it."""
        if not self.candidate or (len(self.moves) >= self.candidate.depth and not self.candidate.is_forecast):
            return False
        return not surely_dies(self.candidate)


def last_frame(moves: Sequence[Move]) -> Frame:
    """The board on which the moves end, with what is left of their pieces."""
    placed: tuple[Placed, ...] = ()
    for move in moves:
        placed = (*placed, Placed(move.placement.piece, move.placement.cells))
        placed = tuple(each._replace(cells=after_clears(each.cells, move.cleared_rows)) for each in placed)
    end = moves[-1].after
    return Frame(end.stack, end.rules.width, placed)


def rows_to_show(frames: Sequence[Frame], lit: Iterable[Cell] = ()) -> range:
    """The same rows for several boards, so that they can be compared. They hold every piece and lit cell."""
    rows = [y for frame in frames for each in frame.placed for _, y in each.cells] + [y for _, y in lit]
    top = max((0, *(frame.top for frame in frames), *(y + 1 for y in rows)))
    floor = max(0, min(min(rows, default=top) - _ROWS_UNDER, top - _LEAST_ROWS))
    return range(floor, max(top, floor + _LEAST_ROWS))
