"""Pieces that are drawn on a board of any height. The search's move generator places them."""

from typing import Any

import numpy as np

from tetris_core.rules.pieces import STANDARD_WIDTH
from tetris_kernels.jit.bits import clear_lowest
from tetris_kernels.jit.decorators import routine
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
from tetris_kernels.movegen.flood import Flood, append_reachable
from tetris_kernels.movegen.moves import at_spawn
from tetris_kernels.movegen.position import MoveList, Position, piece_column, without_lowest_row
from tetris_kernels.search.perfect_clear.tables import MOST_PIECES


class Drawn(Record):
    height: int  # of the well
    columns: Any = array(np.uint32, (1 + MOST_PIECES) * LANES)  # of the board, and then of each tile
    pieces: Any = array(np.uint8, MOST_PIECES)  # by tile
    flood: Flood
    position: Position
    listed: MoveList


@routine
def is_playable(drawn: Drawn, played: int, tile: int) -> bool:
    """Whether the tile can be played once the set of tiles `played` has been."""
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
    start = at_spawn(drawn.pieces[tile], drawn.height)
    drawn.listed.count = 0
    append_reachable(drawn.flood, drawn.position, drawn.listed, start, 0)
    for index in range(drawn.listed.count):
        if not any_lane(piece_column(words(drawn.listed.moves[index]), lane_numbers()) ^ cells):
            return True
    return False
