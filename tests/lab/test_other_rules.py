"""The lab at other widths, and under a rule set of one's own. The plain search is the reference."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from distributed import LocalCluster
from helpers import ROOT

from tetris_ai import TetrisAI
from tetris_core.game.placements import resting_places
from tetris_core.game.prng import game_seed
from tetris_core.game.step import stack_after
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import parse_queue
from tetris_core.rules.rule_sets import RULE_SETS
from tetris_lab.coach.goals import goals_offered
from tetris_lab.measure.cluster_worker import adopt_setup, client_setup
from tetris_lab.replay import load_replay
from tetris_model import BoardData

GYM = "tetris_lab.gym:TetrisLab-v0"
PIECES = 30
QUICK = ("--depth", 1, "--max-pieces", PIECES)
# As wide as test_own_rule_set.py compiles it.
ARCADE = ("--plugin", ROOT / "examples" / "my_rules.py", "--rules", "arcade", "--width", 16)
widths = pytest.mark.parametrize("width", [6, 13])


def plain_game(rules, seed, strategy="dellacherie"):
    model = BoardData(rules, seed)
    ai = TetrisAI(model, strategy, 1, compiled=False)
    while model.pieces < PIECES and not model.ending and (best := ai.decide().best):
        model.place(best)
    return model


def plain_scores(rules, strategy="dellacherie"):
    return [plain_game(rules, game_seed(0, game), strategy).score for game in range(2)]


@widths
@pytest.mark.parametrize("name", ["research", "modern"])
def test_bench_plays_as_the_plain_search_does(name, width, lab):
    summary = lab.json("bench", "--rules", name, "--width", width, "--games", 2, *QUICK)
    assert summary["width"] == width
    assert summary["per_game"]["score"] == plain_scores(make_rules(name, width=width))


def test_compare_and_sweep_take_the_width(lab):
    rules = make_rules("research", width=6)
    flags = ("--width", 6, "--games", 2, *QUICK)
    _, lee = lab.json("compare", "dt10", "lee", *flags)["results"]
    assert lee["per_game"]["score"] == plain_scores(rules, "lee")
    point, _ = lab.json("sweep", "holes", "--from", -4, "--to", -3, *flags)["points"]
    assert point["per_game"]["score"] == plain_scores(rules)


def test_a_worker_in_another_process_plays_the_width_and_the_rule_set(lab):
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        bench = ("bench", "--games", 2, *QUICK, "--scheduler", cluster.scheduler_address)
        narrow = lab.json(*bench, "--width", 6)
        own = lab.json(*bench, *ARCADE)
    assert narrow["per_game"]["score"] == plain_scores(make_rules("research", width=6))
    assert own["per_game"]["score"] == plain_scores(make_rules("arcade", width=16))


def test_a_worker_that_has_other_values_under_the_name_is_refused(monkeypatch):
    setup = client_setup(make_rules("classic"))
    monkeypatch.setitem(RULE_SETS, "classic", replace(RULE_SETS["classic"], has_hold=True))
    assert adopt_setup(setup) == "RULE_SETS['classic']"


@widths
def test_analyze_ranks_as_the_plain_search_does(width, lab):
    row = "#" * (width - 2) + ".."
    Path("board.txt").write_text(f"{row}\n{row}\n")
    analyze = ("analyze", "board.txt", "--queue", "OT", "--width", width)
    result = lab.json(*analyze)
    assert result["width"] == width
    assert result == lab.json(*analyze, "--plain")
    assert "#" * (width - 2) + "@@" in lab.text(*analyze)


@widths
def test_perft_counts_as_the_plain_search_does(width, lab):
    seen = BoardData("modern", width=width, height=24).snapshot()

    def stacks_after(stack, piece):
        places = {at.bits: at for at in resting_places(stack, seen.spawned(piece), seen.rules)}
        return [stack_after(stack, at, seen.rules) for at in places.values()]

    stacks = [0]
    for piece in parse_queue("ITS" if width == 6 else "IT"):
        stacks = [after for stack in stacks for after in stacks_after(stack, piece)]
    assert lab.json("perft", "ITS" if width == 6 else "IT", "--width", width)["count"] == len(stacks)


@widths
@pytest.mark.parametrize(
    ("mode", "goal"), [("marathon", "textbook"), ("dig", "textbook"), ("sprint", "sprint")]
)
def test_a_game_is_played_and_then_reviewed_by_a_weighted_judge(width, mode, goal, lab):
    rules = make_rules("modern", width=width, mode=mode, sprint_lines=4)
    lab.text("play", "--rules", "modern", "--width", width, "--mode", mode, "--sprint-lines", 4, *QUICK)
    replay = load_replay("game.replay")
    assert replay.game_at(len(replay.moves)).cells == plain_game(rules, 0).cells
    review = lab.json("review", "game.replay")
    assert review["goal"] == goal
    assert review["width"] == width
    assert goals_offered(rules)[0].name == goal
    assert lab.json("review", "game.replay", "--depth", 1)["grades"]["best"] == len(replay.moves)


def test_a_rule_set_of_ones_own_is_played_and_reviewed(lab):
    played = lab.json("play", *ARCADE, *QUICK)
    assert played["score"] == plain_game(make_rules("arcade", width=16), 0).score
    assert lab.json("review", "game.replay", "--depth", 1)["grades"]["best"] == PIECES


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("bench --width 6 --strategy neural", "the network of neural needs a well of 10"),
        ("bench --width 6 --estimate", "--estimate needs a well of 10"),
        ("bench --width 6 --bot none", "the bot protocol needs a well of 10"),
        ("bench --width 17", "width"),
        ("analyze game.replay --strategy neural", "the network of neural needs a well of 10"),
        ("review game.replay --goal survive", "the network of neural needs a well of 10"),
        ("pc game.replay", "needs a well of 10"),
        ("convert game.replay --to fumen", "10 columns"),
        ("perft T --rules research", "which research rules lack"),
    ],
)
def test_what_cannot_play_the_rules_says_so(command, cause, lab):
    lab.text("play", "--rules", "modern", "--width", 6, *QUICK)
    assert cause in lab.error(*command.split())


def test_a_checkpoint_resumes_only_at_its_own_width(lab):
    tune = ("tune", "--population", 4, "--generations", 1, "--games", 1, "--final-games", 2, *QUICK)
    tune += ("--checkpoint", "run.json")
    assert lab.json(*tune, "--width", 6)["fresh"]["width"] == 6
    assert "width is 6, not 10" in lab.error(*tune)
    saved = json.loads(Path("run.json").read_text())
    del saved["run"]["width"]
    Path("run.json").write_text(json.dumps(saved))
    assert "width is 10, not 6" in lab.error(*tune, "--width", 6)


@widths
def test_gymnasium_plays_the_models_game(width):
    rules = make_rules("research", width=width)
    model = BoardData(rules, seed=1)
    ai = TetrisAI(model, "dellacherie", 1, compiled=False)
    env = gymnasium.make(GYM, width=width).unwrapped
    envs = gymnasium.make_vec(GYM, 2, width=width)
    env.reset(seed=1)
    envs.reset(seed=[1, 1])
    for _ in range(15):
        best = ai.decide().best
        model.place(best)
        action = best.rotation * width + best.x
        env = pickle.loads(pickle.dumps(env))
        observation, *_ = env.step(action)
        observations, *_ = envs.step([action, action])
        assert np.array_equal(observation["board"], model.board > 0)
        assert np.array_equal(observations["board"][1], model.board > 0)
    assert observation in env.observation_space
    assert model.lines > 0
