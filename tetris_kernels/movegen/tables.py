"""The model's tables, as arrays that are frozen into the kernels."""

import numpy as np

from tetris_core.game import prng
from tetris_core.game.movement import Placement
from tetris_core.rules import SOURCES, scoring
from tetris_core.rules.pieces import ORIENTATIONS, SPAWN_X, WIDTH, Piece
from tetris_kernels.jit.simd import LANES
from tetris_kernels.movegen.encoding import encode

_SLOTS = len(Piece) + 1  # tables are indexed by a piece's number, and 0 is none


AT_ORIGIN = np.zeros((_SLOTS, 4), np.int64)  # the move of each orientation at x = y = 0
SPAWN_COLUMN = np.zeros(_SLOTS, np.int8)

# Every straight drop of a piece, in up to three batches of lanes: its move at y = 0, and for each column,
# how far above the piece's lowest row its cell in that column starts.
DROP_BATCHES = 3
_UNTOUCHED = 64  # so far up that the column cannot be what the piece lands on
DROP_COUNT = np.zeros(_SLOTS, np.int8)
DROPS = np.zeros((_SLOTS, DROP_BATCHES, LANES), np.uint32)
UNDERSIDES = np.full((_SLOTS, DROP_BATCHES, WIDTH, LANES), _UNTOUCHED, np.uint16)


def _fill_piece_tables(piece: Piece) -> None:
    SPAWN_COLUMN[piece] = SPAWN_X[piece]
    drops = []
    for rotation, orientation in enumerate(ORIENTATIONS[piece]):
        AT_ORIGIN[piece, rotation] = encode(Placement(piece, rotation, 0, 0))
        if orientation.twin == rotation:
            drops += [Placement(piece, rotation, x, 0) for x in range(WIDTH + 1 - orientation.width)]
    DROP_COUNT[piece] = len(drops)
    for index in range(DROP_BATCHES * LANES):
        drop = drops[min(index, len(drops) - 1)]
        batch, lane = divmod(index, LANES)
        DROPS[piece, batch, lane] = encode(drop)
        underside = UNDERSIDES[piece, batch, :, lane]
        for x, y in drop.cells:
            underside[x] = min(underside[x], y)


for _piece in Piece:
    _fill_piece_tables(_piece)

_BAGS = range(prng.ALL_PIECES + 1)
NTH_PIECE = np.array([(*prng.bag_pieces(bag), *[0] * 7)[:7] for bag in _BAGS], np.int8)
NEXT_BAG = np.array(
    [[[0] + [prng.next_bag(source, bag, piece) for piece in Piece] for bag in _BAGS] for source in SOURCES],
    np.int8,
)

CLEAR_POINTS = np.array(scoring.CLEAR_POINTS, np.int64)
PERFECT_POINTS = np.array(scoring.PERFECT_POINTS, np.int64)
