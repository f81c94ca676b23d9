"""The perfect clears of one queue: the tilings that it can build, each in the first order found."""

from typing import Any

import numpy as np

from tetris_core.rules.pieces import STANDARD_WIDTH
from tetris_kernels.jit.bits import isolate_lowest
from tetris_kernels.jit.decorators import kernel, routine
from tetris_kernels.jit.simd import lane_numbers, load, lowest_bit, store, words
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.encoding import (
    HOLD_FLAG,
    ROTATION_SHIFT,
    SPIN_SHIFT,
    X_SHIFT,
    Y_SHIFT,
    piece_of,
    spin_of,
)
from tetris_kernels.movegen.flood import OPEN_SKY, Flood, append_reachable, spinning_piece
from tetris_kernels.movegen.position import MoveList, Position, reset_position
from tetris_kernels.movegen.tables import AT_ORIGIN, SPAWN_MOVE
from tetris_kernels.search.perfect_clear.reach import (
    UNPLAYABLE,
    full_rows,
    playable_rotation,
    row_now,
    without_rows,
)
from tetris_kernels.search.perfect_clear.tables import FIELD_ROWS, MOST_PIECES, ROW, TILES
from tetris_kernels.search.perfect_clear.tilings import FOUND, Tiler, is_first_visit, next_tiling

QUEUE_SLOTS = MOST_PIECES + 2
_OPEN_SKY = (FIELD_ROWS + OPEN_SKY) << Y_SHIFT
_SAME_CELLS = ~((3 << ROTATION_SHIFT) | (3 << SPIN_SHIFT))  # a move's other bits say which cells it fills


class QueueSearch(Record):
    may_hold: bool
    hold_spent: bool
    held: int
    queue: Any = array(np.int64, QUEUE_SLOTS)  # 0 past its end
    moves: Any = array(np.uint32, MOST_PIECES)  # of the last solution
    flood: Flood  # with these three, the search's own move generator says which of them are spins
    position: Position
    listed: MoveList


@routine
def _with_spin(search: QueueSearch, field: int, move: int) -> int:
    """Return the move with the best spin that it can have on this field."""
    reset_position(search.position)
    for y in range(FIELD_ROWS):
        cells = (words((field >> (STANDARD_WIDTH * y)) & ROW) >> lane_numbers()) & 1
        store(search.position.columns, 0, load(search.position.columns, 0) | (cells << y))
    search.listed.count = 0
    start = SPAWN_MOVE[piece_of(move)] | _OPEN_SKY
    append_reachable(search.flood, search.position, search.listed, start, 0)
    for index in range(search.listed.count):
        other = search.listed.moves[index]
        if spin_of(other) and not (other ^ move) & _SAME_CELLS:
            return other
    return move


@routine
def _build(tiler: Tiler, search: QueueSearch, played: int, filled: int, depth: int, held: int) -> bool:
    """Whether the rest of the queue can play the rest of the tiles. It then leaves its moves behind."""
    if depth == tiler.pieces:
        return True
    cleared = full_rows(filled)
    field = without_rows(filled, cleared)
    # The first hold takes one more piece out of the queue.
    index = depth + 1 if held and not search.held else depth
    current = search.queue[index]
    for hold in range(2):
        piece = current
        then_held = held
        if hold:
            piece = held if held else search.queue[index + 1]
            then_held = current
            if piece == current or not search.may_hold or (search.hold_spent and depth == 0):
                break
        choices = tiler.tiles_of[piece] & ~played
        while choices:
            choice = isolate_lowest(choices)
            choices ^= choice
            tile = tiler.levels[lowest_bit(choice)].tile
            y = row_now(tile, cleared)
            rotation = playable_rotation(tiler.reach, tile, filled, field, y)
            if rotation == UNPLAYABLE or not is_first_visit(tiler, played | choice):
                continue
            if _build(tiler, search, played | choice, filled | TILES[tile]["cells"], depth + 1, then_held):
                move = AT_ORIGIN[piece, rotation] | (TILES[tile]["x"] << X_SHIFT) | (y << Y_SHIFT)
                if spinning_piece(search.flood, piece):
                    move = _with_spin(search, field, move)
                search.moves[depth] = move | (hold * HOLD_FLAG)
                return True
    return False


@kernel
def next_solution(tiler: Tiler, search: QueueSearch) -> int:
    """FOUND, with the solution in `moves`; PAUSED; or FINISHED."""
    status = next_tiling(tiler)
    while status == FOUND and not _build(tiler, search, 0, tiler.filled, 0, search.held):
        status = next_tiling(tiler)
    return status
