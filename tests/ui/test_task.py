"""Long input is read off the GUI thread, with progress and Cancel."""

import os
import time
from functools import partial

import pytest
from PyQt5.QtCore import QMimeData
from PyQt5.QtWidgets import QApplication

from tetris_core.game.movement import Placement
from tetris_core.game.well import EMPTY
from tetris_core.rules.pieces import Piece
from tetris_drills.drill import Status
from tetris_lab.formats.fumen import Page, encode_fumen
from tetris_ui.app.views import PLAY, POSITION
from tetris_ui.jobs import task

ENDLESS = partial(time.sleep, 3600)
PAGES = encode_fumen([Page(EMPTY, comment=f"page {number}") for number in range(300)])


def drop(window, text):
    data = QMimeData()
    data.setText(text)
    window.file_opener.open_dropped(data)


def test_the_game_goes_on_beside_endless_work_and_cancel_frees_the_reader(user):
    window = user.open("modern", 1)
    reader = window.context.reader
    reader.run("Sleeping", ENDLESS, pytest.fail, try_here=False)
    user.wait(reader.bar.isVisible)
    user.press("Space")
    assert window.model.pieces == 1
    user.click(reader.bar.cancel_button)
    assert not reader.bar.isVisible()
    answers = []
    reader.run("Asking", os.getpid, answers.append, try_here=False)
    user.wait(lambda: answers)
    assert answers != [os.getpid()]
    assert user.notice == ""


def test_long_text_is_read_later_with_its_warnings_and_newer_input_wins(user):
    window = user.open("modern", 1)
    user.press("Left")
    drop(window, f"{PAGES} {PAGES}")
    assert window.views.currentIndex() == PLAY
    assert window.game.session.paused
    user.wait(lambda: window.views.currentIndex() == POSITION)
    position = window.views.position()
    assert position.pages.stepper.count == 300
    assert "holds 1 more fumen" in user.notice

    drop(window, PAGES)
    drop(window, "####..####")
    answers = []
    window.context.reader.run("Asking", os.getpid, answers.append, try_here=False)
    user.wait(lambda: answers)
    assert position.pages.stepper.count == 1


def test_a_long_replay_shows_the_share_read_and_a_bad_one_its_error(user):
    window = user.open("modern", 1)
    rows = "".join(f"{move + 1},O,{2 * (move % 5)},0,{2 * (move % 5 == 4)}\n" for move in range(3000))
    shares = []
    window.context.reader.bar.share.valueChanged.connect(shares.append)
    drop(window, f"# rules: modern\nframe,piece,x,rot,lines_cleared\n{rows}3001,O,99,0,0\n")
    user.wait_for_reading()
    assert any(0 < share < 100 for share in shares)
    assert "line 3003" in user.notice
    assert window.views.currentIndex() == PLAY


def test_a_drill_waits_for_a_slow_search_and_cancel_takes_the_piece_back(user, monkeypatch):
    monkeypatch.setattr(task, "_SECONDS_HERE", -1)
    train = user.open("modern", 1).views.train()
    QApplication.clipboard().setText("v115@RhRpHeRpReAgH")
    train.page.paste()
    user.wait(lambda: train.page.title() == "Pasted fumen 1" and train.drill)
    drill = train.drill
    drill.begin_with((Piece.O, Piece.I, Piece.T), drill.variants)
    train.refresh()
    mirrored = Placement(Piece.O, 0, 8, 0)
    drill.model.place(mirrored)
    user.press("Space")
    assert drill.waiting
    assert drill.model.pieces == 1
    train.page.task.bar.cancel_button.click()
    assert drill.model.pieces == 0
    drill.model.place(mirrored)
    user.wait(lambda: not drill.waiting)
    assert drill.verdict.status == Status.DONE
