"""From grids of resting places to a list of moves."""

from typing import Any, TypeAlias

import numpy as np

from tetris_core.rules.pieces import ORIENTATIONS, Piece
from tetris_kernels.jit.decorators import inline
from tetris_kernels.jit.grids import LOW_ROWS, TALL_ROWS, WORD_BITS, store_grid
from tetris_kernels.jit.simd import LANES, Same, count_bits, lowest_bit
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.constants import WIDTH
from tetris_kernels.movegen.encoding import FULL, MINI, SPIN_SHIFT, X_SHIFT, Y_SHIFT
from tetris_kernels.movegen.position import MoveList
from tetris_kernels.movegen.tables import AT_ORIGIN

Places: TypeAlias = Same  # a grid for each rotation, all low or all tall

LANDED, SPUN, FULL_IF_SPUN = range(3)

CENTRES = np.array([[(0, 0)] * 4] + [[each.centre for each in ORIENTATIONS[piece]] for piece in Piece])

# A move is the sum of two entries: one for its orientation, and one for its bit in a word of a stored grid.
_CENTRED = AT_ORIGIN - (CENTRES[..., 0] << X_SHIFT) - (CENTRES[..., 1] << Y_SHIFT)
_BITS = np.arange(WORD_BITS, dtype=np.uint32)
_PLACE_OF_BIT = np.array(
    [((_BITS // rows) << X_SHIFT) + ((_BITS % rows) << Y_SHIFT) for rows in (LOW_ROWS, TALL_ROWS)]
)


class Landings(Record):
    words: Any = array(np.int64, 3, 4, LANES)  # stored grids, by kind and rotation


@inline
def keep(places: Places, landings: Landings, kind: int) -> None:
    store_grid(landings.words, 4 * kind, places[0])
    store_grid(landings.words, 4 * kind + 1, places[1])
    store_grid(landings.words, 4 * kind + 2, places[2])
    store_grid(landings.words, 4 * kind + 3, places[3])


@inline
def _well_words(rows: int) -> int:
    return (WIDTH * rows + WORD_BITS - 1) // WORD_BITS


@inline
def append_landed(landings: Landings, rows: int, listed: MoveList, piece: int, flag: int) -> None:
    """By rotation, then x, then y. The grids that were kept had this many rows."""
    count = np.uint64(listed.count)  # an unsigned index needs no test for Python's negative ones
    for rotation in range(4):
        for word in range(_well_words(rows)):
            move = _CENTRED[piece, rotation] + ((word * WORD_BITS // rows) << X_SHIFT) + flag
            landed = landings.words[LANDED, rotation, word]
            while landed:
                listed.moves[count] = move + _PLACE_OF_BIT[rows // TALL_ROWS, lowest_bit(landed)]
                count += np.uint64(1)
                landed &= landed - 1
    listed.count = int(count)


@inline
def mark_spins(landings: Landings, rows: int, listed: MoveList, first: int) -> None:
    """The landings have been listed from place `first` on, so a move is found by counting those before it."""
    for rotation in range(4):
        for word in range(_well_words(rows)):
            landed = landings.words[LANDED, rotation, word]
            spun = landings.words[SPUN, rotation, word] & landed
            while spun:
                bit = spun & -spun
                spun ^= bit
                spin = FULL if landings.words[FULL_IF_SPUN, rotation, word] & bit else MINI
                listed.moves[first + count_bits(landed & (bit - 1))] |= spin << SPIN_SHIFT
            first += count_bits(landed)
