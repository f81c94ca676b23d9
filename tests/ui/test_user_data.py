"""Settings, scores and saved games survive closing, and a file that cannot be read is never lost."""

import json
import math
import os
import shutil
import subprocess
import sys

import pytest
from helpers import PATIENCE_SECONDS, ROOT, SAMPLES

from tetris_core.game.well import board_rows
from tetris_core.rules import make_rules
from tetris_core.strategy.network import bundled_network
from tetris_core.strategy.reading import parse_strategy
from tetris_core.strategy.value import Strategy
from tetris_core.system.files import _scratch_beside
from tetris_play.controllers.human import Handling
from tetris_ui.profile.scores import rules_code, rules_text
from tetris_ui.profile.settings import Settings
from tetris_ui.profile.user_data import UserData

ADD_SCORES = """
import sys
from tetris_model import BoardData
from tetris_ui.profile.user_data import UserData
from tetris_ui.profile.game_record import GameRecord
for height in range(4, 25):
    game = GameRecord(BoardData(sys.argv[1], height=height))
    game.model.drop_down()
    UserData(sys.exit).scores.add(game)
"""


def test_settings_layout_and_the_game_in_progress_survive_closing(user):
    first = user.open("modern", 4, mode="survival")
    user.press("Space " * 3 + "C Left Up H")
    first.context.change_settings(theme="light")
    first.resize(780, 590)
    first.close()
    second = user.open()
    assert second.model.state.queue == first.model.state.queue
    assert second.model.state.snapshot() == first.model.state.snapshot()
    assert second.game.session.paused
    assert second.width() == 780
    assert second.context.settings.theme == "light"
    assert second.play.card.hint.isChecked()
    assert second.game.record.replay().moves == first.game.record.replay().moves


def test_a_users_network_stays_chosen_though_its_file_has_gone(user, tmp_path):
    Strategy("mine", {"risk": -1}, network=bundled_network()).save(tmp_path / "mine.toml")
    user.open().file_opener.open(tmp_path / "mine.toml")
    user.wait_for_reading()
    user.window.close()
    (tmp_path / "mine.npz").unlink()
    assert user.open().context.settings.player.strategy.network == bundled_network()


def test_a_stored_network_of_the_wrong_kind_costs_no_other_setting():
    stored = Settings(muted=True).to_json()
    network = json.dumps(str(ROOT / "resources" / "strategies" / "digger.npz"))
    stored["player"]["strategy"] = f'name = "mine"\nnetwork = {network}\n[weights]\nrisk = -1'
    reports = []
    settings = Settings.from_json(stored, stored.get("format", 2), report=reports.append)
    assert settings.muted
    assert settings.player.strategy == Strategy("mine", {"risk": -1})
    assert "without its own network" in reports[0]


def test_played_hinted_and_ai_games_are_kept_apart(user):
    window = user.open("classic", 1)
    user.press("Space R H")
    user.wait(lambda: window.game.ai.decision)
    user.press("Space H R I")
    user.wait(lambda: window.model.pieces)
    user.press("I Space R")
    assert sorted(score.category for score in window.context.user_data.scores.all()) == [
        "ai",
        "hinted",
        "played",
    ]
    assert len(window.context.user_data.replays.files()) == 3


def test_two_processes_lose_none_of_each_others_scores():
    writers = [
        subprocess.Popen([sys.executable, "-c", ADD_SCORES, rules], cwd=ROOT)
        for rules in ("classic", "modern")
    ]
    assert [writer.wait(PATIENCE_SECONDS) for writer in writers] == [0, 0]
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
    assert aside.read_text() == content
    assert aside.name in user.notice


def test_a_folder_that_cannot_be_written_costs_a_message_and_no_more(user, user_folder):
    user_folder.touch()
    window = user.open()
    user.press("Space R Space")
    assert "cannot write" in user.notice
    assert window.model.pieces == 1
    assert window.close()


def test_the_files_of_format_1_open_whole(user_folder):
    shutil.copytree(SAMPLES / "format-1", user_folder)
    user_data = UserData(pytest.fail)
    settings, game, (score,) = user_data.settings.load(), user_data.load_game(), user_data.scores.all()
    assert settings.handling == Handling(100, 0, 0)
    assert settings.keys["hold"] == ("V",)
    assert settings.player.name == "dt10 at depth 3"
    assert game.model.pieces == 12
    assert len(game.replay().moves) == 12
    assert game.model.hold_spent
    assert game.category == "hinted"
    assert score.mode == "survival"
    assert score.pieces == 12


@pytest.mark.parametrize(("place", "speed"), [(0, 0), (1, 0.5), (4, 3), (9, 60), (10, math.inf)])
def test_a_slider_place_of_format_1_becomes_a_speed_and_is_saved_as_one(place, speed, user_folder):
    user_folder.mkdir()
    path = user_folder / "settings.json"
    path.write_text(json.dumps({"format": 1, "speed": place}))
    user_data = UserData(pytest.fail)
    user_data.settings.save(user_data.settings.load())
    assert json.loads(path.read_text(), parse_constant=pytest.fail)["format"] == 2
    assert user_data.settings.load() == Settings(speed=speed)


def test_the_settings_of_format_2_open_whole(user_folder):
    shutil.copytree(SAMPLES / "format-2", user_folder)
    settings = UserData(pytest.fail).settings.load()
    assert settings.speed == math.inf
    assert settings.keys["hold"] == ("V",)
    assert settings.player.depth == 3


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("settings.json", {"speed": 11}, "speed"),
        ("settings.json", {"format": 2, "speed": math.nan}, "speed"),
        ("settings.json", {"handling": {"das_ms": -1}}, "das_ms"),
        ("settings.json", {"rules": {"name": "modern", "width": 3}}, "width"),
        ("settings.json", {"keys": {"hold": "V"}}, "keys"),
        ("settings.json", {"format": 3}, "newer"),
        ("scores.json", {"format": 2}, "newer"),
        ("scores.json", {"scores": [{"mode": "dig"}]}, "missing required field `rules`"),
        ("saved-game.json", {"active": [4, 0, 0, 0]}, "active"),
        ("saved-game.json", {"active": [0, 0, 0, 0]}, "does not fit"),
        ("saved-game.json", {"state": []}, "queue"),
    ],
)
def test_the_report_of_an_unreadable_file_names_the_cause(name, change, cause, user_folder):
    shutil.copytree(SAMPLES / "format-1", user_folder)
    path = user_folder / name
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    reports = []
    user_data = UserData(reports.append)
    user_data.settings.load()
    user_data.load_game()
    user_data.scores.all()
    (report,) = reports
    assert cause in report.removeprefix(f"Could not read {path}")


def test_unknown_settings_are_reported_and_kept_and_the_rest_are_read(user_folder):
    user_folder.mkdir()
    path = user_folder / "settings.json"
    stored = {"theme": "light", "ghost": [1], "handling": {"das": 1, "arr_ms": 5}, "keys": {"zone": ["V"]}}
    path.write_text(json.dumps({"format": 2} | stored))
    reports = []
    file = UserData(reports.append).settings
    settings = file.load()
    assert settings == Settings(theme="light", handling=Handling(arr_ms=5))
    file.save(settings.changed(muted=True))
    (report,) = reports
    assert report.endswith("ghost, keys.zone and handling.das")
    saved = json.loads(path.read_text())
    assert saved["muted"]
    assert saved["ghost"] == [1]
    assert saved["handling"]["das"] == 1
    assert saved["keys"]["zone"] == ["V"]


def test_stored_earlier_positions_and_kept_strategies_open(user_folder):
    shutil.copytree(SAMPLES / "kept-work", user_folder)
    user_data = UserData(pytest.fail)
    (kept,) = user_data.settings.load().kept_strategies
    assert parse_strategy(kept.toml).weights == {"holes": -9}
    assert [position.queue for position in user_data.position.load()] == ["O", "TI"]


def test_a_score_table_keeps_the_key_that_stored_scores_have():
    code = rules_code(make_rules("modern", height=10, half_turns=True, garbage_every=3))
    assert code == "modern, height 10, half turns, garbage every 3"
    assert rules_text(code) == "modern, height 10, half turns, garbage interval 3"


def test_the_editor_restores_its_last_position_and_keeps_the_next(user, user_folder):
    user_folder.mkdir()
    shutil.copy(SAMPLES / "format-1" / "position.json", user_folder)
    window = user.open()
    view = window.views.position()
    assert board_rows(view.board.cells) == ["TT........", "##########"]
    assert view.queue.text() == "SZ"
    assert "'?'" in user.notice
    assert view.board.hold.text() == "L"
    assert view.form.rows.value() == 12
    user.press("P Space")
    window.close()
    expected = json.loads((SAMPLES / "format-1" / "position.json").read_text())
    expected["board"][1] = ".#########"
    expected["queue"] = "SZ"
    assert json.loads((user_folder / "position.json").read_text()) == expected


@pytest.mark.parametrize(
    "damage",
    [{"width": 6}, {"width": 17}, {"board": ["#"]}, {"hold": "X"}, {"rules": "chess"}, {"height": 99}],
)
def test_a_damaged_position_is_set_aside(damage, user_folder):
    user_folder.mkdir()
    sample = json.loads((SAMPLES / "format-1" / "position.json").read_text())
    (user_folder / "position.json").write_text(json.dumps(sample | damage))
    told = []
    assert UserData(told.append).position.load() == []
    assert "It is kept as position.json.unreadable" in told[0]


def test_only_old_scraps_of_a_killed_write_are_removed(user_folder):
    user_folder.mkdir()
    old = _scratch_beside(user_folder / "settings.json")
    in_use = _scratch_beside(user_folder / "scores.json")
    own = user_folder / ".notes.tmp"
    for path in (old, in_use, own):
        path.touch()
    for path in (old, own):
        os.utime(path, (0, 0))
    UserData(pytest.fail)
    assert set(user_folder.iterdir()) == {in_use, own}
