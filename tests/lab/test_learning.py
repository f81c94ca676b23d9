import io
import json
import lzma
import shutil

import numpy as np
import pytest
from helpers import SAMPLES

from tetris_core.resources import resource
from tetris_core.strategy.network import load_network, pack_network
from tetris_core.strategy.reading import load_strategy
from tetris_lab.learn.training import Training
from tetris_lab.learn.training_config import make_training_config, read_checkpoint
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
    assert resumed["weights"] == whole["weights"]
    assert resumed["fresh"]["lines"] == whole["fresh"]["lines"]


def test_only_the_named_features_move_from_the_start(lab):
    weights = lab.json("tune", "--start", "lee", "--features", "holes", "--generations", 2, *SMALL)["weights"]
    assert {name for name, weight in load_strategy("lee").weights.items() if weights[name] != weight} == {
        "holes"
    }


def test_a_tall_well_is_lowered_and_the_run_says_so(lab):
    result = lab.json("tune", "--generations", 1, "--population", 4, "--games", 1, "--final-games", 2)
    assert result["fresh"]["height"] == 5
    assert "tunes on a well 5 high" in lab.stderr


def test_another_runs_checkpoint_or_a_damaged_one_is_refused_and_kept(lab, tmp_path):
    flags = ("tune", *SMALL, "--generations", 1, "--checkpoint", "c")
    lab.json(*flags)
    whole = (tmp_path / "c").read_bytes()
    assert "another run: seed is 0, not 1" in lab.error(*flags, "--seed", 1)
    assert "c is not" in lab.error("train", "--checkpoint", "c")
    (tmp_path / "c").write_bytes(whole[:500])
    assert "damaged" in lab.error(*flags)
    assert (tmp_path / "c").read_bytes() == whole[:500]


def test_a_tuning_checkpoint_of_format_1_is_resumed(lab):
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
    assert "from generation 2" in lab.stderr
    assert len(result["history"]) == 3


def test_training_learns_from_nothing(lab):
    curve = lab.json("train", "--steps", 100_000, "--height", 6, "--plot", "curve.svg")["curve"]
    result = lab.json("compare", "trained.toml", "dellacherie", "--height", 6, "--depth", 1, "--games", 500)
    assert curve[0]["lines_per_death"] < curve[-1]["lines_per_death"]
    assert result["differences"][0]["verdict"].startswith("trained is better")


@pytest.mark.parametrize("goal", ["survive", "versus", "league", "dig", "nes"])
def test_resumed_training_gives_the_same_network(goal, tmp_path):
    class Interrupts(ProgressListener):
        def stage(self, title, done=0, total=1):
            if done > total / 2:
                raise KeyboardInterrupt

    config = make_training_config(goal, steps=2000, height={"dig": 12, "nes": None}.get(goal, 6), seed=3)
    whole = Training(config, tmp_path / "a").run(ProgressListener()).network.contents().weights
    with pytest.raises(KeyboardInterrupt):
        Training(config, tmp_path / "b").run(Interrupts())
    resumed = Training(config, tmp_path / "b")
    assert len(resumed.curve) == 11
    assert all(
        (array == whole[name]).all()
        for name, array in resumed.run(ProgressListener()).network.contents().weights.items()
    )


def test_training_for_versus_learns_to_attack_from_nothing(lab):
    flags = ("--goal", "versus", "--steps", 80_000, "--depth", 1, "--beam", 1)
    curve = lab.json("train", *flags, "--plot", "curve.svg", "--csv", "curve.csv")["curve"]
    assert curve[-1]["attack_per_piece"] > 2 * curve[0]["attack_per_piece"]
    assert curve[-1]["deaths"] < curve[2]["deaths"]  # the first games are too young to die
    assert load_strategy("trained.toml").weights == load_strategy("versus").weights


def test_training_for_the_league_learns_to_attack_and_can_start_from_an_attacker(lab):
    flags = ("--goal", "league", "--depth", 1, "--beam", 1, "--rate", 0.0003)
    curve = lab.json("train", *flags, "--steps", 60_000)["curve"]
    assert curve[-1]["attack_per_piece"] > 1.5 * curve[0]["attack_per_piece"]
    assert load_strategy("trained.toml").weights == load_strategy("league").weights
    start = ("--start", resource("strategies", "versus.npz"), "--out", "on.toml")
    assert lab.json("train", *flags, "--steps", 20_000, *start)["curve"][-1]["attack_per_piece"] > 0.3
    assert "not the kind" in lab.error("train", "--goal", "versus", "--start", "on.npz")


def test_training_pulls_back_a_unit_that_would_overflow(tmp_path):
    contents = load_strategy("league").network.contents()
    first = contents.weights["first"].astype(float)
    first[:, 0] = -0.4  # which sums to -30
    start = pack_network(contents._replace(weights=contents.weights | {"first": first}))
    config = make_training_config("league", steps=20_000, depth=1, beam=1, start=start)
    training = Training(config, tmp_path / "c")
    trained = training.run(ProgressListener()).network.contents().weights["first"]
    remembered = read_checkpoint(tmp_path / "c").arrays["remembered"]
    assert trained[remembered, 0].astype(float).sum(axis=1).mean() > -10


def test_training_for_dig_learns_to_dig_from_nothing(lab):
    flags = ("--goal", "dig", "--steps", 60_000, "--depth", 1, "--beam", 1, "--discount", 0.8)
    curve = lab.json("train", *flags, "--plot", "curve.svg")["curve"]
    assert curve[-1]["rows"] > 1.3 * curve[3]["rows"]  # the first games are young, with a hole still open
    assert load_strategy("trained.toml").weights == load_strategy("digger").weights


def test_training_for_nes_learns_to_score_from_nothing(lab):
    def score(steps):
        curve = lab.json("train", "--goal", "nes", "--steps", steps, "--out", "mine.toml")["curve"]
        assert curve[-1]["mean_score"] > 0
        flags = ("--rules", "nes", "--depth", 1, "--games", 10, "--line-cap", 100)
        return lab.json("bench", "--strategy", "mine.toml", *flags)["mean_score"]

    assert score(30_000) > 5 * max(1000, score(1000))
    assert load_strategy("mine.toml").weights == load_strategy("nes").weights


def test_training_goes_on_from_a_network_of_its_own_kind(lab):
    flags = ("--goal", "attack", "--steps", 2000, "--rate", 1e-6, "--checkpoint", "c")
    curve = lab.json("train", *flags, "--start", resource("strategies", "versus.npz"))["curve"]
    assert sum(point["attack"] for point in curve) > 0.1 * sum(point["pieces"] for point in curve)
    assert "another run: start is" in lab.error("train", *flags)
    assert "not the kind" in lab.error("train", *flags, "--start", resource("strategies", "neural.npz"))


def test_a_network_of_format_1_is_not_trained_on(lab):
    assert "format 1" in lab.error("train", "--height", 6, "--start", SAMPLES / "format-1" / "network.npz")


def test_an_unfinished_checkpoint_of_format_1_is_kept_and_its_network_is_saved(lab, tmp_path):
    stored = lzma.decompress((SAMPLES / "format-1" / "train.checkpoint.xz").read_bytes())
    arrays = dict(np.load(io.BytesIO(stored)))
    header = json.loads(str(arrays["header"]))
    header["run"]["steps"] = 4000
    header["curve"] = header["curve"][1::2]
    checkpoint = tmp_path / "trained.toml.checkpoint"
    with checkpoint.open("wb") as file:
        np.savez(file, **arrays | {"header": json.dumps(header)})
    assert "another run" in lab.error("train", "--goal", "dig")
    assert "cannot be trained" in lab.error("train", "--steps", 4000, "--height", 6)
    assert checkpoint.exists()
    saved = load_strategy("trained.toml").network.contents()
    assert np.allclose(saved.weights["first"], arrays["first"], atol=1e-3)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--goal", "verses"), "versus"),
        (("--depth", 3), "takes no depth"),
        (("--goal", "versus", "--depth", 7), "depth"),
        (("--goal", "dig", "--height", 8), "height must be 11 or more"),
        (("--rate", 0), "rate must be"),
        (("--width", 6), "needs a well of 10 columns"),
    ],
)
def test_bad_training_flags_are_named(flags, message, lab):
    assert message in lab.error("train", *flags)


def test_a_checkpoint_and_a_network_of_format_2_are_read(lab, tmp_path):
    (tmp_path / "c").write_bytes(lzma.decompress((SAMPLES / "format-2" / "train.checkpoint.xz").read_bytes()))
    assert len(lab.json("train", "--goal", "versus", "--steps", 20, "--checkpoint", "c")["curve"]) == 20
    stored = load_network(SAMPLES / "format-2" / "network.npz").contents()
    written = load_strategy("trained.toml").network.contents()
    assert stored.kind.name == "attack"
    assert stored.height == 20
    assert stored.discount == 0.97
    assert all((layer == written.weights[name]).all() for name, layer in stored.weights.items())


def test_training_is_for_one_height_unless_a_checkpoint_of_all_kinds_is_resumed(lab):
    flags = ("train", "--steps", 20, "--height", 6, "--out", "mine.toml")
    lab.json(*flags)
    assert "--goal record" in load_strategy("mine.toml").description
    curve = lab.json(*flags, "--goal", "survive", "--checkpoint", "c")["curve"]
    assert lab.json(*flags, "--checkpoint", "c")["curve"] == curve
    assert "--goal survive" in load_strategy("mine.toml").description


@pytest.mark.parametrize(
    ("feature", "network", "predicts"),
    [("risk", "digger", "extra_pieces"), ("expected_attack", "neural", "risk"), ("holes", "neural", "risk")],
)
def test_a_network_that_the_strategy_would_not_use_is_refused(feature, network, predicts, lab, tmp_path):
    (tmp_path / "net.npz").write_bytes(resource("strategies", f"{network}.npz").read_bytes())
    (tmp_path / "mine.toml").write_text(f'network = "net.npz"\n{feature} = -1')
    assert f"net.npz is a network for {predicts}," in lab.error("bench", "--strategy", "mine.toml")
