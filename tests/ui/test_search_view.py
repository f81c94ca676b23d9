import math
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from helpers import ROOT
from PyQt5.QtCore import QPoint, Qt
from PyQt5.QtGui import QFontMetrics, QImage
from PyQt5.QtWidgets import QApplication

from tetris_core.game import bitboard
from tetris_core.game.board import Board
from tetris_core.game.placements import legal_steps
from tetris_core.strategy.features import describe
from tetris_play.agents.config import make_player
from tetris_ui.screens.search.nodes import Connector

TEXTBOOK = make_player("dellacherie")


def open_search(user, rules="classic", player=TEXTBOOK, drops=3, **settings):
    window = user.open(rules, 3, **settings)
    window.context.change_settings(player=player)
    user.press("Space " * drops)
    user.press("2", Qt.ControlModifier)
    view = window.views.search()
    user.wait(lambda: view.explorer.root)
    return view


def open_selected(user, view):
    user.press("Right")
    user.wait(lambda: view.explorer.selected.children)
    return view.explorer.selected


def click_feature(user, view, name):
    table = view.evaluation.table
    (item,) = table.findItems(describe(name).label, Qt.MatchExactly)
    user.qtbot.mouseClick(table.viewport(), Qt.LeftButton, pos=table.visualItemRect(item).center())
    return item


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


@pytest.mark.parametrize("compiled", [True, False])
def test_a_move_opens_into_its_replies_and_their_maximum_passes_up(user, compiled):
    view = open_search(user, player=replace(TEXTBOOK, compiled=compiled))
    assert len(view.tree.rows) == 1 + len(legal_steps(user.window.model.snapshot()))
    user.press("Down")
    second = open_selected(user, view)
    assert second.rank == 2
    reason = second.decision.reason(second.move)
    assert view.evaluation.explanation.lead.text() == second.move.summary
    assert view.evaluation.verdict.text() == reason.plain
    assert view.evaluation.exact.text() == reason.text
    replies = [row for row in view.tree.rows if row.node.parent is second]
    assert len(replies) == len(legal_steps(second.move.next_position()))
    (maximum,) = [row for row in replies if row.branch == Connector.PASSES_UP]
    assert maximum.scored.score == max(row.scored.score for row in replies)
    assert maximum.scored.score == pytest.approx(second.move.score)

    user.press("Down Down")
    table = view.evaluation.table
    shares = [number(table.topLevelItem(row).text(3)) for row in range(table.topLevelItemCount())]
    assert view.explorer.selected is replies[1].node
    assert number(view.evaluation.total.text()) == pytest.approx(replies[1].scored.score, abs=0.005)
    assert sum(shares) == pytest.approx(replies[1].scored.score, abs=0.03)
    user.press("Left Left")
    assert view.explorer.selected == second
    assert [row for row in view.tree.rows if row.node.parent is second] == []


def test_a_feature_lights_what_it_counts_on_the_board_where_it_was_measured(user):
    view = open_search(user)
    board = view.stage.board
    moves = view.explorer.selected.move.moves
    holes = click_feature(user, view, "holes")
    assert board.frame.stack == moves[-1].after.stack
    assert board.highlight.cells == set(bitboard.to_cells(bitboard.hole_cells(board.frame.stack)))
    assert len(board.highlight.cells) == number(holes.text(1)) > 0
    assert describe("holes").meaning in view.evaluation.definition.text()
    transitions = click_feature(user, view, "row_transitions")
    assert len(board.highlight.edges) == number(transitions.text(1))

    landing = click_feature(user, view, "landing_height")
    assert board.highlight.cells == set(moves[0].placement.cells)
    assert sum(number(landing.child(part).text(1)) for part in (0, 1)) == number(landing.text(1))
    user.press("Down Down")
    assert board.highlight.cells == set(moves[1].placement.cells)
    user.press("Escape")
    assert not board.highlight.cells


def test_a_deep_plan_is_stepped_through_with_its_lines_clearing(user):
    window = user.open("modern", 1)
    window.context.change_settings(player=make_player("dellacherie", 4, 20, budget_ms=60_000))
    position = window.views.position()
    position.play.edit(position.position.with_queue("IIOIIO"))
    user.wait(lambda: position.why.decision)
    user.click(position.why.open_search)
    view = window.views.search()
    user.wait(lambda: view.explorer.root)
    best = view.explorer.selected.move
    assert view.title.text() == "The edited position"
    assert len(best.moves) == 4
    assert any(move.cleared_rows for move in best.moves)

    user.press("Comma " * 9)
    stack = 0
    for move in best.moves:
        user.click(view.stage.stepper.forward)
        assert view.stage.board.frame.stack == stack | move.placement.bits
        if move.cleared_rows:
            user.press("Period")
        stack = view.stage.board.frame.stack
        assert stack == move.after.stack
    assert view.stage.stepper.caption.text().startswith("The board that was scored,\nafter")

    for _ in range(3):
        open_selected(user, view)
        user.press("Down")
    leaf = view.explorer.selected
    scored = Board(leaf.plan.moves[-1].after)
    assert len(leaf.path) == 4
    assert not leaf.opens
    for term in leaf.move.terms:
        feature = describe(term.name)
        parts = map(feature.measure, leaf.plan.moves) if feature.of_move else [feature.measure(scored)]
        assert term.value == pytest.approx(sum(parts))


def test_a_mean_over_unseen_pieces_says_so_and_opens_into_each_piece(user):
    view = open_search(user, "research", previews=0, drops=0, height=6)
    assert "no single board was scored" in view.evaluation.caveat.text()
    click_feature(user, view, "row_transitions")
    assert not view.stage.board.highlight.edges
    last_row = view.tree.visualRect(view.tree.currentIndex())
    user.qtbot.mouseClick(view.tree.viewport(), Qt.LeftButton, pos=last_row.topRight() + QPoint(-9, 20))
    user.wait(lambda: view.explorer.failure or view.explorer.selected.children)
    best = view.explorer.selected
    assert len(best.children) == 7
    assert math.fsum(guess.scored.score for guess in best.children) / 7 == pytest.approx(best.move.score)
    view.tree.setFocus()
    user.press("Down")
    assert not view.evaluation.caveat.isVisible()


@pytest.mark.parametrize("strategy", ["neural", "attacker", "striker"])
def test_every_term_of_a_strong_player_can_be_pointed_at_and_watched(user, strategy):
    view = open_search(user, "modern", make_player(strategy, beam=8))
    open_selected(user, view)
    for _ in ("the move", "its best reply"):
        terms = view.explorer.selected.scored.terms
        assert number(view.evaluation.total.text()) == pytest.approx(sum(t.share for t in terms), abs=0.1)
        for term in terms:
            (item,) = view.evaluation.table.findItems(describe(term.name).label, Qt.MatchExactly)
            view.evaluation.table.setCurrentItem(item)
            assert describe(term.name).meaning in view.evaluation.definition.text()
        view.grab()
        user.press("Down")
    user.click(view.watch)
    user.wait(lambda: view.replay.thinking.tried > 1)
    view.grab()


def test_watching_it_think_tries_every_pair_in_order_and_ends_on_the_choice(user):
    view = open_search(user)
    decision = view.explorer.root.decision
    pairs = [
        (first, second)
        for first in legal_steps(decision.snapshot)
        for second in legal_steps(decision.snapshot.play(first).after)
    ]
    user.click(view.watch)
    user.press("Space")
    thinking = view.replay.thinking
    scores = []
    for tried in range(1, 40):
        if thinking.tried < tried:
            user.click(view.replay.step)
        user.wait(lambda tried=tried: thinking.tried == tried)
        scores.append(thinking.current.move.score)
        assert thinking.current.path == pairs[tried - 1]
        assert view.tree.rows[0].scored.score == pytest.approx(max(scores))
    view.replay.speed.setCurrentIndex(view.replay.speed.count() - 1)
    user.click(view.replay.play)
    user.wait(lambda: thinking.done)
    assert thinking.tried == len(pairs)
    assert thinking.best.path[0] == decision.best.step


def test_a_typed_weight_reorders_the_moves_and_the_selection_stays_on_its_move(user):
    view = open_search(user)
    best = view.explorer.selected.move.step
    user.click(view.weigh)
    box = view.weights.rows["landing_height"].value
    box.selectAll()
    user.qtbot.keyClicks(box, "90\r")
    user.wait(lambda: view.explorer.config.strategy.weights["landing_height"] == 90)
    selected = view.explorer.selected
    assert selected.move.step == best
    assert view.explorer.rise_of(selected) == 1 - selected.rank < 0
    user.click(view.weights.rows["landing_height"].reset)
    user.wait(lambda: view.explorer.selected.rank == 1)


def test_it_follows_steps_and_steps_back_the_live_game_and_rests_while_hidden(user):
    window = user.open("modern", 1)
    window.context.change_settings(player=TEXTBOOK, speed=10)
    user.click(window.play.card.ai_toggle)
    user.wait(window.play.card.why.open_search.isEnabled)
    user.click(window.play.card.why.open_search)
    view = window.views.search()

    def shows_the_game():
        return view.explorer.root and view.explorer.root.decision.snapshot.stack == window.model.stack

    user.wait(lambda: window.model.pieces >= 4)
    user.press("Space")
    user.wait(shows_the_game)
    pieces = window.model.pieces
    best = view.explorer.selected.move
    user.click(view.live.step)
    user.wait(lambda: window.model.pieces == pieces + 1 and shows_the_game())
    assert window.model.stack == best.moves[0].after.stack
    user.click(view.live.back)
    user.wait(lambda: window.model.pieces == pieces and shows_the_game())

    user.click(view.live.play)
    user.press("1", Qt.ControlModifier)
    root = view.explorer.root
    user.wait(lambda: window.model.pieces >= pieces + 2)
    assert view.explorer.root is root


def test_a_finished_game_says_so_and_its_review_opens_on_the_played_move(user):
    window = user.open("classic", 1)
    user.press("Space " * 20)
    view = window.views.search()
    assert view.evaluation.headline.text() == "The game is over"
    assert not view.save.isEnabled()
    review = window.views.review()
    user.wait(lambda: review.review)
    user.click(review.panel.next_fault)
    verdict = review.review.verdicts[review.viewer.index]
    user.click(review.more)
    user.click(review.panel.search)
    user.wait(lambda: view.explorer.root)
    played = view.explorer.played
    assert view.explorer.selected is played
    assert played.move.placement.bits == verdict.played.placement.bits
    assert played.move.score == pytest.approx(verdict.played.score)
    assert view.explorer.root.scored.step == verdict.best.step


def test_a_bot_gets_a_tree_without_scores_and_depth_one_has_no_replies(user):
    view = open_search(user, "modern", make_player("dellacherie", 1), drops=0)
    assert not any(row.node.opens for row in view.tree.rows[1:])
    bot = (sys.executable, "-m", "tetris_lab", "tbp", "--strategy", "dellacherie")
    user.window.context.change_settings(player=replace(TEXTBOOK, bot=bot))
    user.wait(lambda: view.explorer.config.bot)
    user.press("Right Up Down")
    assert "no reasons" in view.evaluation.verdict.text()
    assert not view.evaluation.table.isVisible()
    assert not view.watch.isEnabled()


def test_the_decision_is_saved_as_a_png_and_as_a_vector_svg(user, tmp_path):
    view = open_search(user)
    for action, name in zip(view.save.menu().actions(), ("slide.png", "slide.svg"), strict=True):
        action.trigger()
        user.choose_file(tmp_path / name)
    picture = QImage(str(tmp_path / "slide.png"))
    assert picture.width() == 1920
    assert picture.height() == 1080
    drawing = ElementTree.parse(tmp_path / "slide.svg")
    texts = {text.text for text in drawing.iterfind(".//{*}text")}
    assert {"Row transitions", view.evaluation.total.text()} <= texts
    assert drawing.find(".//{*}image") is None


def test_a_game_whose_search_was_opened_ranks_among_the_hinted(user):
    window = user.open("classic", 1)
    user.press("Space")
    assert window.game.record.category == "played"
    window.views.open_search()
    user.wait(lambda: window.game.record.category == "hinted")


def test_a_long_comparison_of_features_is_shown_whole_on_a_small_screen(user):
    view = open_search(user, player=make_player(str(ROOT / "examples/players/greedy.py")))
    user.window.resize(1067, 660)
    panel = view.evaluation
    exact = panel.exact
    user.wait(lambda: "features that the player read" in exact.text())
    for _ in range(5):  # a change of size climbs through the layouts
        QApplication.processEvents()
    needed = QFontMetrics(exact.fitting_font()).boundingRect(exact.rect(), Qt.TextWordWrap, exact.text())
    assert needed.height() <= exact.height()
    assert exact.mapTo(panel, exact.rect().bottomLeft()).y() < panel.table.mapTo(panel, QPoint()).y()
