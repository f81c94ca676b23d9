"""Races, finesse, hints, perfect clears and restarts, in Play."""

import pytest
from PyQt5.QtCore import Qt

from tetris_core.game.movement import Key
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Piece
from tetris_lab.coach.goals import hint_player
from tetris_model import BoardData
from tetris_play.agents.config import make_player
from tetris_play.controllers.ai import STEP, TURBO
from tetris_ui.app.dialogs import NewGameDialog
from tetris_ui.profile.settings import Settings

OPENER = "###.....##\n###....###\n###...####\n###....###"  # IJOZIL clears it in four pieces


def offered(user, mode="practice"):
    window = user.open("modern", 1)
    window.context.game_offered.emit(BoardData.from_text(OPENER, "IJOZIL", "modern", 1, mode=mode))
    return window


def figures(window):
    return dict(window.play.board.scene.figures)


def race(window, ms_a_piece, lines=12):
    """A short sprint of O pieces, which a person taps into place."""
    game = window.game
    game.new_game(make_rules("modern", mode="sprint", sprint_lines=lines))
    game.clock.close()
    game.model.restore(game.model.state.copy(queue=(Piece.O,) * 40, active=None))
    game.session.stop_waiting()
    game.session.advance(3000)
    while not game.session.over:
        game.session.advance(ms_a_piece)
        x = 2 * (game.model.pieces % 5)
        for key in [Key.LEFT if x < 4 else Key.RIGHT] * abs(x - 4) + [Key.HARD_DROP]:
            game.session.press(game.seat, key)
            game.session.release(game.seat, key)


def test_a_race_counts_down_while_das_charges_and_the_ai_does_not_wait(user):
    window = user.open("modern", 1, mode="sprint")
    game = window.game
    game.clock.close()
    user.press("R")
    game.session.advance(400)
    assert game.session.countdown_ms == 600
    game.new_game(game.model.rules)
    game.session.advance(5000)
    assert window.play.board.scene.shout == ""
    user.press("Return")
    assert window.play.board.scene.shout == "3"
    assert len(window.play.board.scene.previews) == 5
    start = game.model.state.copy()
    user.press("Space Up C")
    user.qtbot.keyPress(window.play.board, Qt.Key_Left)
    game.session.advance(3000)
    assert game.model.state == start
    assert window.play.board.scene.shout == ""
    game.session.advance(100)
    assert game.model.active.x == 0
    assert game.human.presses() == ("das_left",)
    user.press("R I")
    assert not game.session.countdown_ms
    assert "Extra keys" not in figures(window)


def test_splits_are_set_against_the_best_race(user):
    window = user.open("modern", 1)
    assert "Extra keys" not in figures(window)
    race(window, 100)
    assert window.play.board.scene.splits == (("10", "0:02.5", "", False), ("12", "0:03.0", "", False))
    assert figures(window)["Pieces"] == "30"
    assert figures(window)["Extra keys"] == "36"
    assert window.play.ending.finesse.text() == "36 extra keys\n3.40 keys a piece"
    race(window, 200)
    assert [row[2:] for row in window.play.board.scene.splits] == [("+2.5", False), ("+3.0", False)]
    race(window, 80)
    assert [row[2:] for row in window.play.board.scene.splits] == [("−0.5", True), ("−0.6", True)]
    assert "0.60 s ahead of your best" in window.play.ending.result.text()
    page = window.views.train().show_page("progress").games
    assert page.result.series.values == (3000, 6000, 2400)
    assert page.habits[1].series.values == (120,) * 3


def test_finesse_follows_undo_and_restart_goes_back_to_the_position_even_after_closing(user):
    window = offered(user, "sprint")
    start = window.model.state.copy()
    user.press("Left Right Space Left Right Space")
    assert figures(window)["Extra keys"] == "4"
    assert figures(window)["Keys / piece"] == "3.00"
    window.game.undo()
    assert figures(window)["Extra keys"] == "2"
    for pieces in (1, 0):
        window.close()
        window = user.open()
        assert window.model.pieces == pieces
        assert window.game.record.finesse.faults == 2 * pieces
        user.press("R")
        assert window.model.state == start
        assert not window.game.record.ranked
    window.game.new_game(make_rules("modern"))
    window.close()
    assert not user.open().model.stack


def test_hints_follow_the_mode_until_an_ai_is_chosen(user):
    window = user.open("modern", 1, mode="sprint")
    game, card = window.game, window.play.card
    user.press("H")
    judge = hint_player(game.model.rules)
    assert game.ai.config.search_settings == judge.search_settings
    assert card.advisor.text() == f"{judge.shown_name}, for Sprint"
    user.press("I")
    assert game.ai.config.strategy.name == "dellacherie"
    assert not card.advisor.isVisible()
    game.new_game(make_rules("modern", mode="cheese"))
    assert game.ai.config.search_settings == hint_player(game.model.rules).search_settings
    user.click(card.presets["textbook"])
    assert card.advisor.text() == "Your AI: Textbook (dellacherie), 2-piece plans"
    user.click(card.by_mode)
    assert game.uses_modes_ai
    window.context.change_settings(player=make_player("dt20"))
    assert game.ai.config.strategy.name == "dt20"
    assert not card.by_mode.isChecked()


@pytest.mark.parametrize(("strategy", "follows"), [("dellacherie", True), ("dt20", False)])
def test_a_player_in_older_settings_is_a_choice_unless_it_is_the_default(strategy, follows):
    stored = Settings(player=make_player(strategy)).to_json()
    del stored["hints_follow_mode"]
    assert Settings.from_json(stored, 2).hints_follow_mode == follows


def test_the_hint_and_the_ai_follow_a_perfect_clear_to_its_end(user):
    window = offered(user)
    game, card = window.game, window.play.card
    user.wait(lambda: window.play.board.scene.perfect_clear == 4)
    user.click(card.follow_clears)
    user.press("H")
    user.wait(lambda: "perfect clear in 4 pieces" in card.why.reason.text())
    solution = game.clears.solution
    assert len(window.play.board.scene.marks) == 4
    for key in card.decision.best.keys:
        game.model.press(key)
        game.session.refresh()
    assert game.clears.solution == solution[1:]
    window.context.change_settings(speed=30)
    perfect = []
    game.session.on_lock.append(lambda seat, lock: perfect.append(lock.clear.perfect))
    user.press("I")
    user.wait(lambda: len(perfect) >= 3)
    assert perfect[:3] == [False, False, True]
    user.press("R")
    window.context.change_settings(speed=TURBO)
    assert not (game.clears.searching or game.marked_clear)


def test_a_sprints_hint_follows_the_quickest_finish_and_marks_no_clear_past_it(user):
    window = user.open("modern", 1)
    game = window.game
    card = window.play.card
    model = BoardData.from_text(OPENER, "IJOZIL", "modern", 1, mode="sprint")
    model.lines = 38
    window.context.game_offered.emit(model)
    user.wait(lambda: not game.clears.searching)
    assert not game.marked_clear
    user.press("H")
    user.wait(lambda: "quickest finish in view takes 2 pieces" in card.why.reason.text())
    for key in card.decision.best.keys:
        game.model.press(key)
        game.session.refresh()
    user.wait(lambda: card.why.reason.text() == "This move finishes the race.")
    assert not game.marked_clear


def test_the_mark_stays_out_of_a_ranked_game_unless_it_is_asked_for(user):
    window = user.open("modern", 1)
    game = window.game
    game.model.restore(BoardData.from_text(OPENER, "IJOZIL", "modern", 1).state)
    game.session.refresh()
    assert not game.clears.searching
    assert game.marked_clear == ()
    assert game.record.category == "played"
    assert not window.play.card.follow_clears.isVisible()
    window.context.change_settings(clear_mark="always")
    user.wait(lambda: game.marked_clear)
    assert game.record.category == "hinted"
    window.context.change_settings(clear_mark="never", hint=True)
    assert not window.play.board.scene.perfect_clear


def test_a_match_says_that_it_has_no_undo(user):
    user.open(mode="versus").views.undo()
    assert "no undo" in user.notice


def test_a_cheese_race_of_the_chosen_length_starts_from_the_dialog(user):
    window = user.open("modern", 1)
    dialog = NewGameDialog(window.context, window.game.next_rules, window.game.new_game)
    dialog.open()
    assert not dialog.options["cheese_rows"].isVisible()
    dialog.mode.setCurrentIndex(dialog.mode.findData("cheese"))
    assert dialog.options["cheese_rows"].isVisible()
    dialog.options["cheese_rows"].setValue(18)
    user.click(dialog.ok)
    assert figures(window)["Garbage left"] == "18"
    user.click(window.play.board)
    assert window.play.board.scene.shout == "3"


def test_a_waiting_ai_says_so_and_goes_on_at_its_last_speed(user):
    window = user.open("modern", 1)
    window.context.change_settings(speed=30)
    user.click(window.play.card.step)
    user.wait(lambda: window.model.pieces == 1)
    assert window.ai_toggle.text() == "AI is waiting · go on"
    user.click(window.ai_toggle)
    assert window.ai_toggle.text() == "AI is playing · take over"
    assert window.game.ai.speed == 30
    user.click(window.play.card.step)
    user.click(window.play.card.take_over)
    assert not window.game.seat.ai_playing
    assert window.game.ai.speed == STEP
    pieces = window.model.pieces
    window.context.watching_asked.emit()  # as --ai does
    user.wait(lambda: window.model.pieces > pieces + 1)


def test_a_mode_is_chosen_from_play_and_keeps_the_well_but_not_the_old_modes_pieces(user):
    window = user.open("modern", 1, mode="sz", height=18)
    menu = window.play.mode_menu
    menu.modes["ultra"].trigger()
    assert window.model.rules == make_rules("modern", mode="ultra", height=18)
    assert menu.button.text() == "Mode: Ultra"
    assert list(figures(window)) == ["Score", "Lines", "Time left"]
    menu.modes["marathon"].trigger()
    assert list(figures(window)) == ["Score", "Lines", "Level"]


def test_one_key_hides_the_panel_and_one_goes_full_screen(user):
    window = user.open("modern", 1)
    user.press("F9")
    assert not window.play.card.isVisible()
    user.click(window.play.unfold)
    assert window.play.card.isVisible()
    user.press("F11")
    assert window.isFullScreen()
    user.press("F11")
    assert not window.isFullScreen()


def test_no_keys_are_shown_while_the_ai_plays(user):
    window = user.open("modern", 1)
    assert "rotate" in window.play.legend.accessibleDescription()
    user.click(window.ai_toggle)
    assert window.play.legend.accessibleDescription() == ""
    user.wait(lambda: window.play.card.why.decision)
    assert not window.play.card.why.keys.isVisible()
