"""Shows the board that was read from a screenshot, to be checked and corrected before it is used."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QImage
from PyQt5.QtWidgets import QDialog

from tetris_core.errors import InputError
from tetris_core.game.well import LETTERS
from tetris_core.rules.pieces import GARBAGE, Cell
from tetris_core.translation import join_sentences, tr
from tetris_lab.formats.fumen import Page
from tetris_lab.screenshot.picture import Box
from tetris_lab.screenshot.reading import Reading, Screenshot, checked_box, read_box
from tetris_ui.board.editor import ARROWS
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.inputs import read_picture
from tetris_ui.context.pictures import picture_in
from tetris_ui.screens.position.screenshot_overlay import ScreenshotOverlay

_SIZE = (1000, 620)
_CLOSE_UP_WIDTH = 270


def paste_picture(context: AppContext, width: int, use: Callable[[list[Page]], None]) -> bool:
    """Read the clipboard's picture and open the dialog on it. Returns whether there was one."""
    source = picture_in(context.clipboard.mimeData(), tr("the clipboard"))
    if source:
        reader = partial(read_picture, width=width)
        context.read(source, reader, lambda screenshot: ScreenshotDialog(context, screenshot, use).open())
    return source is not None


class ScreenshotDialog(QDialog):
    def __init__(
        self, context: AppContext, screenshot: Screenshot, use: Callable[[list[Page]], None]
    ) -> None:
        """`use` is given the board as one page, if the user accepts it."""
        super().__init__(context.window)
        self._context = context
        self._screenshot = screenshot
        self._wells = list(screenshot.wells)  # the one on show is first
        self._cursor: Cell | None = None
        picture = screenshot.picture
        image = QImage(picture.tobytes(), *picture.size, 3 * picture.width, QImage.Format_RGB888)
        image = image.convertToFormat(QImage.Format_RGB32)  # a copy, which owns its pixels
        self.whole = ScreenshotOverlay(tr("The picture"), image, context.theme)
        self.close_up = ScreenshotOverlay(tr("The board that was read"), image, context.theme, close_up=True)
        self.status = widgets.label(wrap=True)
        self.next_well = widgets.button(tr("Next well"), self._show_next_well)
        self.ok = widgets.button(tr("Use this board"), self.accept, style="primary")
        self._lay_out()
        for overlay in (self.whole, self.close_up):
            overlay.boxed.connect(self._read_box)
            overlay.clicked.connect(self._correct)
        self.accepted.connect(lambda: use([Page(self._wells[0].cells)]))
        self.finished.connect(context.reader.cancel)
        self.finished.connect(self.deleteLater)
        context.reader.stopped.connect(self._show)
        self._show()

    def _lay_out(self) -> None:
        self.setWindowTitle(tr("Board from a picture"))
        self.close_up.setFixedWidth(_CLOSE_UP_WIDTH)
        self.close_up.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.close_up.setFocus()
        self.status.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 4)  # the picture must keep still
        self.ok.setDefault(True)
        hint = tr(
            "Click a cell to fill or empty it; right-click for its colour. Drag a box to read elsewhere."
        )
        cancel = widgets.button(tr("Cancel"), self.reject)
        buttons = widgets.across(
            widgets.label(hint, "muted", wrap=True), self.next_well, cancel, self.ok, stretch=(1,)
        )
        pictures = widgets.across(self.whole, self.close_up, spacing=10)
        self.setLayout(widgets.down(pictures, self.status, buttons, margin=12, stretch=(1,)))
        self.resize(*_SIZE)

    def keyPressEvent(self, event: Any) -> None:
        """The arrows move a cursor. Space fills or empties its cell, and a piece's letter colours it."""
        letter = event.text().upper()
        if self._wells and event.key() in ARROWS:
            grid = self._wells[0].grid
            x, y = self._cursor or (0, 0)
            dx, dy = ARROWS[event.key()] if self._cursor else (0, 0)
            self._cursor = (x + dx) % grid.columns, (y + dy) % grid.rows
            self._show()
        elif self._cursor and letter == " ":
            self._correct(self._cursor, recolour=False)
        elif self._cursor and letter and letter in LETTERS:
            self._set(self._cursor, LETTERS.index(letter))
        else:
            super().keyPressEvent(event)

    def _show(self) -> None:
        reading = self._wells[0] if self._wells else None
        is_busy = self._context.reader.busy
        for overlay in (self.whole, self.close_up):
            overlay.show_reading(reading, self._cursor)
        self.ok.setEnabled(reading is not None and not is_busy)
        self.next_well.setVisible(len(self._wells) > 1)
        if is_busy:
            self.status.setText(tr("Reading the box…"))
        elif reading:
            self.status.setText(join_sentences([tr("Check the marks against the picture."), reading.remarks]))
        else:
            self.status.setText(tr("No well was found. Drag a box from wall to wall, and down to the floor."))

    def _show_next_well(self) -> None:
        self._wells.append(self._wells.pop(0))
        self._cursor = None
        self._show()

    def _read_box(self, box: Box) -> None:
        picture, width, _ = self._screenshot
        try:
            work = partial(read_box, picture, checked_box(picture, box, width), width)
        except InputError as error:
            self.status.setText(str(error))
            return
        self._context.reader.run(tr("Reading the box…"), work, self._take, try_here=False)
        self._show()

    def _take(self, reading: Reading) -> None:
        others = [well for well in self._wells if not well.grid.box.overlaps(reading.grid.box)]
        self._wells = [reading, *others]
        self._cursor = None
        self._show()

    def _correct(self, cell: Cell, recolour: bool) -> None:
        reading = self._wells[0]
        value = reading.value_at(cell)
        if recolour:
            self._set(cell, value % GARBAGE + 1)
        else:
            self._set(cell, 0 if value else reading.value_if_filled(cell))

    def _set(self, cell: Cell, value: int) -> None:
        self._wells[0] = self._wells[0].corrected(cell, value)
        self._show()
