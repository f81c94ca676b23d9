import pytest
from helpers import SAMPLES, TSD, is_running
from PyQt5.QtCore import QMimeData, QPointF, QProcess, Qt, QUrl
from PyQt5.QtGui import QDropEvent, QImage
from PyQt5.QtWidgets import QApplication

from tetris_core.game.well import board_rows
from tetris_lab.formats.fumen import decode_fumen
from tetris_lab.replay import replay_text
from tetris_play.handling import Handling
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
    assert (19 <= middle <= 21, viewer.board.scene.cells) == (True, expected.cells)
    user.click(view.viewer.beside)
    assert viewer.rival.scene.cells == view.review.rival.game_at(viewer.index).cells
    view.exports.copy_fumen()
    assert len(decode_fumen(QApplication.clipboard().text())) == 40
    user.click(view.take_over)
    assert window.model.previews == expected.previews
    user.press("P Space")
    assert (window.model.pieces, replay_text(view.replay)) == (expected.pieces + 1, before)


def test_a_mistake_can_be_retried_before_the_answer_is_shown(user):
    window = user.open("classic", 1)
    user.press("Space " * 20)
    user.click(window.play.ending.review)
    view = window.views.review()
    user.wait(lambda: view.review)
    assert "What killed it" in view.story.summary.text()
    user.click(view.panel.next_fault)
    assert [mark.look for mark in view.viewer.board.scene.marks] == [Look.PICKED]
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


def test_a_position_is_painted_pasted_analysed_copied_and_played(user, qtbot, tmp_path):
    window = user.open()
    view, clipboard = window.views.position(), QApplication.clipboard()
    qtbot.mouseClick(view.board, Qt.LeftButton, pos=view.board.centre_of(2, 0))
    user.press("Up Up Space")
    assert board_rows(bytes(view.board.cells)) == ["#.........", "..#......."]
    clipboard.setText(TSD)
    user.press("V", Qt.ControlModifier)
    user.wait(lambda: view.why.decision and any(each.spin for each in view.why.decision.candidates))
    view.copy_fumen()
    view.queue.setText("X")
    view.analyse()
    assert "'X'" in view.why.reason.text()
    view.paste()
    window.context.files.ask_to_save_picture(view.board.picture())
    user.choose_file(tmp_path / "b.png")
    assert QImage(str(tmp_path / "b.png")).width() == 352
    user.click(view.play)
    assert (window.model.to_text(), window.model.active.piece.name, window.model.previews[0].name) == (
        TSD,
        "T",
        "I",
    )


@pytest.mark.parametrize(
    ("job", "winner"),
    [("bench", "dellacherie"), ("compare", "dt10"), ("sweep", "dellacherie, holes"), ("tune", "tuned-")],
)
def test_a_lab_job_draws_its_chart_and_one_click_plays_the_result(job, winner, user):
    window = user.open()
    view = window.views.lab()
    user.click(view.form.jobs[job])
    for name, value in (("height", 6), ("generations", 3), ("step", 5)):
        view.form.fields[name].setValue(value)
    user.click(view.run)
    user.wait(view.use.isEnabled)
    assert view.chart.chart.series
    user.click(view.use)
    user.wait(lambda: window.model.pieces)
    assert window.game.ai.config.name.startswith(winner)


def test_the_arena_charts_a_match_and_explains_a_bot_that_cannot_start(user):
    view = user.open().views.lab()
    fields = view.form.fields
    user.click(view.form.jobs["arena"])
    for name, level in (("player", "level:1"), ("opponent", "level:2")):
        fields[name].setCurrentIndex(fields[name].findData(level))
    fields["matches"].setValue(3)
    user.click(view.run)
    user.wait(lambda: "level:1 won" in view.outcome.text())
    assert view.chart.chart.series[0].x[-1] == 3
    fields["opponent"].setCurrentIndex(fields["opponent"].findData("bot:"))
    fields["bot"].setText("./no-such-bot")
    user.click(view.run)
    user.wait(lambda: "cannot start the bot" in view.outcome.text())


def test_a_lab_job_can_be_cancelled_and_nonsense_is_explained(user):
    view = user.open().views.lab()
    view.form.fields["height"].setValue(8)
    view.form.fields["games"].setValue(100_000)
    user.click(view.run)
    user.wait(lambda: view.chart.chart.series)
    user.click(view.run)
    user.wait(lambda: not view.job.running)
    assert view.status.text() in ("Stopped early", "Cancelled")
    user.click(view.form.jobs["sweep"])
    view.form.fields["step"].setValue(0)
    user.click(view.run)
    user.wait(lambda: "is empty" in view.outcome.text())


def test_closing_during_a_tuning_run_leaves_no_process(user):
    view = user.open().views.lab()
    user.click(view.form.jobs["tune"])
    user.click(view.run)
    user.wait(lambda: view.chart.chart.series)
    pid = view.job.findChild(QProcess).processId()
    assert (is_running(pid), user.window.close(), is_running(pid)) == (True, True, False)
