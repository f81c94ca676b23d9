"""What is drawn in Position is saved as an opener or a puzzle, and an opener is played on in Position."""

import json
import shutil

import pytest
from helpers import SAMPLES

from tetris_core.game.well import Well, board_rows
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Piece, parse_queue
from tetris_drills.drill import Status
from tetris_lab.formats.convert import BoardSetup
from tetris_ui.app.views import POSITION, TRAIN
from tetris_ui.profile.disk import Disk
from tetris_ui.profile.drawn_puzzles import DrawnPuzzles


def drawn(user, *rows, queue, hold=None, rules="modern"):
    view = user.open().views.position()
    width = len(rows[0]) if rows else 10
    setup = BoardSetup(bytes(Well.from_rows(*rows, width=width).cells), parse_queue(queue), hold)
    view.show_position(setup, make_rules(rules, width=width))
    return view


def ask_to_save(user, kind, name):
    user.window.views.position().tools.items[kind].trigger()
    dialog = user.dialog()
    dialog.name.setText(name)
    return dialog


def save(user, dialog):
    dialog.accept()
    user.window.activateWindow()
    user.wait(lambda: user.window.views.currentIndex() == TRAIN and user.window.isActiveWindow())
    return user.window.views.train()


def test_a_drawn_opener_is_drilled_kept_and_played_on(user):
    drawn(user, "OO........", "OOIIII...#", queue="T")
    dialog = ask_to_save(user, "opener", " ")
    dialog.accept()
    assert dialog.problem.text() == "Give it a name."
    dialog.name.setText("O/I <b>.toml")
    save(user, dialog)
    user.window.close()

    train = user.open().views.train()
    user.wait(lambda: train.drill)
    assert train.page.opener_choice.currentText() == "O/I <b>.toml"
    drill = train.drill
    assert {target.piece for target in drill.build.left} == {Piece.O, Piece.I}
    assert not train.page.play_on.isVisible()
    while drill.verdict.status != Status.DONE:
        drill.model.place(drill.next_move.placement, drill.next_move.hold)
        user.wait(lambda: not drill.waiting)
    built = drill.model.snapshot()
    user.click(train.page.play_on)
    assert user.window.views.currentIndex() == POSITION
    model = user.window.views.position().play.sandbox.model
    assert (model.stack, model.snapshot().queue, model.hold) == (built.stack, built.queue, built.hold)
    user.press("Space")
    assert model.pieces == drill.model.pieces + 1


def test_an_opener_that_was_played_keeps_the_pieces_of_its_cleared_rows(user):
    drawn(user, "###....###", queue="IO")
    user.press("Space Space")
    train = save(user, ask_to_save(user, "opener", "Mine"))
    user.wait(lambda: train.drill)
    assert [target.piece for target in train.drill.build.variant.targets] == [Piece.I, Piece.O]


def test_a_drawing_that_is_no_opener_says_why(user):
    view = drawn(user, "####......", queue="T")
    view.tools.items["opener"].trigger()
    assert "grey cells are only its start" in user.notice
    view.play.edit(view.position.with_cells(bytes(Well.from_rows("TTT.......").cells)))
    ask_to_save(user, "opener", "Short").accept()
    user.wait(lambda: "cannot be cut into whole T pieces" in user.notice)


def test_a_played_solution_sets_the_puzzles_goal_and_gives_its_hints(user):
    view = drawn(user, "###....###", "####..####", "####..####", queue="IO")
    user.press("C Space C Space")
    assert not any(view.board.cells)
    dialog = ask_to_save(user, "puzzle", "Cave")
    assert dialog.task.text() == "Empty the board. You have 2 pieces."
    save(user, dialog)
    user.window.close()

    train = user.open().views.train()
    train.show_page("puzzles").choose("drawn")
    assert board_rows(train.board.scene.cells) == ["###....###", "####..####", "####..####"]
    assert train.board.scene.previews == (Piece.O,)
    user.press("Left Space C")
    assert train.board.scene.active.piece == Piece.O  # no piece comes from beyond the queue
    user.press("Space")
    assert train.drill.verdict.status == Status.WRONG
    user.press("H")
    assert train.verdict.text() == "Hold, and put the O on the outline."
    user.press("I I I")
    assert train.verdict.text().startswith("That is one solution")
    user.press("R Space Space")  # another way
    assert train.verdict.text() == "Solved."


def test_a_puzzle_without_a_solution_is_checked_by_counting_named_apart_and_removed(user):
    drawn(user, "#...##", queue="O", hold=Piece.L, rules="tetrio")
    dialog = ask_to_save(user, "puzzle", "Narrow")
    dialog.goal.setCurrentIndex(dialog.goal.findData("t-spin"))
    dialog.accept()
    assert "no T" in dialog.problem.text()
    dialog.goal.setCurrentIndex(dialog.goal.findData("lines"))
    assert "No solution is known" in dialog.about.text()
    save(user, dialog)
    train = save(user, ask_to_save(user, "puzzle", "Narrow"))
    assert train.page.choice.currentText() == "Narrow (2)"
    user.press("H I C Space")
    assert train.drill.verdict.status == Status.DONE
    for left in (["Narrow"], []):
        user.click(train.page.remove_button)
        assert len(user.window.context.user_data.drawn_puzzles.names()) == len(left) + 1
        user.click(user.dialog().ok)
        assert user.window.context.user_data.drawn_puzzles.names() == left
    assert train.drill is None


@pytest.mark.parametrize(
    ("damage", "cause"),
    [({"goal": "win"}, "cannot be read"), ({"solution": [[1, [0, 9, 9, 0]]]}, "cannot be played")],
)
def test_a_damaged_puzzle_is_reported_and_stays_in_its_file(user, user_folder, damage, cause):
    drawn(user, "###....###", queue="I")
    user.press("Space")
    train = save(user, ask_to_save(user, "puzzle", "Flat"))
    path = user_folder / "drawn-puzzles.json"
    content = json.loads(path.read_text())
    content["puzzles"][0] |= damage
    path.write_text(json.dumps(content))
    train.page.choose()
    assert cause in user.notice
    assert json.loads(path.read_text()) == content


def test_only_the_first_outcome_of_a_drawn_puzzle_counts_and_it_is_charted(user):
    solve = "Right Right Space Right Right Right Right Space"
    drawn(user, "######....", "######....", queue="OO")
    user.press(solve)
    train = save(user, ask_to_save(user, "puzzle", "Two"))
    user.press(f"I I I N {solve}")
    assert train.verdict.text() == "Solved."
    assert dict(train.board.scene.figures)["Not counted"] == "seen before"
    user.window.close()

    train = user.open().views.train()
    train.show_page("puzzles").choose("drawn")
    user.press(solve)
    assert train.verdict.text() == "Solved."
    page = train.show_page("progress")
    user.choose(page.subject, "drills")
    assert page.mode.currentText() == "My puzzles"
    assert page.summary.text().startswith("0 of 1 at the first try")


def test_a_stored_puzzle_opens_with_its_solution(user_folder):
    user_folder.mkdir(exist_ok=True)
    shutil.copy(SAMPLES / "progress" / "drawn-puzzles.json", user_folder)
    puzzle = DrawnPuzzles(Disk(pytest.fail)).named("两个方块")
    assert (puzzle.goal, puzzle.pieces) == ("perfect-clear", 2)
    assert [at.x for at in puzzle.solution] == [6, 8]
