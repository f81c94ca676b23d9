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
