"""The panel that explains a decision."""

import math

from tetris_ai import TetrisAI
from tetris_model import BoardData
from tetris_ui.board.scene import Look
from tetris_ui.panels.comparison import ComparisonLine
from tetris_ui.panels.overlay import overlay_of
from tetris_ui.panels.ranking import telling_decimals


def test_the_card_gives_up_the_last_reason_while_a_slow_search_thinks(user, monkeypatch):
    window = user.open("modern", 1, mode="practice")
    window.context.change_settings(hint=True)
    why = window.play.card.why
    user.wait(lambda: why.decision)
    monkeypatch.setattr(window.game.client, "ask", lambda *request: None)  # it never answers
    user.press("Space")
    user.wait(lambda: why.lead.text() == "Thinking…")
    assert not why.table.rows


def test_the_default_rival_is_the_first_that_differs_and_no_plan_crosses_it(user):
    why = user.open("classic", 3).play.card.why
    model = BoardData("modern", 3)
    ai = TetrisAI(model, "dellacherie")
    ties = 0
    for _ in range(40):
        decision = ai.decide()
        why.show_decision(decision)
        scores = [move.score for move in decision.candidates]
        rival = scores.count(scores[0])
        _, drawn, *planned = overlay_of(decision, show_all=False).marks
        assert why.table.rival == rival
        assert drawn.label == str(rival + 1)
        assert drawn.look == Look.RUNNER_UP
        assert why.reason.text().startswith("The first") == (rival > 1)
        assert not any(set(mark.cells) & set(drawn.cells) for mark in planned)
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


def test_a_risk_is_shown_as_a_ratio():
    def texts(times):
        return ComparisonLine("", "", -25.0, -25.0 + math.log(times), name="risk").texts

    assert [texts(times)[1] for times in (1.004, 1.06, 37.2, 1e9)] == ["1.004×", "1.06×", "37×", ">999×"]
