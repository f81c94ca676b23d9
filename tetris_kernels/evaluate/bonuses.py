"""The rules that are tables: the randomiser, what a clear is worth, and how garbage rises.

host/loading.py fills them from the rule set.
"""

from typing import Any

import numpy as np

from tetris_core.rules.pieces import Piece
from tetris_core.rules.randomizers import ALL_PIECES, MAX_TICKETS
from tetris_kernels.jit.decorators import inline
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.constants import LONGEST_BACK_TO_BACK, LONGEST_COMBO

BAGS = ALL_PIECES + 1
_KINDS_OF_CLEAR = (2, 3, 5)  # whether it is perfect, its spin, and its lines


class RandomizerTables(Record):
    piece_counts: Any = array(np.int8, BAGS)  # how many different pieces can come next
    pieces: Any = array(np.int8, BAGS, len(Piece))  # those pieces
    weights: Any = array(np.int8, BAGS, len(Piece))  # in the same order
    ticket_counts: Any = array(np.int8, BAGS)  # the sum of the weights
    tickets: Any = array(np.int8, BAGS, MAX_TICKETS)  # each piece as often as its weight
    next_bags: Any = array(np.int8, BAGS, len(Piece) + 1)  # by the piece that is drawn


class Bonuses(Record):
    counted: bool  # whether the rules have combos, back to back and perfect clears
    attacks: Any = array(np.int16, *_KINDS_OF_CLEAR, LONGEST_BACK_TO_BACK + 1, LONGEST_COMBO + 1)
    points: Any = array(np.int64, *_KINDS_OF_CLEAR, 2)  # at level 1 with no combo, by back to back
    combo_points: int
    hard_drop_points: int
    most_rising: int
    rises_in_combos: bool
    ends_when_dug: bool
    refill_rows: int  # 0 if it is no cheese race
    refill_after_clear: int


@inline
def attack_sent(bonuses: Bonuses, lines: int, spin: int, combo: int, back_to_back: int, perfect: bool) -> int:
    """For a move that clears lines. The counts are those of a `Clear`."""
    return bonuses.attacks[int(perfect), spin, lines, back_to_back, min(combo, LONGEST_COMBO)]
