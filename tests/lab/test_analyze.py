import re

import pytest
from helpers import ROOT

BOARD = ROOT / "examples" / "board.txt"


def test_the_table_is_of_the_board_that_was_scored_and_adds_up(lab):
    printed = lab.text("analyze", BOARD, "--queue", "SO", "--height", 6)
    rows = [tuple(map(float, row)) for row in re.findall(r"(\S+) +× (\S+) += (\S+)", printed)]
    assert [value for value, _, _ in rows] == [3.5, 0, 16, 10, 0, 2]
    assert all(value * weight == share for value, weight, share in rows)
    assert sum(share for _, _, share in rows) == float(re.search(r"Score += (\S+)", printed)[1]) == -31.5
    assert "#.@.......   #.#@@.....   #.###....." in printed


def test_json_has_terms_finesse_and_a_reason_for_all_but_the_best(lab):
    best, *others = lab.json("analyze", BOARD, "--queue", "TSO", "--rules", "modern")["candidates"]
    assert "reason" not in best
    for each in (best, *others):
        assert sum(term["value"] * term["weight"] for term in each["terms"]) == pytest.approx(each["score"])
        assert each["finesse"][-1] == "hard_drop"
    assert all(f"ove {rank} " in each["reason"]["text"] for rank, each in enumerate(others, 2))
    assert set(others[-1]["reason"]["terms"]) <= set(best["features"])


def test_it_leads_with_the_summary_then_the_reason_then_the_numbers(lab):
    arguments = ("analyze", BOARD, "--queue", "SO", "--height", 6)
    best, second, *_ = lab.json(*arguments)["candidates"]
    _, words, ranking, *_ = lab.text(*arguments).split("\n\n")
    assert words.splitlines() == [best["summary"], second["reason"]["plain"], second["reason"]["text"]]
    assert best["summary"].startswith("S ")
    assert "Rank" in ranking


DIGITS = "0" * 160 + "1111111110" * 4


def test_digits_are_an_nes_position_which_the_nes_player_advises_blind_and_for_each_next_piece(lab):
    found = lab.json("analyze", DIGITS, "--queue", "T", "--level", 19, "--tap-hz", 15)
    assert [found[key] for key in ("rules", "strategy", "level", "tap_hz")] == ["nes", "nes", 19, 15]
    assert found["first_plan"] is None
    assert "next piece" in found["adjustment"]
    assert sorted(found["adjustments"]) == sorted("IOTSZJL")
    for piece in "IS":
        told = lab.json("analyze", DIGITS, "--queue", "T" + piece, "--level", 19, "--tap-hz", 15)
        assert told["first_plan"]
        assert told["candidates"][0]["cells"] == found["adjustments"][piece]
    for each in found["candidates"]:
        assert each["keys"] == [key for tap in each["taps"] for key in tap["keys"]]
        assert set(each["finesse"]) <= {"left", "right", "cw", "ccw"}


def test_a_request_sets_the_game_and_flags_overrule_it(lab):
    query = (
        f"board={DIGITS}&currentPiece=I&nextPiece=O&level=29&lines=235&inputFrameTimeline=X..&reactionTime=24"
    )
    printed = lab.text("analyze", query)
    assert printed.startswith("nes, NES rules, level 29, lines 235, 20 Hz, 24-frame reaction")
    assert "locks before the hands can react" in printed
    assert not re.search("(?i)feature|hard_drop|perfect", printed)
    found = lab.json(
        "analyze", query, "--level", 18, "--lines", 5, "--reaction-frames", 0, "--strategy", "dt10"
    )
    assert [found[key] for key in ("level", "lines", "tap_hz", "reaction_frames")] == [18, 5, 20, 0]
    assert lab.json("analyze", DIGITS, "--queue", "T", "--rules", "modern")["rules"] == "modern"


def test_a_network_gives_a_reason_for_every_move(lab):
    _, *others = lab.json("analyze", BOARD, "--queue", "SO", "--strategy", "neural")["candidates"]
    assert all(each["reason"]["plain"] for each in others)


def test_a_move_of_an_nes_replay_keeps_its_level_under_other_hands(lab, tmp_path):
    game = tmp_path / "nes.replay"
    lab.text("play", "--rules", "nes", "--start-level", 19, "--max-pieces", 40, "--out", game)
    own, slow = (lab.json("analyze", game, "--page", 30, *hands) for hands in ((), ("--tap-hz", 12)))
    assert (slow["level"], slow["lines"], slow["tap_hz"]) == (19, own["lines"], 12)
    assert own["lines"] > 0
