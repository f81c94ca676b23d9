import pytest
from PyQt5.QtCore import QMimeData, Qt
from PyQt5.QtWidgets import QAbstractButton, QApplication, QComboBox

from tetris_core.rules.pieces import queue_text
from tetris_lab.replay import Recorder, replay_text
from tetris_model import BoardData
from tetris_play.agents.config import make_player
from tetris_ui.app.views import POSITION, REVIEW
from tetris_ui.context.inputs import Source
from tetris_ui.panels.key_row import caps_for
from tetris_ui.screens.review.judged_move import JudgedMove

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
    user.click(view.more)
    user.click(view.opening.paste_button)
    user.wait(lambda: "cut off" in user.notice)
    assert len(view.review.verdicts) == 2


@pytest.fixture
def sprint(user):
    """The review of four careless pieces, the first of them with two keys too many."""
    window = user.open("modern", 1, mode="sprint")
    window.game.session.stop_waiting()
    window.game.session.advance(10_000)  # past the countdown
    user.press("Left Right Space Space Space Space")
    return reviewed(user)


def test_a_sprint_is_judged_as_one_and_fits_a_small_screen(user, sprint):
    assert sprint.review.goal.name == "sprint"
    assert sprint.goals.buttons["sprint"].isChecked()
    assert sprint.review.why in sprint.goals.why.text()
    QApplication.processEvents()
    assert user.window.minimumSizeHint().height() <= 650


def test_a_review_opens_on_its_summary_with_few_controls(user, sprint):
    controls = sprint.findChildren((QAbstractButton, QComboBox))
    shown = {control.accessibleName() for control in controls if control.isVisible()}
    assert shown == {
        "Recent games",
        "Summary",
        "Next fault",
        "More",
        "One piece back",
        "Play",
        "One piece on",
    }
    assert sprint.story.lessons.isVisible()
    assert sprint.story.lessons.item(0).text() == sprint.review.lessons[0].title
    sound = sprint.review.counts["best"] + sprint.review.counts["good"]
    assert sprint.story.headline.text() == f"Best or good: {sound} of 4 (goal: Sprint)"
    assert not sprint.panel.isVisible()
    user.click(sprint.panel.next_fault)
    assert sprint.viewer.index == min(each.at for each in sprint.review.faults if each.has_better_move)
    assert sprint.panel.isVisible()
    user.click(sprint.summary)
    assert not sprint.panel.isVisible()


def test_finesse_is_shown_for_the_game_and_the_piece_but_not_for_a_retry(user, sprint):
    assert "2 extra keys (finesse faults), and 1.50 keys a piece" in sprint.story.summary.text()
    assert sprint.finesse.count.text() == "3 pressed"
    assert sprint.finesse.advice.text() == "1 would do"
    user.click(sprint.summary)
    user.click(sprint.panel.retry)
    assert sprint.finesse.count.text() == ""


def test_mistakes_are_kept_only_as_judged_for_the_modes_own_goal(user, sprint):
    kept = user.window.context.user_data.mistakes.all()
    assert len(kept) == sprint.review.counts["mistake"] + sprint.review.counts["blunder"] > 0
    assert "in Train" in user.notice
    user.click(sprint.more)
    user.click(sprint.goals.buttons["survive"])
    assert reviewed(user).review.goal.name == "survive"
    assert not sprint.goals.buttons["sprint"].isChecked()
    assert user.window.context.user_data.mistakes.all() == kept


def test_the_better_line_is_withheld_until_asked_for_and_both_lines_step_together(user, sprint):
    user.press("N")
    verdict = sprint.review.verdicts[sprint.viewer.index]
    played = sprint.viewer.continuations.played.stepper
    better = sprint.viewer.continuations.better.stepper
    assert tuple(played.playout.moves) == verdict.played_line
    assert better.playout is None
    user.press("A Period Period")
    assert tuple(better.playout.moves) == verdict.best_line
    assert played.index == better.index == len(better.frame.placed) == 2
    assert verdict.remark in sprint.panel.reason.text()
    assert sprint.finesse.fewest.caps == caps_for(verdict.best.finesse, user.window.context.settings.keys)


def test_a_reviewed_position_is_edited_with_the_advice_of_its_judge(user, sprint):
    own_ai = user.window.context.settings.player
    user.press("N E")
    verdict = sprint.review.verdicts[sprint.viewer.index]
    assert user.window.views.currentIndex() == POSITION
    position = user.window.views.position()
    assert bytes(position.board.cells) == sprint.replay.game_at(sprint.viewer.index).cells
    assert position.queue.text() == queue_text(verdict.played.position.queue)
    user.wait(lambda: position.why.decision)
    assert position.advice.adviser.currentText() == f"Judge: {verdict.judge.shown_name}"
    assert position.advice.circumstances.text().endswith("Sprint, 40 lines left")
    assert position.why.decision.snapshot.rules == verdict.played.position.rules
    assert position.why.decision.best.step == verdict.best.step
    assert user.window.context.settings.player == own_ai


def test_a_click_on_a_fault_or_a_lesson_goes_to_it(sprint):
    costliest = max(sprint.review.faults, key=lambda fault: fault.cost)
    for moves, fault in (
        (sprint.story.faults, costliest),
        (sprint.story.lessons, sprint.review.lessons[0].faults[0]),
    ):
        sprint.viewer.step(10)
        moves.itemClicked.emit(moves.item(0))
        assert sprint.viewer.index == fault.at
    faults = sprint.story.faults
    (keys,) = faults.findItems("extra keys", Qt.MatchContains)
    faults.itemClicked.emit(keys)
    assert sprint.panel.grade.text().startswith("Piece 1: extra keys")
    assert sprint.panel.reason.text() == "Piece 1 took 3 keys where 1 would do."
    assert sprint.viewer.continuations.isHidden()
    sprint.viewer.step(1)
    assert not sprint.viewer.continuations.isHidden()


@pytest.mark.parametrize("width", [6, 13])
def test_a_game_of_another_width_is_opened_judged_retried_edited_and_practised(user, width):
    model = BoardData("modern", 1, width=width)
    recorder = Recorder(model)
    for _ in range(4):
        model.drop_down()
    view = user.open().views.review()
    view.opening.read(Source("the clipboard", replay_text(recorder.replay("human"))))
    reviewed(user)
    user.press("N")
    verdict = view.review.verdicts[view.viewer.index]
    assert view.viewer.board.scene.width == width
    assert view.viewer.continuations.played.stepper.frame.width == width
    user.click(view.panel.retry)
    view.retry.model.place(*verdict.best.step)
    user.wait(lambda: view.panel.grade.text().startswith("Your try: best"))
    view.exports.copy_fumen()
    assert "10 columns" in user.notice
    user.press("E")
    position = user.window.views.position()
    user.wait(lambda: position.why.decision)
    assert position.why.decision.snapshot.rules.width == width
    assert position.why.decision.best.step == verdict.best.step
    user.window.views.review().summary.setChecked(True)
    user.click(user.window.views.review().claim)
    train = user.window.views.train()
    user.choose(train.show_page("puzzles").kinds, "mistakes")
    assert train.board.scene.width == width
    user.press("I I")
    assert train.verdict.text().startswith("Graded “best”")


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
    assert view.viewer.timeline.missed_clears == [0]
    assert view.viewer.board.scene.perfect_clear == 2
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
    for verdict, line, label in ((good, missed.line, "PC"), (fault, fault.best_line, "better")):
        moment = JudgedMove(verdict, missed, asked=True, retried=False, yours=False)
        assert moment.better_line == line
        assert [mark.label for mark in moment.marks] == [label, "played"]
        assert moment.answer.step == line[0].step
    assert view.panel.next_fault.isEnabled()


def test_a_named_player_judges_and_judges_again_when_its_file_is_saved(user, sprint, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("def choose(position):\n    return position.moves()[0]\n")
    user.window.context.players.add(make_player(str(file)))
    view = user.window.views.review()
    judges = view.goals.players
    judges.setCurrentIndex(judges.findText("mine"))
    judges.activated.emit(judges.currentIndex())
    user.wait(lambda: view.review)
    assert view.review.counts["differs"] == 4
    user.click(view.panel.next_fault)
    assert view.panel.reason.text().count("mine would play") == 1

    file.write_text(
        "def choose(position):\n    assert position.board.any()\n    return position.moves()[0]\n"
    )
    user.wait(lambda: view.review and view.review.counts["unjudged"] == 1)
    assert "line 2" in view.story.summary.text()
    user.click(view.panel.next_fault)
    user.click(view.more)
    user.click(view.panel.search)
    explorer = user.window.views.search().explorer
    user.wait(lambda: explorer.root)
    assert explorer.played.only_listed
