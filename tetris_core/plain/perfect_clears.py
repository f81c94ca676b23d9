"""Perfect clears by the obvious search: try every legal move that stays under the line.

It serves where numba is missing, and the tests hold the compiled solver against it.
"""

from collections.abc import Callable, Iterator

from tetris_core.errors import SearchCancelledError
from tetris_core.game import bitboard
from tetris_core.game.movement import Placement, Step
from tetris_core.game.placements import legal_steps
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules.pieces import ROWS, STANDARD_WIDTH, Piece
from tetris_core.translation import tr

MAX_LINES = 6
_ROOM_TO_TURN = 3  # empty rows under a piece, in which it can take any rotation

Solution = tuple[Step, ...]  # in play order, each step on the board as it is by then
Tile = tuple[Piece, int]  # a piece and its cells on the first board, where cleared rows can split it
Tiling = frozenset[Tile]  # two solutions differ if these do
Cancelled = Callable[[], bool]


def check_cancelled(cancelled: Cancelled) -> None:
    if cancelled():
        raise SearchCancelledError(tr("the search was cancelled"))


def pieces_needed(stack: int, lines: int) -> int:
    return (STANDARD_WIDTH * lines - stack.bit_count()) // 4


def clear_heights(stack: int, pieces: int, highest: int = MAX_LINES) -> list[int]:
    """The numbers of lines that hold the stack, and that at most this many whole pieces would fill."""
    filled = stack.bit_count()
    if filled % 2 or stack & ~bitboard.rows_below(highest):
        return []
    return [
        lines
        for lines in range(max(1, *bitboard.heights(stack, STANDARD_WIDTH)), highest + 1)
        if (STANDARD_WIDTH * lines - filled) % 4 == 0 and 0 < pieces_needed(stack, lines) <= pieces
    ]


def walls_allow(stack: int, lines: int) -> bool:
    """No piece crosses between two columns that together fill every row, so each side takes whole ones."""
    columns = bitboard.columns(stack, STANDARD_WIDTH)
    empty = 0
    for x in range(STANDARD_WIDTH - 1):
        empty += lines - columns[x].bit_count()
        if empty % 4 and (columns[x] | columns[x + 1]) == (1 << lines) - 1:
            return False
    return True


def has_open_sky(seen: Snapshot, lines: int) -> bool:
    """Whether every piece can move freely above the lines, as the kernels take for granted."""
    lowest = min(seen.active.y if seen.active else 0, seen.rules.height - 1)
    return not seen.instant_gravity and lowest >= lines + _ROOM_TO_TURN


def steps_in_view(seen: Snapshot) -> list[Step]:
    """The legal steps. Whichever piece comes after the last in view, it can be swapped for the held one."""
    if seen.queue or not seen.hold:
        return legal_steps(seen)
    return [step._replace(hold=True) for step in legal_steps(seen.dealt(seen.hold)._replace(hold=None))]


def tiles_of(stack: int, solution: Solution) -> list[Tile]:
    """Where each piece lies on the first board, as if no line were cleared."""
    rows = list(range(ROWS + 4 * len(solution)))
    tiles = []
    for step in solution:
        tiles.append(_tile(step.placement, rows))
        stack |= tiles[-1][1]
        if cleared := bitboard.full_rows(stack, STANDARD_WIDTH):
            rows = [y for y in rows if y not in cleared]
    return tiles


def _tile(at: Placement, rows: list[int]) -> Tile:
    if rows[at.top - 1] == at.top - 1:  # no row has cleared under it
        return at.piece, at.bits
    return at.piece, bitboard.from_cells(tuple((x, rows[y]) for x, y in at.cells))


class PlainSolver:
    """Depth first. It remembers the positions that lead nowhere, so ask it about one set of rules only."""

    def __init__(self, hold: bool, cancelled: Cancelled, only: Tiling | None = None) -> None:
        self._hold = hold
        self._cancelled = cancelled
        self._only = only  # if given, no piece may lie elsewhere
        self._dead_ends: set[tuple[object, ...]] = set()

    def solutions(self, seen: Snapshot, lines: int) -> Iterator[Solution]:
        """One for each tiling that can be built."""
        return self._search(seen, list(range(lines)), (), frozenset(), {})

    def _search(
        self, seen: Snapshot, rows: list[int], steps: Solution, tiling: Tiling, solved: dict[Tiling, bool]
    ) -> Iterator[Solution]:
        """`rows` are those of the first board that are left. `solved` is what came of each tiling begun."""
        check_cancelled(self._cancelled)
        solved[tiling] = not rows
        if not rows:
            yield steps
            return
        position = (seen.stack, len(rows), seen.queue, seen.hold, tiling if self._only else None)
        if position in self._dead_ends or not walls_allow(seen.stack, len(rows)):
            return
        for step in steps_in_view(seen):
            if step.placement.top > len(rows) or (step.hold and not self._hold):
                continue
            tile = _tile(step.placement, rows)
            if self._only and tile not in self._only:
                continue
            grown = tiling | {tile}
            if grown not in solved:
                move = seen.play(step)
                left = [row for y, row in enumerate(rows) if y not in move.cleared_rows]
                yield from self._search(move.after, left, (*steps, step), grown, solved)
            solved[tiling] |= solved[grown]
        if not solved[tiling]:
            self._dead_ends.add(position)
