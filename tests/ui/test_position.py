import pytest
from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QApplication

from tetris_core.game.well import EMPTY, Well, board_rows
from tetris_core.rules import make_rules
from tetris_lab.formats.convert import as_replay
from tetris_lab.formats.fumen import Page, decode_fumen, encode_fumen
from tetris_ui.app.views import LAB, POSITION, REVIEW, TRAIN, VERSUS
from tetris_ui.board.scene import Look
from tetris_ui.screens.search.view import SearchView

OPENER = "v115@9gilEeR4glRpDeR4wwg0RpCeBtxwi0DeBtwwJeAgH"
TWO_MOVES = "v115@vhBxOJTtB"


def paste(user, text):
    QApplication.clipboard().setText(text)
    user.press("V", Qt.ControlModifier)


def type_in(user, box, text):
    box.setFocus()
    box.selectAll()
    user.qtbot.keyClicks(box, text)
    user.press("Return")


def opener_with(user, queue):
    view = user.open().views.position()
    paste(user, OPENER)
    type_in(user, view.queue, queue)
    return view


def test_pages_are_stepped_through_with_their_comments_and_a_game_goes_on_to_review(user):
    window = user.open()
    view = window.views.position()
    second = bytes([8]) + EMPTY[1:]
    paste(
        user, encode_fumen([Page(EMPTY, comment="<b>first</b>"), Page(second, comment="#Q=[S](Z)L;second")])
    )
    comment = view.pages.comment
    assert comment.text() == "<b>first</b>"
    assert comment.textFormat() == Qt.PlainText
    assert not view.pages.review.isVisible()
    user.press("PageDown PageDown")
    assert view.pages.stepper.caption.text() == "Page 2 of 2"
    assert comment.text() == "second"
    assert view.board.scene.cells == second
    assert view.queue.text() == "ZL"
    assert view.board.scene.hold.name == "S"
    user.click(view.pages.stepper.back)
    assert view.board.scene.cells == EMPTY

    paste(user, TWO_MOVES)
    assert view.board.scene.marks[-1].cells == decode_fumen(TWO_MOVES)[0].placement.cells
    user.click(view.pages.review)
    assert window.views.currentIndex() == REVIEW
    user.wait(lambda: window.views.review().replay)


def test_the_adviser_is_named_and_changed_and_can_follow_a_perfect_clear(user):
    view = opener_with(user, "IJOZIL")
    adviser = view.advice.adviser
    assert adviser.currentText() == "Your AI: Textbook (dellacherie), 2-piece plans"
    adviser.setCurrentIndex(adviser.findData("neural"))
    adviser.activated.emit(adviser.currentIndex())
    assert adviser.currentText().startswith("Your AI: Survive (neural), ")
    user.wait(lambda: view.board.scene.perfect_clear == 4 and view.why.decision)
    assert "risk" in view.why.decision.best.features
    user.click(view.advice.follow)
    marks = view.board.scene.marks
    assert [mark.look for mark in marks] == [Look.BEST, *[Look.PLANNED] * 3]
    holes = {(x, y) for x in range(10) for y in range(4) if not view.board.cells[10 * y + x]}
    assert {cell for mark in marks for cell in mark.cells} == holes
    view.tools.copy_text()  # its notice needs room too
    QApplication.processEvents()
    assert user.window.minimumSizeHint().height() <= 650
    type_in(user, view.queue, "OOOOO")
    user.wait(lambda: view.why.decision)
    assert view.board.scene.perfect_clear == 0
    assert not view.advice.follow.isVisible()


def test_solutions_are_stepped_through_and_copied_and_leave_the_board_as_it_is(user, qtbot):
    view = opener_with(user, "TIJOLSZ")
    cells = bytes(view.board.cells)
    view.tabs.setCurrentWidget(view.clears)
    solutions = view.clears.solutions
    user.wait(lambda: solutions.chosen)
    count = len(solutions.gallery.rows)
    assert solutions.status.text() == f"This queue has {count} solutions."
    first = view.board.scene.cells
    user.press("PageDown")
    assert view.board.scene.cells != first
    assert board_rows(view.board.scene.cells) and all(view.board.scene.cells[:40])
    user.press("Period Period Comma")
    assert sum(map(bool, view.board.scene.cells)) == sum(map(bool, cells)) + 4
    qtbot.mouseClick(view.board, Qt.LeftButton, pos=view.board.centre_of(0, 9))
    assert bytes(view.board.cells) == cells

    solutions.copy_chosen()
    game = as_replay(decode_fumen(QApplication.clipboard().text()), "")
    assert len(game.moves) == 4
    assert game.game_at(4).stack == 0
    solutions.copy_all()
    user.wait(lambda: "a page each" in user.notice)
    assert len(decode_fumen(QApplication.clipboard().text())) == count
    type_in(user, view.queue, "TI")
    assert "takes 4 pieces" in solutions.status.text()


def test_a_pattern_gives_its_share_and_its_failures_and_can_be_refused_or_cancelled(user):
    view = opener_with(user, "IJOZIL")
    view.tabs.setCurrentWidget(view.clears)
    pattern = view.clears.pattern
    type_in(user, pattern.pattern, "I,*p4")
    user.wait(pattern.failing.count)
    assert pattern.outcome.text().startswith("84.64% can be solved: 711 of 840 queues.")
    pattern.failing.setCurrentRow(3)
    assert view.queue.text() == pattern.failing.item(3).text()
    user.wait(lambda: view.clears.solutions.status.text() == "This queue has no perfect clear.")
    assert pattern.failing.count() == 129

    type_in(user, pattern.pattern, "*!,*!,*!")
    assert pattern.outcome.text()[:17] == "Cannot solve this"
    assert pattern.run.text() == "Solve"
    pattern.pattern.setText("*p7")
    pattern.run.click()
    assert pattern.run.text() == "Cancel"
    assert pattern.progress.isVisible()
    pattern.run.click()
    assert pattern.outcome.text() == "Cancelled"
    assert not pattern.progress.isVisible()
    pattern.run.click()
    user.press("Space")  # a result would be for another board
    assert pattern.run.text() == "Solve"
    assert pattern.failing.count() == 0


def test_a_pattern_comes_from_the_page_s_comment_and_follows_its_piece(user):
    view = user.open().views.position()
    view.tabs.setCurrentWidget(view.clears)
    (page,) = decode_fumen("v115@9gwhIewhIewhRpBeR4CewhRpAeR4NesKJ")
    paste(user, encode_fumen([page._replace(comment="4 -p *p7")]))
    assert view.clears.options.lines == 4
    pattern = view.clears.pattern
    pattern.run.click()
    user.wait(pattern.failing.count)
    assert "4,736 of 5,040" in pattern.outcome.text()
    pattern.failing.setCurrentRow(0)
    user.wait(lambda: view.clears.solutions.status.text() == "This queue has no perfect clear.")
    assert pattern.failing.count() == 5040 - 4736


def test_pasted_lines_are_several_patterns_and_an_earlier_field_s_height_goes(user):
    view = user.open().views.position()
    view.tabs.setCurrentWidget(view.clears)
    paste(user, "2\nXXX____XXX\nXXX____XXX")
    assert view.clears.options.lines == 2
    paste(user, "v115@9gE8EeF8DeF8DeG8MeAgH")
    pattern = view.clears.pattern
    pattern.pattern.setFocus()
    paste(user, "# two lines\nT,L,[SZ],[IO],J\nO,J,[SZ],[IT],L\n")
    user.press("Return")
    user.wait(pattern.failing.count)
    assert "5 of 8 queues" in pattern.outcome.text()


def test_the_position_follows_the_setting_for_half_turns(user):
    window = user.open()
    view = window.views.position()
    window.context.change_settings(rules=make_rules(window.context.settings.rules, half_turns=True))
    user.wait(lambda: view.why.decision)
    assert view.why.decision.snapshot.rules.half_turns


def test_what_a_reader_passes_over_is_in_the_notice(user):
    user.open().views.position()
    paste(user, "TTT\n####..####")
    assert "line 1: “TTT” is taken as a remark" in user.notice


def test_a_page_is_shown_with_its_full_rows_and_without_an_earlier_hold(user):
    view = user.open().views.position()
    paste(user, encode_fumen([Page(EMPTY, comment="#Q=[S](Z)L")]))
    left = bytes([3]) + EMPTY[1:]
    drawn = bytes([1] * 10 + [2] * 10) + left[:-20]
    paste(user, encode_fumen([Page(drawn)]))
    scene = view.board.scene
    assert scene.cells == drawn
    assert scene.hold is None
    assert scene.marks == ()
    assert "2 full rows clear before play" in view.full_rows.text()
    user.press("Left")
    assert view.board.scene.cells == left
    user.press("Z", Qt.ControlModifier)
    assert view.board.scene.cells == drawn
    user.click(view.clear_rows)
    user.wait(lambda: view.why.decision)
    assert view.board.scene.cells == left
    assert not view.full_rows.isVisible()
    paste(user, "hello world")
    assert user.notice.startswith("The clipboard holds no position or game")
    assert "a screenshot" in user.notice
    paste(user, "####.####")
    assert "9 cells wide" in user.notice
    paste(user, "1,I,9,0,0")
    assert "line 1" in user.notice
    assert view.isVisible()
    paste(user, OPENER)
    assert user.notice == ""


def test_a_games_position_leaves_the_stored_one_and_undo_brings_it_back_in_a_later_run(user, user_folder):
    painted = bytes(opener_with(user, "IJO").board.cells)
    user.window.close()
    stored = (user_folder / "position.json").read_text()
    user.open("modern", 1)
    user.press("Space")
    user.press("E", Qt.ControlModifier)
    user.window.close()
    assert (user_folder / "position.json").read_text() == stored

    user.open()
    user.press("E", Qt.ControlModifier)
    user.press("Space")
    edited = bytes(user.window.views.position().board.cells)
    user.window.close()
    view = user.open().views.position()
    assert view.board.cells == edited
    user.press("Z Z", Qt.ControlModifier)  # the piece, and the game's position
    assert view.board.cells == painted
    assert view.queue.text() == "IJO"
    user.press("Y Y", Qt.ControlModifier)
    assert view.board.cells == edited


@pytest.mark.parametrize("width", [6, 13])
def test_a_position_of_another_width_is_pasted_analysed_stored_and_played(user, width):
    row = "#" * (width - 4) + "...."
    view = user.open().views.position()
    view.form.columns.setValue(width)
    paste(user, row)
    type_in(user, view.queue, "IO")
    user.wait(lambda: view.why.decision)
    assert view.why.decision.snapshot.rules.width == width
    assert view.why.decision.best.moves[0].cleared_rows == (0,)
    view.tools.copy_text()
    assert QApplication.clipboard().text() == f"{row}\n"
    user.window.close()
    view = user.open().views.position()
    assert board_rows(view.board.cells) == [row]
    user.press("Right " * width + "Space")
    assert view.position.state.lines == 1


def test_what_needs_ten_columns_says_so_and_a_fumen_brings_them(user):
    window = user.open()
    window.context.change_settings(rules=make_rules("modern", width=6))
    view = window.views.position()
    view.tools.copy_fumen()
    assert "10 columns" in user.notice
    view.tabs.setCurrentWidget(view.clears)
    assert "10 columns" in view.clears.solutions.status.text()
    pattern = view.clears.pattern
    type_in(user, pattern.pattern, "*p3")
    user.wait(lambda: "10 columns" in pattern.outcome.text())
    paste(user, OPENER)
    assert view.board.scene.width == view.form.columns.value() == 10


def test_columns_that_were_cut_off_come_back_by_undo_even_in_a_later_run(user):
    view = opener_with(user, "IJOZIL")
    view.tabs.setCurrentWidget(view.clears)
    user.wait(lambda: view.pieces.playout)  # of a width that is about to go
    rows = board_rows(view.board.cells)
    view.form.columns.setValue(6)
    assert board_rows(view.board.cells) == [row[:6] for row in rows]
    user.window.close()
    view = user.open().views.position()
    view.play.undo()
    assert board_rows(view.board.cells) == rows
    assert view.form.columns.value() == 10


@pytest.mark.parametrize("tab", [VERSUS, TRAIN, REVIEW, POSITION, LAB])
def test_the_menus_leave_a_hidden_game_alone(tab, user):
    window = user.open("modern", 1, mode="practice")
    model = window.model
    user.press("Space Space")
    user.press("Z", Qt.ControlModifier)
    views = window.views
    for action in (views.undo, views.redo, views.restart, views.edit_live_position):
        views.go_to(tab)
        action()
        assert window.model is model
        assert model.pieces == 1
        assert window.game.record.category == "played"


DIGITS = "0" * 160 + "1111111110" * 4
REQUEST = (
    f"board={DIGITS}&currentPiece=T&nextPiece=I&level=19&lines=135&inputFrameTimeline=X...&reactionTime=12"
)


def test_a_stackrabbit_request_is_an_nes_position_that_is_edited_copied_and_kept(user):
    window = user.open()
    view = window.views.position()
    nes = view.form.nes
    assert not nes.level.isVisible()
    paste(user, REQUEST)
    user.wait(lambda: view.why.decision and view.advice.adjustments.text())
    seen = view.why.decision.snapshot
    assert (seen.level, seen.lines, seen.rules.tap_hz, seen.rules.reaction_frames) == (19, 135, 15, 12)
    assert "with an I next" in view.why.adjustment.text()
    assert [box.isVisible() for box in (nes.level, view.board.hold, view.tabs.tabBar())] == [
        True,
        False,
        False,
    ]
    pieces = [line.partition(" next")[0] for line in view.advice.adjustments.text().splitlines()[1:]]
    assert sorted(" ".join(pieces).split()) == sorted("IOTSZJL")
    view.tools.items["digits"].trigger()
    assert QApplication.clipboard().text() == DIGITS

    nes.lines.setValue(230)
    assert nes.level.value() == 29
    type_in(user, view.queue, "T")
    user.wait(lambda: view.why.decision and view.why.decision.snapshot.level == 29)
    assert not view.why.decision.snapshot.previews
    assert "next piece" in view.why.adjustment.text()
    view.shut_down()
    stored = window.context.user_data.position.load()[-1]
    assert (stored.rules, stored.lines, stored.options) == ("nes", 230, {"tap_hz": 15, "reaction_frames": 12})
    for _ in range(3):
        view.play.undo()
    assert not nes.level.isVisible()
    assert view.board.hold.isVisible()


def test_choosing_nes_makes_the_board_ten_wide(user):
    view = user.open().views.position()
    view.form.columns.setValue(6)
    view.form.rule_set.setCurrentIndex(view.form.rule_set.findData("nes"))
    view.form.rule_set.activated.emit(view.form.rule_set.currentIndex())
    user.wait(lambda: view.why.decision and view.why.decision.snapshot.rules.name == "nes")
    assert len(view.board.cells) == len(EMPTY)


def test_the_search_of_an_nes_position_is_in_whole_points_and_it_can_be_played_on(user):
    window = user.open()
    view = window.views.position()
    paste(user, REQUEST)
    user.wait(lambda: view.why.decision and view.why.decision.final and view.why.decision.best.is_forecast)
    best, second, *_ = view.why.decision.candidates
    assert f"−{best.score - second.score:,.0f} · " in view.why.table.row_text(1)
    user.click(view.why.open_search)
    search = window.findChild(SearchView)
    user.wait(lambda: search.explorer.root and search.explorer.root.decision.final)
    assert search.hint.text().startswith(view.why.adjustment.text())
    assert search.evaluation.total.text().replace("−", "-") == f"{best.score:z,.0f}"
    node = search.explorer.root.children[0]
    search.explorer.set_open(node, True)
    user.wait(lambda: node.children)
    assert node.children[0].move.is_forecast
    window.views.position().tools.items["game"].trigger()
    user.wait(lambda: window.model.rules.name == "nes")
    assert (window.model.lines, window.model.level, window.model.rules.tap_hz) == (135, 19, 15)


def test_pages_of_another_width_leave_the_nes_rules_whose_well_has_one_size(user):
    view = user.open().views.position()
    view.advice.hint.setChecked(False)
    user.choose(view.form.rule_set, "nes")
    view.show_pages([Page(bytes(Well.from_rows("##..##", width=6).cells))])
    user.window.close()
    position = user.open().views.position().position
    assert (position.rules.name, position.rules.width) == ("modern", 6)
    assert board_rows(position.cells) == ["##..##"]
