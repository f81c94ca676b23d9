"""The Train view, by real key presses."""

import shutil

import pytest
from helpers import ROOT
from PyQt5.QtWidgets import QApplication

from tetris_core.rules.pieces import parse_queue
from tetris_drills.drill import Status
from tetris_play.controllers.human import Handling
from tetris_ui.app.views import PLAY, POSITION
from tetris_ui.board.scene import Look

TKI_KEYS = (
    "Space X Left Left Left Left Space Space X Right Right Space Right Right Right Right Space X X Space"
)
T_SPIN_KEYS = "X Left Left Left Down X Space"
SQUARE = "v115@RhRpHeRpReAgH"


@pytest.fixture
def train(user):
    window = user.open("modern", 1)
    window.context.change_settings(handling=Handling(soft_drop=0))
    view = window.views.train()
    user.wait(lambda: view.drill)
    deal(view, "ILZSOJTIOTSZJL")
    return view


def deal(view, queue):
    view.drill.begin_with(parse_queue(queue), view.drill.variants)
    view.refresh()


def targets(view):
    return {mark.piece.name for mark in view.board.scene.marks if mark.look == Look.TARGET}


def test_tki_is_built_by_keys_and_the_drop_key_deals_the_next_bag(user, train):
    assert targets(train) == set("IOTSZJL")
    user.press(TKI_KEYS)
    assert targets(train) == {"T"}
    user.press(T_SPIN_KEYS)
    assert train.drill.verdict.status == Status.DONE
    assert train.board.called_out == ("T-spin double",)
    assert train.board.scene.figures[:2] == (("Not counted", "outline shown"), ("Streak", "0"))
    assert user.window.model.pieces == 0
    assert not train.seat.clock.timer.isActive()
    user.wait(lambda: not train.reading.isActive())
    user.press("Space")
    user.wait(lambda: not train.drill.waiting)
    assert train.drill.verdict.status == Status.GOING
    assert train.drill.model.pieces == 0


def test_only_a_build_that_never_showed_its_outline_is_a_first_try(user, train):
    user.press("H")
    deal(train, "ILZSOJTIOTSZJL")
    user.press(f"{TKI_KEYS} {T_SPIN_KEYS}")
    assert ("Streak", "1") in train.board.scene.figures
    deal(train, "ILZSOJTIOTSZJL")
    user.press(f"{TKI_KEYS} H H {T_SPIN_KEYS}")
    assert train.drill.verdict.status == Status.DONE
    assert train.board.scene.figures == (("First try", "1 / 2"), ("Streak", "0"), ("Best streak", "1"))


def test_a_wrong_piece_stops_the_drill_until_it_is_taken_back(user, train):
    user.press("H")
    assert not targets(train)
    assert not train.page.picture.tiles
    user.press("Space Space")
    assert train.verdict.text() == "The L does not go there."
    assert targets(train) == {"L"}
    user.press("Left C")
    assert train.drill.model.hold is None
    user.press("Backspace")
    assert train.drill.model.pieces == 1
    assert train.verdict.text() == ""
    user.window.views.undo()
    assert train.drill.model.pieces == 0
    user.press("Space")
    user.window.views.restart()
    assert train.drill.model.pieces == 0
    queue = train.drill.queue
    user.press("N")
    user.wait(lambda: train.drill.queue != queue)


def test_it_rests_when_it_is_not_on_show_and_its_position_can_be_edited(user, train):
    user.press("Space")
    assert train.seat.clock.timer.isActive()
    user.window.views.edit_live_position()
    assert user.window.views.currentIndex() == POSITION
    assert not train.seat.clock.timer.isActive()
    user.window.views.train().show_page("progress")
    train.show_page("openers")
    assert train.board.hasFocus()
    user.press("Backspace")
    assert train.drill.model.pieces == 0
    user.click(train.show_page("races").buttons["cheese"])
    assert user.window.views.currentIndex() == PLAY
    assert user.window.model.rules.mode == "cheese"


def test_a_pasted_fumen_is_drilled_and_kept_and_a_bad_one_changes_nothing(user, train):
    QApplication.clipboard().setText("v115@HhB8HeA8CeB8AeE8AeE8AeA8JeAgH")
    user.click(train.page.paste_button)
    assert "has no pieces to place" in user.notice
    assert train.page.opener_choice.currentText() == "TKI"
    QApplication.clipboard().setText(SQUARE)
    user.click(train.page.paste_button)
    assert targets(train) == {"O"}
    user.window.close()
    train = user.open("modern", 1).views.train()
    assert train.page.opener_choice.currentText() == "Pasted fumen 1"
    assert targets(train) == {"O"}
    user.wait(train.page.remove_button.isVisible)
    user.click(train.page.remove_button)
    user.wait(user.dialog().isActiveWindow)
    user.press("Return")
    assert train.page.opener_choice.currentText() == "Pasted fumen 1"
    user.click(train.page.remove_button)
    user.click(user.dialog().ok)
    assert train.page.opener_choice.findText("Pasted fumen 1") == -1


def test_a_stored_shelf_opens_and_every_page_fits_a_small_screen(user, user_folder):
    user_folder.mkdir()
    shutil.copy(ROOT / "tests" / "samples" / "format-1" / "openers.json", user_folder)
    train = user.open("modern", 1).views.train()
    assert train.page.opener_choice.currentText() == "square.txt"
    assert train.drill.build.variant.is_mirror
    for index in range(train.tabs.count()):
        train.tabs.setCurrentIndex(index)
        least = user.window.minimumSizeHint()
        assert least.width() <= 1024
        assert least.height() <= 650


@pytest.mark.parametrize("page", ["openers", "puzzles", "finesse"])
def test_a_drill_keeps_ten_columns_whatever_the_games_width(user, page):
    train = user.open("modern", 1, width=6).views.train()
    train.show_page(page)
    user.wait(lambda: train.drill)
    assert train.board.scene.width == 10
