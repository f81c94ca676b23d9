"""Opening a replay, stepping through it, and retrying a mistake."""

from helpers import SAMPLES
from PyQt5.QtCore import QMimeData, QPointF, Qt, QUrl
from PyQt5.QtGui import QDropEvent
from PyQt5.QtWidgets import QApplication

from tetris_lab.formats.fumen import decode_fumen
from tetris_lab.replay import replay_text
from tetris_play.controllers.human import Handling
from tetris_ui.board.scene import Look

REPLAY = SAMPLES / "format-1" / "game.replay"


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    window.dropEvent(QDropEvent(QPointF(9, 9), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier))


def test_a_dropped_replay_plays_steps_seeks_and_can_be_taken_over(user, qtbot):
    window = user.open()
    drop(window, REPLAY)
    view = window.views.review()
    user.wait(lambda: view.review)
    viewer, before = view.viewer, replay_text(view.replay)
    qtbot.mouseClick(viewer.timeline, Qt.LeftButton)
    middle = viewer.index
    user.press("Right Right Left Space")
    user.wait(lambda: viewer.index >= middle + 2)
    user.press("Space")
    expected = view.replay.game_at(viewer.index)
    assert 19 <= middle <= 21
    assert viewer.board.scene.cells == expected.cells
    user.click(view.more)
    user.click(view.viewer.beside)
    assert viewer.rival.scene.cells == view.review.rival.game_at(viewer.index).cells
    view.exports.copy_fumen()
    assert len(decode_fumen(QApplication.clipboard().text())) == 40
    user.click(view.take_over)
    assert window.model.previews == expected.previews
    user.press("Space")
    assert window.model.pieces == expected.pieces + 1
    assert replay_text(view.replay) == before


def test_a_mistake_can_be_retried_before_the_answer_is_shown(user):
    window = user.open("classic", 1)
    user.press("Space " * 20)
    user.click(window.play.ending.review)
    view = window.views.review()
    user.wait(lambda: view.review)
    assert "What killed it" in view.story.summary.text()
    user.click(view.panel.next_fault)
    assert [mark.look for mark in view.viewer.board.scene.marks] == [Look.FAULT]
    best = view.review.verdicts[view.viewer.index].best
    window.context.change_settings(handling=Handling(soft_drop=0))
    user.click(view.panel.retry)
    names = {
        "left": "Left",
        "right": "Right",
        "cw": "Up",
        "ccw": "Z",
        "soft_drop": "Down",
        "hard_drop": "Space",
    }
    user.press(" ".join(names[key] for key in best.keys))
    user.wait(lambda: view.panel.grade.text().startswith("Your try: best"))
    user.click(view.panel.next_fault)
    user.click(view.panel.reveal)
    assert view.viewer.board.scene.marks[0].look == Look.BEST


def test_a_recent_game_is_one_choice_away_and_a_broken_file_is_named(user, tmp_path):
    window = user.open(seed=1)
    user.press("Space Space R")
    view = window.views.review()
    view.opening.recent.setFocus()
    user.press("Down")
    user.wait(lambda: view.replay and len(view.replay.moves) == 2)
    (tmp_path / "bad.replay").write_text("1,I,9,0,0")
    drop(window, tmp_path / "bad.replay")
    user.wait(lambda: "bad.replay, line 1" in user.notice)
