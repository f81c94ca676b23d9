import json
import random
from functools import cache

import numpy as np
import pytest
from helpers import TSD, mash

from tetris_ai import TetrisAI
from tetris_core.game.bitboard import count_holes
from tetris_core.game.movement import Key
from tetris_core.game.step import stack_after
from tetris_core.rules import make_rules
from tetris_lab.coach.judging import review_game
from tetris_lab.replay import Recorder, parse_replay
from tetris_model import BoardData


@pytest.mark.parametrize(
    "flags",
    [
        "--strategy dt10",
        "--strategy neural --depth 1",
        "--strategy attacker --depth 5 --beam 5",
        "--strategy lee --straight-only",
    ],
)
@pytest.mark.parametrize("rules", ["research", "modern"])
def test_the_ais_own_game_holds_no_mistake(flags, rules, lab):
    played = lab.json("play", "--rules", rules, "--max-pieces", 40, *flags.split())
    review = lab.json("review", "game.replay", *flags.split())
    assert [move["grade"] for move in review["moves"]] == ["best"] * played["pieces"]
    assert review["lines"] == played["lines"] == review["ai_on_the_same_pieces"]["lines"]


@cache
def spoilt_games(rules):
    rng = random.Random(1)
    return [spoilt_game(rules, seed, rng) for seed in range(12)]


def spoilt_game(rules, seed, rng):
    """By `dt20`, but every 15th move needlessly covers a hole. Also which moves those are."""
    model = BoardData(rules, seed)
    recorder = Recorder(model)
    ai = TetrisAI(model, "dt20")
    spoilt = []
    for index in range(150):
        steps = ai.choose().steps
        needless = []
        if index % 15 == 14:
            holes = {
                step: count_holes(stack_after(model.stack, step.placement, model.rules)) for step in steps
            }
            needless = [
                step for step in steps if holes[step] > max(holes[steps[0]], count_holes(model.stack))
            ]
        spoilt.append(bool(needless))
        model.place(*(rng.choice(needless) if needless else steps[0]), verify=False)
    return recorder.replay(), spoilt


@pytest.mark.parametrize("judge", ["dellacherie", "neural"])
@pytest.mark.parametrize("rules", ["research", "modern"])
def test_nine_in_ten_planted_holes_are_flagged_and_another_good_player_is_left_alone(judge, rules):
    planted = []
    others = []
    for replay, spoilt in spoilt_games(rules):
        for was_planted, verdict in zip(spoilt, review_game(replay, judge).verdicts, strict=True):
            (planted if was_planted else others).append(verdict)
    assert np.mean([verdict.flagged for verdict in planted]) >= 0.9
    assert np.mean([verdict.grade in ("mistake", "blunder") for verdict in others]) < 0.05


@pytest.mark.parametrize("previews", [0, 1, 5])
def test_every_legal_move_gets_a_grade(previews):
    rng = random.Random(previews)
    for seed in range(10):
        height = 20 if seed else 4  # the goal's judges are slow on such play, so they get one short game
        model = BoardData(make_rules("modern", height=height, previews=previews, half_turns=True), seed)
        model.lines = 300 * (seed % 2)
        recorder = Recorder(model)
        while not model.ending:
            mash(model, rng)
        review = review_game(recorder.replay(), "dellacherie" if seed else None)
        assert [v.played.placement.bits for v in review.verdicts] == [
            m.placement.bits for m in review.replay.moves
        ]
        assert review.post_mortem.turned_at in range(model.pieces)


def test_a_missed_spin_is_put_in_words():
    model = BoardData.from_text(TSD, "TOO", "modern")
    recorder = Recorder(model)
    for key in (Key.RIGHT, Key.RIGHT, Key.HARD_DROP):
        model.press(key)
    verdict = review_game(recorder.replay(), "attacker", 1).verdicts[0]
    assert "gives up a T-spin double" in verdict.reason
    assert "has no T-spin double in its plan" in verdict.exact_reason


def test_a_covered_hole_is_named_by_its_column():
    (verdict,) = review_game(parse_replay("# board: ###.######\n1,I,1,0,0")).verdicts
    assert verdict.flagged
    assert verdict.reason == "covers a hole in column 4"
    assert "has more holes (1 against 0; see column 4)" in verdict.exact_reason


@pytest.mark.parametrize(
    ("rows", "cause", "words"),
    [
        (["S,0,0", "Z,3,0", "S,6,0"] * 2 + ["Z,0,0"], "sz", "a run of 7 S and Z pieces."),
        (
            ["O,0,0", "O,2,0", "O,4,0", "O,6,0"] * 3 + ["I,8,1", "O,0,0"],
            "well",
            "deep in column 10.",
        ),
        (["T,0,2", "T,3,2", "T,6,2"] * 2, "holes", "buried holes"),
    ],
)
def test_the_post_mortem_names_the_killer(rows, cause, words):
    board = "# board: ........#.\n" * 2 * (cause == "well")
    text = f"# height: 8\n# ending: no room\n{board}" + "".join(
        f"{n},{row},0\n" for n, row in enumerate(rows, 1)
    )
    found = review_game(parse_replay(text)).to_json()["post_mortem"]
    assert found["cause"] == cause
    assert words in found["text"]


def test_the_last_move_of_a_typed_game_is_judged_without_made_up_previews():
    verdicts = review_game(parse_replay("1,O,0,0,0\n2,T,3,0,0")).verdicts
    assert [len(verdict.best.follow_up) for verdict in verdicts] == [1, 0]


def test_divergences_are_exported_and_names_stay_text(lab, tmp_path):
    (tmp_path / "g.replay").write_text("# player: =cmd [bold]\n7,O,4,0,0\n7,S,1,0,0\n9,I,3,0,0\n")
    assert "=cmd [bold]" in lab.text("review", "g.replay", "--export", "out", "--csv", "g.csv")
    assert (tmp_path / "g.csv").read_text().splitlines()[1].startswith("'=cmd [bold],7,O,")
    assert json.loads((tmp_path / "out" / "summary.json").read_text())["leanings"]["holes"] > 0
    assert len(list((tmp_path / "out").glob("divergence_7*.npz"))) == 2
    with np.load(tmp_path / "out" / "divergence_9.npz") as saved:
        holes = saved["feature_names"].tolist().index("holes")
        assert np.count_nonzero(saved["board"]) == 8
        assert saved["pieces"][0] == 1
        assert saved["player_move"][2] == 3
        assert saved["player_features"][holes] > saved["ai_features"][holes]
