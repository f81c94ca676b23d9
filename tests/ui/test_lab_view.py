"""The Lab view runs real jobs, and charts them."""

import csv
import json
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from helpers import SAMPLES, is_running
from PyQt5.QtCore import QProcess
from PyQt5.QtGui import QImage

from tetris_core.strategy.reading import load_strategy
from tetris_core.system.processes import child_environment
from tetris_lab.measure.charts import Chart, Series
from tetris_ui.common.plot import Shape
from tetris_ui.common.theme import make_theme
from tetris_ui.panels.strategy_panel import choose_strategy
from tetris_ui.profile.store import data_folder
from tetris_ui.screens.lab.chart import plot_of
from tetris_ui.screens.lab.form import A_FILE
from tetris_ui.screens.lab.job import shell_command

FIRST_MOVE = "def choose(position):\n    return position.moves()[0]\n"
(SAMPLE,) = (SAMPLES / "format-1" / "runs").iterdir()


def open_lab(user, job, **values):
    view = user.open().views.lab()
    user.click(view.form.jobs[job])
    for name, value in values.items():
        view.form.fields[name].setValue(value)
    return view


def choose_file(user, field, path, code=FIRST_MOVE):
    path.write_text(code, encoding="utf-8")
    field.choose(A_FILE)
    user.choose_file(path)


def run(user, view):
    user.click(view.run)
    user.wait(lambda: not view.job.running)


def saved(user, view, button, path):
    user.click(view.exports[button])
    user.choose_file(path)
    return path


def rows_of(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


def keep_sample(*names, change=lambda text: text):
    folder = data_folder() / "runs"
    folder.mkdir(parents=True, exist_ok=True)
    for name in names or [SAMPLE.name]:
        (folder / name).write_text(change(SAMPLE.read_text(encoding="utf-8")), encoding="utf-8")
    return folder


@pytest.mark.parametrize(
    ("job", "winner"),
    [
        ("bench", "dellacherie"),
        ("compare", "dellacherie at depth 2"),
        ("sweep", "dellacherie, holes"),
        ("tune", "tuned-"),
    ],
)
def test_a_lab_job_draws_its_chart_and_one_click_plays_the_result(job, winner, user):
    window = user.open()
    view = window.views.lab()
    user.click(view.form.jobs[job])
    for name, value in (("tuning-height", 5), ("games", 30), ("generations", 3), ("step", 5)):
        view.form.fields[name].setValue(value)
    user.click(view.run)
    user.wait(view.use.isEnabled)
    assert view.chart.charts[0].series
    user.click(view.use)
    user.wait(lambda: window.model.pieces)
    assert window.game.ai.config.name.startswith(winner)


def test_the_arena_charts_a_match_and_explains_a_bot_that_cannot_start(user):
    view = user.open().views.lab()
    fields = view.form.fields
    user.click(view.form.jobs["arena"])
    for name, level in (("player", "level:1"), ("opponent", "level:2")):
        fields[name].choose(level)
    fields["matches"].setValue(3)
    user.click(view.run)
    user.wait(lambda: "level:1 won" in view.outcome.text())
    assert view.chart.charts[0].series[0].x[-1] == 3
    fields["opponent"].choose("bot:")
    fields["bot"].setText("./no-such-bot")
    user.click(view.run)
    user.wait(lambda: "cannot start the bot" in view.outcome.text())


def test_a_lab_job_can_be_cancelled_and_nonsense_is_explained(user):
    view = user.open().views.lab()
    view.form.fields["height"].setValue(8)
    view.form.fields["games"].setValue(10_000)
    view.form.fields["strategy"].depth_box.setValue(2)
    user.click(view.run)
    user.wait(lambda: view.chart.charts)
    user.click(view.run)
    user.wait(lambda: not view.job.running)
    assert "The run was stopped" in view.outcome.text()
    assert view.runs.count() == 1
    user.click(view.form.jobs["sweep"])
    view.form.fields["step"].setValue(0)
    user.click(view.run)
    user.wait(lambda: "is empty" in view.outcome.text())


def test_closing_during_a_tuning_run_keeps_its_generations_and_leaves_no_process(user):
    view = user.open().views.lab()
    user.click(view.form.jobs["tune"])
    view.form.fields["generations"].setValue(10_000)
    user.click(view.run)
    user.wait(lambda: view.chart.charts)
    pid = view.job.findChild(QProcess).processId()
    assert is_running(pid)
    assert user.window.close()
    assert not is_running(pid)
    view = user.open().views.lab()
    assert view.status.text() == "Stopped early"
    assert view.table.rowCount() == 9


def test_the_width_reaches_the_job(user):
    view = user.open().views.lab()
    results = []
    view.job.ended.connect(lambda result, error: results.append(result))
    for name, value in (("height", 6), ("width", 6), ("games", 20)):
        view.form.fields[name].setValue(value)
    user.click(view.run)
    user.wait(lambda: results)
    assert results[0]["width"] == 6


def test_under_nes_rules_the_hands_replace_the_well_and_the_report_is_of_the_score(user):
    view = open_lab(user, "bench", games=3)
    fields = view.form.fields
    assert not fields["tap-hz"].isVisible()
    fields["strategy"].choose("nes")
    assert fields["rules"].currentData() == "nes"
    assert fields["objective"].currentData() == "score"
    assert not fields["height"].isVisible()
    fields["tap-hz"].setCurrentIndex(fields["tap-hz"].findData(12))
    fields["start-level"].setValue(19)
    run(user, view)
    assert "points over 3 games" in view.status.text()
    assert "from level 19, 12 taps a second, 18 frames to react" in view.outcome.text()
    assert "level 29: " in view.outcome.text()

    user.click(view.form.jobs["arena"])
    fields["player"].choose("nes")
    fields["matches"].setValue(1)
    fields["max-pieces"].setValue(30)
    run(user, view)
    assert "went to the higher score" in view.outcome.text()
    assert "12 taps a second" in view.outcome.text()

    user.click(view.form.jobs["bench"])
    fields["strategy"].choose("lee")
    fields["rules"].setCurrentIndex(fields["rules"].findData("classic"))
    assert fields["objective"].currentData() == "lines"
    assert not any("tap-hz" in argument for argument in view.form.command()[0])


def test_intervals_become_a_band_without_the_bounds_that_are_unknown():
    series = Series("", [1, 2, 3], [2, 3, 4], [(0, None), (1, 5), (2, 6)])
    (band,) = [
        each for each in plot_of(Chart("", "", [series]), make_theme()).traces if each.shape == Shape.AREA
    ]
    assert band.points == [(1, 0), (2, 1), (3, 2), (3, 6), (2, 5)]


def test_a_weak_player_is_not_hidden_beside_a_strong_one():
    weak, strong = Series("weak", [0, 4], [1, 0]), Series("strong", [0, 800], [1, 0])
    plot = plot_of(Chart("Lines", "", [weak, strong]), make_theme())
    weak_end, strong_end = (trace.points[-1][0] for trace in plot.traces)
    assert weak_end / strong_end > 0.2
    assert plot.x.ticks[0] == "0"
    assert "logarithmic" in plot.x.title


def test_a_students_comparison_becomes_the_files_of_a_report(user, tmp_path):
    view = open_lab(user, "compare", games=10)
    choose_file(user, view.form.fields["player-1"], tmp_path / "=我的 & co.py")
    run(user, view)
    assert view.status.text() == "Textbook (dellacherie) at depth 2 is the best of these players"
    assert "at depth 2 is better than =我的 & co" in view.outcome.text()
    assert "lines: -" not in view.outcome.text().splitlines()[0]
    table = saved(user, view, "table", tmp_path / "table.csv")
    assert table.read_bytes().startswith(b"\xef\xbb\xbf")
    assert [row[0] for row in rows_of(table)[1:]] == [
        "'=我的 & co",
        "Textbook (dellacherie) at depth 2",
        "random",
    ]
    games = rows_of(saved(user, view, "details", tmp_path / "games.csv"))
    assert len(games) == 31
    assert sum(int(row[2]) for row in games[11:21]) / 10 == float(rows_of(table)[2][2])
    picture = QImage(str(saved(user, view, "png", tmp_path / "chart.png")))
    assert round(picture.dotsPerMeterX() * 0.0254) == 300
    assert picture.pixelColor(0, 0).name() == "#ffffff"
    words = list(ElementTree.parse(saved(user, view, "svg", tmp_path / "chart.svg")).getroot().itertext())
    assert (
        "".join(words).replace("\n", "").count("=我的 & co") == 3
    )  # the file's title, the heading and the legend
    assert "Share of games still alive" in words


@pytest.mark.skipif(not shutil.which("sh") or sys.platform == "win32", reason="it needs a POSIX shell")
def test_the_copied_command_gives_the_same_numbers_once_the_window_is_closed(user, tmp_path):
    view = open_lab(user, "compare", games=10)
    choose_strategy(user.window.context, load_strategy("lee").with_weights(holes=-3))
    view.form.fields["player-1"].choose("*current*")
    choose_file(user, view.form.fields["player-4"], tmp_path / "it's $HOME 我.py")
    results = []
    view.job.ended.connect(lambda result, error: results.append(result))
    run(user, view)
    user.click(view.exports["command"])
    command = user.window.context.clipboard.text()
    assert user.window.close()
    (tmp_path / "run").write_text(f'#!/bin/sh\nshift\nexec "{sys.executable}" -m tetris_lab "$@"\n')
    (tmp_path / "run").chmod(0o755)
    output = subprocess.check_output(["sh", "-c", f"{command} --json"], cwd=tmp_path, env=child_environment())
    again = json.loads(output)
    assert len(again["results"]) == 4
    assert [each["per_game"] for each in again["results"]] == [
        each["per_game"] for each in results[0]["results"]
    ]


def test_a_command_for_windows_quotes_what_its_shells_would_act_on():
    arguments = ["compare", r"C:\R&D\a.py", r"C:\My AI\b.py", "dt10@2", "--games=5"]
    expected = r'.\run.bat lab compare "C:\R&D\a.py" "C:\My AI\b.py" dt10@2 --games=5'
    assert shell_command(arguments, "win32") == expected


def test_a_player_that_fails_is_explained_and_the_games_before_it_are_kept(user, tmp_path):
    view = open_lab(user, "compare", games=5)
    choose_file(user, view.form.fields["player-3"], tmp_path / "bad.py", "def choose(position):\n    1 / 0\n")
    run(user, view)
    view = user.open().views.lab()
    assert "line 2" in view.outcome.text()
    assert view.table.rowCount() == 2


def test_a_kept_run_is_shown_again_and_starts_no_program(user, tmp_path):
    player = tmp_path / "mine.py"
    player.write_text(FIRST_MOVE)
    keep_sample(change=lambda text: text.replace('"dellacherie"', json.dumps(str(player))))
    view = user.open().views.lab()
    assert view.status.text() == "Textbook (dellacherie) at depth 2 is the best of these players"
    assert view.table.rowCount() == 3
    user.click(view.use)
    assert "starts no program" in user.notice
    assert user.window.context.settings.player.strategy.code is None


def test_the_table_of_a_kept_run_cuts_no_number(user):
    keep_sample()
    table = user.open().views.lab().table
    user.wait(table.isVisible)
    for column in range(table.columnCount()):
        assert table.columnWidth(column) >= table.horizontalHeader().sectionSizeHint(column)
        assert table.columnWidth(column) >= table.sizeHintForColumn(column)


def test_one_of_a_thousand_runs_is_chosen_and_removed(user):
    folder = keep_sample(
        *(f"2027-01-01 10.00.00.{number:06} compare {number}.json" for number in range(1000))
    )
    view = user.open().views.lab()
    view.runs.setCurrentIndex(999)
    assert view.runs.currentText().endswith(" 0")
    user.click(view.remove)
    assert view.runs.count() == 999
    assert os.listdir(folder / "removed") == ["2027-01-01 10.00.00.000000 compare 0.json"]  # noqa: PTH208


def test_a_damaged_run_is_reported_and_set_aside(user):
    folder = keep_sample(change=lambda text: text.replace('"ci95"', '"other"'))
    view = user.open().views.lab()
    assert "damaged" in user.notice
    assert view.runs.count() == 0
    assert len(list(folder.glob("*.unreadable-*"))) == 1


def test_tuning_takes_a_population_and_a_mutation_rate_and_shows_the_weights(user):
    view = open_lab(user, "tune", generations=3, population=8, mutation=50, **{"tuning-height": 5})
    method = view.form.fields["method"]
    method.setCurrentIndex(method.findData("ga"))
    run(user, view)
    user.click(view.exports["command"])
    assert "--population=8 --mutation=0.5" in user.window.context.clipboard.text()
    assert [len(series.y) for series in view.chart.charts[1].series] == [3] * 9
    (winner,) = (data_folder() / "strategies").glob("tuned-*.toml")
    shown = [float(view.table.item(row, 1).text()) for row in range(9)]
    assert shown == pytest.approx(list(load_strategy(winner).weights.values()), abs=0.006)


def test_a_message_names_a_field_and_not_a_flag(user):
    view = open_lab(user, "compare")
    objective = view.form.fields["objective"]
    objective.setCurrentIndex(objective.findData("attack"))
    run(user, view)
    assert "“Rules: modern”" in view.outcome.text()
    assert "--" not in view.outcome.text()
