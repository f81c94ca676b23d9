"""An AI keeps its name, and its game, from one view to another."""

from PyQt5.QtCore import Qt

from tetris_play.agents.config import make_player
from tetris_play.agents.titles import strategy_title
from tetris_ui.screens.review.recorded_names import shown_player


def test_an_ai_has_one_name_whether_it_is_chosen_recorded_or_edited():
    player = make_player("dellacherie")
    assert shown_player(player.name) == player.shown_name == "Textbook (dellacherie), 2-piece plans"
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
    assert shortcuts[: window.views.count()] == [f"Ctrl+{tab + 1}" for tab in range(window.views.count())]
