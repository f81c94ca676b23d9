"""Positions under the NES rules, for the tests of its hands and players."""

import oracle
from nes_oracle import FRAMES_PER_ROW, TIMELINES

from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Piece
from tetris_model import BoardData


def random_nes_game(rng, rows=None, **settings):
    """A ragged stack of any height, with any hands at any speed. Its piece has room to spawn."""
    hands = {
        "start_level": rng.choice([18, 18, 19, 19, 29, 39, *FRAMES_PER_ROW]),
        "tap_hz": rng.choice(list(TIMELINES)),
        "reaction_frames": rng.choice([0, 1, 7, 18, 18, 21, 30]),
    }
    rules = make_rules("nes", **hands | settings)
    while True:
        board = oracle.random_board(rng, rows or rng.choice([6, 12, 16, 20]))
        queue = "".join(rng.choice(list(Piece)).name for _ in range(2))
        model = BoardData.from_text(board, queue, rules, rng.randrange(1 << 24))
        if not model.ending:
            return model


def cells_of(placements):
    """Each lock's cells. No two of the placements may fill the same ones."""
    found = [frozenset(at.cells) for at in placements]
    assert len(set(found)) == len(found)
    return set(found)
