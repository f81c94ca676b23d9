import shutil

import pytest
from helpers import SAMPLES

from tetris_core.strategy.reading import load_strategy
from tetris_lab.learn.training import Training
from tetris_lab.learn.training_config import TrainingConfig
from tetris_lab.learn.tuning.config import METHODS
from tetris_lab.measure.listener import ProgressListener

SMALL = ("--height", 6, "--depth", 1, "--population", 30, "--games", 8, "--final-games", 200)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_learns_and_a_resumed_run_ends_as_an_unbroken_one(method, lab):
    flags = ("tune", "--method", method, *SMALL)
    whole = lab.json(*flags, "--generations", 15, "--jobs", 1)
    assert whole["fresh"]["mean_lines"] > 10 * whole["history"][0]["mean"]
    assert load_strategy("tuned.toml").weights == whole["weights"]
    lab.json(*flags, "--generations", 6, "--checkpoint", "c")
    resumed = lab.json(*flags, "--generations", 15, "--checkpoint", "c", "--resume")
    assert (resumed["weights"], resumed["fresh"]["lines"]) == (whole["weights"], whole["fresh"]["lines"])


def test_only_the_named_features_move_from_the_start(lab):
    weights = lab.json("tune", "--start", "lee", "--features", "holes", "--generations", 2, *SMALL)["weights"]
    assert {name for name, weight in load_strategy("lee").weights.items() if weights[name] != weight} == {
        "holes"
    }


def test_a_tall_well_is_lowered_and_the_run_says_so(lab):
    result = lab.json("tune", "--generations", 1, "--population", 4, "--games", 1, "--final-games", 2)
    assert (result["fresh"]["height"], "tunes on a well 5 high" in lab.stderr) == (5, True)


def test_another_runs_checkpoint_or_a_damaged_one_is_refused_and_kept(lab, tmp_path):
    flags = ("tune", *SMALL, "--generations", 1, "--checkpoint", "c")
    lab.json(*flags)
    whole = (tmp_path / "c").read_bytes()
    assert "another run: seed is 0, not 1" in lab.error(*flags, "--seed", 1)
    assert "c is not" in lab.error("train", "--checkpoint", "c")
    (tmp_path / "c").write_bytes(whole[:500])
    assert "damaged" in lab.error(*flags)
    assert (tmp_path / "c").read_bytes() == whole[:500]


def test_a_tuning_checkpoint_of_format_1_is_taken_up(lab):
    shutil.copy(SAMPLES / "format-1" / "tune.checkpoint", "c")
    result = lab.json(
        "tune",
        "--height",
        6,
        "--depth",
        1,
        "--population",
        4,
        "--games",
        2,
        "--generations",
        3,
        "--checkpoint",
        "c",
    )
    assert ("from generation 2" in lab.stderr, len(result["history"])) == (True, 3)


def test_training_learns_from_nothing(lab):
    curve = lab.json("train", "--steps", 200_000, "--height", 6, "--plot", "curve.svg")["curve"]
    result = lab.json("compare", "trained.toml", "dellacherie", "--height", 6, "--depth", 1, "--games", 500)
    assert curve[0]["lines_per_death"] < curve[-1]["lines_per_death"]
    assert result["differences"][0]["verdict"].startswith("trained is better")


def test_resumed_training_gives_the_same_network(tmp_path):
    class Interrupts(ProgressListener):
        def stage(self, title, done=0, total=1):
            if done > total / 2:
                raise KeyboardInterrupt

    course = TrainingConfig(4000, 6, 0.99, 3)
    whole = Training(course, tmp_path / "a").run(ProgressListener()).network.arrays()
    with pytest.raises(KeyboardInterrupt):
        Training(course, tmp_path / "b").run(Interrupts())
    resumed = Training(course, tmp_path / "b")
    assert len(resumed.curve) == 11
    assert all(
        (array == whole[name]).all()
        for name, array in resumed.run(ProgressListener()).network.arrays().items()
    )
