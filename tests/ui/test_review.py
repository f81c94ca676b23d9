import pytest
from PyQt5.QtCore import QMimeData, Qt
from PyQt5.QtWidgets import QApplication

from tetris_core.rules.pieces import queue_text
from tetris_lab.replay import replay_text
from tetris_model import BoardData
from tetris_ui.app.views import POSITION, REVIEW
from tetris_ui.context.inputs import Source
from tetris_ui.screens.review.moment import Moment

TWO_MOVES = "v115@vhBxOJTtB"


def reviewed(user):
    view = user.window.views.review()
    user.wait(lambda: view.review)
    return view


@pytest.mark.parametrize("way", ["open", "drop", "paste"])
def test_a_fumen_of_a_game_is_graded(way, user, tmp_path):
    window = user.open()
    if way == "open":
        (tmp_path / "game.txt").write_text(TWO_MOVES)
        user.click(window.views.review().opening.open_button)
        user.choose_file(tmp_path / "game.txt")
    elif way == "drop":
        data = QMimeData()
        data.setText(TWO_MOVES)
        window.file_opener.open_dropped(data)
    else:
        window.views.review()
        QApplication.clipboard().setText(TWO_MOVES)
        user.press("V", Qt.ControlModifier)
    assert window.views.currentIndex() == REVIEW
    view = reviewed(user)
    assert len(view.review.verdicts) == 2
    QApplication.clipboard().setText("v115@vhBx")
    user.click(view.opening.paste_button)
    user.wait(lambda: "cut off" in user.notice)
    assert len(view.review.verdicts) == 2


def test_a_sprint_is_judged_as_one_with_its_continuations_and_its_finesse(user):
    window = user.open("modern", 1, mode="sprint")
    window.game.session.advance(10_000)  # past the countdown
    user.press("Left Right Space Space Space Space")
    view = reviewed(user)
    assert (view.review.goal.name, view.goals.buttons["sprint"].isChecked()) == ("sprint", True)
    assert view.review.why in view.goals.why.text()
    assert "2 finesse faults, and 1.50 keys a piece" in view.story.summary.text()
    assert (view.finesse.count.text(), view.finesse.advice.text()) == ("3 pressed", "1 would do")
    kept = window.context.user_data.mistakes.all()
    assert len(kept) == view.review.counts["mistake"] + view.review.counts["blunder"] > 0
    assert "in Train" in user.notice
    QApplication.processEvents()
    assert window.minimumSizeHint().height() <= 650

    user.press("N")
    index = view.viewer.index
    verdict = view.review.verdicts[index]
    played = view.viewer.continuations.played.stepper
    better = view.viewer.continuations.better.stepper
    assert (tuple(played.playout.moves), better.playout) == (verdict.played_line, None)
    user.press("A Period Period")
    assert tuple(better.playout.moves) == verdict.best_line
    assert (played.index, better.index, len(better.frame.placed)) == (2, 2, 2)
    assert verdict.remark in view.panel.reason.text()

    user.click(view.panel.retry)
    assert view.finesse.count.text() == ""
    user.press("Escape")

    own_ai = window.context.settings.player
    user.press("E")
    assert window.views.currentIndex() == POSITION
    position = window.views.position()
    assert bytes(position.board.cells) == view.replay.game_at(index).cells
    assert position.queue.text() == queue_text(verdict.played.position.queue)
    user.wait(lambda: position.why.decision)
    assert position.advice.adviser.currentText() == f"Judge: {verdict.judge.shown_name}"
    assert position.advice.circumstances.text().endswith("Sprint, 40 lines left")
    assert position.why.decision.snapshot.rules == verdict.played.position.rules
    assert position.why.decision.best.step == verdict.best.step
    assert window.context.settings.player == own_ai

    user.click(window.views.review().goals.buttons["survive"])
    assert (reviewed(user).review.goal.name, view.goals.buttons["sprint"].isChecked()) == ("survive", False)
    assert window.context.user_data.mistakes.all() == kept


def test_a_pasted_game_is_named_and_its_mistakes_wait_to_be_claimed(user):
    window = user.open("modern", 1)
    user.press("Space Space Space")
    text = replay_text(window.views.live_replay())
    user.press("R")
    view = window.views.review()
    view.opening.read(Source("the clipboard", "hello world"))
    user.wait(lambda: "holds no game" in user.notice)
    view.opening.read(Source("the clipboard", text))
    reviewed(user)
    assert view.opening.recent.currentText() == "Marathon · the clipboard"
    assert window.context.user_data.mistakes.all() == []
    user.click(view.claim)
    assert window.context.user_data.mistakes.all()
    assert not view.claim.isVisible()


def test_a_missed_perfect_clear_is_marked_and_stepped_through(user):
    window = user.open()
    window.context.game_offered.emit(BoardData.from_text("######....\n######....", "OOSZSZSZ", "modern", 1))
    window.game.session.set_paused(False)
    user.press("Left Left Space")  # a sound move, since a fault would show the judge's line
    view = reviewed(user)
    assert (view.viewer.timeline.missed_clears, view.viewer.board.scene.perfect_clear) == ([0], 2)
    better = view.viewer.continuations.better.stepper
    assert better.playout is None
    user.press("A Period Period")
    assert better.caption.text().endswith("perfect clear")
    first = better.playout.moves[0]
    user.click(view.panel.retry)
    view.retry.model.place(*first.step)
    user.wait(lambda: view.panel.reason.text() == "That starts the perfect clear.")

    good = view.review.verdicts[0]._replace(loss=0.1)
    fault = good._replace(loss=1.0)
    missed = view.review.missed_clears[0]
    for verdict, line, label in ((good, missed.line, "PC"), (fault, fault.best_line, "best")):
        moment = Moment(verdict, missed, asked=True, retried=False, yours=False)
        assert (moment.better_line, moment.marks[0].label) == (line, label)
        view.review.verdicts[0] = verdict
        view.coach.changed.emit()
        assert view.panel.next_fault.isEnabled() == (verdict is fault)
