import pytest
from helpers import TSD

from tetris_ai import TetrisAI
from tetris_core.explain.look_ahead import Interest
from tetris_model import BoardData


@pytest.mark.parametrize(
    ("strategy", "rules"), [("dellacherie", "classic"), ("neural", "modern"), ("striker", "modern")]
)
def test_the_greedy_move_is_that_of_depth_one_and_a_minority_of_moves_are_interesting(strategy, rules):
    model = BoardData(rules, seed=2)
    ai = TetrisAI(model, strategy)
    greedy_ai = TetrisAI(model, strategy, 1)
    overruled = interesting = 0
    for _ in range(150):
        decision = ai.decide()
        best = decision.best
        found = decision.look_ahead
        assert found.greedy.step == greedy_ai.decide().best.step
        is_worse = best.score - found.greedy.score > 1e-9
        ends_otherwise = best.moves[-1].after.stack != found.greedy.moves[-1].after.stack
        assert found.overruled == (is_worse and ends_otherwise)
        assert ("changes nothing" in found.text) == (found.greedy is best)
        assert found.overruled or decision.interest != Interest.OVERRULED
        overruled += found.overruled
        interesting += decision.interest is not None
        model.place(best)
    assert overruled > 10
    assert 10 < interesting < 45


@pytest.mark.parametrize(("strategy", "depth"), [("dellacherie", 1), ("random", None)])
def test_nothing_is_claimed_for_a_player_that_did_not_look_ahead(strategy, depth):
    decision = TetrisAI(BoardData(seed=1), strategy, depth).decide()
    assert decision.look_ahead is None
    assert decision.interest != Interest.OVERRULED


@pytest.mark.parametrize(
    ("board", "queue", "interest"),
    [
        (TSD, "TOO", Interest.SPIN),
        ("#########.\n" * 4, "IOO", Interest.PERFECT_CLEAR),
        ("#########.\n" * 5, "IOO", Interest.TETRIS),
        ("####..##..\n" * 16, "TOO", Interest.DANGER),
    ],
)
def test_a_moment_is_named(board, queue, interest):
    model = BoardData.from_text(board, queue, "modern")
    assert TetrisAI(model, {"attack": 1, "holes": -0.1}, 1).decide().interest == interest
