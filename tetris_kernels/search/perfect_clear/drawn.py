"""The cover of pieces that are drawn on a board of any height. The search's move generator places them."""

from typing import Any

import numpy as np

from tetris_core.rules.pieces import STANDARD_WIDTH
from tetris_kernels.jit.bits import clear_lowest, isolate_lowest
from tetris_kernels.jit.decorators import kernel, routine
from tetris_kernels.jit.simd import (
    LANES,
    ONES,
    any_lane,
    common_bits,
    lane_numbers,
    load,
    lowest_bit,
    store,
    where,
    words,
)
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.encoding import Y_SHIFT
from tetris_kernels.movegen.flood import Flood, append_reachable
from tetris_kernels.movegen.position import MoveList, Position, piece_column, without_lowest_row
from tetris_kernels.movegen.tables import SPAWN_MOVE, SPAWN_ROW
from tetris_kernels.search.perfect_clear.cover import Coverer, Spans, Words, add_queues
from tetris_kernels.search.perfect_clear.tables import MOST_PIECES, SLOTS
from tetris_kernels.search.perfect_clear.tilings import Tiler, is_first_visit


class Drawn(Record):
    height: int  # of the well
    columns: Any = array(np.uint32, (1 + MOST_PIECES) * LANES)  # of the board, and then of each tile
    pieces: Any = array(np.uint8, MOST_PIECES)  # by tile
    flood: Flood
    position: Position
    listed: MoveList


@routine
def _is_playable(drawn: Drawn, played: int, tile: int) -> bool:
    filled = load(drawn.columns, 0)
    while played:
        filled = filled | load(drawn.columns, 1 + lowest_bit(played))
        played = clear_lowest(played)
    cells = load(drawn.columns, 1 + tile)
    in_well = lane_numbers() < STANDARD_WIDTH
    rows = common_bits(where(in_well, filled, ONES))
    while rows:
        filled = without_lowest_row(filled, words(rows))
        cells = without_lowest_row(cells, words(rows))
        rows = clear_lowest(rows) >> 1
    if not any_lane(cells & ((filled << 1) | 1)):  # it would float
        return False
    store(drawn.position.columns, 0, where(in_well, filled, ONES))
    piece = drawn.pieces[tile]
    start = SPAWN_MOVE[piece] | ((drawn.height + SPAWN_ROW[piece]) << Y_SHIFT)
    drawn.listed.count = 0
    append_reachable(drawn.flood, drawn.position, drawn.listed, start, 0)
    for index in range(drawn.listed.count):
        if not any_lane(piece_column(words(drawn.listed.moves[index]), lane_numbers()) ^ cells):
            return True
    return False


@routine
def _can_finish(tiler: Tiler, coverer: Coverer, drawn: Drawn, played: int) -> bool:
    """Whether the rest of the tiles can be played in some order. It fills in `onward` on its way."""
    left = ((1 << tiler.pieces) - 1) ^ played
    if not left:
        return True
    if is_first_visit(tiler, played):
        coverer.onward[played] = 0
        while left:
            choice = isolate_lowest(left)
            left ^= choice
            is_playable = _is_playable(drawn, played, lowest_bit(choice))
            if is_playable and _can_finish(tiler, coverer, drawn, played | choice):
                coverer.onward[played] |= choice
    return bool(coverer.onward[played])


@kernel
def add_drawn_cover(
    tiler: Tiler, coverer: Coverer, drawn: Drawn, tiles: int, spans: Spans, cover: Words
) -> None:
    """Add to `cover` the queues that build the first so many tiles."""
    tiler.pieces = tiles
    tiler.tilings += 1
    for piece in range(SLOTS):
        tiler.tiles_of[piece] = 0
    for tile in range(tiles):
        tiler.tiles_of[drawn.pieces[tile]] |= 1 << tile
    if _can_finish(tiler, coverer, drawn, 0):
        add_queues(tiler, coverer, spans, cover)
