import shutil

import msgspec
import pytest
from helpers import SAMPLES

from tetris_core.rules import make_rules
from tetris_core.rules.modes import MODES
from tetris_ui.profile import history
from tetris_ui.profile.history import GameResult
from tetris_ui.profile.user_data import UserData
from tetris_ui.screens.train.progress_measures import HABITS, ProgressSeries, result_measure

SPRINT = GameResult("sprint", "modern", "played", "a", 5000, 40, 102, 60_000, "2026-01-01", finished=True)


def games(**columns):
    rows = (dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True))
    return [msgspec.structs.replace(SPRINT, game=str(number), **row) for number, row in enumerate(rows)]


def stored(results):
    data = UserData(pytest.fail)
    for result in results:
        data.history.add(result)
    return data.history


def test_the_sample_opens(user_folder):
    user_folder.mkdir(exist_ok=True)
    shutil.copy(SAMPLES / "format-1" / "history.json", user_folder)
    assert stored([]).best_splits(make_rules("modern", mode="sprint")) == {
        10: 14_200,
        20: 29_050,
        30: 44_900,
        40: 60_000,
    }


def test_high_scores_stand_for_the_past(user_folder):
    user_folder.mkdir(exist_ok=True)
    shutil.copy(SAMPLES / "format-1" / "scores.json", user_folder)
    scores = UserData(pytest.fail).scores.all()
    *past, latest = stored([SPRINT]).all()
    assert past
    assert {game.game for game in past} == {score.game for score in scores}
    assert latest == SPRINT


def test_the_best_is_finished_without_help_and_is_never_forgotten(monkeypatch):
    monkeypatch.setattr(history, "KEPT", 2)
    kept = stored(
        games(
            time_ms=[50, 60, 70, 10, 20],
            finished=[True, True, True, False, True],
            category=["played"] * 4 + ["hinted"],
        )
    )
    assert [game.time_ms for game in kept.all()] == [50, 70, 10, 20]
    assert kept.best_splits(make_rules("modern", mode="sprint", cheese_rows=7)) == {40: 50}


def test_a_cheese_race_is_ranked_by_pieces():
    kept = stored(games(mode=["cheese"] * 2, pieces=[300, 250], time_ms=[1, 2]))
    assert kept.best_splits(make_rules("modern", mode="cheese")) == {100: 250}


def test_a_trend_knows_which_way_is_better():
    run = games(
        time_ms=[70_000, 66_000, 5, 64_000, 60_000],
        finished=[True, True, False, True, True],
        pieces=[100, 100, 3, 100, 100],
    )
    times = ProgressSeries.of(result_measure(MODES["sprint"]), run)
    assert times.best == 60_000
    assert times.running_means == [68_000, 65_000, 62_000]
    assert times.trend_text == "Last 2: 1:02.00, better by 0:06.00"
    assert ProgressSeries.of(HABITS[0], run[::-1]).trend_text == "Last 2: 1.47, worse by 0.14"
    assert ProgressSeries.of(HABITS[1], run).values == ()


def test_the_page_keeps_helped_games_apart(user):
    page = user.open().views.train().show_page("progress")
    assert page.nothing.isVisible()
    assert page.nothing.text() == "No games yet"
    stored(
        games(
            mode=["ultra", "ultra", "versus"],
            category=["played", "ai", "hinted"],
            score=[7, 9, 0],
            attack=[0, 0, 30],
        )
    )
    page.hide()
    page.show()
    for category, values in (("played", (7,)), ("hinted", (30,)), ("ai", (9,))):
        user.choose(page.subject, category)
        assert page.games.result.series.values == values
        assert not page.nothing.isVisible()
        page.grab()
