from PyQt5.QtWidgets import QApplication

from tetris_core.game.well import Well
from tetris_core.plain.perfect_clears import tiles_of
from tetris_core.rules import make_rules
from tetris_lab.formats.convert import BoardSetup, as_replay
from tetris_lab.formats.fumen import Page, decode_fumen, encode_fumen
from tetris_ui.screens.position.pattern import Question

OPENER = "###.....## ###....### ###...#### ###....###"


def cells(board):
    return bytes(Well.from_rows(*board.split()).cells)


def showing(user, board):
    view = user.open().views.position()
    view.show_position(BoardSetup(cells(board)), make_rules("modern"))
    view.tabs.setCurrentWidget(view.clears)
    return view


def ask(user, panel, question, pattern):
    panel.question.setCurrentIndex(list(Question).index(question))
    panel.pattern.setText(pattern)
    panel.run.click()
    user.wait(lambda: panel.run.text() == "Solve")
    return panel.outcome.text()


def copied():
    return decode_fumen(QApplication.clipboard().text())


def test_a_patterns_solutions_are_listed_exported_and_stepped_through(user):
    view = showing(user, OPENER)
    panel = view.clears.pattern
    outcome = ask(user, panel, Question.PATHS, "I,*p4")
    assert outcome.startswith("63 solutions cover 84.64%: 711 of 840 queues. A smallest set (*) has 24.")
    assert "T\u00a014.64%" in outcome
    assert [panel.paths.row_text(row).endswith("*") for row in range(63)] == [True] * 24 + [False] * 39
    panel.copy_all()
    assert len(copied()) == 63
    panel.copy_minimal()
    assert len(copied()) == 24

    panel.paths.step(41)
    user.wait(lambda: view.clears.solutions.chosen)
    path = panel.paths.findings.coverage.paths[panel.paths.rows[40]]
    shown = view.clears.solutions.chosen
    assert set(tiles_of(shown.start.stack, [move.step for move in shown.moves])) == set(path.tiles)
    panel.copy_chosen()
    assert len(as_replay(copied(), "the clipboard").moves) == 4


def test_a_drawn_shape_is_filled_and_drawn_or_copied_pieces_are_built(user):
    view = showing(user, "OO........ OO........ IIII......")
    panel = view.clears.pattern
    assert ask(user, panel, Question.COVER, "[IOT]p2").startswith("1 solution covers 33.33%")
    assert ask(user, panel, Question.SETUP, "*p2").startswith("1 solution covers 4.76%")
    assert ask(user, panel, Question.SETUP_WITH_MARGIN, "I").startswith("1 solution covers 100.00%")
    assert not view.clears.solutions.isVisible()

    QApplication.clipboard().setText("no code")
    assert "holds no fumen" in ask(user, panel, Question.COVER_COPIED, "*")
    assert not panel.export.isEnabled()
    QApplication.clipboard().setText(
        " ".join(encode_fumen([Page(cells(each))]) for each in ("IIII......", ".T........ TTT......."))
    )
    assert ask(user, panel, Question.COVER_COPIED, "*").startswith("2 solutions cover 28.57%")


def test_a_long_listing_shows_its_progress_and_is_cancelled(user):
    panel = showing(user, "").clears.pattern
    panel.question.setCurrentIndex(list(Question).index(Question.PATHS))
    panel.pattern.setText("TILJ,*p7")
    panel.run.click()
    user.wait(lambda: "% done" in panel.outcome.text())
    panel.run.click()
    assert panel.outcome.text() == "Cancelled"


def test_solve_stays_in_its_place_and_a_setup_is_shown_and_exported(user):
    view = showing(user, "TTTT...... TTTT.....#")
    panel = view.clears.pattern
    places = set()
    for question in Question:
        user.choose(panel.question, question)
        for _ in range(3):  # a change of size climbs through the layouts
            QApplication.sendPostedEvents()
        places.add(panel.run.mapTo(view, panel.run.rect().center()).y())
    assert len(places) == 1
    assert panel.pattern.width() > 1.2 * panel.pattern.fontMetrics().width(panel.pattern.placeholderText())

    drawing = view.position.cells
    ask(user, panel, Question.SETUP, "II")
    panel.paths.step(1)
    built = cells("IIII...... IIII.....#")
    assert (view.board.scene.cells, len(view.board.scene.marks), view.position.cells) == (built, 2, drawing)
    panel.copy_all()
    assert [page.cells for page in copied()] == [built]
    panel.copy_chosen()
    assert as_replay(copied(), "the clipboard").game_at(2).cells == built
    user.choose(panel.question, Question.COVER)
    assert view.board.scene.cells == drawing
