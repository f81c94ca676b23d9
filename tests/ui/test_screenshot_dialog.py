import numpy as np
import pytest
from PIL import Image
from PyQt5.QtCore import QMimeData, Qt, QUrl
from PyQt5.QtGui import QImage
from PyQt5.QtWidgets import QApplication

from benchmarks.skins import SKINS, draw_shots
from tetris_core.game.well import Well, board_rows
from tetris_core.rules.pieces import Piece
from tetris_lab.formats.fumen import Page
from tetris_lab.screenshot.reading import read_screenshot
from tetris_ui.common.drawing import png_of
from tetris_ui.context.pictures import picture_in
from tetris_ui.screens.position.screenshot_dialog import ScreenshotDialog

ROWS = ["L.......T.", "L.SS.ZZTTT", "LLJSS.ZZOO", "IIII.JJJOO", "####.#####"]


def image_of(picture):
    return QImage(picture.tobytes(), *picture.size, 3 * picture.width, QImage.Format_RGB888).copy()


def dialog_of(user):
    user.wait_for_reading()
    (dialog,) = [each for each in user.window.findChildren(ScreenshotDialog) if each.isVisible()]
    user.wait(lambda: QApplication.activeWindow() is dialog)
    return dialog


def paste(user, picture):
    QApplication.clipboard().setImage(image_of(picture))
    user.press("V", Qt.ControlModifier)
    return dialog_of(user)


def drag(user, overlay, box):
    place = overlay.place_of(box).toRect()
    user.qtbot.mousePress(overlay, Qt.LeftButton, pos=place.bottomRight())
    user.qtbot.mouseRelease(overlay, Qt.LeftButton, pos=place.topLeft())


def board_in(view):
    return np.reshape(list(view.board.cells), (-1, 10))[:20].tolist()


def test_a_pasted_picture_is_corrected_used_and_undone(user):
    view = user.open().views.position()
    view.show_pages([Page(bytes(Well.from_rows(*ROWS).cells))])
    (shot,) = draw_shots(0, SKINS["flat"])
    dialog = paste(user, shot.picture)
    assert board_rows(view.board.cells) == ROWS
    assert not dialog.next_well.isVisible()
    corner = shot.box._replace(right=shot.box.left + 24, top=shot.box.bottom - 24)
    user.qtbot.mouseClick(
        dialog.close_up, Qt.LeftButton, pos=dialog.close_up.place_of(corner).center().toPoint()
    )
    user.press("Up Right T Return")
    assert shot.board[0, 0]
    shot.board[0, :2] = 0, Piece.T
    assert board_in(view) == shot.board.tolist()
    view.play.undo()
    assert board_rows(view.board.cells) == ROWS


def test_a_dropped_file_offers_both_wells_and_a_dragged_box_chooses_its_own(user, tmp_path):
    window = user.open()
    _, shot = draw_shots(0, SKINS["bevel"], wells=2)
    shot.picture.save(path := tmp_path / "match.jpg")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    window.file_opener.open_dropped(data)
    dialog = dialog_of(user)
    assert dialog.next_well.isVisible()
    drag(user, dialog.whole, shot.box._replace(right=shot.box.left + 20))
    assert "too small" in dialog.status.text()
    drag(user, dialog.whole, shot.box._replace(top=shot.box.bottom - 2 * 24))
    assert not dialog.ok.isEnabled()
    user.wait_for_reading()
    user.click(dialog.ok)
    shot.board[2:] = 0
    assert board_in(window.views.position()) == shot.board.tolist()


def test_a_picture_without_a_well_asks_for_a_box_and_fits_a_small_screen(user, language):
    view = user.open().views.position()
    dialog = paste(user, Image.new("RGB", (3000, 1500), "white"))
    assert not dialog.ok.isEnabled()
    assert dialog.width() <= 1272
    assert dialog.height() <= 630
    user.press("Up Space Return")
    assert dialog.isVisible()
    user.press("Escape")
    assert not any(view.board.cells)


def test_text_comes_before_its_picture_but_an_address_does_not(qapp):
    data = QMimeData()
    data.setImageData(image_of(Image.new("RGB", (9, 9))))
    data.setText("https://example.org/board.png")
    assert picture_in(data, "drop").text.startswith(b"BM")
    data.setText("X\tX\t\tX")
    assert picture_in(data, "drop") is None


@pytest.mark.parametrize("theme", ["dark", "light"])
@pytest.mark.parametrize("colour_blind", [False, True])
def test_our_own_window_is_read(user, theme, colour_blind):
    window = user.open()
    window.context.change_settings(theme=theme, colour_blind=colour_blind)
    window.views.position().show_pages([Page(bytes(Well.from_rows(*ROWS).cells))])
    reading = read_screenshot(png_of(window.grab().toImage()), "window").wells[0]
    assert board_rows(reading.cells) == ROWS
