import copy
import pickle
import shutil
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from helpers import ROOT

from tetris_ai import TetrisAI
from tetris_core.errors import InputError, PluginError
from tetris_core.rules import make_rules
from tetris_core.strategy.reading import load_strategy
from tetris_core.system.processes import child_environment
from tetris_lab.gym import as_player
from tetris_model import BoardData

NAME = "tetris_lab.gym:TetrisLab-v0"
DT10 = load_strategy("dt10").weights


def greedy(observation):
    scores = observation["features"] @ list(DT10.values())
    return np.where(observation["action_mask"], scores, -np.inf).argmax(axis=-1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rules", ["research", "classic", "modern"])
def test_check_env(rules):
    env = gymnasium.make(NAME, rules=rules, height=8, render_mode="rgb_array")
    check_env(env.unwrapped)
    env.reset()
    board = env.step(env.unwrapped.action_masks().argmax())[0]["board"]
    picture = env.render()
    assert picture.shape == (128, 160, 3)
    assert ((picture[8::16, 8::16, 1] > 100) == board).all()
    assert (picture[::16] == picture[0, 0]).all()  # the lines of the grid
    assert (picture[:, ::16] == picture[0, 0]).all()


@pytest.mark.parametrize("rules", ["research", "classic", "modern"])
def test_it_is_the_models_game_with_the_features_of_every_action(rules):
    names = ["holes", "lines", "landing_height"]
    env, model = gymnasium.make(NAME, rules=rules, features=names, reward="score"), BoardData(rules, 7)
    observation, _ = env.reset(seed=7)
    layer, ai, rng = (
        80 if rules == "modern" else 40,
        TetrisAI(model, dict.fromkeys(names, 0), 1),
        np.random.default_rng(1),
    )
    while not model.ending:
        actions = {}
        for each in sorted(ai.decide().candidates, key=lambda each: -each.y):
            action = 40 * each.hold + 10 * each.rotation + each.x
            actions[next(at for at in range(action, 999, layer) if at not in actions)] = each
        assert np.flatnonzero(observation["action_mask"]).tolist() == sorted(actions)
        assert all(
            observation["features"][at].tolist() == [each.features[name] for name in names]
            for at, each in actions.items()
        )
        assert (observation["board"] == (model.board > 0)).all()
        assert observation["queue"].tolist() == [model.active.piece, *model.previews]
        action, score = rng.choice(sorted(actions)), model.score
        model.place(actions[action])
        observation, reward, ended, _, _ = env.step(action)
        assert reward == model.score - score
        assert ended == bool(model.ending)


def test_a_masked_action_ends_the_episode_and_a_cap_truncates_it():
    env = gymnasium.make(NAME, max_pieces=1)
    observation, _ = env.reset(seed=1)
    assert env.step(greedy(observation))[2:4] == (False, True)
    env.reset(seed=1)
    _, _, ended, _, info = env.step(9)
    assert ended
    assert info["illegal_action"]


def test_the_vector_environment_plays_the_same_games_and_starts_new_ones():
    many, one = gymnasium.make_vec(NAME, 3, height=5), gymnasium.make(NAME, height=5)
    (batch, _), (single, _), ended = many.reset(seed=10), one.reset(seed=12), False
    while not ended:
        assert batch in many.observation_space
        assert all((batch[name][2] == single[name]).all() for name in single)
        batch, rewards, endings, _, _ = many.step(greedy(batch))
        single, reward, ended, _, _ = one.step(greedy(single))
        assert rewards[2] == reward
        assert endings[2] == ended
    batch, rewards, endings, _, _ = many.step(greedy(batch))
    assert batch["board"][2].sum() == 0
    assert rewards[2] == 0
    assert not endings[2]
    with pytest.raises(InputError, match="3 actions"):
        many.step([0])


def same(first, second):
    return data_equivalence(first, second, exact=True)


def test_action_masks_are_found_as_maskable_ppo_looks_for_them():
    env = gymnasium.make(NAME, rules="modern")
    observation, _ = env.reset(seed=1)
    mask = env.get_wrapper_attr("action_masks")()
    assert mask.dtype == bool
    assert mask.tolist() == (observation["action_mask"] == 1).tolist()
    envs = gymnasium.make_vec(NAME, 2, rules="modern")
    envs.reset(seed=0)
    assert envs.action_masks().shape == (2, len(mask))
    assert envs.action_masks()[1].tolist() == mask.tolist()


def test_reset_mask_and_max_episode_steps_act_as_in_gymnasiums_own_vector():
    def story(mode):
        envs = gymnasium.make_vec(NAME, 3, vectorization_mode=mode, max_episode_steps=4, previews=3)
        observation, _ = envs.reset(seed=5)
        for step in range(5):
            observation, _, _, truncated, info = envs.step(greedy(observation))
            yield truncated.tolist(), info["pieces"].tolist()
            if step == 1:
                mask = np.array([False, True, False])
                observation, info = envs.reset(seed=[None, 9, None], options={"reset_mask": mask})
                yield observation["queue"].tolist(), observation["board"].tolist(), info["_pieces"].tolist()

    ours = list(story("vector_entry_point"))
    assert ours == list(story("sync"))
    assert ours[4] == ([True, False, True], [4, 2, 4])


def test_a_seed_of_none_is_drawn_and_a_bad_reset_mask_is_refused():
    envs = gymnasium.make_vec(NAME, 3, previews=6)
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.reset(options={"reset_mask": np.array([True, False, True])})
    queues = envs.reset(seed=[None, 7, None])[0]["queue"].tolist()
    assert queues == envs.reset(seed=[None, np.int64(7), None])[0]["queue"].tolist()
    assert queues[1] == envs.reset(seed=np.array([6, 7, 8]))[0]["queue"][1].tolist()
    assert queues[0] != queues[2]
    with pytest.raises(InputError, match="3 booleans"):
        envs.reset(options={"reset_mask": np.array([0, 2])})


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize(
    "make", [gymnasium.make, lambda name, **settings: gymnasium.make_vec(name, 2, **settings)]
)
def test_a_copy_plays_on_identically_and_independently(duplicate, make):
    def play_on(env, observation):
        steps = []
        for _ in range(12):
            steps.append(env.step(greedy(observation)))
            observation = steps[-1][0]
        return [*steps, env.reset()]

    env = duplicate(make(NAME, rules="modern", mode="survival", garbage_every=3, max_episode_steps=9))
    observation, _ = env.reset(seed=3)
    observation, *_ = env.step(greedy(observation))
    twin = duplicate(env)
    assert all(map(same, play_on(env, observation), play_on(twin, observation)))


def test_a_vector_has_its_masks_in_the_info_and_features_can_be_switched_off():
    bare, usual = (gymnasium.make_vec(NAME, 3, rules="modern", **each) for each in ({"features": None}, {}))
    bare.reset(seed=1)
    expected, _ = usual.reset(seed=1)
    for _ in range(20):
        actions = greedy(expected)
        expected, *_ = usual.step(actions)
        observation, *_, info = bare.step(actions)
        assert observation in bare.observation_space
        assert data_equivalence(
            observation, {name: expected[name] for name in expected if name != "features"}
        )
        assert np.array_equal(info["action_mask"], expected["action_mask"])
        assert info["_action_mask"].all()


@pytest.mark.parametrize("rules", ["research", "modern"])
@pytest.mark.parametrize("given", [True, False], ids=["its own environment", "that of the game"])
def test_a_policy_as_a_player_sees_and_plays_what_it_does_in_the_environment(rules, given):
    env = gymnasium.make(NAME, rules=rules)
    observation, _ = env.reset(seed=5)
    shown = []
    model = BoardData(rules, 5)
    ai = TetrisAI(
        model, as_player(lambda seen: shown.append(seen) or (greedy(seen), None), env if given else None)
    )
    for _ in range(60):
        model.place(ai.decide().best)
        assert data_equivalence(shown.pop(), observation)
        observation, *_ = env.step(greedy(observation))
    assert model.lines > 15


def test_a_policy_keeps_its_actions_under_other_rules_and_its_scores_are_shown():
    env = gymnasium.make_vec(NAME, 2, features=["holes", "landing_height"])
    choose = as_player(lambda seen: (seen["features"] @ [-4, -1]).reshape(40), env)
    decision = TetrisAI(BoardData("modern", 1), choose).decide()
    usual = TetrisAI(
        BoardData("modern", 1), {"holes": -4, "landing_height": -1}, 1, straight_only=True
    ).decide()
    assert [each.score for each in decision.candidates] == [each.score for each in usual.candidates]
    assert decision.best.cells == usual.best.cells
    with pytest.raises(PluginError, match="a well of 10 × 20, not 10 × 8"):
        TetrisAI(BoardData(make_rules("modern", height=8)), choose).decide()


def test_a_policy_that_takes_a_masked_action_is_told():
    with pytest.raises(PluginError, match=r"chose \[39\], which is no legal action"):
        TetrisAI(BoardData.from_text("", queue="OO", rules="research"), as_player(lambda seen: 39)).decide()


def test_the_value_network_learns_and_then_plays(tmp_path):
    player = shutil.copy(ROOT / "examples" / "players" / "value_network.py", tmp_path)
    with pytest.raises(PluginError, match="train the network first"):
        TetrisAI(BoardData(), player).choose()
    subprocess.run([sys.executable, player, "2500"], check=True, env=child_environment())
    model = BoardData("modern", 1)
    ai = TetrisAI(model, player)
    for _ in range(150):
        model.place(*ai.choose().best)
    assert model.lines >= 45
