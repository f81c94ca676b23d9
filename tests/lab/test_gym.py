import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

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
        assert (reward, ended) == (model.score - score, bool(model.ending))


def test_a_masked_action_ends_the_episode_and_a_cap_truncates_it():
    env = gymnasium.make(NAME, max_pieces=1)
    observation, _ = env.reset(seed=1)
    assert env.step(greedy(observation))[2:4] == (False, True)
    env.reset(seed=1)
    _, _, ended, _, info = env.step(9)
    assert (ended, info["illegal_action"]) == (True, True)


def test_the_vector_environment_plays_the_same_games_and_starts_new_ones():
    many, one = gymnasium.make_vec(NAME, 3, height=5), gymnasium.make(NAME, height=5)
    (batch, _), (single, _), ended = many.reset(seed=10), one.reset(seed=12), False
    while not ended:
        assert batch in many.observation_space
        assert all((batch[name][2] == single[name]).all() for name in single)
        batch, rewards, endings, _, _ = many.step(greedy(batch))
        single, reward, ended, _, _ = one.step(greedy(single))
        assert (rewards[2], endings[2]) == (reward, ended)
    batch, rewards, endings, _, _ = many.step(greedy(batch))
    assert (batch["board"][2].sum(), rewards[2], endings[2]) == (0, 0, False)
    with pytest.raises(InputError, match="3 actions"):
        many.step([0])
