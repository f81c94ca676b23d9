"""Wells that are not 10 wide. Each compiles its own kernels, so CI tries few: see COMPILED_WIDTHS."""

import os
import random

import oracle
import pytest
from twins import (
    PLAIN_FEATURES,
    STANDARD_RULES,
    assert_kernels_play_as_the_model,
    assert_reach_is_the_oracles,
    assert_twins_agree,
    random_game,
)

from tetris_ai import TetrisAI
from tetris_core.errors import InputError
from tetris_core.rules import make_rules
from tetris_model import BoardData

COMPILED_WIDTHS = [int(width) for width in os.environ.get("TETRIS_AI_TEST_WIDTHS", "13").split()]


@pytest.mark.parametrize("width", [3, 17])
def test_the_limits(width):
    with pytest.raises(InputError, match="width must be a whole number from 4 to 16"):
        make_rules("research", width=width)


@pytest.mark.parametrize("width", range(4, 17))
def test_the_plain_search_is_the_oracles(width):
    rng = random.Random(width)
    for height in (6, 6, 8, 14):
        model = random_game(rng, "modern", height, width=width)
        assert model.board.shape == (height, width)
        if model.active:
            assert_reach_is_the_oracles(model)
        names = [*oracle.move_features([(0, 0)], []), *oracle.board_features(set(), 4)]
        for move in TetrisAI(model, dict.fromkeys(names, 1), 1, compiled=False).decide().candidates[:3]:
            after, full = oracle.lock(oracle.cells_of(model.stack), move.cells, width)
            expected = oracle.move_features(move.cells, full) | oracle.board_features(after, height, width)
            assert move.features == pytest.approx({name: float(value) for name, value in expected.items()})


@pytest.mark.parametrize("rules", STANDARD_RULES)
@pytest.mark.parametrize("width", COMPILED_WIDTHS)
def test_the_kernels_are_the_plain_searchs_twin(width, rules):
    rng = random.Random(width)
    for number in range(30):
        model = random_game(rng, rules, rng.choice([4, 8, 20, 24]), width=width)
        assert_twins_agree(model, PLAIN_FEATURES, 1, straight_only=number % 4 == 0)
    assert_twins_agree(random_game(rng, rules, 6, width=width), "dt10", 2)
    for mode in ("marathon", "survival", "cheese"):
        assert_kernels_play_as_the_model(
            make_rules(rules, width=width, mode=mode), "dt10", 2, 200, seed=width
        )


def test_one_ai_serves_positions_of_two_widths():
    narrow = BoardData("research", 1, width=COMPILED_WIDTHS[0])
    ai = TetrisAI(BoardData("research", 1), "dt10", 1)
    assert ai.choose(narrow.snapshot()).steps == TetrisAI(narrow, "dt10", 1, compiled=False).choose().steps
    assert ai.choose().steps == TetrisAI(ai.model, "dt10", 1, compiled=False).choose().steps


def test_a_network_says_that_it_needs_ten_columns():
    with pytest.raises(InputError, match="the network of neural needs a well of 10 columns"):
        TetrisAI(BoardData("research", 1, width=COMPILED_WIDTHS[0]), "neural").decide()
