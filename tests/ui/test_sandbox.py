"""Painting and playing by turns in the Position view, with the mouse and the game's keys."""

import random

import pytest
from PyQt5.QtCore import QEvent, QPoint, QPointF, Qt
from PyQt5.QtGui import QMouseEvent, QWheelEvent
from PyQt5.QtWidgets import QApplication

from tetris_core.game.movement import Key
from tetris_core.game.well import EMPTY, Well, board_rows
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import ORIENTATIONS, Piece, parse_queue
from tetris_lab.formats.convert import BoardSetup
from tetris_lab.replay.reading import parse_replay
from tetris_lab.replay.writing import replay_text
from tetris_model import BoardData
from tetris_ui.app.views import PLAY, POSITION
from tetris_ui.board import sides
from tetris_ui.board.stroke import AUTO, Stroke
from tetris_ui.context.subjects import GamePosition
from tetris_ui.screens.position.editing import SandboxPosition
from tetris_ui.screens.position.sandbox import Sandbox
from tetris_ui.screens.position.storage import _replayed, stored_moves

CTRL = Qt.ControlModifier


def stroke(board, *cells, button=Qt.LeftButton, modifiers=Qt.NoModifier):
    kinds = (QEvent.MouseButtonPress, *[QEvent.MouseMove] * (len(cells) - 1), QEvent.MouseButtonRelease)
    for kind, cell in zip(kinds, (*cells, cells[-1]), strict=True):
        QApplication.sendEvent(board, QMouseEvent(kind, board.centre_of(*cell), button, button, modifiers))


def click_box(user, board, box):
    user.qtbot.mouseClick(board, Qt.LeftButton, pos=box(board._grid, board.scene).center().toPoint())


def rows(view):
    return board_rows(view.board.scene.cells)


def position(*board, queue="", rules="modern"):
    setup = BoardSetup(bytes(Well.from_rows(*board).cells), parse_queue(queue))
    return SandboxPosition.new(make_rules(rules), setup, seed=1)


@pytest.mark.parametrize("piece", Piece)
def test_a_stroke_of_any_piece_takes_its_colour_and_a_fifth_cell_makes_it_grey(piece):
    for orientation in ORIENTATIONS[piece]:
        brush = Stroke(EMPTY, AUTO)
        for x, y in orientation.cells:
            brush.move_to((x + 2, y + 1))
            brush.move_to(None)
        assert [value for value in brush.cells if value] == [piece] * 4
        brush.move_to((9, 9))
        assert "".join(board_rows(brush.cells)).replace(".", "") == "#####"


def test_painting_and_playing_share_one_history(user):
    view = user.open().views.position()
    view.play.edit(view.position.with_queue("OIT"))
    stroke(view.board, (0, 0), (3, 0))
    user.press("Left")
    stroke(view.board, (6, 0), (7, 0))
    assert view.board.scene.active.x == 3
    user.press("Right Space")
    stroke(view.board, (8, 0), (9, 0))
    assert rows(view) == ["....OO....", "IIIIOO####"]
    user.press("C")
    assert rows(view) == ["....OO...."]
    history = [
        (["....OO...."], None),
        (["....OO....", "IIIIOO####"], None),
        (["....OO....", "IIIIOO##.."], None),
        (["IIII..##.."], None),
        (["IIII......"], None),
        ([], None),
    ]
    for expected in history:
        user.press("Z", CTRL)
        assert (rows(view), view.board.scene.hold) == expected
    user.press("Y " * len(history), CTRL)
    assert (rows(view), view.board.scene.hold) == (["....OO...."], Piece.I)


def test_inks_erasing_and_rows_of_garbage(user):
    view = user.open().views.position()
    board = view.board
    stroke(board, (2, 0), (2, 1), modifiers=CTRL)
    assert rows(view) == ["##.#######"] * 2
    user.press("4")
    stroke(board, (0, 1), (1, 1))
    stroke(board, (1, 1))
    stroke(board, (8, 0), (9, 0), button=Qt.RightButton)
    user.click(view.play.palette.swatches[8])
    stroke(board, (0, 2), (3, 2))
    assert rows(view) == ["####......", "T..#######", "##.#####.."]


def test_the_piece_has_the_players_handling_and_no_gravity(user):
    view = user.open().views.position()
    session = view.play.seat.session
    spawn = view.board.scene.active
    session.advance(60_000)
    assert view.board.scene.active == spawn
    user.qtbot.keyPress(view.board, Qt.Key_Left)
    session.advance(400)
    assert view.board.scene.active == spawn._replace(x=0)


def test_the_queue_and_the_hold_are_typed_in_their_boxes(user):
    view = user.open().views.position()
    board = view.board
    click_box(user, board, sides.previews_box)
    user.press("S Z L Escape")
    click_box(user, board, sides.hold_box)
    user.press("J")
    scene = board.scene
    assert (scene.active.piece, scene.previews, scene.hold) == (Piece.S, (Piece.Z, Piece.L), Piece.J)
    assert board.hasFocus()
    assert not board.has_cursor
    user.press("Z Z", CTRL)
    assert board.queue.text() == "TIOLJSZ"

    click_box(user, board, sides.hold_box)
    user.press("X")
    assert "'X'" in user.notice
    click_box(user, board, sides.previews_box)
    user.press("Q S Z Q 1 T Return")
    assert user.notice == "'1' (piece 3 of the queue) is no piece: use I O T S Z J L"  # only the last
    assert (board.scene.active.piece, board.scene.previews) == (Piece.S, (Piece.Z, Piece.T))
    click_box(user, board, sides.previews_box)
    user.press("Backspace Return Space")
    assert len(board.scene.previews) == 5
    assert view.position.state.pieces == 1


def test_mirror_and_shifts(user):
    view = user.open().views.position()
    view.play.edit(position("J.........", "JJJ.SS...#", queue="LST").changed(hold=Piece.Z))
    user.press("M")
    assert rows(view) == [".........L", "#...ZZ.LLL"]
    assert (view.queue.text(), view.board.scene.hold) == ("JZT", Piece.S)
    user.press("Right Up", CTRL)
    assert rows(view) == ["L.........", "L#...ZZ.LL", ".........."]
    for modifier in (CTRL, CTRL, Qt.AltModifier):
        down = (QPoint(), QPoint(0, -120), Qt.NoButton, modifier, Qt.NoScrollPhase, False)
        QApplication.sendEvent(view.board, QWheelEvent(QPointF(), QPointF(), *down))
    assert rows(view) == [".L........"]
    user.press("Up " * 20, CTRL)
    assert len(rows(view)) == 20
    assert "cannot go up" in user.notice


def test_a_mirrored_bag_still_deals_each_piece_once():
    model = Sandbox([position().mirrored()]).model
    model.state.rules = make_rules(model.rules, previews=6)
    model.state.fill_queue()
    assert sorted(model.state.queue) == list(Piece)


@pytest.mark.parametrize("rules", ["modern", "tetrio", "classic", "research", "nes"])
def test_any_mix_of_edits_and_keys_can_be_undone_stored_and_replayed(rules):
    rng = random.Random(rules)
    sandbox = Sandbox([position(queue="TI", rules=rules)])
    model = sandbox.model
    model.on_key.append(lambda key: sandbox.note_key())
    model.on_lock.append(lambda lock: sandbox.note_lock(lock, None))
    keys = (Key.LEFT, Key.RIGHT, Key.CW, Key.HOLD, Key.HARD_DROP)
    for _ in range(150):
        before = sandbox.position
        if model.ending or rng.random() < 0.1:
            brush = Stroke(before.cells, AUTO, whole_rows=rng.random() < 0.5)
            brush.move_to((rng.randrange(10), rng.randrange(3)))
            edits = (before.with_cells(bytes(brush.cells)), before.mirrored(), before.shifted(1, -1))
            sandbox.edit(rng.choice((*edits, before.with_queue(rng.choice(("", "O", "SZ"))))))
        else:
            model.press(rng.choice(keys))
        now = sandbox.position
        if now is not before:
            sandbox.undo()
            sandbox.redo()
            assert sandbox.position is now
            stored = SandboxPosition.from_stored(now.to_stored(), now.rules.half_turns)
            assert stored.setup == now.setup
            replay = parse_replay(replay_text(sandbox.replay()), "the sandbox")
            assert replay.game_at(len(replay.moves)).cells == model.cells
            if rng.random() < 0.2 and (moves := stored_moves(sandbox.since_last_edit)):
                assert _replayed(sandbox.last_drawn, moves)[-1].setup == now.setup
    assert model.pieces > 10


def test_the_advice_follows_each_piece_and_n_plays_it_and_h_hides_it(user):
    view = user.open().views.position()
    view.play.edit(position("######....", queue="OI"))
    user.press("C")
    user.wait(lambda: view.why.decision)
    assert view.why.decision.snapshot.hold_spent
    user.press("N")
    assert rows(view) == []
    assert "Perfect clear" in view.board.called_out
    user.wait(lambda: view.why.decision)
    user.press("H")
    assert view.board.scene.marks == ()
    user.press("R")
    assert (rows(view), view.queue.text()) == (["######...."], "OI")
    user.window.close()
    assert not user.open().views.position().advice.hint.isChecked()


def test_practice_is_played_here_kept_with_its_bag_and_reviewed(user):
    window = user.open("modern", 1)
    user.press("Space")
    window.game.new_game(make_rules("tetrio", mode="practice"), seed=7)
    assert window.views.currentIndex() == POSITION
    assert window.model.pieces == 1
    twin = BoardData("tetrio", 7)
    user.press("Left Right Space Space")
    assert dict(window.views.position().board.scene.figures)["Extra keys"] == "2"
    assert len(window.views.live_replay().moves) == 2
    window.close()
    view = user.open().views.position()
    user.press("Space " * 6)
    for _ in range(8):
        twin.drop_down()
    assert view.board.scene.cells == twin.cells
    assert view.board.scene.previews == twin.previews


def test_a_saved_game_of_practice_goes_on_here_with_its_undo(user):
    window = user.open("modern", 1, mode="practice")
    user.press("Space Space C Left")
    left = window.model.state.copy()
    window.close()
    window = user.open()
    assert window.views.currentIndex() == POSITION
    assert window.model.rules.mode == "marathon"
    view = window.views.position()
    assert view.play.sandbox.model.snapshot()[:7] == left.snapshot()[:7]
    user.press("Z Z Z", CTRL)
    assert (rows(view), view.board.scene.hold) == ([], None)
    user.press("Y Y Y", CTRL)
    window.close()
    window = user.open()
    assert window.views.currentIndex() == PLAY
    assert window.views.position().board.cells == left.cells


def test_a_games_judge_counts_the_lines_played_here_until_its_race_is_won(user):
    window = user.open()
    model = BoardData.from_text("###....###\n" * 2, "IIT", "modern", 1, mode="sprint")
    model.lines = 38
    view = window.views.position()
    view.show_from_game(GamePosition(model.state, model.snapshot(), window.context.settings.player))
    user.press("Space")
    assert view.advice.circumstances.text().endswith("Sprint, 1 line left")
    user.press("Space")
    assert not view.advice.circumstances.isVisible()
    assert view.board.scene.active.piece == Piece.T
    user.press("Backspace")
    view.tools.items["game"].trigger()
    assert (window.model.rules.mode, window.model.lines) == ("sprint", 39)


def test_an_nes_piece_is_played_by_frames_and_its_lines_raise_the_level(user):
    view = user.open().views.position()
    start = position("###....###", queue="IT", rules="nes")
    view.play.edit(start.under(start.rules, 0, 129))
    user.qtbot.keyPress(view.board, Qt.Key_Down)
    view.play.seat.session.advance(1500)
    assert rows(view) == []
    assert (view.form.nes.level.value(), view.form.nes.lines.value()) == (19, 130)
    user.wait(lambda: view.why.decision)
    assert view.why.decision.snapshot.level == 19


@pytest.mark.parametrize(("rules", "lines"), [("modern", 500), ("nes", 429), ("nes", 500)])
def test_a_long_game_goes_on_past_the_line_cap(rules, lines):
    model = BoardData.from_text("###....###", "IT", rules, 1)
    sandbox = Sandbox([SandboxPosition.of_game(model.state.copy(lines=lines))])
    sandbox.model.on_lock.append(lambda lock: sandbox.note_lock(lock, None))
    sandbox.model.drop_down()
    assert sandbox.model.lines == lines + 1
    assert sandbox.model.active.piece == Piece.T


def test_a_restart_keeps_the_drawing_under_the_moves_and_an_undone_board_stays_undone(user):
    view = user.open().views.position()
    view.play.edit(position("##........", queue="OI"))
    user.press("Space")
    first = rows(view)
    user.press("Space C")
    played = view.position.setup
    view.play.edit(position("#.#.#.#.#.", queue="T"))
    user.press("Z", CTRL)
    user.window.close()

    view = user.open().views.position()
    assert view.position.setup == played
    user.press("Y", CTRL)
    assert rows(view) == ["#.#.#.#.#."]
    user.press("Z Z Z", CTRL)  # the board, the hold and a piece
    assert rows(view) == first
    user.press("R")
    assert (rows(view), view.queue.text()) == (["##........"], "OI")
    user.press("Z Z Z Z", CTRL)
    assert rows(view) == ["##........"]
