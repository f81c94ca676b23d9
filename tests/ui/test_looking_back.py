"""The strip of moments in Play, and the paces that stop at interesting moves."""

import pytest
from PyQt5.QtCore import Qt

from tetris_play.commentary import LINGER, STAR, WAIT
from tetris_ui.board.scene import Look
from tetris_ui.profile.settings import FORMAT, Settings


def play_until(user, condition):
    user.wait(lambda: condition() or user.window.game.session.advance(50))


def marked(window, look):
    return next(mark for mark in window.play.board.scene.marks if mark.look == look)


def standing(window):
    record = window.game.record
    return (window.model.cells, window.model.active, window.model.time_ms, record.ranked, record.category)


def test_a_click_shows_both_outcomes_and_the_button_returns_to_the_same_game(user):
    window = user.open("modern", 1)
    card = window.play.card
    window.context.change_settings(speed=15)
    user.click(window.ai_toggle)
    play_until(user, lambda: card.moments.moments)
    moment = card.moments.moments[0]
    before = standing(window)
    user.qtbot.mouseClick(card.moments, Qt.LeftButton, pos=card.moments.place_of(0).center().toPoint())
    user.wait(lambda: card.why.decision is moment.decision and card.moment_line.when.startswith("Earlier"))
    window.game.session.advance(1000)
    assert window.play.board.scene.cells == moment.game.cells != window.model.cells
    assert marked(window, Look.BEST)[:3] == (moment.decision.best.cells, Look.BEST, STAR)
    assert marked(window, Look.RUNNER_UP).cells == moment.decision.look_ahead.greedy.cells
    assert card.why.reason.text().endswith(moment.decision.look_ahead.reason.plain)
    assert not card.step_back.isEnabled()
    user.click(card.back_to_game)
    assert standing(window) == before
    assert window.play.board.scene.cells == window.model.cells
    assert window.game.session.running


@pytest.mark.parametrize("width", [6, 13])
def test_a_finished_game_can_be_looked_back_on_and_a_moment_opened_in_search(user, width):
    window = user.open("classic", 1, width=width)
    play = window.play
    window.context.change_settings(speed=15)
    user.click(window.ai_toggle)
    play_until(user, lambda: play.card.moments.moments)
    user.click(window.ai_toggle)
    while not window.model.ending:
        window.model.drop_down()
    window.game.session.refresh()
    user.press("PageUp")
    moment = window.game.revisited
    assert not play.ending.isVisible()
    user.wait(lambda: play.card.why.decision is moment.decision)
    user.click(play.card.why.open_search)
    assert not play.isVisible()
    explorer = window.views.search().explorer
    user.wait(lambda: explorer.subject)
    assert explorer.subject.snapshot == moment.decision.snapshot
    window.game.go_on()
    assert window.views.go_to(0).ending.isVisible()


@pytest.mark.parametrize("key", ["Space", "Return", "Escape", "PageDown"])
def test_a_person_looks_back_by_keyboard_and_the_key_that_returns_moves_nothing(user, key):
    window = user.open("modern", 1)
    user.press("H")
    while not window.play.card.moments.moments:
        user.wait(lambda: window.game.commentary.in_hand)
        step = window.game.ai.decision.best.step
        window.model.place(step.placement, step.hold)
        window.game.session.refresh()
    before = standing(window)
    user.press("PageUp")
    assert window.game.revisited
    user.press("Left C")
    window.game.session.advance(1000)
    user.press(key)
    assert standing(window) == before
    assert window.game.session.takes_keys(window.game.seat)
    assert window.play.board.scene.cells == window.model.cells


def test_the_waiting_ai_says_why_and_goes_on_at_a_key_or_a_click(user):
    window = user.open("modern", 1)
    game = window.game
    user.click(window.ai_toggle)
    window.play.card.speed.setFocus()
    user.press("Down")
    assert window.context.settings.speed == WAIT
    window.play.setFocus()
    for go_on in (lambda: user.press("Space"), lambda: user.click(window.play.board), window.ai_toggle.click):
        play_until(user, lambda: game.ai_waiting)
        assert game.commentary.told.interest.title in window.play.board.scene.banner
        go_on()
        assert not game.ai_waiting
        assert game.seat.ai_playing


def test_the_panel_says_when_it_is_about_an_earlier_move_until_a_pause(user):
    window = user.open("modern", 1)
    card = window.play.card
    window.context.change_settings(speed=3)
    user.click(window.ai_toggle)
    user.wait(lambda: card.moment_line.when == "Earlier: piece 1")
    user.press("P")
    user.wait(lambda: card.why.decision is window.game.ai.decision is not None)
    assert card.moment_line.when == f"Now: piece {window.model.pieces + 1}"


@pytest.mark.parametrize("pace", [LINGER, WAIT, 3, 7.5])
def test_a_pace_is_stored_and_shown(user, pace):
    assert Settings.from_json(Settings(speed=pace).to_json(), FORMAT).speed == pace
    window = user.open()
    window.context.change_settings(speed=pace)
    assert window.play.card.speed.currentData() == pace
