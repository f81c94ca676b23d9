"""What the Search view says is true, also after a student has changed the search."""

from dataclasses import replace

from PyQt5.QtCore import Qt

from tetris_ai import TetrisAI
from tetris_model import BoardData
from tetris_play.agents.config import make_player
from tetris_ui.screens.search import words
from tetris_ui.screens.search.nodes import Node


def textbook_decision():
    return TetrisAI(BoardData("classic", 3), "dellacherie", compiled=False).decide()


def open_search(user):
    view = user.window.views.search()
    user.wait(lambda: view.explorer.root)
    return view


def test_parts_that_do_not_add_up_to_their_term_are_not_shown(user):
    panel = user.open("classic", 3).views.search().evaluation
    decision = textbook_decision()
    for scale, adds_up in ((1, True), (0.75, False)):
        terms = tuple(term._replace(value=term.value * scale) for term in decision.best.terms)
        edited = replace(decision, candidates=[replace(decision.best, terms=terms)])
        panel.show_node(Node.root_of(edited).children[0], "", words.Account(""))
        (item,) = panel.table.findItems("Landing height", Qt.MatchExactly)
        panel.table.setCurrentItem(item)
        assert ("Piece by piece:" in panel.definition.text()) == bool(item.childCount()) == adds_up


def test_the_plain_search_offers_no_risk_and_its_stand_in_gets_the_credit(user):
    window = user.open("classic", 3)
    window.context.change_settings(player=make_player("neural", compiled=False))
    view = open_search(user)
    assert view.subtitle.text().startswith("Textbook (dellacherie) scored")
    for compiled in (True, False):
        window.context.change_settings(player=make_player("dellacherie", compiled=compiled))
        assert (view.weights.adder.findData("risk") > 0) == compiled


def test_weights_leave_a_reviewed_move_to_its_judge_until_asked(user):
    window = user.open("classic", 1)
    user.press("Space " * 20)
    review = window.views.review()
    user.wait(lambda: review.review)
    window.context.notice.dismiss()
    user.click(review.panel.next_fault)
    user.click(review.more)
    user.click(review.panel.search)
    view = open_search(user)
    explorer = view.explorer
    root = explorer.root
    user.click(view.weigh)
    assert explorer.root == root
    assert not explorer.deciding
    assert user.notice == ""
    user.click(view.use_weights)
    user.wait(lambda: explorer.config.strategy.name == "dellacherie")
    assert not any(map(explorer.rise_of, explorer.root.children))
    user.click(view.weigh)
    user.wait(lambda: explorer.config.strategy.name == "neural")


def test_moves_that_an_edited_search_left_out_are_counted(user):
    window = user.open("classic", 3)
    view = open_search(user)
    decision = textbook_decision()
    pruned = replace(decision, candidates=decision.candidates[:5], skipped=46)
    window.play.card.why.show_decision(pruned)
    view.explorer.search(view.explorer.subject, pruned)
    assert window.play.card.why.effort.text().startswith("5 of 51 moves searched")
    assert view.hint.text().startswith("5 of 51 moves ranked")


def test_a_reply_is_called_a_reply_and_the_replay_has_the_only_pause(user):
    user.open("classic", 3)
    view = open_search(user)
    user.press("Right")
    user.wait(lambda: view.explorer.selected.children)
    verdict = words.verdict_on(view.explorer.selected.children[1]).lower()
    assert "reply 2" in verdict
    assert "move 2" not in verdict
    user.click(view.watch)
    assert not view.live.isVisible()
    user.click(view.watch)
    assert view.live.isVisible()


def test_a_finished_game_leaves_its_final_board_in_the_search_view(user):
    window = user.open("classic", 1, height=8)
    user.press("Space " * 12)
    board = window.views.search().stage.board
    assert window.model.ending
    assert board.frame.stack == window.model.stack
    assert board.well_height == 8
