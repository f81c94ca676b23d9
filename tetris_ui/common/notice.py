"""The bar at the foot of the window."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from PyQt5.QtCore import QSize, Qt
from PyQt5.QtWidgets import QFrame, QSizePolicy

from tetris_core.errors import TetrisError, warnings_to
from tetris_core.translation import tr
from tetris_ui.common import widgets

log = logging.getLogger(__name__)
_NOTICE_MS = 6000
_LONGEST_TROUBLE = 900
_EARLIER_TROUBLES = 5  # that stay beside a new one
_MARGIN = 4
MARGINS = (12, _MARGIN, _MARGIN, _MARGIN)
_TALLEST = 120  # a longer message scrolls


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
        layout.setContentsMargins(*MARGINS)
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
