"""Keys and handling are tried in the settings' well, and half turns are allowed beside their key."""

import pytest
from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QApplication

from tetris_play.controllers.human import Handling
from tetris_ui.app.settings_dialog import SettingsDialog
from tetris_ui.app.views import TRAIN


def open_settings(user):
    dialog = SettingsDialog(user.window.context)
    dialog.open()
    dialog.activateWindow()
    user.wait(lambda: QApplication.activeWindow() is dialog)
    return dialog


def save(user, dialog):
    user.click(dialog.ok)
    user.window.activateWindow()
    user.wait(lambda: QApplication.activeWindow() is user.window)


def test_the_well_plays_by_what_is_entered_and_only_a_second_escape_discards_it(user, qtbot):
    window = user.open(seed=1)
    dialog = open_settings(user)
    page = dialog.controls
    user.click(page.keys["left"][0])
    user.press("J")
    page.handling["das_ms"].setValue(50)
    page.handling["arr_ms"].setValue(0)
    user.click(page.well)
    qtbot.keyPress(page.well, Qt.Key_J)
    page.well.session.advance(50)
    assert page.well.scene.active.x == 0
    user.press("Space " * 30)
    assert not page.well.session.over
    user.press("Escape")
    assert dialog.isVisible()
    assert page.well.session.paused
    qtbot.keyClick(dialog, Qt.Key_Escape)
    assert not dialog.isVisible()
    assert window.context.settings.handling == Handling()
    assert window.model.pieces == 0


def test_every_field_of_the_handling_is_saved_and_shown_again(user):
    context = user.open(seed=1).context
    handling = Handling(90, 5, 0, 30, "countdown", "always")
    context.change_settings(handling=handling)
    save(user, open_settings(user))
    assert context.settings.handling == handling


@pytest.mark.parametrize("under_way", [False, True])
def test_binding_the_half_turn_makes_it_work(under_way, user):
    window = user.open(seed=1)
    previews = window.model.previews
    if under_way:
        user.press("Space")
    dialog = open_settings(user)
    user.click(dialog.controls.keys["half_turn"][0])
    user.press("V")
    assert dialog.controls.well.seat.model.rules.half_turns
    save(user, dialog)
    if under_way:
        assert window.model.pieces == 1
        assert "from the next" in user.notice
        user.press("R")
    user.press("V")
    assert window.model.active.rotation == 2
    assert window.model.previews == previews


def test_a_rematch_and_another_mode_have_the_half_turns_that_were_allowed_meanwhile(user):
    window = user.open(seed=1)
    user.press("Space")
    view = window.views.versus()
    view.start()
    dialog = open_settings(user)
    user.click(dialog.controls.half_turns)
    save(user, dialog)
    view.versus.rematch()
    assert view.match.boards[0].rules.half_turns
    window.play.mode_menu.actions()[1].trigger()
    assert window.model.rules.half_turns


def test_allowing_half_turns_leaves_the_view_on_show(user):
    views = user.open(seed=1).views
    views.train()
    dialog = open_settings(user)
    user.click(dialog.controls.half_turns)
    save(user, dialog)
    assert views.currentIndex() == TRAIN
