"""A line of play from one move on: the moves that really followed it, or those of a plan."""

from collections.abc import Sequence
from typing import NamedTuple

from tetris_core.candidate import Candidate
from tetris_core.game import bitboard, surface
from tetris_core.game.snapshot import Move, Snapshot
from tetris_core.rules.scoring import Clear

FOLLOWED = 30  # moves of the game that a verdict looks at
_SOON = 7  # pieces, within which a clear on any rows makes up for one of its kind


class Turn(NamedTuple):
    """A move, with the position before it and the garbage that rose after it."""

    before: Snapshot
    move: Move
    risen: int = 0

    @property
    def new_holes(self) -> int:
        """The cells that it covers, on the board of `move.after`."""
        made = surface.new_holes(self.before.stack, self.move.placement, self.before.rules.width)
        return made & bitboard.hole_cells(self.move.after.stack)

    def carry(self, cells: int) -> int:
        """Return where these cells are when the next piece comes, less those that were cleared."""
        return self.lift(bitboard.without_rows(cells, self.move.cleared_rows))

    def lift(self, cells: int) -> int:
        """The same for cells on the board of `move.after`, which lacks the garbage."""
        return (cells & bitboard.rows_below(max(0, bitboard.STRIDE - self.risen))) << self.risen


Line = Sequence[Turn]


class Sequel(NamedTuple):
    turns: tuple[Turn, ...]  # the judged move first
    ending: str = ""  # if the game ended with the last of them


def line_of(plan: Candidate) -> tuple[Turn, ...]:
    positions = (plan.position, *(move.after for move in plan.moves))
    return tuple(map(Turn, positions, plan.moves))


def until_garbage(line: Line) -> Line:
    """Return the moves whose boards can be compared with those of a plan, to which no garbage comes."""
    return next((line[: index + 1] for index, turn in enumerate(line) if turn.risen), line)


def pieces_to_mend(line: Line, holes: int) -> int | None:
    """Count the later moves until these holes, which the first one leaves, are filled or open."""
    holes = line[0].lift(holes)
    for pieces, turn in enumerate(line[1:], 1):
        holes = bitboard.without_rows(holes, turn.move.cleared_rows)
        holes = turn.lift(holes & bitboard.hole_cells(turn.move.after.stack))
        if not holes:
            return pieces
    return None


def cells_at_the_start(plan: Line, index: int, cells: int) -> int:
    """Return where cells of the board before a plan's move were before its first."""
    for turn in reversed(plan[:index]):
        for y in turn.move.cleared_rows:
            below = cells & bitboard.rows_below(y)
            cells = below | ((cells ^ below) & bitboard.rows_below(bitboard.STRIDE - 1)) << 1
    return cells


def when_scored(line: Line, plan: Line, index: int) -> int | None:
    """Return the move at which a line scores the like of a plan's clear: soon, or else on any of its rows.

    A bigger spin was worth waiting for, so it counts as no later than the plan's.
    """
    wanted = plan[index].move
    rows = cells_at_the_start(plan, index, sum(1 << y for y in wanted.cleared_rows))  # in the first column
    for at, turn in enumerate(line):
        clear = turn.move.clear
        is_the_same = at < max(_SOON, len(plan)) or any(rows >> y & 1 for y in turn.move.cleared_rows)
        if is_the_same and makes_up_for(clear, wanted.clear):
            return at if wanted.clear.perfect or clear.name == wanted.clear.name else min(at, index)
        rows = turn.carry(rows)
    return None


def makes_up_for(clear: Clear, wanted: Clear) -> bool:
    """Whether a clear is of the same kind as a tetris, a spin or a perfect clear, and at least as big."""
    if wanted.perfect:
        return clear.perfect
    if not wanted.spin:
        return clear.lines >= wanted.lines
    return clear.spun_piece == wanted.spun_piece and clear.spin >= wanted.spin and clear.lines >= wanted.lines
