"""Neither a second window nor a kill loses a game or a setting."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest
from helpers import ROOT

from tetris_core.resources import resource
from tetris_core.system.files import read_text
from tetris_model import BoardData
from tetris_play.controllers.human import Handling
from tetris_ui.common import timers
from tetris_ui.profile.disk import Disk
from tetris_ui.profile.game_record import GameRecord
from tetris_ui.profile.save_slots import MOST_LEFT
from tetris_ui.profile.user_data import UserData
from tetris_ui.screens.train.opener_shelf import OpenerShelf

PLAY_UNTIL_KILLED = """
from PyQt5.QtWidgets import QApplication
from tetris_core.system.processes import exit_with_parent
from tetris_game import TetrisGame
from tetris_play.match import COUNTDOWN_MS
from tetris_ui.common import timers
timers.AUTOSAVE_MS = 50
exit_with_parent()
TetrisGame._prepare_kernels = lambda window: None
qt = QApplication([])
window = TetrisGame("research", 4)
window.context.change_settings(theme="light")
for _ in range(3):
    window.model.drop_down()
versus = window.views.versus().versus
versus.start(versus.match.setup.contestants, 2)
versus.match.advance(COUNTDOWN_MS)
versus.match.boards[0].resign()
versus.match.refresh()
qt.exec()
"""


def game_of(pieces):
    game = GameRecord(BoardData("modern", pieces))
    for _ in range(pieces):
        game.model.drop_down()
    return game


def windows(count):
    return [UserData(pytest.fail) for _ in range(count)]


def test_a_killed_window_leaves_its_game_its_match_and_its_settings(user, user_folder):
    files = [user_folder / name for name in ("saved-game.json", "saved-match.json", "settings.json")]
    with subprocess.Popen([sys.executable, "-c", PLAY_UNTIL_KILLED], cwd=ROOT) as first:
        try:
            user.wait(lambda: first.poll() is not None or all(path.exists() for path in files))
            assert first.poll() is None
            (other,) = windows(1)
            assert other.load_game() is None
            assert other.load_match() is None
        finally:
            first.kill()
    window = user.open()
    assert window.model.pieces == 3
    assert len(window.game.record.replay().moves) == 3
    assert window.context.settings.theme == "light"
    assert window.views.versus().match.score == (0, 1)


def test_a_game_is_saved_while_it_changes_and_its_file_goes_when_it_is_given_up(
    user, user_folder, monkeypatch
):
    monkeypatch.setattr(timers, "AUTOSAVE_MS", 10)
    path = user_folder / "saved-game.json"
    user.open("modern", 1)
    for pieces in (1, 2):
        user.press("Space")
        user.wait(
            lambda moves=pieces: path.exists() and f"moves: {moves}" in json.loads(read_text(path))["replay"]
        )
    user.press("R")
    assert not path.exists()


def test_only_one_window_resumes_a_game_and_what_either_leaves_comes_back():
    earlier, first, second, *later = windows(6)
    earlier.save_game(game_of(1))
    resumed = first.load_game()
    assert second.load_game() is None
    resumed.model.drop_down()
    second.save_game(game_of(3))
    first.save_game(resumed)
    games = [window.load_game() for window in later]
    assert sorted(game.model.pieces for game in games[:2]) == [2, 3]
    assert games[2] is None
    assert len(first.replays.files()) == 2


def test_the_oldest_of_too_many_left_games_goes_to_the_recent_ones(user_folder):
    games = [game_of(1) for _ in range(MOST_LEFT + 1)]
    for number, (game, window) in enumerate(zip(games, windows(len(games)), strict=True)):
        window.save_game(game)
        if number == 0:  # as after a kill, which leaves no replay
            (window.replays.folder / window.replays.files()[0]).unlink()
            os.utime(user_folder / "saved-game.json", (0, 0))
    assert len(list(user_folder.glob("saved-game*"))) == MOST_LEFT
    assert [len(window.replays.files(game.name)) for game in games] == [1] * len(games)


def test_each_window_writes_only_the_settings_that_it_has_changed():
    first, second, third = windows(3)
    usual = first.settings.load()
    second.settings.load()
    ours = replace(usual, theme="light", handling=Handling(das_ms=50), keys=usual.keys | {"hold": ("V",)})
    first.settings.save(ours)
    second.settings.save(replace(usual, speed=8, handling=Handling(arr_ms=1)))
    first.settings.save(ours)
    assert third.settings.load() == replace(ours, speed=8, handling=Handling(das_ms=50, arr_ms=1))
    second.settings.save(replace(usual, keys=usual.keys | {"pause": ("V",)}))
    assert third.settings.load().keys == usual.keys | {"pause": ("V",)}


def test_two_shelves_keep_each_others_openers_removals_and_choices():
    text = read_text(next(resource("openers").iterdir()))
    first = OpenerShelf(Disk(pytest.fail))
    old = first.add(text, "old.toml")
    second = OpenerShelf(Disk(pytest.fail))
    first.remove(old)
    first.choices.numbers = True
    first.add(text, "first.toml")
    second.choices.outline = False
    second.add(text, "second.toml")
    shelf = OpenerShelf(Disk(pytest.fail))
    assert [title for key, title in shelf.titles.items() if shelf.is_own(key)] == [
        "first.toml",
        "second.toml",
    ]
    assert shelf.choices.numbers
    assert not shelf.choices.outline
