"""Labels that a new user can read without the manual."""

import math

import msgspec
from PyQt5.QtWidgets import QWidget

from tetris_core.game.finesse import FinesseTally
from tetris_core.rules import make_rules
from tetris_model import BoardData
from tetris_ui.common import widgets
from tetris_ui.common.text_block import TextBlock
from tetris_ui.panels.choices import strategy_titles
from tetris_ui.panels.comparison import ComparisonLine
from tetris_ui.profile.game_record import Record
from tetris_ui.profile.history import GameResult
from tetris_ui.screens.review.recorded_names import shown_player, shown_title
from tetris_ui.screens.train.progress_measures import HABITS, ProgressSeries

LOST_ROUND = GameResult.of_game(BoardData(make_rules("modern", mode="versus")), Record(), FinesseTally())


def test_a_risk_is_shown_as_a_ratio():
    def texts(times):
        return ComparisonLine("", "", -25.0, -25.0 + math.log(times), name="risk").texts

    assert [texts(times)[1] for times in (1.004, 1.06, 37.2, 1e9)] == ["1.004×", "1.06×", "37×", ">999×"]


def test_a_round_is_listed_with_who_won_it():
    title = "12-25 20.58.34 versus level 1, round 3, 1-2"
    assert shown_title(title, LOST_ROUND) == "versus level 1, round 3, you lost, 1-2 · 12-25 20:58"
    assert "you won" in shown_title(title, msgspec.structs.replace(LOST_ROUND, finished=True))
    assert "you lost" not in shown_title(f"{title}, drawn", LOST_ROUND)


def test_names_and_empty_charts_explain_themselves():
    assert (shown_player("human", own=True), shown_player("human")) == ("You", "human")
    assert strategy_titles()["dt10"] == "Nine features (dt10)"
    assert "30 pieces" in ProgressSeries.of(HABITS[0], [LOST_ROUND]).empty_text


def test_a_wide_list_opens_inside_the_window(qtbot):
    window = QWidget()
    qtbot.addWidget(window)
    box = widgets.choice("Games", ["a game"])
    box.view().setMinimumWidth(300)
    window.setLayout(widgets.across(None, box))
    window.resize(400, 200)
    window.show()
    box.showPopup()
    assert box.view().window().geometry().right() <= window.geometry().right()
    box.hidePopup()


def test_a_spins_name_is_not_broken_at_its_hyphen(qtbot):
    block = TextBlock(40, 13)
    qtbot.addWidget(block)
    heights = []
    for text in ("T-spin", "Tspin"):
        block.setText(text)
        heights.append(block.full_height(width=10))
    assert heights[0] == heights[1]
