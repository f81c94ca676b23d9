"""Opening a replay, stepping through it, and retrying a mistake."""

import json

from helpers import SAMPLES
from PyQt5.QtCore import QMimeData, QPointF, Qt, QUrl
from PyQt5.QtGui import QDropEvent
from PyQt5.QtWidgets import QApplication
from tetrio_files import game, match, one_drop, packet, tap

from tetris_core.game.movement import Key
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
    user.click(view.panel.edit)
    model = window.views.position().play.sandbox.model
    assert model.previews == expected.previews
    user.press("Space")
    assert model.pieces == expected.pieces + 1
    assert replay_text(view.replay) == before


def drops(*frames):
    return [event for frame in frames for event in tap(frame, Key.HARD_DROP)]


def test_a_match_from_tetrio_offers_its_rounds_and_keeps_to_the_player_on_show(user, tmp_path):
    rounds = [(one_drop(), one_drop()), (game(drops(1), 2), one_drop()), (game(drops(1, 70), 2), one_drop())]
    file = json.loads(match(*rounds, names=("<b>ann", "bo")))
    file["replay"]["rounds"][2].reverse()
    (tmp_path / "match.ttrm").write_text(json.dumps(file))
    window = user.open()
    drop(window, tmp_path / "match.ttrm")
    user.wait_for_reading()
    view = window.views.review()
    box = view.opening.rounds
    assert box.itemText(2) == "Round 3 · 0:01 · won by <b>ann"
    assert [label.text() for label in view.viewer.players] == ["<b>ann", "bo"]
    assert view.viewer.players[0].textFormat() == Qt.PlainText
    box.setFocus()
    user.press("Down")
    user.wait_for_reading()
    assert "round 2 of" in user.notice
    assert "pieces 1 instead of 2" in user.notice
    assert box.currentIndex() == 0
    user.press("End")
    user.wait_for_reading()
    assert (box.currentIndex(), view.replay.player, len(view.replay.moves)) == (2, "<b>ann", 2)


def test_a_pasted_round_plays_by_its_clock_and_is_taken_over_with_its_pending_garbage(user):
    slow = game(tap(1, Key.CW) + drops(2) + packet(95, 3) + drops(100, 36_000), 3, g=0, gincrease=0)
    QApplication.clipboard().setText(match((slow, game(drops(3, 6, 9), 3))))
    window = user.open()
    view = window.views.review()
    view.opening.paste()
    user.wait_for_reading()
    viewer = view.viewer
    assert view.finesse.count.text() == "2 pressed"
    user.click(viewer.play)
    user.wait(lambda: viewer.time_ms > 200)
    assert viewer.rival.scene.cells == view.replay.opponent.game_at(3).cells
    user.click(viewer.play)
    viewer.timeline.setValue(1)
    assert viewer.board.scene.pending.waiting == 3
    user.click(view.panel.edit)
    window.views.position().tools.items["game"].trigger()
    assert window.model.rules.name == "tetrio"
    assert window.model.state.pending == view.replay.moves[1].received
    assert window.model.previews == view.replay.game_at(1).previews


def test_the_editor_counts_what_the_judge_did_and_plays_on_with_the_rounds_garbage_and_pieces(user):
    late = game(drops(2) + packet(95, 3) + drops(100, 600), 3, g=0, gincrease=0)
    QApplication.clipboard().setText(match((late, game(drops(3, 6, 9), 3))))
    window = user.open("tetrio")
    view = window.views.review()
    view.opening.paste()
    user.wait(lambda: view.review)
    summary = view.story.summary.text()
    assert summary.startswith("ann\n0.0 APM · 0.30 PPS · 0.0 VS\nbo\n")
    assert "TETR.IO season 2 rules · won by ann" in summary
    assert "with no garbage sent to it" in summary
    view.viewer.timeline.setValue(1)
    left_out = "3 incoming rows came too late to react to"
    assert left_out in view.panel.reason.text()
    user.click(view.panel.edit)
    editor = window.views.position()
    user.wait(lambda: editor.why.decision)
    assert editor.why.decision.snapshot.incoming == 0
    assert left_out in editor.advice.circumstances.text()
    assert editor.board.scene.pending.rows == 3
    editor.tools.items["game"].trigger()
    real = view.replay.game_at_lock(1)
    assert window.model.state.pending == real.state.pending
    window.game.restart()
    assert window.context.user_data.replays.files() == []
    for _ in range(4):
        real.drop_down()
        window.model.drop_down()
    assert window.model.previews == real.previews
    assert window.model.cells == real.cells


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
