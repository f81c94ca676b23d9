"""The bars at the foot of the window: messages, and work in progress."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from PyQt5.QtCore import QSize, Qt
from PyQt5.QtWidgets import QFrame, QSizePolicy, QWidget

from tetris_core.errors import TetrisError, warnings_to
from tetris_core.translation import tr
from tetris_ui.common import widgets

log = logging.getLogger(__name__)
_NOTICE_MS = 6000
_LONGEST_TROUBLE = 900
_EARLIER_TROUBLES = 5  # that stay beside a new one
_MARGIN = 4
_MARGINS = (12, _MARGIN, _MARGIN, _MARGIN)
_TALLEST = 120  # a longer message scrolls
_UNSEEN_MS = 200  # shorter work would only make the window flicker
_BAR_WIDTH = 160
_LONGEST_TITLE = 60


class Notice(QFrame):
    """A message that never blocks the game. Trouble stays until it is dismissed."""

    def __init__(self) -> None:
        super().__init__()
        self.message = widgets.label(wrap=True, align=Qt.AlignmentFlag.AlignVCenter)
        self._troubles: list[str] = []
        self._fading = widgets.one_shot(self, _NOTICE_MS, lambda: self._show(self._troubles))
        self.setObjectName("notice")
        self._text = widgets.scrolling(widgets.down(self.message))
        self._text.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Ignored)
        layout = widgets.across(self._text, widgets.button(tr("Dismiss"), self.dismiss), stretch=(1,))
        layout.setContentsMargins(*_MARGINS)
        self.setLayout(layout)
        self.hide()

    def sizeHint(self) -> QSize:
        """Room for the whole text, if the window has it to spare. It never makes the window grow."""
        height = self.message.heightForWidth(self._text.width()) + 2 * (_MARGIN + self.frameWidth())
        return QSize(0, min(height, _TALLEST)).expandedTo(self.minimumSizeHint())

    def resizeEvent(self, event: Any) -> None:
        self.updateGeometry()  # the text wraps anew

    def warn(self, text: str) -> None:
        text = text[:_LONGEST_TROUBLE]
        log.info("the user is told: %s", text)
        earlier = [each for each in self._troubles[-_EARLIER_TROUBLES:] if each != text]
        self._troubles = [*earlier, text]
        self._show(self._troubles)

    def inform(self, text: str) -> None:
        self._show([*self._troubles, text])
        self._fading.start()

    def retract(self, text: str) -> None:
        """Take away a warning that no longer holds."""
        self._troubles = [each for each in self._troubles if each != text[:_LONGEST_TROUBLE]]
        self._show(self._troubles)

    def dismiss(self) -> None:
        self._troubles = []
        self._show([])

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show what a reader warns of in this block, and any error of the user's."""
        try:
            with warnings_to(self.warn):
                yield
        except TetrisError as error:
            self.warn(str(error))

    def _show(self, texts: list[str]) -> None:
        self.message.setText("\n".join(texts))
        self.setVisible(bool(texts))
        self.updateGeometry()


class ProgressBar(QWidget):
    """Says what long work is under way, and lets the user cancel it."""

    def __init__(self) -> None:
        super().__init__()
        self.title = widgets.label()
        self.cancel_button = widgets.button(tr("Cancel"))
        self.share = widgets.progress_bar()
        self.share.setFixedWidth(_BAR_WIDTH)
        layout = widgets.across(self.title, None, self.share, self.cancel_button)
        layout.setContentsMargins(*_MARGINS)
        self.setLayout(layout)
        self._due = widgets.one_shot(self, _UNSEEN_MS, self.show)
        self.hide()

    def start(self, title: str) -> None:
        self.title.setText(title[:_LONGEST_TITLE])
        self.share.setRange(0, 0)  # it only shows that work goes on, until a share is known
        self._due.start()

    def show_share(self, share: float) -> None:
        self.share.setRange(0, 100)
        self.share.setValue(round(100 * share))

    def finish(self) -> None:
        self._due.stop()
        self.hide()
