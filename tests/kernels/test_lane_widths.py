"""Low boards are scored in narrow lanes and high ones in wide lanes. Both must agree with the slow way."""

import random

import oracle
import pytest
from helpers import TSD

from tetris_ai import TetrisAI
from tetris_kernels.feature_table import TABLE
from tetris_kernels.jit.bits import NARROW_ROWS
from tetris_model import BoardData

BASE = "#.########\n#..#######\n#.########"
TST = "##........\n#.........\n" + BASE
SETUPS = [feature.name for feature in TABLE if feature.needs_setups and feature.common]
CLASSIC = [*oracle.move_features([(0, 0)], []), *oracle.board_features(set(), 4)]


def board_of_height(rng, rows):
    """A random top on rows that each lack one cell, so that wells run deep and lines clear."""
    top = oracle.random_board(rng, 5).split()
    shaft = rng.randrange(10)
    gaps = [shaft if rng.random() < 0.8 else rng.randrange(10) for _ in range(rows - len(top))]
    return "\n".join(top + ["#" * gap + "." + "#" * (9 - gap) for gap in gaps])


def test_the_classic_features_on_either_side_of_the_change():
    rng = random.Random(1)
    highest_rows = set()
    for rows in range(NARROW_ROWS - 4, NARROW_ROWS + 3):
        for height in (NARROW_ROWS + 2, 24):
            model = BoardData.from_text(
                board_of_height(rng, rows), "", "research", rng.randrange(99), height=height
            )
            before = oracle.cells_of(model.stack)
            for candidate in TetrisAI(model, dict.fromkeys(CLASSIC, 1), 1).decide().candidates:
                after, full = oracle.lock(before, candidate.cells)
                expected = oracle.move_features(candidate.cells, full) | oracle.board_features(after, height)
                assert candidate.features == pytest.approx(expected)
                highest_rows.add(max(y + 1 for _, y in before | set(candidate.cells)))
    assert highest_rows >= set(range(NARROW_ROWS - 2, NARROW_ROWS + 3))


@pytest.mark.parametrize("shape", [TSD, TST, BASE, "#...######\n##.#######"])
def test_the_set_ups_on_either_side_of_the_change(shape):
    rng = random.Random(2)
    found = set()
    for rows in range(NARROW_ROWS - 2, NARROW_ROWS + 2):
        lines = shape.split() + [".#########"] * (rows - len(shape.split()))
        text = "\n".join(line[::-1] if rows % 2 else line for line in lines)
        model = BoardData.from_text(text, rng.choice("ISZ"), "research")
        compiled, plain = (
            {
                each.step: each.features
                for each in TetrisAI(model, dict.fromkeys(SETUPS, 1), 1, compiled=way).decide().candidates
            }
            for way in (True, False)
        )
        assert compiled == plain
        found |= {name for features in compiled.values() for name, value in features.items() if value}
    assert found - {"tetris_rows"}


def test_pooled_replies_score_as_in_the_plain_search():
    """Near this height, the replies to some first moves are pooled, and those to others are not."""
    rng = random.Random(3)
    for rows, queue in ((7, "ST"), (9, "IZ"), (10, "TO"), (11, "OL")):
        model = BoardData.from_text(board_of_height(rng, rows), queue, "research")
        compiled, plain = (
            {each.step: each.score for each in TetrisAI(model, "dt20", 2, compiled=way).decide().candidates}
            for way in (True, False)
        )
        assert compiled == pytest.approx(plain)
