import shutil
import subprocess
import sys

import pytest
from helpers import ROOT, SAMPLES

from tetris_core.strategy.network import bundled_network
from tetris_core.strategy.value import Strategy
from tetris_play.controllers.key_repeat import Handling
from tetris_ui.storage.user_data import UserData

ADD_SCORES = """
import sys
from tetris_model import BoardData
from tetris_ui.storage.user_data import UserData
from tetris_ui.storage.game_record import GameRecord
for height in range(4, 25):
    game = GameRecord(BoardData(sys.argv[1], height=height))
    game.model.drop_down()
    UserData(sys.exit).scores.add(game)
"""


def test_settings_layout_and_the_game_in_progress_survive_closing(user):
    first = user.open("modern", 4, mode="survival")
    user.press("Space " * 3 + "C Left Up H")
    first.context.settings.theme = "light"
    first.resize(780, 590)
    first.close()
    second = user.open()
    assert second.model.state.queue == first.model.state.queue
    assert (second.model.snapshot()[:-1], second.paused) == (first.model.snapshot()[:-1], True)
    assert (second.width(), second.context.settings.theme, second.play.hint.isChecked()) == (
        780,
        "light",
        True,
    )
    assert second.game.replay().moves == first.game.replay().moves


def test_a_users_network_stays_chosen_though_its_file_has_gone(user, tmp_path):
    Strategy("mine", {"risk": -1}, network=bundled_network()).save(tmp_path / "mine.toml")
    user.open().views.open(tmp_path / "mine.toml")
    user.window.close()
    (tmp_path / "mine.npz").unlink()
    assert user.open().context.settings.player.strategy.network == bundled_network()


def test_played_hinted_and_ai_games_are_kept_apart(user):
    window = user.open("classic", 1)
    user.press("Space R H")
    user.wait(lambda: window.assistant.decision)
    user.press("Space H R I")
    user.wait(lambda: window.model.pieces)
    user.press("I Space R")
    assert sorted(score.category for score in window.context.user_data.scores.all()) == [
        "ai",
        "hinted",
        "played",
    ]
    assert len(window.context.user_data.recent_games()) == 3


def test_two_processes_lose_none_of_each_others_scores():
    writers = [
        subprocess.Popen([sys.executable, "-c", ADD_SCORES, rules], cwd=ROOT)
        for rules in ("classic", "modern")
    ]
    assert [writer.wait(60) for writer in writers] == [0, 0]
    assert len(UserData(pytest.fail).scores.all()) == 42


@pytest.mark.parametrize("name", ["settings.json", "scores.json", "saved-game.json"])
@pytest.mark.parametrize("content", ["{broken", '{"format": 99}', '{"format": 1, "theme": 3}'])
def test_an_unreadable_file_is_reported_and_set_aside(name, content, user, user_folder):
    user_folder.mkdir()
    (user_folder / name).write_text(content)
    user.open()
    user.press("Space R Space")
    user.window.close()
    (aside,) = user_folder.glob(f"{name}.unreadable-*")
    assert (aside.read_text(), aside.name in user.notice) == (content, True)


def test_a_folder_that_cannot_be_written_costs_a_message_and_no_more(user, user_folder):
    user_folder.touch()
    window = user.open()
    user.press("Space R Space")
    assert ("cannot write" in user.notice, window.model.pieces, window.close()) == (True, 1, True)


def test_the_files_of_format_1_open_whole(user_folder):
    shutil.copytree(SAMPLES / "format-1", user_folder)
    user_data = UserData(pytest.fail)
    settings, game, (score,) = user_data.load_settings(), user_data.load_game(), user_data.scores.all()
    assert (settings.handling, settings.keys["hold"], settings.player.name) == (
        Handling(100, 0, 0),
        ("V",),
        "dt10 at depth 3",
    )
    assert (game.model.pieces, len(game.replay().moves), game.model.hold_spent, game.category) == (
        12,
        12,
        True,
        "hinted",
    )
    assert (score.mode, score.pieces) == ("survival", 12)
