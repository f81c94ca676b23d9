"""The pages of a fumen, under the board."""

from collections.abc import Sequence

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QWidget

from tetris_core.translation import tr
from tetris_lab.formats.convert import BoardSetup, as_position
from tetris_lab.formats.fumen import Page
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.stepper import Stepper

_STEPPER_WIDTH = 210
_COMMENT_HEIGHT = 32  # two lines; a longer one scrolls


class PageBar(QWidget):
    """A stepper and the page's comment. It takes no room unless there are several pages, or a comment."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._pages: Sequence[Page] = ()
        self._game_text = ""
        self.stepper = Stepper(tr("The page before (Page Up)"), tr("The next page (Page Down)"))
        self.stepper.setFixedWidth(_STEPPER_WIDTH)
        self.comment = widgets.label(wrap=True, align=Qt.AlignmentFlag.AlignVCenter)
        self.review = widgets.button(tr("Review"), tip=tr("These pages are a game: have its moves graded"))
        comment = widgets.scrolling(widgets.down(self.comment))
        comment.setFixedHeight(_COMMENT_HEIGHT)
        self.setLayout(widgets.across(self.stepper, comment, self.review, spacing=10))
        self.stepper.stepped.connect(self._show_page)
        self.review.clicked.connect(lambda: context.review_asked.emit(self._game_text, tr("the clipboard")))
        self.hide()

    @property
    def position(self) -> BoardSetup:
        """The position of the page on show, with its full rows as they are drawn."""
        index = self.stepper.index
        return as_position(self._pages, index)._replace(cells=self._pages[index].cells)

    def page_with(self, cells: bytes) -> Page:
        """Return the page on show, or a bare one if its board has been painted over."""
        page = self._pages[self.stepper.index] if self._pages else None
        return page if page and page.cells == cells else Page(cells)

    def show_pages(self, pages: Sequence[Page], game_text: str = "") -> None:
        self._game_text = game_text
        self._pages = pages
        self.stepper.reset(len(pages))
        self.stepper.setVisible(len(pages) > 1)
        self.review.setVisible(bool(game_text))
        self.setVisible(len(pages) > 1 or bool(game_text) or any(map(_remark_on, pages)))
        if pages:
            self._show_page()

    def _show_page(self) -> None:
        index = self.stepper.index
        self.stepper.caption.setText(
            tr("Page {number:,} of {count:,}", number=index + 1, count=len(self._pages))
        )
        self.comment.setText(_remark_on(self._pages[index]))


def _remark_on(page: Page) -> str:
    """Return the comment without its quiz, which is shown as the queue."""
    if page.comment.startswith("#Q="):
        return page.comment.partition(";")[2]
    return page.comment
