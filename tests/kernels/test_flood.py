"""The compiled flood against the plain one, which tests/test_ai.py holds to a search key by key."""

import random
from collections import Counter

import pytest

from tetris_core.game.bitboard import STRIDE
from tetris_core.game.movement import Placement, landing, with_spin
from tetris_core.game.placements import resting_places, turn_slide_drops
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import ORIENTATIONS, STANDARD_WIDTH, Piece
from tetris_core.rules.spins import Spin
from tetris_core.strategy.reading import load_strategy
from tetris_kernels.host.workspace import SearchSetup, Workspace
from tetris_kernels.movegen.encoding import decode
from tetris_kernels.movegen.flood import LOW_STACK, OPEN_SKY
from tetris_kernels.search.root import open_root
from tetris_model import BoardData

BOARDS = 12


@pytest.fixture(scope="module")
def compiled_places():
    workspace = Workspace()
    strategy = load_strategy("lee")
    empty = BoardData("modern", seed=1).snapshot()

    def list_places(stack, start, rules, instant_gravity=False, straight=False):
        workspace.configure(SearchSetup(rules, strategy, 1, straight, instant_gravity=instant_gravity))
        workspace.load(empty._replace(stack=stack, active=start, hold_spent=True), 0, False)
        count = workspace.run(open_root, 0, 0)
        moves = workspace.search.plies[0]["legal"]["moves"][:count].tolist()
        return [decode(move).placement for move in moves]

    return list_places


def random_stack(rng, top):
    """Often sparse enough for a piece to be steered far under the top."""
    columns = [rng.getrandbits(top) for _ in range(STANDARD_WIDTH)]
    for _ in range(rng.randrange(3)):
        columns = [column & rng.getrandbits(top) for column in columns]
    columns[rng.randrange(STANDARD_WIDTH)] |= 1 << (top - 1)
    return sum(column << (STRIDE * x) for x, column in enumerate(columns))


def in_order(places):
    return sorted(places, key=lambda at: (at.rotation, at.x, at.y))


@pytest.mark.parametrize("half_turns", [False, True])
def test_low_and_tall_grids_find_the_same_where_one_gives_way_to_the_other(compiled_places, half_turns):
    rng = random.Random(half_turns)
    rules = make_rules("modern", height=24, half_turns=half_turns)
    spins = Counter()
    for top in [4, 9, *range(LOW_STACK - 1, LOW_STACK + 3)] * BOARDS:
        stack = random_stack(rng, top)
        for piece in Piece:
            high = Placement(piece, 0, 3, top + OPEN_SKY)
            expected = in_order(resting_places(stack, high, rules))
            assert compiled_places(stack, high, rules) == expected
            assert compiled_places(stack, high._replace(y=high.y - 1), rules) == expected
            spins.update(at.spin for at in expected)
    assert min(spins[spin] for spin in Spin) > 10


@pytest.mark.parametrize("straight", [False, True])
@pytest.mark.parametrize("instant_gravity", [False, True])
def test_a_piece_can_start_anywhere(compiled_places, straight, instant_gravity):
    rng = random.Random(straight + 2 * instant_gravity)
    rules = make_rules("modern", height=24, half_turns=True)
    find = turn_slide_drops if straight else resting_places
    for piece in [*Piece, Piece.T, Piece.T] * 2 * BOARDS:
        top = rng.choice([6, 20, 30])
        rotation = rng.randrange(4)
        x = rng.randint(0, STANDARD_WIDTH - ORIENTATIONS[piece][rotation].width)
        start = Placement(piece, rotation, x, rng.randrange(min(top, 28)))
        stack = random_stack(rng, top) & ~start.bits
        if instant_gravity:
            start = landing(stack, start)
        if piece is Piece.T and rng.random() < 0.5:
            start = with_spin(stack, start, rules, by_full_kick=rng.randrange(5) == 4)
        expected = in_order(find(stack, start, rules, instant_gravity))
        assert in_order(compiled_places(stack, start, rules, instant_gravity, straight)) == expected
