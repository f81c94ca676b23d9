"""What a player reads off a stack: its spins, its well, its dependencies, and the walls within reach."""

from functools import lru_cache

from tetris_core.game import bitboard, movement
from tetris_core.game.board import Board
from tetris_core.game.movement import Placement
from tetris_core.game.snapshot import NO_HANDS, Snapshot
from tetris_core.game.surface import well_depths
from tetris_core.rules.pieces import Cells, Piece
from tetris_core.strategy.features import tetris_rows

DEPENDENCY_DEPTH = 3  # from this depth on, only a long bar fills a gap of one column
TETRIS = 4  # rows
_WELL_DEPTH = 2


def needs_spin(stack: int, at: Placement, width: int) -> bool:
    """Whether a piece must turn to get here: no slides and falls lead to it from above the stack."""
    holes = bitboard.hole_cells(stack)
    seen = {(at.x, at.y)}
    places = [at]
    for place in places:
        if not place.bits & holes:
            return False
        for dx, dy in ((-1, 0), (1, 0), (0, 1)):
            earlier = movement.shift(stack, place, dx, dy, width)
            if earlier and (earlier.x, earlier.y) not in seen:
                seen.add((earlier.x, earlier.y))
                places.append(earlier)
    return True


def column_cells(board: Board, x: int, rows: int) -> Cells:
    """The first empty cells above a column."""
    return tuple((x, board.heights[x] + dy) for dy in range(rows))


def _lowest(board: Board) -> int:
    """The lowest column. A tie goes to the right, where most players keep their well."""
    return min(reversed(range(board.width)), key=board.heights.__getitem__)


def well_of(board: Board) -> int | None:
    """The column that is kept for tetrises: the one lowest, if it is at a wall or has two rows ready."""
    x = _lowest(board)
    if board.heights.count(board.heights[x]) > 1 or well_depths(board.heights)[x] < _WELL_DEPTH:
        return None
    return x if x in walls(board) or tetris_rows(board) >= _WELL_DEPTH else None


def dependencies(board: Board) -> dict[int, Cells]:
    """The gaps that wait for a long bar, by column. The lowest column is the well, and so is not one."""
    return {
        x: column_cells(board, x, depth)
        for x, depth in enumerate(well_depths(board.heights))
        if depth >= DEPENDENCY_DEPTH and x != _lowest(board)
    }


def tetris_slot(board: Board) -> Cells:
    """Where a long bar would score a tetris, if the board is ready and the hands can take it there."""
    x = _lowest(board)
    is_ready = tetris_rows(board) == TETRIS and x in reached_columns(board.position)
    return column_cells(board, x, TETRIS) if is_ready else ()


def walls(board: Board) -> tuple[int, int]:
    return 0, board.width - 1


def wall_depth(board: Board, x: int) -> int:
    """How far a wall's column lies under the highest one on the way there from the middle."""
    middle = board.width // 2
    return max(board.heights[min(x, middle) : max(x, middle) + 1]) - board.heights[x]


def is_cut_off(board: Board, x: int) -> bool:
    """Whether a wall's column needs pieces, and the hands cannot get a long bar to it."""
    return wall_depth(board, x) >= _WELL_DEPTH and x not in reached_columns(board.position)


def is_barely_reached(board: Board, x: int) -> bool:
    """Whether a wall's column needs pieces and can get them, but would not if the stack were a row higher."""
    seen = board.position
    floor = bitboard.from_cells(tuple((column, 0) for column in range(board.width)))
    return (
        wall_depth(board, x) >= _WELL_DEPTH
        and x in reached_columns(seen)
        and x not in reached_columns(seen._replace(stack=seen.stack << 1 | floor))
    )


@lru_cache(maxsize=64)
def reached_columns(seen: Snapshot) -> frozenset[int]:
    """The columns into which the hands can drop an upright long bar, from its spawn."""
    start = seen.spawned(Piece.I)
    if start is None:
        return frozenset()
    locks = seen._replace(active=start, hands=NO_HANDS).tap_reach().locks(straight=True)
    heights = bitboard.heights(seen.stack, seen.rules.width)
    return frozenset(at.x for at in locks if at.top - at.y == TETRIS and at.y == heights[at.x])
