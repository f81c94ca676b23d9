"""The strength gate. A change that is meant to alter play records new values here, with its evidence."""

import hashlib

import pytest

from tetris_core.rules import make_rules
from tetris_core.strategy.reading import bundled_strategies
from tetris_kernels.host.kernel_game import KernelGame
from tetris_model import BoardData
from tetris_play.agents.config import make_player

# Mean lines of 10,000 games: research rules, height 6, depth 1, seed 42. The standard error is 1%.
# The network is slower, so it plays 2,000.
BASELINES = {
    "aggressive": 15.7,
    "attacker": 2.46,
    "balanced": 15.09,
    "bcts": 80.6,
    "dellacherie": 72.65,
    "dt10": 89.94,
    "dt20": 79.95,
    "lee": 23.86,
    "neural": 188.4,
    "sprinter": 32.22,
    "stacker": 9.19,
    "steady": 17.03,
    "tutorial-wells": 20.48,
    "tutorial": 23.75,
}
ATTACK_NETWORKS = ("striker", "versus", "league")
MODERN_NETWORKS = (*ATTACK_NETWORKS, "digger")  # they have tests of their own, in the games that they learned
# Mean scores of the strategy `nes` in the bench's default format, by taps a second and frames of reaction.
NES_BASELINES = {(30, 0): 3_105_000, (30, 18): 2_645_000, (12, 21): 1_361_000}
SIGNATURES = {
    ("research", "dt20", 1): "e5a765c05136",
    ("research", "neural", 2): "ef0f65b182f6",
    ("classic", "tutorial", 2): "47eb22993076",
    ("modern", "dellacherie", 2): "9320c7ca080d",
    ("modern", "attacker", 6): "f7b717b7f5b3",
    ("modern", "versus", 4): "295ee5ab7e17",
}


def signature(rules, strategy, depth):
    runner = KernelGame()
    runner.begin(BoardData(rules, seed=42), make_player(strategy, depth, beam=20).search_settings)
    moves = [(*map(int, at), hold) for at, hold in runner.play_more(1000)]
    return hashlib.sha256(repr(moves).encode()).hexdigest()[:12]


def test_versus_beats_attacker_on_the_same_node_budget(lab):
    (match,) = lab.json("arena", "versus", "attacker", "--node-budget", 3000, "--games", 12)["pairs"]
    assert match["wins"] >= 10


def test_balanced_clears_165_lines(lab):
    assert lab.json("bench", "--strategy", "balanced", "--depth", 1, "--seed", 42)["mean_lines"] >= 165


@pytest.mark.parametrize("strategy", ATTACK_NETWORKS)
def test_where_nothing_can_spin_an_attack_network_plays_as_neural_does(strategy, lab):
    flags = ("--depth", 1, "--height", 7, "--games", 20, "--max-pieces", 0)
    own, neural = (lab.json("bench", "--strategy", name, *flags) for name in (strategy, "neural"))
    assert own["lines"] == neural["lines"]


@pytest.mark.parametrize(
    "strategy", [name for name in bundled_strategies() if name not in (*MODERN_NETWORKS, "nes")]
)
def test_no_strategy_falls_5_percent_below_its_baseline(strategy, lab):
    result = lab.json(
        "bench",
        "--strategy",
        strategy,
        "--depth",
        1,
        "--height",
        6,
        "--games",
        2000 if strategy == "neural" else 10_000,
        "--seed",
        42,
        "--max-pieces",
        0,
    )
    assert result["mean_lines"] >= 0.95 * BASELINES[strategy]


@pytest.mark.parametrize(("tap_hz", "reaction"), NES_BASELINES)
def test_nes_does_not_fall_a_seventh_below_its_baseline(tap_hz, reaction, lab):
    """One game's score varies by about an eighth of the mean, so a few games allow no closer gate."""
    hands = ("--tap-hz", tap_hz, "--reaction-frames", reaction)
    result = lab.json("bench", "--rules", "nes", *hands, "--games", 6, "--seed", 42)
    assert result["mean_score"] >= 0.86 * NES_BASELINES[tap_hz, reaction]


def test_attacker_attacks_even_with_a_narrow_beam(lab):
    result = lab.json(
        "bench",
        "--strategy",
        "attacker",
        "--rules",
        "modern",
        "--beam",
        50,
        "--games",
        2,
        "--max-pieces",
        1000,
    )
    assert result["attack_per_piece"] >= 0.7
    assert result["deaths"] == 0


def test_digger_digs_even_with_a_narrow_beam(lab):
    flags = ("--rules", "modern", "--mode", "cheese", "--beam", 8, "--games", 6, "--max-pieces", 1000)
    result = lab.json("bench", "--strategy", "digger", *flags)
    assert result["pieces_per_100_lines"] < 215
    assert result["finished"] == 6


def test_the_moves_of_a_fixed_race():
    assert signature(make_rules("modern", mode="cheese"), "digger", 6) == "2e609d5690eb"


@pytest.mark.parametrize("run", SIGNATURES)
def test_the_moves_of_a_fixed_run(run):
    assert signature(*run) == SIGNATURES[run]
