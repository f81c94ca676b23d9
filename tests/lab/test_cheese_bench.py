import pytest

from tetris_core.game.outcomes import COLUMN, blank_outcomes
from tetris_core.rules import make_rules
from tetris_lab.measure.bench import summarise
from tetris_lab.measure.game_log import GameLog
from tetris_lab.measure.spec import BenchSpec
from tetris_play.agents.config import make_player

RACE = ("bench", "--rules", "modern", "--mode", "cheese", "--cheese-rows", 10, "--games", 4)


def figure(pieces, finished):
    outcomes = blank_outcomes(len(pieces))
    outcomes[:, COLUMN.pieces] = pieces
    outcomes[:, COLUMN.finished] = finished
    spec = BenchSpec(make_rules("modern", mode="cheese", cheese_rows=50), make_player("dt10"))
    summary = summarise(spec, GameLog(spec.rules, outcomes), 1.0)
    return summary["pieces_per_100_lines"], summary["pieces_per_100_lines_ci95"]


def test_the_figure_is_the_mean_race_scaled_to_100_rows():
    pieces, interval = figure([90, 100, 110], [1, 1, 1])
    assert pieces == 200
    assert interval == pytest.approx([150.3, 249.7], abs=0.1)


def test_a_race_that_is_not_finished_only_makes_it_worse():
    assert figure([90, 110, 20], [1, 1, 0])[0] == 220
    assert figure([20, 20], [0, 0]) == (None, None)


def test_bench_reports_it(lab):
    result = lab.json(*RACE)
    assert result["finished"] == 4
    assert result["cheese_rows"] == 10
    assert result["pieces_per_100_lines"] == pytest.approx(result["pieces"] / 4 * 10)
    assert lab.json(*RACE, "--max-pieces", 5)["pieces_per_100_lines"] is None
