"""Puzzles, mistakes and the finesse drill in the Train view, by real key presses; the file of mistakes."""

import json
import shutil
from dataclasses import replace

import pytest
from helpers import SAMPLES
from PyQt5.QtCore import QEvent, Qt
from PyQt5.QtGui import QKeyEvent

from tetris_core.candidate import Navigator
from tetris_core.game.movement import Das, Key
from tetris_drills.drill import Status
from tetris_drills.puzzles import obvious_move
from tetris_lab.coach.goals import goal_of
from tetris_lab.coach.judging import ReviewRequest
from tetris_lab.replay import Recorder
from tetris_model import BoardData
from tetris_play.agents.factory import make_local_agent
from tetris_play.controllers.human import Handling
from tetris_ui.input.bindings import DEFAULT_BINDINGS
from tetris_ui.profile import mistakes
from tetris_ui.profile.user_data import UserData

SAMPLE = SAMPLES / "format-1" / "mistakes.json"


@pytest.fixture(scope="module")
def review():
    """Of a Sprint whose pieces were all dropped where they spawned."""
    model = BoardData("modern", 1, mode="sprint")
    recorder = Recorder(model)
    for _ in range(5):
        model.drop_down()
    replay = recorder.replay("human")
    choice = goal_of(replay)
    *_, review = make_local_agent(choice.goal.judge(model.rules)).think(ReviewRequest(replay, choice))
    return review


@pytest.fixture
def train(user):
    window = user.open("modern", 1)
    window.context.change_settings(handling=Handling(soft_drop=0))
    return window.views.train()


def play(user, train, step):
    keys = Navigator(train.drill.model.snapshot()).keys(step)
    assert Key.DOWN not in keys
    user.press(" ".join(DEFAULT_BINDINGS[key][0] for key in keys))


def stored(reports=None):
    return UserData(pytest.fail if reports is None else reports.append).mistakes


def test_a_puzzle_is_lost_retried_shown_and_followed_by_the_next(user, train):
    page = train.show_page("puzzles")
    page.made.next_seed = 0
    user.choose(page.kinds, "t-spin")
    assert train.board.scene.banner == "Making a puzzle…"
    user.wait(lambda: train.drill)
    puzzle = train.drill.puzzle
    assert page.made.task.text() == "Make a T-spin double within 2 pieces."
    assert train.board.scene.previews == puzzle.start.queue[1:]
    play(user, train, obvious_move(puzzle.objective, puzzle.state.rules, puzzle.start))
    user.wait(lambda: "out of reach" in train.verdict.text())
    user.press("R")
    user.click(page.hint_button)
    assert [mark.cells for mark in train.board.scene.marks] == [puzzle.solution[0].placement.cells]
    for step in puzzle.solution:
        play(user, train, step)
    assert train.verdict.text() == "Solved."
    assert train.board.scene.active is None
    user.press("I I")
    assert train.verdict.text().startswith("Move 2 of 2 is outlined. Press I to play it.")
    assert train.verdict.text().endswith("pin the T into the outline.")
    assert "↓ to floor" in page.keys.caps
    user.press("I N")
    user.wait(lambda: train.drill)
    assert train.drill.puzzle.seed == 1
    for step in train.drill.puzzle.solution:
        play(user, train, step)
    assert train.verdict.text() == "Solved at the first try."
    assert ("First try", "1 / 2") in train.board.scene.figures


def test_each_kind_has_its_own_streak_which_the_next_window_goes_on_with(user, train):
    page = train.show_page("puzzles")
    page.made.next_seed = 0
    for kind, keys, streak in (("combo", "", 1), ("all-spin", "I", 0), ("combo", "", 2)):
        user.choose(page.kinds, kind)
        user.wait(lambda: train.drill)
        assert train.rules.isVisible() == (kind == "combo")
        assert train.drill.model.rules.name == ("modern" if kind == "combo" else "tetrio")
        user.press(keys)
        for step in train.drill.puzzle.solution:
            play(user, train, step)
        assert train.drill.verdict.status == Status.DONE
        assert ("Streak", str(streak)) in train.board.scene.figures
    user.window.close()
    results = UserData(pytest.fail).drills
    assert results.tally("combo/easy").streak == 2
    assert (results.tally("all-spin/easy").right, results.tally("all-spin/easy").tried) == (0, 1)


def test_a_run_of_perfect_clears_names_each_and_shows_the_keys_of_a_hint(user, train):
    page = train.show_page("puzzles")
    page.run.next_seed = 0
    user.choose(page.kinds, "clear-run")
    assert page.run.task.text() == "1st perfect clear: a new bag."
    drill = train.drill
    while not drill.run:
        user.wait(lambda: drill.line)
        play(user, train, drill.line[0])
    assert train.verdict.text() == "Cleared at the first try. Go on with the next."
    assert train.board.scene.title == "2nd perfect clear"
    assert len(drill.leftover) == 4
    while drill.verdict.status == Status.GOING:
        user.press("X Space")
        user.wait(lambda: not drill.question)
    user.press("H")
    user.wait(lambda: page.keys.caps)
    assert [mark.cells for mark in train.board.scene.marks] == [drill.line[0].placement.cells]
    assert train.board.scene.figures[:3] == (("This run", "1"), ("First try", "1 / 2"), ("Streak", "0"))
    while drill.run == 1:
        user.wait(lambda: drill.line)
        user.press("I")
    assert train.board.scene.figures[0] == ("This run", "1")


def test_a_mistake_comes_back_until_it_is_right_at_the_first_try(user, train, review):
    page = train.show_page("puzzles")
    user.choose(page.kinds, "mistakes")
    assert train.drill is None
    assert not train.rules.isVisible()
    count = stored().add(review)
    user.choose(page.kinds, "mistakes")
    first = train.drill.mistake
    play(user, train, first.played)
    assert train.board.scene.active is None
    user.wait(lambda: train.drill.verdict.status == Status.WRONG)
    assert train.drill.grading.grade == review.verdicts[first.state.pieces].grade
    user.press("R")
    play(user, train, first.best)
    assert "comes back in 10 minutes" in train.verdict.text()
    for _ in range(count - 1):
        user.press("N")
        assert train.drill.mistake.key != first.key
        play(user, train, train.drill.mistake.best)
        assert "put right" in train.verdict.text()
    user.press("N")
    assert page.own.task.text() == "1 mistake comes back later."
    user.click(page.own.early_button)
    play(user, train, first.best)
    assert stored().all() == []
    assert stored().add(review) == 0


def test_a_mistake_is_forgotten_only_after_a_question(user, train, review):
    count = stored().add(review)
    page = train.show_page("puzzles")
    user.choose(page.kinds, "mistakes")
    first = train.drill.mistake.key
    user.click(page.own.forget_button)
    user.click(user.dialog().cancel)
    assert len(stored().all()) == count
    user.click(page.own.forget_button)
    user.click(user.dialog().ok)
    assert len(stored().all()) == count - 1
    assert first not in [entry.mistake.key for entry in stored().all()]


def test_finesse_shows_the_users_own_keys_and_forgets_presses_before_a_retry(user, train):
    user.window.context.change_settings(keys={**DEFAULT_BINDINGS, "left": ("J",)})
    page = train.show_page("finesse")
    user.click(page.free_button)
    user.press("J J Right Space")
    assert train.verdict.text() == "2 presses too many. Place it again."
    assert page.pressed.caps == ["J", "J", "→", "Space"]
    assert page.fewest.caps == ["J", "Space"]
    assert not train.drill.model.stack
    user.press("Right Right R J Space")
    assert train.verdict.text() == "Clean."
    assert train.board.scene.figures[:2] == (("Extra keys", "2"), ("Keys / piece", "3.00"))


def test_keys_that_were_looked_up_are_no_first_try(user, train):
    train.show_page("finesse")
    user.press("H")
    assert ("First try", "0 / 1") in train.board.scene.figures


def test_a_repeat_that_x11_does_not_flag_is_no_press(user, train):
    user.click(train.show_page("finesse").free_button)
    for kind, timestamp in ((QEvent.KeyPress, 1), (QEvent.KeyRelease, 700), (QEvent.KeyPress, 700)):
        event = QKeyEvent(kind, Qt.Key_Left, Qt.NoModifier)
        event.setTimestamp(timestamp)
        train.handle_key(event)
    train.seat.session.advance(1000)
    user.press("Space")
    assert train.drill.pressed == (Das.LEFT, Key.HARD_DROP)


def test_a_review_is_kept_once_and_as_it_was_judged(review):
    faults = [each for each in review.verdicts if each.grade in ("mistake", "blunder")]
    assert stored().add(review) == len(faults) > 1
    assert stored().add(review) == 0
    for mistake, _ in stored().all():
        verdict = review.verdicts[mistake.state.pieces]
        assert BoardData.from_state(mistake.state).snapshot() == verdict.played.position
        assert mistake.played == verdict.played.step
        assert mistake.best == verdict.best.step


def test_only_a_persons_moves_are_kept(review):
    shared = replace(review.replay.copy(), player="AI: neural, 4 of 5 pieces; human, 1 of 5 pieces")
    assert stored().add(replace(review, replay=shared)) == 0
    (worst,) = review.worst(1)
    shared.moves[worst] = shared.moves[worst]._replace(presses=(Key.HARD_DROP,))
    assert stored().add(replace(review, replay=shared)) == 1


def test_the_file_is_bounded(review, monkeypatch, user_folder):
    monkeypatch.setattr(mistakes, "KEPT", 2)
    monkeypatch.setattr(mistakes, "REMEMBERED", 1)
    assert stored().add(review) > 2
    for entry in stored().all():
        stored().remove(entry.mistake)
    file = json.loads((user_folder / "mistakes.json").read_text())
    assert file["mistakes"] == []
    assert len(file["done"]) == 1


def test_the_sample_opens(user_folder):
    user_folder.mkdir()
    shutil.copy(SAMPLE, user_folder)
    assert [(entry.mistake.goal.name, bool(entry.due)) for entry in stored().all()] == [
        ("sprint", False),
        ("sprint", True),
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"done"', '"finished"', "finished"),
        ('"format": 1', '"format": 2', "newer"),
    ],
)
def test_a_damaged_file_is_reported_and_kept(user_folder, old, new, cause):
    user_folder.mkdir()
    damaged = SAMPLE.read_text().replace(old, new, 1)
    (user_folder / "mistakes.json").write_text(damaged)
    reports = []
    assert stored(reports).all() == []
    assert cause in reports[0]
    assert [path.read_text() for path in user_folder.glob("mistakes.json.unreadable-*")] == [damaged]
