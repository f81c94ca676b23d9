import pytest
from PyQt5.QtCore import Qt

from tetris_lab.replay import load_replay, replay_text
from tetris_model import BoardData
from tetris_ui.app.dialogs import ScoresDialog
from tetris_ui.app.views import PLAY
from tetris_ui.context.inputs import Source
from tetris_ui.profile.game_record import GameRecord
from tetris_ui.profile.user_data import UserData
from tetris_ui.screens.review.recorded_names import shown_title


def game_of(pieces):
    game = GameRecord(BoardData("modern", 1))
    for _ in range(pieces):
        game.model.drop_down()
    return game


def test_neither_restarts_nor_a_clock_set_back_cost_the_best_game_and_its_score_opens_it(user):
    data = UserData(pytest.fail)
    data.replays.folder.mkdir(parents=True)
    for second in range(40):
        (
            data.replays.folder / f"2999-01-01 00.00.{second:02} marathon, 0 lines, played {second}.replay"
        ).touch()
    data.archive(game_of(5))
    for _ in range(31):
        data.archive(game_of(1))
    assert len(data.replays.files()) == 72
    window = user.open()
    dialog = ScoresDialog(window.context)
    dialog.table.itemActivated.emit(dialog.table.topLevelItem(0), 0)
    assert len(window.views.review().replay.moves) == 5
    assert window.views.review().coach.own


def test_a_replay_replaces_only_the_unfinished_copy_of_its_game():
    replays = UserData(pytest.fail).replays
    replays.add("copy", "dig, unfinished", "ab")
    replays.add("other", "dig, unfinished", "b")
    replays.add("first", "dig", "ab")
    replays.add("second", "dig", "ab")
    assert sorted(path.read_text() for path in replays.folder.iterdir()) == ["first", "other", "second"]


def test_a_game_that_is_played_on_after_its_end_keeps_both_replays(user):
    window = user.open("classic", 1, mode="practice")
    user.press("Space " * 20)
    ended_at = window.model.pieces
    user.press("Z Z", Qt.ControlModifier)
    user.press("R")
    paths = window.context.user_data.replays.folder.iterdir()
    assert sorted(len(load_replay(path).moves) for path in paths) == [ended_at - 2, ended_at]


def test_the_oldest_of_many_games_is_in_reviews_list(user, user_folder):
    folder = user_folder / "recent"
    folder.mkdir(parents=True)
    for number in range(500):
        (folder / f"2026-01-01 00.00.00 marathon, 0 lines, played {number}.replay").touch()
    (folder / "2020-01-01 00.00.00 marathon, 0 lines, played a.replay").write_text(
        replay_text(game_of(3).replay())
    )
    view = user.open().views.review()
    view.opening.recent.setFocus()
    user.press("End")
    user.wait(lambda: view.replay)
    assert len(view.replay.moves) == 3
    assert view.opening.recent.currentText() == "Marathon, 0 lines, Played by you · 2020-01-01 00:00"


def test_review_follows_the_live_game_but_keeps_one_that_was_opened(user):
    window = user.open("classic", 1)
    user.press("Space Space")
    view = window.views.review()
    assert view.opening.recent.currentText() == "classic, Marathon · this game"
    window.views.go_to(PLAY)
    user.press("R")
    window.views.review()
    assert view.opening.recent.currentText().endswith("an earlier game")
    window.views.go_to(PLAY)
    window.game.session.set_paused(False)
    user.press("Space Space Space")
    window.views.review()
    assert len(view.replay.moves) == window.model.pieces == 3
    assert view.opening.recent.currentText().endswith("this game")
    view.opening.take(game_of(5).replay(), Source("other.replay"))
    window.views.go_to(PLAY)
    assert len(window.views.review().replay.moves) == 5


def test_an_nes_game_is_listed_with_its_rules_and_start_level():
    game = GameRecord(BoardData("nes", 1, start_level=18))
    title = shown_title(f"12-25 17.40.00 {game.title}")
    assert title == "NES, start level 18, Marathon, 0 lines, Played by you · 12-25 17:40"
