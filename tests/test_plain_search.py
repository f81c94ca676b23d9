"""The plain search of tetris_ai.py, held to its compiled twin and to the oracle."""

import random
import subprocess
import sys
import threading

import oracle
import pytest
from helpers import ROOT, SPIN_BOARDS
from twins import PLAIN_FEATURES, TWIN_RULES, assert_twins_agree, random_game

from tetris_ai import TetrisAI
from tetris_core.errors import InputError, PluginError, SearchCancelledError
from tetris_core.strategy.catalogue import Feature
from tetris_core.strategy.features import FEATURES
from tetris_core.strategy.reading import bundled_strategies, load_strategy
from tetris_core.strategy.value import Strategy
from tetris_model import BoardData

WEIGHTED = [
    name
    for name in bundled_strategies()
    if all(FEATURES[each].is_plain for each in load_strategy(name).weights)
]


@pytest.mark.parametrize("rules", TWIN_RULES)
def test_every_feature_and_placement_is_the_kernels(rules):
    rng, seen = random.Random(1), set()
    for board in [*SPIN_BOARDS * 4, *[None] * 60]:
        model = random_game(rng, rules, rng.choice([8, 20, 24]) if board else rng.choice([4, 8, 20]), board)
        for candidate in assert_twins_agree(model, PLAIN_FEATURES, 1).candidates:
            seen |= {name for name, value in candidate.features.items() if value}
    assert rules != "modern" or seen == set(PLAIN_FEATURES)


@pytest.mark.parametrize("strategy", WEIGHTED)
@pytest.mark.parametrize("rules", TWIN_RULES)
def test_two_piece_rankings_are_the_kernels(strategy, rules):
    rng = random.Random(f"{strategy} {rules}")
    for _ in range(1 if rules in ("modern", "tetrio", "nes") else 3):
        assert_twins_agree(random_game(rng, rules, rng.choice([5, 6, 10])), strategy, 2)


@pytest.mark.parametrize(
    ("rules", "previews"), [("research", 0), ("classic", 0), ("modern", 0), ("modern", 1), ("nes", 0)]
)
def test_unseen_pieces_are_averaged_as_in_the_kernels(rules, previews):
    rng = random.Random(previews)
    for _ in range(2):
        model = random_game(rng, rules, 5, previews=previews, source="bag")
        assert_twins_agree(model, "dt10", 2)


@pytest.mark.parametrize("rules", TWIN_RULES)
def test_straight_drops_are_the_kernels(rules):
    rng = random.Random(2)
    for number in range(60):
        model = random_game(rng, rules, rng.choice([4, 6, 12]))
        depth = 2 if number < (2 if rules == "nes" else 5) else 1
        assert_twins_agree(model, "dellacherie", depth, straight_only=True)
        assert (
            TetrisAI(model, depth=depth, compiled=False).next_move()
            == TetrisAI(model, depth=depth, compiled=True).next_move()
        )


def test_escape_and_drift_are_the_kernels():
    strategy = Strategy("careless", {"lines": 1, "bumpiness": -0.3}, escape=True, drift=True)
    model = BoardData.from_text("\n".join(["#.#####.#."] + ["######.##."] * 14), "SO", "research")
    model.lines, model.state.hole_streak = 35, 3
    decision = assert_twins_agree(model, strategy, 2)
    assert decision.escaping
    assert {term.name: term.weight for term in decision.best.terms}["holes"] == -0.3


def test_the_ranking_is_the_oracles_ties_included():
    rng = random.Random(3)
    for _ in range(20):
        model = BoardData.from_text(oracle.random_board(rng, 6), "", "research", rng.randrange(99), height=6)
        weights = load_strategy(rng.choice(["dellacherie", "lee", "steady"])).weights
        expected = oracle.ranked_plans(
            oracle.cells_of(model.stack), model.state.queue, weights, model.rules, 1
        )
        candidates = TetrisAI(model, weights, 1, compiled=False).decide().candidates
        assert [each.placement for each in candidates] == [drop for _, drop in expected]


def test_a_feature_of_your_own_is_shown_the_same_array():
    def top_left_corner(board):
        return board[:3, :4].sum() + board.shape[0]

    def broken(board):
        return board[99, 0]

    model = BoardData.from_text("#..##.##.#\n#.#####.##", "SO", "research", height=5)
    assert_twins_agree(model, {top_left_corner: -1, "holes": -1}, 1)
    with pytest.raises(PluginError, match="the feature broken raised IndexError"):
        TetrisAI(model, {broken: 1}, compiled=False).decide()


@pytest.mark.parametrize(
    ("strategy", "depth", "message"),
    [
        ("dt10", 3, "1 or 2 pieces ahead, not 3"),
        ("attacker", None, "not 7"),
        ("neural", 1, "cannot run the network"),
    ],
)
def test_it_says_what_it_cannot_do(strategy, depth, message):
    with pytest.raises(InputError, match=message):
        TetrisAI(BoardData(), strategy, depth, compiled=False)


def test_a_new_feature_that_forgets_to_return_is_named(monkeypatch):
    monkeypatch.setitem(FEATURES, "mine", Feature("mine", "", lambda board: None))
    with pytest.raises(PluginError, match="the feature mine returned None"):
        TetrisAI(BoardData(), {"mine": 1}, compiled=False).decide()


def test_it_can_be_cancelled_in_mid_search():
    def cancels(board):
        other_thread = threading.Thread(target=ai.cancel)
        other_thread.start()
        other_thread.join()
        return 0

    ai = TetrisAI(BoardData(seed=1), {cancels: 1}, compiled=False)
    with pytest.raises(SearchCancelledError):
        ai.decide()
    ai.resume()
    ai.strategy = load_strategy("lee")
    assert ai.decide().best


def run(code):
    code = f"from tetris_ai import TetrisAI; from tetris_model import BoardData; {code}"
    return subprocess.run(
        [sys.executable, "-c", f"import sys; {code}"], cwd=ROOT, capture_output=True, text=True
    )


def test_it_never_loads_the_compiler():
    printed = run("print(TetrisAI(BoardData(seed=1), compiled=False).next_move(), 'llvmlite' in sys.modules)")
    assert printed.stdout == f"{TetrisAI(BoardData(seed=1)).next_move()} False\n"


def test_without_numba_it_is_the_default_and_the_rest_says_why():
    hide = "sys.modules['numba'] = None"
    printed = run(f"{hide}; print(TetrisAI(BoardData(seed=1)).next_move()); TetrisAI(BoardData(), 'neural')")
    assert printed.stdout == f"{TetrisAI(BoardData(seed=1)).next_move()}\n"
    assert "numba, which is not installed" in printed.stderr
