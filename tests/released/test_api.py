"""Every name in a release's docs/api.md, used as that page says. Add to this file; never change it."""

import logging

import gymnasium
import numpy as np
import pytest

from tetris_ai import TetrisAI
from tetris_core.errors import IllegalMoveError, InputError, PluginError, SearchCancelledError, TetrisError
from tetris_core.plugins import load_plugin
from tetris_core.rules import make_rules
from tetris_core.strategy import load_strategy
from tetris_game import TetrisGame
from tetris_lab.coach.judging import review_game
from tetris_lab.replay import Recorder, load_replay, save_replay
from tetris_model import BoardData, Shape


def test_the_first_example():
    model = BoardData(rules="classic", seed=42)
    ai = TetrisAI(model, strategy="dellacherie", depth=2)
    while not model.check_game_over() and model.pieces < 1000:
        rotation, x = ai.next_move()
        model.rotate_current(rotation)
        model.move_current(x)
        model.drop_down()
    assert model.lines > 390


def test_a_game_shows_its_state():
    rules = make_rules(
        "modern", height=12, previews=2, mode="survival", source="uniform", half_turns=True, garbage_every=3
    )
    model = BoardData.from_text("####..####", "OTI", rules, 5)
    assert (model.width, model.height, model.seed, model.level) == (10, 12, 5, 1)
    assert (model.board.shape, model.board.dtype) == ((12, 10), np.int8)
    assert model.board[-1].tolist() == [8, 8, 8, 8, 0, 0, 8, 8, 8, 8]
    active = model.active
    assert (active.piece, active.rotation, active.x, active.y) == (Shape.shapeO, 0, 4, 11)
    assert sorted(active.cells) == [(4, 11), (4, 12), (5, 11), (5, 12)]
    assert (model.previews, model.hold) == ((Shape.shapeT, Shape.shapeI), None)
    assert model.drop_down() == 1
    assert (model.lines, model.score, model.attack, model.pieces) == (1, 122, 0, 1)
    assert (model.to_text(), model.ending) == ("....OO....", "")


def test_a_game_is_steered_copied_and_reset():
    model = BoardData(make_rules("modern", half_turns=True), 1, height=20, previews=5, mode="marathon")
    twin = model.copy()
    for key in "hold left right cw ccw half_turn down soft_drop hard_drop".split():
        assert model.press(key)
    assert (model.pieces, twin.pieces, model.hold) == (1, 0, twin.active.piece)
    assert (model.rotate_current(1), model.move_current(0), model.move_current(-1)) == (True, True, False)
    y = model.active.y
    model.advance(1000)
    assert model.active.y == y - 1
    model.reset()
    assert (model.to_text(), model.previews) == ("", twin.previews)


def test_a_script_may_set_up_a_game_by_assignment():
    model = BoardData("modern", seed=1)
    model.board[-1, :9] = 8
    model.lines, model.score, model.hold = 30, 7, Shape.shapeT
    assert (model.to_text(), model.level, model.copy().score) == ("#########.", 4, 7)
    assert {each.piece for each in TetrisAI(model).decide().candidates if each.hold} == {Shape.shapeT}


@pytest.mark.parametrize(
    ("settings", "ending"), [({"rules": "classic"}, "lock out"), ({"rules": "research"}, "no room")]
)
def test_an_ending_says_why(settings, ending):
    model = BoardData(seed=1, **settings)
    while not model.check_game_over():
        model.drop_down()
    assert model.ending == ending
    assert TetrisAI(model).next_move() is None


def test_shapes():
    names = ("None", "I", "O", "T", "S", "Z", "J", "L")
    assert [getattr(Shape, f"shape{name}") for name in names] == list(range(8))
    assert sorted(Shape.get_coords(Shape.shapeT, 0)) == [(0, 0), (1, 0), (1, 1), (2, 0)]


def test_a_decision_and_its_candidates(caplog):
    model = BoardData.from_text("####..####", queue="OT", rules="research", height=10)
    ai = TetrisAI(model, "dt10", 2, straight_only=False, beam=None, threads=1, cache=True)
    with caplog.at_level(logging.DEBUG, "tetris_ai"):
        decision = ai.decide()
    best = decision.best
    assert (best, len(decision.candidates), len(caplog.messages)) == (decision.candidates[0], 9, 1)
    assert (decision.depth, decision.nodes, decision.beam, decision.escaping) == (2, 315, 0, False)
    assert decision.seconds > 0
    assert (best.piece, best.rotation, best.x, best.y, best.spin, best.hold) == (2, 0, 4, 0, 0, False)
    assert (best.lines, best.pruned, list(best.keys)) == (1, False, ["hard_drop"])
    assert sorted(best.cells) == [(4, 0), (4, 1), (5, 0), (5, 1)]
    assert best.features["eroded_cells"] == 2
    assert sum(best.contributions.values()) == pytest.approx(best.score)
    (step,) = best.follow_up
    assert (step.placement.piece, step.hold) == (Shape.shapeT, False)
    assert model.place(best) == 1
    with pytest.raises(IllegalMoveError):
        model.place(best)


def test_death_is_a_contribution():
    model = BoardData.from_text("#.#.#.#.#.\n" * 3, "OO", "classic", height=4)
    dying = [each for each in TetrisAI(model).decide().candidates if "death" in each.contributions]
    assert dying
    assert all(sum(each.contributions.values()) == pytest.approx(each.score) for each in dying)


def test_deepening_and_cancelling():
    ai = TetrisAI(BoardData("modern", seed=1), "dt10", 4, beam=5, threads=2)
    decisions = list(ai.deepen(seconds=600, nodes=10**9))
    assert [(each.depth, each.final) for each in decisions] == [(2, False), (3, False), (4, True)]
    assert (decisions[-1].beam, decisions[-1].candidates[-1].pruned) == (5, True)
    ai.cancel()
    with pytest.raises(SearchCancelledError):
        ai.decide()
    ai.resume()
    assert ai.decide().best


def test_strategies_and_plugins(tmp_path):
    load_strategy("dt10").with_weights(holes=-1).save(tmp_path / "mine.toml")
    (tmp_path / "own.py").write_text("def cells(board):\n    return board.sum()")
    assert load_plugin(tmp_path / "own.py") == ["cells"]

    def broken(board):
        raise KeyError

    model = BoardData(seed=1)
    assert "hole_depth" in TetrisAI(model, tmp_path / "mine.toml").decide().best.features
    assert TetrisAI(model, {"cells": 1}, 1).decide().best.features == {"cells": 4}
    with pytest.raises(PluginError):
        TetrisAI(model, {broken: 1}).decide()
    with pytest.raises(InputError):
        load_strategy("no such strategy")


def test_errors():
    assert issubclass(TetrisError, ValueError)
    for error in (InputError, IllegalMoveError, PluginError, SearchCancelledError):
        assert issubclass(error, TetrisError)


def test_replays_and_reviews(tmp_path):
    model = BoardData("modern", seed=1)
    recorder = Recorder(model)
    model.drop_down()
    save_replay(recorder.replay("me"), tmp_path / "first.replay")
    replay = load_replay(tmp_path / "first.replay")
    assert replay.game_at(len(replay.moves)).to_text() == model.to_text()
    assert len(review_game(replay, "dt10", depth=2).to_json()["moves"]) == 1


def test_the_window(qtbot):
    window = TetrisGame(rules="classic", seed=3, height=12)
    qtbot.addWidget(window)
    window.show()
    window.ai_toggle.setChecked(True)
    qtbot.waitUntil(lambda: window.model.pieces > 0, timeout=120_000)
    assert (window.model.height, window.model.seed, window.ai_toggle.isCheckable()) == (12, 3, True)
    assert window.close()


def test_the_environments():
    settings = {"rules": "modern", "height": 10, "previews": 2, "mode": "survival", "source": "bag"}
    settings |= {"half_turns": False, "garbage_every": 4, "features": ["holes"], "reward": "score"}
    env = gymnasium.make("tetris_lab.gym:TetrisLab-v0", max_pieces=1, render_mode="rgb_array", **settings)
    observation, _ = env.reset(seed=1)
    assert set(observation) == {"board", "queue", "hold", "action_mask", "features"}
    assert observation["queue"][0] == BoardData("modern", seed=1).active.piece
    _, reward, terminated, truncated, info = env.step(observation["action_mask"].argmax())
    assert (reward, terminated, truncated, info["illegal_action"]) == (18, False, True, False)
    assert (env.unwrapped.feature_names, env.render().ndim) == (("holes",), 3)
    observations, _ = gymnasium.make_vec("tetris_lab.gym:TetrisLab-v0", 3).reset(seed=1)
    assert observations["features"].shape == (3, 40, 9)
