"""Lists the ways to fill a shape with tiles, whatever the order of play. A tile may reach into its margin.

It always fills the lowest empty cell of the leftmost column, so each tiling comes once and the ragged edge
stays short. The search keeps its own stack: it stops at each tiling or when out of fuel, and goes on later.
"""

from typing import Any

import numpy as np

from tetris_kernels.jit.decorators import inline, kernel, routine
from tetris_kernels.jit.simd import count_bits, lowest_bit, mix
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.search.perfect_clear.reach import FieldReach
from tetris_kernels.search.perfect_clear.tables import FIELD_CELLS, FIELD_ROWS, MOST_PIECES, SLOTS, TILES

FOUND = 0
PAUSED = 1
FINISHED = 2

SUPPLY_BITS = 4  # of each piece's count in a supply, the I's lowest

_MOST_OPTIONS = 760  # 19 shapes, by each of their 4 cells, split in at most 10 ways round a given row
_DEAD_END_SLOTS = 1 << 15


class Option(Record):
    """What the inner loop needs of a tile, side by side."""

    tile: int
    by_columns: int
    supply_shift: int
    forbids: int


class PartialTiling(Record):
    """A partial tiling."""

    empty: int  # by columns, with the margin
    supply: int  # the pieces that are left
    row_order: int  # what its split tiles need, as in a tile's `needs`
    tried: int  # how many of the first empty cell's options
    tile: int  # the one that is being tried
    tilings_before: int


class DeadEnd(Record):
    empty: int
    supply_and_order: int
    round: int


class Tiler(Record):
    filled: int  # the first board, as a field
    fill: int  # the cells that must be filled, by columns
    most_pieces: int
    pieces: int  # in the tiling in hand
    depth: int
    fuel: int  # steps until it pauses
    tilings: int  # ever found, so it also names the one in hand
    round: int  # counts the searches, so that nothing has to be wiped between them
    reach: FieldReach
    levels: Any = array(PartialTiling, MOST_PIECES + 1)
    tiles_of: Any = array(np.int64, SLOTS)  # by piece, the set of its tiles in the tiling in hand
    option_counts: Any = array(np.int64, FIELD_CELLS)
    options: Any = array(Option, FIELD_CELLS, _MOST_OPTIONS)  # by the first cell that they fill
    dead_ends: Any = array(DeadEnd, _DEAD_END_SLOTS)
    visited: Any = array(np.int64, 1 << MOST_PIECES)  # by a set of tiles played: the last tiling to try it


@kernel
def begin_tilings(tiler: Tiler, empty: int, solid_rows: int, supply: int) -> None:
    """`solid_rows` is a field of the rows that can be filled. No other row can split a tile."""
    tiler.depth = 0
    tiler.round += 1
    tiler.reach.round = tiler.round
    first = tiler.levels[0]
    first.empty = empty
    first.supply = supply
    first.row_order = 0
    first.tried = 0
    for cell in range(FIELD_CELLS):
        tiler.option_counts[cell] = 0
    for tile in range(len(TILES)):
        by_columns = TILES[tile]["by_columns"]
        if by_columns & tiler.fill and not (by_columns & ~empty) | (TILES[tile]["gaps"] & ~solid_rows):
            cell = lowest_bit(by_columns & tiler.fill)
            option = tiler.options[cell, tiler.option_counts[cell]]
            tiler.option_counts[cell] += 1
            option.tile = tile
            option.by_columns = by_columns
            option.supply_shift = SUPPLY_BITS * (TILES[tile]["piece"] - 1)
            option.forbids = TILES[tile]["forbids"]


@inline
def _supply_and_order(level: PartialTiling) -> int:
    return (level.supply << (FIELD_ROWS * FIELD_ROWS)) | level.row_order


@inline
def _dead_end_slot(level: PartialTiling) -> int:
    return mix(level.empty ^ mix(_supply_and_order(level))) & (_DEAD_END_SLOTS - 1)


@inline
def _is_dead_end(tiler: Tiler, level: PartialTiling) -> bool:
    known: DeadEnd = tiler.dead_ends[_dead_end_slot(level)]
    return (
        known.empty == level.empty
        and known.supply_and_order == _supply_and_order(level)
        and known.round == tiler.round
    )


@inline
def _note_dead_end(tiler: Tiler, level: PartialTiling) -> None:
    known = tiler.dead_ends[_dead_end_slot(level)]
    known.empty = level.empty
    known.supply_and_order = _supply_and_order(level)
    known.round = tiler.round


@inline
def _lay_next_tile(tiler: Tiler, level: PartialTiling, then: PartialTiling) -> bool:
    """Make `then` the level with its next option laid. False if there is none left."""
    cell = lowest_bit(level.empty & tiler.fill)
    for index in range(level.tried, tiler.option_counts[cell]):
        option = tiler.options[cell, index]
        if (option.by_columns & ~level.empty) | (option.forbids & level.row_order):
            continue
        if (level.supply >> option.supply_shift) & ((1 << SUPPLY_BITS) - 1):
            level.tried = index + 1
            level.tile = option.tile
            then.empty = level.empty ^ option.by_columns
            then.supply = level.supply - (1 << option.supply_shift)
            then.row_order = level.row_order | TILES[option.tile]["needs"]
            then.tried = 0
            then.tilings_before = tiler.tilings
            return True
    return False


@inline
def new_tiling(tiler: Tiler, pieces: int) -> None:
    """Take a tiling of so many pieces in hand. The caller adds its tiles to `tiles_of`."""
    tiler.pieces = pieces
    tiler.tilings += 1
    for piece in range(SLOTS):
        tiler.tiles_of[piece] = 0


@inline
def _take_tiling(tiler: Tiler, pieces: int) -> None:
    """Make the tiles of the first levels the tiling in hand."""
    new_tiling(tiler, pieces)
    for level in range(pieces):
        tiler.tiles_of[TILES[tiler.levels[level].tile]["piece"]] |= 1 << level


@inline
def _has_pieces_for(tiler: Tiler, then: PartialTiling) -> bool:
    return count_bits(then.empty & tiler.fill) <= 4 * (tiler.most_pieces - tiler.depth - 1)


@routine
def next_tiling(tiler: Tiler) -> int:
    """FOUND, with a tile in each level; PAUSED; or FINISHED."""
    while tiler.depth >= 0:
        if tiler.fuel <= 0:
            return PAUSED
        tiler.fuel -= 1
        level = tiler.levels[tiler.depth]
        then = tiler.levels[tiler.depth + 1]
        if not _lay_next_tile(tiler, level, then):
            if tiler.depth and level.tilings_before == tiler.tilings:
                _note_dead_end(tiler, level)
            tiler.depth -= 1
        elif not then.empty & tiler.fill:
            _take_tiling(tiler, tiler.depth + 1)
            return FOUND
        elif _has_pieces_for(tiler, then) and not _is_dead_end(tiler, then):
            tiler.depth += 1
    return FINISHED


@inline
def is_first_visit(tiler: Tiler, played: int) -> bool:
    """Return whether this set of the tiling's tiles is new. Their order of play makes no difference."""
    if tiler.visited[played] == tiler.tilings:
        return False
    tiler.visited[played] = tiler.tilings
    tiler.fuel -= 1
    return True
