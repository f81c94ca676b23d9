"""The NES rules through each of the lab's doors."""

import csv
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from helpers import ROOT

from tetris_ai import TetrisAI
from tetris_core.errors import InputError
from tetris_core.game.placements import legal_steps
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import queue_text
from tetris_lab.gym import as_player
from tetris_lab.replay import load_replay
from tetris_model import BoardData

NES = ("--rules", "nes")
GREEDY = ROOT / "examples" / "players" / "greedy.py"


def test_bench_plays_betatetris_format_by_default(lab):
    result = lab.json("bench", *NES, "--games", 2, "--depth", 1)
    format_ = (
        "strategy",
        "start_level",
        "tap_hz",
        "reaction_frames",
        "double_speed",
        "line_cap",
        "max_pieces",
    )
    assert [result[name] for name in format_] == ["nes", 18, 30, 18, True, 430, None]
    assert result["capped"] == 0
    assert "capped" not in lab.stderr


def test_the_figures_for_score_are_those_of_the_games(lab):
    flags = (*NES, "--strategy", "dt10", "--depth", 1, "--tap-hz", 12, "--line-cap", 238, "--games", 40)
    result = lab.json("bench", *flags)
    lines, scores = np.array(result["lines"]), np.array(result["per_game"]["score"])
    assert 0 < result["deaths"] < 40
    assert result["mean_score"] == scores.mean()
    assert result["reached_levels"] == {"19": (lines >= 130).mean(), "29": (lines >= 230).mean(), "39": 0}
    assert result["reached_cap"] == result["finished"] / 40
    assert result["tetris_rate"] == 4 * result["clears"]["tetrises"] / lines.sum()
    text = lab.text("bench", *flags)
    assert f"{scores.mean():,.0f}" in text
    assert "12 taps a second, 18 frames to react" in text
    assert f"238 lines: {result['reached_cap']:.1%}" in text


def test_the_interval_has_the_scores_own_spread_though_every_game_dies(lab):
    result = lab.json("bench", *NES, "--strategy", "dt10", "--depth", 1, "--tap-hz", 10, "--games", 50)
    low, high = result["score_ci95"]
    assert result["deaths"] == 50
    assert high - low == pytest.approx(
        2 * 2.0096 * np.std(result["per_game"]["score"], ddof=1) / 50**0.5, rel=1e-3
    )


def test_play_takes_a_tetrisgym_seed_and_records_the_first_game_of_bench(lab):
    flags = (*NES, "--seed", "0x9E3779", "--line-cap", 8, "--tap-hz", 15)
    played = lab.json("play", *flags, "--out", "game.replay")
    replay = load_replay("game.replay")
    assert queue_text([move.placement.piece for move in replay.moves[:14]]) == "ZSZLTZITILOSJS"
    assert replay.start.rules == make_rules("nes", line_cap=8, tap_hz=15)
    assert replay.game_at(len(replay.moves)).score == played["score"]
    assert lab.json("bench", *flags, "--games", 1)["mean_score"] == played["score"]


@pytest.mark.parametrize(
    ("text", "seed"), [("9e3779", 0x9E3779), ("0x123405", 0x123405), ("123405", 0x123405)]
)
def test_six_digits_are_tetrisgyms_seed_as_in_the_window(text, seed, lab):
    assert lab.json("bench", *NES, "--seed", text, "--games", 1, "--max-pieces", 1)["seed"] == seed


def test_a_seed_is_written_so_that_it_can_be_typed_back(lab):
    flags = (*NES, "--max-pieces", 1, "--seed")
    assert "seed 0648055" in lab.text("bench", "--games", 1, *flags, "09E377")
    lab.text("play", *flags, "0648055", "--out", "game.replay")
    assert load_replay("game.replay").start.seed == 0x09E377
    assert "0648055" in Path("game.replay").read_text(encoding="utf-8")


def test_compare_sweep_and_tune_judge_by_the_score(lab):
    flags = (*NES, "--line-cap", 30, "--depth", 1, "--games", 6)
    result = lab.json("compare", "dt10", "nes", *flags, "--csv", "both.csv")
    assert result["objective"] == "score"
    assert result["differences"][0]["finding"] == "second_better"
    rows = list(csv.DictReader(Path("both.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert float(rows[1]["mean_score"]) == result["results"][1]["mean_score"]
    swept = lab.json("sweep", "burned_lines", "--from", -30, "--to", 0, "--step", 15, *flags)
    assert swept["best_weight"] == max(swept["points"], key=lambda point: point["mean_score"])["weight"]
    tuned = lab.json("tune", *flags, "--population", 4, "--generations", 1, "--final-games", 2)
    assert (tuned["objective"], tuned["fresh"]["max_pieces"]) == ("score", None)


def test_tuning_for_lines_without_a_line_cap_keeps_the_well_and_caps_the_pieces(lab):
    flags = ("--line-cap", 0, "--objective", "lines", "--depth", 1, "--games", 1, "--final-games", 1)
    fresh = lab.json("tune", *NES, *flags, "--population", 4, "--generations", 1)["fresh"]
    assert (fresh["height"], fresh["max_pieces"]) == (20, 2000)


def test_in_the_arena_each_plays_to_its_own_end_and_the_higher_score_wins(lab):
    flags = (*NES, "--line-cap", 12, "--seed", 5)
    report = lab.json("arena", "random", GREEDY, "lee", *flags, "--games", 1, "--replays", "games")
    alone = {
        name: lab.json("play", "--strategy", player, *flags)
        for name, player in {"random": "random", "greedy": GREEDY, "lee": "lee"}.items()
    }
    assert alone["random"]["pieces"] < alone["lee"]["pieces"]
    for game in report["per_game"]:
        scores = {game[seat]: game[f"{seat}_score"] for seat in ("first", "second")}
        assert scores == {name: alone[name]["score"] for name in scores}
        assert game["winner"] == (max(scores, key=scores.get) if len(set(scores.values())) == 2 else None)
    assert not any(game["capped"] for game in report["per_game"])
    other_seat = load_replay("games/game-0000.replay").opponent
    assert other_seat.game_at(len(other_seat.moves)).score == alone["greedy"]["score"]


def test_equal_scores_are_a_draw_and_a_cap_on_pieces_is_explained(lab):
    flags = ("arena", "lee", "lee", *NES, "--max-pieces", 20, "--games", 1)
    assert lab.json(*flags)["pairs"][0]["draws"] == 1
    assert "went to the higher score" in lab.text(*flags)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("bench", *NES, "--estimate"), "get faster"),
        (("bench", *NES, "--bot", "anything"), "expects hold and spins"),
        (("bench", *NES, "--seed", "9E377"), "six hex digits"),
        (("bench", "--strategy", "nes"), "only under the nes rules"),
        (("bench", "--tap-hz", 12), "an option of the nes rules"),
        (("arena", "nes", "level:3", *NES), "an opponent for versus"),
        (("arena", "nes", "lee"), "only under the nes rules"),
        (("perft", "TI", *NES), "has no clock"),
    ],
)
def test_what_cannot_work_is_refused(arguments, message, lab):
    assert message in lab.error(*arguments)


def test_the_help_says_whose_options_they_are(lab):
    assert " ".join(lab.text("bench", "--help").split()).count("For nes rules:") == 5


@pytest.mark.parametrize("hands", [{"reaction_frames": 0}, {"previews": 0}])
def test_gymnasium_offers_the_hands_moves_and_scores_as_the_model(hands):
    rules = make_rules("nes", start_level=29, tap_hz=20, **hands)
    env = gymnasium.make("tetris_lab.gym:TetrisLab-v0", rules=rules, reward="score").unwrapped
    viewer = gymnasium.make("tetris_lab.gym:TetrisLab-v0", rules=rules).unwrapped
    model = BoardData(rules, 0x123405)
    ai = TetrisAI(model, "dt10", 1)
    observation, _ = env.reset(seed=0x123405)
    for _ in range(40):
        actions = {step: action for action, step in viewer.observe(model.snapshot())[1].items()}
        assert set(actions) == set(legal_steps(model.snapshot()))
        assert set(np.flatnonzero(observation["action_mask"])) == set(actions.values())
        assert observation["queue"].tolist() == list(model.snapshot().queue)
        best, before = ai.choose().best, model.score
        model.place(*best)
        observation, reward, *_ = env.step(actions[best])
        assert reward == model.score - before
    assert model.score


def test_gymnasium_never_shows_the_next_piece_early():
    with pytest.raises(InputError, match="before the hands can react"):
        gymnasium.make("tetris_lab.gym:TetrisLab-v0", rules="nes")
    queues = []

    def policy(observation):
        queues.append(observation["queue"].tolist())
        return observation["action_mask"].argmax()

    model = BoardData("nes", 1)
    assert TetrisAI(model, as_player(policy)).decide().first_plan
    assert queues == [[model.active.piece, 0], list(model.snapshot().queue)]
