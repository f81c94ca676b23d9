"""The panel that explains a decision."""

import math

from PyQt5.QtCore import QPoint
from PyQt5.QtWidgets import QApplication

from tetris_ai import TetrisAI
from tetris_core.explain.names import pair_texts
from tetris_core.explain.outlook import Prospect
from tetris_core.game.bitboard import is_solid
from tetris_core.rules.pieces import Piece
from tetris_model import BoardData
from tetris_ui.board.scene import Look
from tetris_ui.panels.comparison import ComparisonLine
from tetris_ui.panels.overlay import overlay_of
from tetris_ui.panels.plan_ends import shortfalls
from tetris_ui.panels.ranking import telling_decimals
from tetris_ui.panels.strategy_panel import choose_strategy


def test_the_card_gives_up_the_last_reason_while_a_slow_search_thinks(user, monkeypatch):
    window = user.open("modern", 1, mode="practice")
    window.context.change_settings(hint=True)
    why = window.play.card.why
    user.wait(lambda: why.decision)
    monkeypatch.setattr(window.game.client, "ask", lambda *request: None)  # it never answers
    user.press("Space")
    user.wait(lambda: why.lead.text() == "Thinking…")
    assert not why.table.rows


def test_the_default_rival_is_the_first_that_differs(user):
    why = user.open("classic", 3).play.card.why
    model = BoardData("modern", 3)
    ai = TetrisAI(model, "dellacherie")
    ties = 0
    for _ in range(40):
        decision = ai.decide()
        why.show_decision(decision)
        scores = [move.score for move in decision.candidates]
        rival = scores.count(scores[0])
        _, drawn, *_ = overlay_of(decision, show_all=False).marks
        assert why.table.rival == rival
        assert drawn.label == str(rival + 1)
        assert drawn.look == Look.RUNNER_UP
        assert why.reason.text().startswith("The first") == (rival > 1)
        ties += rival > 1
        model.place(decision.best)
    assert ties


def test_close_scores_get_more_digits_and_a_small_risk_a_short_bar(user):
    assert telling_decimals([-49, -49, -49.5]) == 1
    assert telling_decimals([25.721, 25.718, 25.7]) == 3
    why = user.open("classic", 3).play.card.why
    why.numbers.click()
    decision = TetrisAI(BoardData("modern", 3), "neural").decide()
    why.show_decision(decision)
    (close,) = why.terms.bars.bar_lengths()
    why.point_at(len(decision.candidates) - 1)
    assert close < why.terms.bars.bar_lengths()[0]


def test_the_summary_leads_and_the_boards_light_what_the_reason_names(user):
    why = user.open("classic", 3).play.card.why
    decision = TetrisAI(BoardData.from_text("###.######", "OI", "classic"), "dellacherie", 1).decide()
    why.show_decision(decision)
    height = why.explanation.height()
    why.point_at(next(rank for rank, move in enumerate(decision.candidates) if move.x == 3))
    best, rival = why.explanation.ends.ends
    assert why.lead.text() == decision.best.summary
    assert "leaves a hole in column 4" in why.reason.text()
    assert rival.lit == {(3, 0)}
    assert best.frame.stack == decision.best.moves[0].after.stack
    why.show_decision(None, "A long list", "one\n" * 11)
    assert why.explanation.height() == height
    assert why.reason.full_height(why.width()) <= why.reason.height()


def test_a_network_is_asked_about_the_rival_that_is_pointed_at(user):
    window = user.open("modern", 1, mode="practice")
    choose_strategy(window.context, "neural")
    why = window.views.position().why
    user.wait(lambda: why.decision and why.decision.final and "risk" in why.decision.best.features)
    rank = len(why.decision.candidates) - 1
    assert why.decision.reason(why.decision.candidates[rank]).lacks_outlooks
    why.point_at(rank)
    user.wait(lambda: why.explanation.reason.outlooks)
    reason, ends = why.explanation.reason, why.explanation.ends
    tip = ends.tip_at(QPoint(ends.width() - 20, 20))
    assert reason.rank == rank + 1
    assert why.reason.text() == reason.plain
    assert tip.startswith("If I comes next")
    assert all(text in tip for text in pair_texts("", *(each[0].score for each in reason.outlooks)))


def test_what_is_lit_on_the_large_board_is_empty_and_is_in_the_summary():
    model = BoardData("modern", 3)
    ai = TetrisAI(model, "attacker", 3)
    lit_boards = 0
    for _ in range(40):
        decision = ai.decide()
        lit = overlay_of(decision, show_all=False).lit
        assert not any(is_solid(model.stack, x, y, model.rules.width) for x, y in lit)
        assert not lit or lit in [claim.cells for claim in decision.best.claims]
        lit_boards += bool(lit)
        model.place(decision.best)
    assert lit_boards


def test_the_strips_share_one_scale_and_topping_out_fills_a_bar():
    def outlook(*scores):
        return [Prospect(Piece.I, 1 / 7, score, score > -math.inf) for score in scores]

    assert shortfalls([outlook(4, 3), outlook(2, -math.inf)]) == [[0, 0.5], [1, 1]]


def test_a_risk_is_shown_as_a_ratio():
    def texts(times):
        return ComparisonLine("", "", -25.0, -25.0 + math.log(times), name="risk").texts

    assert [texts(times)[1] for times in (1.004, 1.06, 37.2, 1e9)] == ["1.004×", "1.06×", "37×", ">999×"]


def place_in(window, widget):
    for _ in range(3):  # a change of size climbs through the layouts
        QApplication.sendPostedEvents()
    return widget.mapTo(window, QPoint())


def test_the_reasons_fit_a_low_screen_and_numbers_stays_under_the_mouse(language, user):
    window = user.open("modern", 1)
    window.resize(1024, 651)  # the first size on a screen of 1280 x 720 at 100 dpi
    card = window.play.card
    user.press("N")
    user.wait(lambda: card.why.explanation.reason and not card.why.keys.isVisible())
    button = place_in(window, card.why.numbers)
    assert card.moments.isVisible()
    assert card.reasons.verticalScrollBar().maximum() == 0
    user.click(card.why.numbers)
    assert place_in(window, card.why.numbers) == button


def test_the_offer_of_a_perfect_clear_moves_neither_the_words_nor_the_buttons(user):
    window = user.open("modern", 1)
    card = window.play.card
    parts = (card.why.lead, card.why.numbers, card.show_all)
    before = [place_in(window, part) for part in parts]
    window.context.game_offered.emit(BoardData.from_text("########..\n" * 2, "O", "modern", mode="practice"))
    user.wait(card.follow_clears.isVisible)
    assert [place_in(window, part) for part in parts] == before
