"""A person plays, pauses and restarts a game by the keyboard."""

import pytest
from PyQt5.QtCore import QEvent, Qt
from PyQt5.QtGui import QKeyEvent
from PyQt5.QtWidgets import QApplication, QWidget

from tetris_core.game.movement import Key
from tetris_model import BoardData


def test_keys_play_the_game(user):
    window, twin = user.open("modern", 1, mode="practice"), BoardData("modern", 1, mode="practice")
    user.press("Left Left Up Space C Z Right Down Space")
    for key in "left left cw hard_drop hold ccw right down hard_drop".split():
        twin.press(Key(key))
    assert window.model.cells == twin.cells
    assert window.model.score == twin.score
    assert window.model.hold == twin.hold
    user.press("Z", Qt.ControlModifier)
    assert window.model.pieces == 1
    assert window.model.hold is None


def clock_runs(window):
    before = window.model.time_ms
    window.game.session.advance(100)
    return window.model.time_ms > before


@pytest.mark.parametrize("start", ["Left", "Return", "Q", "P P", "I", "click"])
def test_a_new_game_waits_for_a_key_a_click_or_the_ai(start, user):
    window = user.open(seed=1)
    board = window.play.board
    user.press("H Tab")
    window.views.pause_human()  # as when a dialog opens
    board.setFocus()
    assert board.scene.banner == "Press a key or click to play"
    assert not clock_runs(window)
    if start == "click":
        user.click(board)
    else:
        user.press(start)
    assert not board.scene.banner
    assert not window.game.session.awaits_key
    user.wait(lambda: window.model.time_ms)


def test_the_key_that_starts_a_game_moves_its_piece_and_a_restart_waits_again(user):
    window = user.open(seed=1)
    x = window.model.active.x
    user.press("Left")
    assert window.model.active.x == x - 1
    assert clock_runs(window)
    user.press("R")
    assert not clock_runs(window)


def test_pause_stops_the_timer_and_restart_deals_the_seed_again(user):
    window = user.open(seed=1)
    first = window.model.previews
    user.press("Space P Space")
    assert window.model.rules.name == "modern"
    assert window.model.pieces == 1
    assert not window.game.clock.timer.isActive()
    user.press("R")
    assert window.model.previews == first
    assert window.game.clock.timer.isActive()


def test_the_game_over_screen_offers_another_game(user):
    window = user.open("classic", 1)
    user.press("Space " * 20)
    assert not window.game.clock.timer.isActive()
    user.click(window.play.ending.again)
    assert window.model.pieces == 0
    assert not window.play.ending.isVisible()


def test_the_systems_key_repeat_is_ignored(user):
    window = user.open(seed=1)
    for kind, repeat in [(QEvent.KeyPress, False)] + [(QEvent.KeyRelease, True), (QEvent.KeyPress, True)] * 3:
        QApplication.sendEvent(window.play.board, QKeyEvent(kind, Qt.Key_Space, Qt.NoModifier, " ", repeat))
    assert window.model.pieces == 1


def test_losing_the_focus_pauses_and_lets_go_of_held_keys(user, qtbot):
    window, other = user.open(seed=1), QWidget()
    qtbot.addWidget(other)
    qtbot.keyPress(window.play.board, Qt.Key_Left)
    other.show()
    other.activateWindow()
    user.wait(lambda: window.game.session.paused)
    x, resumed = window.model.active.x, window.model.time_ms
    qtbot.keyClick(window, Qt.Key_P)
    user.wait(lambda: window.model.time_ms > resumed + 300)
    assert window.model.active.x == x > 0


def test_no_control_steals_the_games_keys(user):
    window = user.open(seed=1)
    user.click(window.play.card.hint)
    for control in (window.ai_toggle, window.play.card.speed, window.play.card.hint):
        control.setFocus()
        user.press("Left Space")
    assert window.model.pieces == 3
    assert not window.ai_toggle.isChecked()
    assert window.context.settings.speed == "linger"


def test_a_practice_game_that_has_ended_goes_on_after_an_undo(user):
    window = user.open("classic", 1, mode="practice")
    user.press("Space " * 20)
    assert window.play.ending.isVisible()
    user.press("Z", Qt.ControlModifier)
    assert not window.play.ending.isVisible()
    assert not window.game.record.archived
    user.press("Space")
    assert window.play.ending.isVisible()
    assert window.game.record.archived
