"""The Lab view runs real jobs, and charts them."""

import pytest
from helpers import is_running
from PyQt5.QtCore import QProcess

from tetris_lab.measure.charts import Chart, Series
from tetris_ui.common.plot import Shape
from tetris_ui.common.theme import make_theme
from tetris_ui.screens.lab.view import plot_of


@pytest.mark.parametrize(
    ("job", "winner"),
    [("bench", "dellacherie"), ("compare", "dt10"), ("sweep", "dellacherie, holes"), ("tune", "tuned-")],
)
def test_a_lab_job_draws_its_chart_and_one_click_plays_the_result(job, winner, user):
    window = user.open()
    view = window.views.lab()
    user.click(view.form.jobs[job])
    for name, value in (("height", 6), ("generations", 3), ("step", 5)):
        view.form.fields[name].setValue(value)
    user.click(view.run)
    user.wait(view.use.isEnabled)
    assert view.chart.chart.series
    user.click(view.use)
    user.wait(lambda: window.model.pieces)
    assert window.game.ai.config.name.startswith(winner)


def test_the_arena_charts_a_match_and_explains_a_bot_that_cannot_start(user):
    view = user.open().views.lab()
    fields = view.form.fields
    user.click(view.form.jobs["arena"])
    for name, level in (("player", "level:1"), ("opponent", "level:2")):
        fields[name].setCurrentIndex(fields[name].findData(level))
    fields["matches"].setValue(3)
    user.click(view.run)
    user.wait(lambda: "level:1 won" in view.outcome.text())
    assert view.chart.chart.series[0].x[-1] == 3
    fields["opponent"].setCurrentIndex(fields["opponent"].findData("bot:"))
    fields["bot"].setText("./no-such-bot")
    user.click(view.run)
    user.wait(lambda: "cannot start the bot" in view.outcome.text())


def test_a_lab_job_can_be_cancelled_and_nonsense_is_explained(user):
    view = user.open().views.lab()
    view.form.fields["height"].setValue(8)
    view.form.fields["games"].setValue(100_000)
    user.click(view.run)
    user.wait(lambda: view.chart.chart.series)
    user.click(view.run)
    user.wait(lambda: not view.job.running)
    assert view.status.text() in ("Stopped early", "Cancelled")
    user.click(view.form.jobs["sweep"])
    view.form.fields["step"].setValue(0)
    user.click(view.run)
    user.wait(lambda: "is empty" in view.outcome.text())


def test_closing_during_a_tuning_run_leaves_no_process(user):
    view = user.open().views.lab()
    user.click(view.form.jobs["tune"])
    user.click(view.run)
    user.wait(lambda: view.chart.chart.series)
    pid = view.job.findChild(QProcess).processId()
    assert is_running(pid)
    assert user.window.close()
    assert not is_running(pid)


def test_the_width_reaches_the_job(user):
    view = user.open().views.lab()
    results = []
    view.job.ended.connect(lambda result, error: results.append(result))
    for name, value in (("height", 6), ("width", 6), ("games", 20)):
        view.form.fields[name].setValue(value)
    user.click(view.run)
    user.wait(lambda: results)
    assert results[0]["width"] == 6


def test_intervals_become_a_band_without_the_bounds_that_are_unknown():
    series = Series("", [1, 2, 3], [2, 3, 4], [(0, None), (1, 5), (2, 6)])
    (band,) = [
        each for each in plot_of(Chart("", "", [series]), make_theme()).traces if each.shape == Shape.AREA
    ]
    assert band.points == [(1, 0), (2, 1), (3, 2), (3, 6), (2, 5)]
