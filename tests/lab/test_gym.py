import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from tetris_ai import TetrisAI
from tetris_core.errors import InputError
from tetris_core.strategy.reading import load_strategy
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
    assert env.render().shape == (128, 160, 3)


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
