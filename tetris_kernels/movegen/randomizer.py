"""A randomiser as tables, by bag."""

from typing import Any

import numpy as np

from tetris_core.rules.pieces import Piece
from tetris_core.rules.randomizers import ALL_PIECES, MAX_TICKETS
from tetris_kernels.jit.structs import Record, array

BAGS = ALL_PIECES + 1


class RandomizerTables(Record):
    piece_counts: Any = array(np.int8, BAGS)  # how many different pieces can come next
    pieces: Any = array(np.int8, BAGS, len(Piece))  # those pieces
    weights: Any = array(np.int8, BAGS, len(Piece))  # in the same order
    ticket_counts: Any = array(np.int8, BAGS)  # the sum of the weights
    tickets: Any = array(np.int8, BAGS, MAX_TICKETS)  # each piece as often as its weight
    next_bags: Any = array(np.int8, BAGS, len(Piece) + 1)  # by the piece that is drawn
