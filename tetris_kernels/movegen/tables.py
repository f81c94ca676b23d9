"""The pieces' tables, as arrays that are frozen into the kernels."""

import numpy as np

from tetris_core.game.movement import Placement
from tetris_core.rules.pieces import ORIENTATIONS, Piece
from tetris_core.rules.rotation import ANTICLOCKWISE
from tetris_kernels.jit.simd import LANES
from tetris_kernels.movegen.constants import ROTATION, WIDTH
from tetris_kernels.movegen.encoding import encode

_SLOTS = len(Piece) + 1  # tables are indexed by a piece's number, and 0 is none


AT_ORIGIN = np.zeros((_SLOTS, 4), np.int64)  # the move of each orientation at x = y = 0
SPAWN_MOVE = np.zeros(_SLOTS, np.int64)  # at y = 0
SPAWN_ROW = np.zeros(_SLOTS, np.int8)  # counted from the first row above the well
TURNED_ANTICLOCKWISE = np.zeros((_SLOTS, 4), np.int64)

# Every straight drop of a piece, in batches of lanes: its move at y = 0, and for each column,
# how far above the piece's lowest row its cell in that column starts.
MOST_DROPS = 4 * WIDTH - 6  # of a T, a J or an L
DROP_BATCHES = (MOST_DROPS + LANES - 1) // LANES
_UNTOUCHED = 64  # so far up that the column cannot be what the piece lands on
DROP_COUNT = np.zeros(_SLOTS, np.int8)
DROPS = np.zeros((_SLOTS, DROP_BATCHES, LANES), np.uint32)
UNDERSIDES = np.full((_SLOTS, DROP_BATCHES, WIDTH, LANES), _UNTOUCHED, np.uint16)


def _fill_piece_tables(piece: Piece) -> None:
    rotation, x, SPAWN_ROW[piece] = ROTATION.spawn_place(piece, WIDTH, 0)
    SPAWN_MOVE[piece] = encode(Placement(piece, rotation, x, 0))
    for rotation in ROTATION.rotations[piece]:
        TURNED_ANTICLOCKWISE[piece, rotation] = ROTATION.turns[piece, rotation, ANTICLOCKWISE].rotation
    drops = []
    for rotation, orientation in enumerate(ORIENTATIONS[piece]):
        AT_ORIGIN[piece, rotation] = encode(Placement(piece, rotation, 0, 0))
        if rotation in ROTATION.distinct_rotations(piece):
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

LOWEST_SPAWN_ROW = int(SPAWN_ROW.min())  # never above 0, which is that of no piece
