"""What has to hold across the views."""

import json
import os
import shutil

import pytest
from helpers import SAMPLES
from PyQt5.QtCore import Qt
from PyQt5.QtGui import QFontMetricsF

from tetris_core.game.well import board_rows
from tetris_core.system.files import _scratch_beside
from tetris_play.agents.config import make_player
from tetris_play.agents.titles import strategy_title
from tetris_ui.common.drawing import fitted, in_two_lines, sized_font
from tetris_ui.profile.user_data import UserData
from tetris_ui.screens.review.recorded_names import shown_player


def test_an_ai_has_one_name_whether_it_is_chosen_recorded_or_edited():
    player = make_player("dellacherie")
    assert shown_player(player.name) == player.shown_name == "Textbook (dellacherie) at depth 2"
    assert strategy_title("dellacherie (edited)") == "Textbook (dellacherie), edited"
    assert strategy_title("dt10") == "dt10"


def test_a_sprint_is_edited_with_its_own_ai_and_a_restart_ends_its_call_out(user):
    window = user.open("modern", 1, mode="sprint")
    window.model.board[-1] = 8
    window.model.drop_down()
    assert window.play.board.called_out
    user.press("R")
    assert not window.play.board.called_out
    user.press("E", Qt.ControlModifier)
    view = window.views.position()
    assert view.advice.adviser.currentText() == f"Judge: {window.game.ai.config.shown_name}"
    assert window.game.ai.config.strategy.name == "sprinter"
    shortcuts = [action.shortcut().toString() for action in window.menuBar().actions()[2].menu().actions()]
    assert shortcuts == [f"Ctrl+{tab + 1}" for tab in range(window.views.count())]


def test_the_editor_takes_up_its_last_position_and_keeps_the_next(user, user_folder):
    user_folder.mkdir()
    shutil.copy(SAMPLES / "format-1" / "position.json", user_folder)
    window = user.open()
    view = window.views.position()
    assert board_rows(view.board.cells) == ["TT........", "##########"]
    assert (view.queue.text(), view.form.hold.currentText(), view.form.rules.height) == ("SZ?", "L", 12)
    user.press("Space")
    window.close()
    expected = json.loads((SAMPLES / "format-1" / "position.json").read_text())
    expected["board"][1] = ".#########"
    assert json.loads((user_folder / "position.json").read_text()) == expected


@pytest.mark.parametrize("damage", [{"board": ["#"]}, {"hold": "X"}, {"rules": "chess"}, {"height": 99}])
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


def test_a_name_is_broken_or_set_smaller_before_it_is_cut(qapp):
    name = "hold, T at 4–6, nose down, T-spin double"
    room = QFontMetricsF(sized_font(11)).horizontalAdvance(name)
    assert fitted(name, 13, room) == (name, 11, room)
    assert fitted(name, 13, room / 2)[0].endswith("double")
    assert in_two_lines(name, 11, room) == (name, "")
    assert in_two_lines(name, 11, room - 1) == ("hold, T at 4–6, nose down,", "T-spin double")
