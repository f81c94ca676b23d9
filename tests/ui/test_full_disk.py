"""Nothing is lost while the disk is full, for which a limit on the size of files stands in."""

from contextlib import contextmanager
from dataclasses import replace

import pytest

from tetris_model import BoardData
from tetris_play.match import COUNTDOWN_MS
from tetris_ui.profile import disk
from tetris_ui.profile.edited_position import EditedPosition
from tetris_ui.profile.game_record import GameRecord
from tetris_ui.profile.user_data import UserData
from tetris_ui.screens.train.opener_shelf import OpenerShelf

resource = pytest.importorskip("resource")


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch, qapp):
    monkeypatch.setattr(disk, "RETRY_MS", 10)


@contextmanager
def full_disk():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def begun_game():
    game = GameRecord(BoardData("modern", 1))
    game.model.drop_down()
    return game


def test_a_saved_game_stays_until_its_replay_is_written_and_every_write_is_tried_again(user, user_folder):
    reports = []
    data = UserData(reports.append)
    data.save_game(begun_game())
    game = data.load_game()
    while not game.model.ending:
        game.model.drop_down()
    position = EditedPosition([], "T", "", "modern", 20)
    shelf = OpenerShelf(data.disk)
    with full_disk():
        assert data.archive(game) == 1
        data.versus.add(1, "played", "won")
        data.position.save(position, is_new=True)
        data.settings.save(replace(data.settings.load(), theme="light"))
        key = shelf.add("v115@RhRpHeRpReAgH", "square")
        data.disk.retry()
        assert (user_folder / "saved-game.json").exists()
        assert len(data.scores.all()) == 1
        assert len(reports) == 7
    user.wait(lambda: "Everything is saved now." in reports)
    later = UserData(pytest.fail)
    assert later.load_game() is None
    assert [name[20:] for name in later.replays.files()] == [f"marathon, 0 lines, played {game.name}.replay"]
    assert [score.game for score in later.scores.all()] == [game.name]
    assert [result.game for result in later.history.all()] == [game.name]
    assert later.versus.standing().tally(1, "played").won == 1
    assert later.position.load() == [position]
    assert later.settings.load().theme == "light"
    assert key in OpenerShelf(later.disk).titles


def test_a_failed_autosave_is_tried_again_though_the_game_rests(user, user_folder):
    reports = []
    data = UserData(reports.append)
    with full_disk():
        data.saved_game.save_soon(begun_game().to_save())
        user.wait(lambda: reports)
    user.wait((user_folder / "saved-game.json").exists)


def test_a_game_and_a_match_that_were_left_on_a_full_disk_come_back(user):
    window = user.open("modern", 1)
    user.press("Space")
    versus = window.views.versus().versus
    versus.start(versus.match.setup.contestants, 2)
    versus.match.advance(COUNTDOWN_MS)
    versus.match.boards[0].drop_down()
    window.close()
    window = user.open()
    with full_disk():
        window.views.versus().versus.leave()
        window.game.restart()
        window.close()
    later = UserData(pytest.fail)
    assert "Not saved yet" in user.notice
    assert len(later.replays.files()) == 2
    assert sorted(path.name for path in later.replays.folder.parent.glob("saved-*.json")) == [
        "saved-game.json",
        "saved-match.json",
    ]


def test_the_notice_says_only_how_the_disk_stands_now(user):
    context = user.open().context
    with full_disk():
        context.user_data.versus.add(1, "played", "won")
        context.user_data.settings.save(replace(context.settings, theme="light"))
    assert user.notice.count("Not saved yet") == 1
    user.wait(lambda: user.notice == "Everything is saved now.")
