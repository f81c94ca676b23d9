import csv
import io
import json
import re
import signal
import subprocess
import sys

import click
import numpy as np
import pytest
from helpers import PATIENCE_SECONDS, TSD

from tetris_lab.cli import COMMANDS, make_app
from tetris_lab.measure import bench, statistics
from tetris_lab.measure.charts import survival_curve

QUICK = ("--height", 6, "--depth", 1)


def test_bench_reports_each_game_and_is_the_same_for_any_jobs(lab):
    one, three = (lab.json("bench", *QUICK, "--games", 300, "--jobs", jobs) for jobs in (1, 3))
    assert one["lines"] == three["lines"]
    assert one["lines"][:10] == lab.json("bench", *QUICK, "--games", 10)["lines"]
    assert one["ci95"][0] < one["mean_lines"] == np.mean(one["lines"]) < one["ci95"][1]
    assert one["deaths"] == 300
    assert one["capped"] == 0
    assert sum(size * one["clears"][name] for size, name in enumerate(one["clears"], 1)) == sum(one["lines"])


@pytest.mark.parametrize("rules", [("--rules", "modern", "--mode", "cheese"), ("--rules", "nes")])
def test_a_run_of_many_waves_reports_the_same_as_one(rules, lab, monkeypatch):
    def compared():
        result = lab.json("compare", "dt10", "lee", *rules, "--depth", 1, "--max-pieces", 90, "--games", 21)
        for each in result["results"]:
            assert each["median_lines"] == np.median(each["lines"])
            del each["seconds"], each["pieces_per_second"]
        return json.loads(json.dumps(result), parse_float=lambda text: f"{float(text):.9g}")

    whole = compared()
    monkeypatch.setattr("tetris_lab.measure.workers._TASKS_A_JOB", 1)
    monkeypatch.setattr("tetris_lab.measure.workers._MOST_GAMES_A_TASK", 2)
    monkeypatch.setattr("tetris_lab.cli.output._BATCH", 5)
    assert compared() == whole


def test_capped_games_give_only_a_lower_bound(lab):
    flags = ("bench", "--games", 3, "--max-pieces", 100, "--rules", "modern")
    result = lab.json(*flags)
    assert result["capped"] == 3
    assert result["pieces"] == 300
    assert result["lines_per_death"] is None
    assert result["attack_per_piece"] == sum(result["per_game"]["attack"]) / 300
    assert "nothing died" in lab.text(*flags)


def test_an_endless_bench_says_so_and_caps_its_games(lab, monkeypatch):
    monkeypatch.setattr(bench, "_PILOT_NODES", 1_000_000)
    assert lab.json("bench", "--games", 1)["capped"] == 1
    assert "could run for ever" in lab.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_prints_what_is_known():
    logging_often = "from tetris_lab.cli import main, progress; progress._Display.interval = 0.1; main()"
    command = [sys.executable, "-c", logging_often, "bench", "--max-pieces", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert any(re.search(r" [1-9][\d,]* pieces", line) for line in process.stderr)
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate(timeout=PATIENCE_SECONDS)[0])
    assert process.returncode == 130
    assert result["interrupted"]
    assert result["pieces"] > 0


def test_a_node_budget_plays_the_same_games_as_the_search_that_it_allows(lab):
    flags = ("bench", "--height", 5, "--games", 3, "--max-pieces", 150, "--mode", "survival")
    budgeted, plain = lab.json(*flags, "--depth", 4, "--node-budget", 1), lab.json(*flags)
    assert [budgeted[key] for key in ("lines", "per_game", "clears")] == [
        plain[key] for key in ("lines", "per_game", "clears")
    ]


def test_csv_keeps_a_name_as_text_and_a_chart_is_drawn(lab, tmp_path):
    (tmp_path / "s.toml").write_text('name = "=$x^[b]"\n[weights]\nholes = -1')
    text = lab.text("bench", *QUICK, "--strategy", "s.toml", "--games", 3, "--csv", "-", "--plot", "p.png")
    assert [row["strategy"] for row in csv.DictReader(io.StringIO(text))] == ["'=$x^[b]"] * 3
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_compare_tells_a_real_difference_from_none(lab):
    different, same = (
        lab.json("compare", "dt10", other, *QUICK, "--games", 200) for other in ("lee", "dt10")
    )
    assert different["differences"][0]["verdict"].startswith("dt10 is better than lee")
    assert not same["differences"][0]["real"]
    swapped = lab.json("compare", "lee", "dt10", *QUICK, "--games", 200)
    findings = [result["differences"][0]["finding"] for result in (different, swapped, same)]
    assert findings == ["first_better", "second_better", "no_difference_shown"]
    assert swapped["differences"][0]["verdict"] == different["differences"][0]["verdict"]
    assert different["best"] == 0
    assert swapped["best"] == 1


def test_depth_3_beats_depth_2_on_a_low_well(lab):
    result = lab.json(
        "compare", "dt10@3", "dt10@2", "--height", 4, "--previews", 2, "--games", 60, "--max-pieces", 3000
    )
    assert result["differences"][0]["verdict"].startswith("dt10@3 is better")


def test_a_sweep_point_is_the_bench_of_that_weight(lab):
    points = lab.json("sweep", "holes", "--from", -5, "--to", -3, *QUICK)["points"]
    assert [point["weight"] for point in points] == [-5, -4, -3]
    assert points[1]["lines"] == lab.json("bench", *QUICK)["lines"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("bench --games 0", "games must be"),
        ("bench --strategy dt11", "unknown strategy"),
        ("bench mine.py", "error: Unexpected argument: mine.py. For a player, write --strategy mine.py."),
        ("bench --gmaes 3", "error: No such option"),
        ("bench --strategy random@2", "leave out @2"),
        ("bench --depth 8", "depth must be"),
        ("bench --jobs 0", "jobs must be"),
        ("bench --csv no/such/folder.csv", "cannot write"),
        ("bench --plot p.txt", "cannot draw"),
        ("bench --bot x --rules classic", "modern or tetrio rules"),
        ("compare dt10", "two strategies"),
        ("compare dt10 lee --objective attack", "modern rules"),
        ("sweep holes --from 1 --to 1", "is empty"),
        ("sweep holez --from 1 --to 2", "unknown feature"),
        ("tune --method magic", "unknown method"),
        ("tune --features holez", "unknown feature"),
        ("tune --games 0", "games must be"),
        ("tune --out no/such/s.toml", "cannot write"),
        ("tune --resume", "no checkpoint"),
        ("train --steps 0", "steps must be"),
        ("analyze missing.txt --queue T", "cannot read missing.txt"),
        ("perft TX", "is no piece"),
        ("convert v115@vhAAgH --to pdf", "unknown format"),
    ],
)
def test_nonsense_is_refused_by_its_cause(arguments, cause, lab):
    assert cause in lab.error(*arguments.split())


def test_analyze_ranks_and_explains(lab, tmp_path):
    (tmp_path / "b.txt").write_text(TSD)
    best = lab.json(
        "analyze", "b.txt", "--queue", "ti", "--rules", "modern", "--strategy", "attacker", "--depth", 1
    )["candidates"][0]
    assert best["spin"] == "full"
    assert best["lines"] == 2
    assert best["features"]["attack"] == 4
    assert len(lab.json("analyze", "b.txt", "--queue", "O")["candidates"]) == 9
    assert "The best plan: O at" in lab.text("analyze", "b.txt", "--queue", "O")


@pytest.mark.parametrize("games", [5, 30, 300])
def test_the_interval_covers_the_true_mean_19_times_in_20(games):
    samples = np.random.default_rng(games).geometric(1 / 500, (2000, games))
    covered = [low <= 500 <= high for low, high in (statistics.mean_interval(each, True) for each in samples)]
    assert 0.93 < np.mean(covered) < 0.97


def test_equal_players_are_called_different_once_in_20():
    pairs = np.random.default_rng(1).geometric(1 / 500, (2000, 2, 50))
    assert 0.03 < np.mean([statistics.paired_difference(*pair, 1).p_value < 0.05 for pair in pairs]) < 0.07


def test_a_capped_game_is_no_death_on_the_survival_curve():
    assert survival_curve([10, 20, 30, 40], [1, 0, 1, 0]) == (
        [0, 10, 10, 20, 20, 30, 30, 40, 40],
        [1, 1, 0.75, 0.75, 0.75, 0.75, 0.375, 0.375, 0.375],
    )


def test_a_comparison_shows_the_depths_that_set_its_players_apart(lab):
    command = ("compare", "dellacherie@2", "lee@1", "random", "--height", 5, "--games", 3, "--max-pieces", 20)
    assert "dellacherie@2 is better than random" in lab.text(*command)
    assert [each["strategy"] for each in lab.json(*command)["results"]] == ["dellacherie", "lee", "random"]


def test_a_race_is_judged_by_its_pace(lab):
    race = ("--rules", "modern", "--mode", "cheese", "--cheese-rows", 18, "--games", 20, "--depth", 1)
    result = lab.json("compare", "digger", "lee", *race)
    digger, lee = result["results"]
    assert digger["mean_lines"] < lee["mean_lines"]
    assert digger["per_game"]["pace"][0] == 1800 / digger["per_game"]["pieces"][0]
    assert result["differences"][0]["finding"] == "first_better"
    assert result["best"] == 0
    tuning = lab.json("tune", *race, "--generations", 1, "--population", 4, "--final-games", 2)
    assert tuning["objective"] == "pace"
    assert "only in a race" in lab.error("compare", "digger", "lee", "--objective", "pace")


def test_a_chart_without_matplotlib_says_what_to_install(lab, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "tetris-ai[charts]" in lab.error("bench", *QUICK, "--plot", "p.png")


def test_a_player_is_named_as_in_the_window_and_with_a_depth(lab):
    result = lab.json("bench", "--strategy", "Textbook@1", "--height", 5, "--games", 2)
    assert (result["strategy"], result["depth"]) == ("dellacherie", 1)


def test_a_comparison_gives_each_figure_once_and_no_negative_lead(lab):
    printed = lab.text("compare", "lee@1", "dt10@2", "--height", 5, "--games", 2, "--max-pieces", 300)
    assert "the mean, as all died" in printed
    assert re.search(r"between dt10@2 and lee@1 +\d", printed)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_described(command):
    options = [
        each for each in make_app([command]).commands[command].params if isinstance(each, click.Option)
    ]
    assert [each.name for each in options if not each.hidden and each.help[:1] in "["] == []
