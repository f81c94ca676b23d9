import pytest

from tetris_ai import TetrisAI
from tetris_core.game.prng import game_seed
from tetris_core.rules import make_rules
from tetris_core.rules.garbage import Refill
from tetris_core.rules.modes import MODES
from tetris_core.strategy.reading import load_strategy
from tetris_core.strategy.value import Strategy
from tetris_kernels.games.game import DEAD, GOAL_MET
from tetris_kernels.host.kernel_game import KernelGame
from tetris_lab.measure.spec import BenchSpec, Task
from tetris_model import BoardData
from tetris_play.agents.config import AgentConfig, make_player


def assert_same_game(model, strategy, depth, pieces):
    runner = KernelGame()
    ai = TetrisAI(model, strategy, depth)
    runner.begin(model, AgentConfig(strategy, depth).search_settings)
    for step in runner.play_more(pieces):
        assert ai.decide().best.step == step
        model.place(*step)
    game = runner.game
    assert game.lines == model.lines
    assert game.pieces == model.pieces
    assert game.score == model.score
    assert game.attack == model.attack
    if model.pieces < pieces:
        assert model.check_game_over()
        assert game.status == (GOAL_MET if model.ending == "finished" else DEAD)


@pytest.mark.parametrize("rules", ["research", "classic", "modern"])
@pytest.mark.parametrize("mode", MODES)
def test_the_kernels_play_the_game_that_the_model_plays(rules, mode):
    model = BoardData(
        make_rules(rules, mode=mode, height=12, garbage_every=3, cheese_rows=25), seed=2**64 - len(mode)
    )
    assert_same_game(model, load_strategy("dt10"), 2, 150)


@pytest.mark.parametrize("seed", range(12))
def test_they_agree_on_low_wells_typed_queues_and_the_options(seed):
    rules = make_rules(
        ["modern", "classic", "research"][seed % 3], height=[4, 20][seed % 2], previews=seed % 4
    )
    strategy = Strategy("sloppy", {"lines": 3, "holes": -0.1, "landing_height": -1}, escape=True, drift=True)
    assert_same_game(
        BoardData.from_text("####..####\n####..####", "OIIIIOSZSZ", rules, seed), strategy, 1, 200
    )


def test_they_agree_on_a_whole_cheese_race_with_given_holes():
    state = BoardData(make_rules("modern", mode="cheese", cheese_rows=40), seed=3).state
    model = BoardData.from_state(state.copy(given_holes=(4, 4, 0, 9), given_refill=Refill(7, 6)))
    assert_same_game(model, load_strategy("dt10"), 2, 400)
    assert model.ending == "finished"


def test_they_agree_as_gravity_becomes_instant():
    model = BoardData("modern", seed=1)
    model.lines, model.clocked = 170, True
    assert_same_game(model, load_strategy("dellacherie"), 2, 200)
    assert model.level > 22


@pytest.mark.parametrize("mode", ["marathon", "dig", "survival", "sz"])
def test_each_game_of_a_series_is_the_models_game_of_that_seed(mode):
    match = BenchSpec(
        make_rules("modern", mode=mode, height=12), make_player("lee", 1), seed=7, max_pieces=60
    )
    for number, outcome in enumerate(Task(match, 0, 3).play_in(KernelGame())):
        model = BoardData(match.rules, game_seed(7, number))
        ai = TetrisAI(model, "lee", 1)
        while not model.check_game_over() and model.pieces < 60:
            model.place(ai.decide().best)
        assert outcome[:4].tolist() == [model.lines, model.pieces, model.score, model.attack]
