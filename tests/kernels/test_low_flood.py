"""The fast flood against the general one, which tests/test_ai.py holds to a search key by key."""

import random
from collections import Counter

import pytest

from tetris_core.game.movement import Placement
from tetris_core.game.pieces import SPAWN_X, WIDTH, Piece
from tetris_core.game.scoring import Spin
from tetris_core.rules import make_rules
from tetris_core.strategy.reading import load_strategy
from tetris_kernels.host.workspace import Setup, Workspace
from tetris_kernels.movegen.encoding import decode, encode
from tetris_kernels.movegen.low_flood import LOW_STACK, OPEN_SKY
from tetris_kernels.search.root import open_root

BOARDS = 150


@pytest.fixture(scope="module")
def listed():
    workspace = Workspace()
    workspace.configure(Setup(make_rules("modern", height=24), load_strategy("lee"), 1))
    root = workspace.search.plies[0]
    root["position"]["columns"][WIDTH:] = 0xFFFFFFFF

    def list_moves(columns, piece, y):
        root["position"]["columns"][:WIDTH] = columns
        root["position"]["queue"] = piece
        root["position"]["start"] = encode(Placement(piece, 0, SPAWN_X[piece], y))
        count = workspace.run(open_root, 0, 0)
        return root["legal"]["moves"][:count].tolist()

    return list_moves


def random_columns(rng, top):
    """Sparse enough for a piece to be steered far under the top."""
    columns = [rng.getrandbits(top) for _ in range(WIDTH)]
    for _ in range(rng.randrange(3)):
        columns = [column & rng.getrandbits(top) for column in columns]
    columns[rng.randrange(WIDTH)] |= 1 << (top - 1)
    return columns


@pytest.mark.parametrize("top", [3, 5, 9, LOW_STACK - 1, LOW_STACK, LOW_STACK + 1, LOW_STACK + 2])
def test_both_floods_list_the_same_moves_in_the_same_order(listed, top):
    rng = random.Random(top)
    spins = Counter()
    for _ in range(BOARDS):
        columns = random_columns(rng, top)
        for piece in Piece:
            fast = listed(columns, piece, top + OPEN_SKY)
            assert fast == listed(columns, piece, top + OPEN_SKY - 1), (columns, piece)
            spins.update(decode(move).placement.spin for move in fast if piece is Piece.T)
    assert spins[Spin.MINI] and spins[Spin.FULL]
