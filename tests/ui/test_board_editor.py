"""A position goes from the editor to the clipboard, a picture and a game."""

from helpers import TSD
from PyQt5.QtCore import Qt
from PyQt5.QtGui import QImage
from PyQt5.QtWidgets import QApplication

from tetris_core.game.well import board_rows


def test_a_position_is_painted_pasted_analysed_copied_and_played(user, qtbot, tmp_path):
    window = user.open()
    view, clipboard = window.views.position(), QApplication.clipboard()
    qtbot.mouseClick(view.board, Qt.LeftButton, pos=view.board.centre_of(2, 0))
    user.press("P Up Space P")
    assert board_rows(bytes(view.board.cells)) == ["#.........", "..#......."]
    clipboard.setText(TSD)
    user.press("V", Qt.ControlModifier)
    user.wait(lambda: view.why.decision and any(each.spin for each in view.why.decision.candidates))
    view.tools.copy_fumen()
    view.play.edit(view.position.with_queue("O"))
    view.paste()
    window.context.files.ask_to_save_picture(view.board.picture())
    user.choose_file(tmp_path / "b.png")
    assert QImage(str(tmp_path / "b.png")).width() == 352
    view.tools.items["game"].trigger()
    assert window.model.to_text() == TSD
    assert window.model.active.piece.name == "T"
    assert window.model.previews[0].name == "I"
