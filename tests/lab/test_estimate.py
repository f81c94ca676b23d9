"""The estimate of games that are too long to play out, where they are short enough to check it."""

import numpy as np
import pytest

from tetris_lab.measure import statistics
from tetris_lab.measure.estimate import WALKERS_A_BIN, Flows, resample, summarise

SMALL = ("--depth", 1, "--estimate", "--ensembles", 8)


def test_resampling_keeps_each_bins_weight_and_each_walkers_on_average():
    bins = np.array([-30, -30, -30, -2, 0, 0])
    weights = np.array([0.5, 0.3, 0.2, 1e-9, 1e-20, 3e-20])
    rng = np.random.default_rng(1)
    inherited = np.zeros(len(weights))
    for _ in range(500):
        chosen, new_weights = resample(bins, weights, rng)
        assert list(bins[chosen]) == [-30] * WALKERS_A_BIN + [-2] * WALKERS_A_BIN + [0] * WALKERS_A_BIN
        inherited += np.bincount(chosen, new_weights, len(weights))
    assert inherited / 500 / weights == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(
    "game",
    [
        ("--strategy", "dt10", "--height", 7),
        ("--strategy", "steady", "--height", 6),  # most die during the warm-up
        ("--strategy", "dt20", "--height", 10, "--mode", "survival"),
    ],
    ids=["long games", "short games", "rising garbage"],
)
def test_it_agrees_with_games_played_out(game, lab):
    result = lab.json("bench", *game, *SMALL, "--games", 1000, "--max-pieces", 0)
    low, high = result["estimated_ci95"]
    assert low < result["ci95"][1]
    assert high > result["ci95"][0]
    assert low < result["estimated_lines"] < high < 1.6 * low


def test_it_sees_far_past_the_cap_and_is_the_same_on_any_number_of_jobs(lab):
    flags = ("bench", "--strategy", "dt20", "--height", 12, *SMALL, "--games", 2, "--max-pieces", 100)
    result = lab.json(*flags, "--jobs", 1)
    assert result["deaths"] == 0
    assert 17_672 < result["estimated_lines"] < 37_078  # the interval of games that were played out
    assert f"{result['estimated_lines']:,.0f} (" in lab.text(*flags, "--jobs", 2)


def test_without_deaths_there_is_no_estimate():
    assert summarise([Flows(100, 1, 300, 0, 1000)] * 8)["estimated_lines"] is None
    assert summarise([])["estimated_ci95"] is None


def test_the_jackknife_covers_a_known_ratio():
    rng = np.random.default_rng(1)
    intervals = (
        statistics.jackknife_interval(rng.gamma(9, (6, 2), (24, 2)), lambda mean: mean[0] / mean[1])
        for _ in range(400)
    )
    assert 0.92 < np.mean([low < 3 < high for low, high in intervals]) < 0.98


@pytest.mark.parametrize(
    ("flags", "message"),
    [(("--mode", "sprint"), "this mode ends"), (("--drift",), "or drift"), (("--ensembles", 2), "ensembles")],
)
def test_what_cannot_be_estimated_is_refused(flags, message, lab):
    assert message in lab.error("bench", "--estimate", *flags)
