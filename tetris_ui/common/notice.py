"""The bars that float in the top corner of the window: messages, and work in progress."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from PyQt5.QtCore import QEvent, QSize, Qt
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
_MOST_LINES = 4  # a longer message scrolls, so that the buttons below stay clear
_UNSEEN_MS = 200  # shorter work would only make the window flicker
_BAR_WIDTH = 160
_LONGEST_TITLE = 60
_NARROWEST = 400
_WIDEST = 760


class Tray(QWidget):
    """Holds the bars over the empty room beside the tabs. It is in no layout, so it moves nothing."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._left = 0
        self.bars = widgets.down(spacing=2)
        self.setLayout(self.bars)

    def stand_beside(self, tabs: QWidget) -> None:
        """Keep to the right of the tabs, whose titles must be set and styled."""
        tabs.ensurePolished()
        self._left = tabs.sizeHint().width()
        for watched in (self, cast(QWidget, self.window())):
            watched.installEventFilter(self)

    def eventFilter(self, watched: Any, event: Any) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            right = watched.window().width() - _MARGIN
            width = min(_WIDEST, max(_NARROWEST, right - self._left))
            self.setGeometry(right - width, _MARGIN, width, self.sizeHint().height())
            self.raise_()
        return False


class Notice(QFrame):
    """A message that never blocks the game. Trouble stays until it is dismissed, or its view is left."""

    def __init__(self) -> None:
        super().__init__()
        self.message = widgets.label(wrap=True, align=Qt.AlignmentFlag.AlignVCenter)
        self._troubles: list[str] = []
        self._lasting: set[str] = set()
        self._painted: list[str] = []
        self._news = ""
        self._fading = widgets.one_shot(self, _NOTICE_MS, self._show)
        self.setObjectName("notice")
        self._text = widgets.scrolling(widgets.down(self.message))
        self._text.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Ignored)
        layout = widgets.across(self._text, widgets.button(tr("Dismiss"), self.dismiss), stretch=(1,))
        layout.setContentsMargins(*_MARGINS)
        self.setLayout(layout)
        self.hide()

    def sizeHint(self) -> QSize:
        """Room for the whole text, unless it is very long."""
        # A scroll bar that has once appeared narrows the text, which may then take another line.
        width = self._text.width() - cast(Any, self._text.verticalScrollBar()).sizeHint().width()
        tallest = self.message.fontMetrics().size(0, "\n".join("x" * _MOST_LINES)).height()
        height = min(self.message.heightForWidth(width), tallest) + 2 * (
            _MARGIN + self.contentsMargins().top()
        )
        return QSize(0, height).expandedTo(self.minimumSizeHint())

    def resizeEvent(self, event: Any) -> None:
        self.updateGeometry()  # the text wraps anew

    def paintEvent(self, event: Any) -> None:
        self._painted = [*self._troubles, self._news]
        super().paintEvent(event)

    def warn(self, text: str) -> None:
        text = text[:_LONGEST_TROUBLE]
        log.info("the user is told: %s", text)
        earlier = [each for each in self._troubles[-_EARLIER_TROUBLES:] if each != text]
        self._troubles = [*earlier, text]
        self._show()

    def warn_everywhere(self, text: str) -> None:
        """Warn of trouble that holds in every view, such as a full disk or a broken player."""
        self._lasting = {*self._lasting.intersection(self._troubles), text[:_LONGEST_TROUBLE]}
        self.warn(text)

    def inform(self, text: str) -> None:
        self._show(text)
        self._fading.start()

    def retract(self, text: str) -> None:
        """Take away a warning that no longer holds."""
        self._troubles = [each for each in self._troubles if each != text[:_LONGEST_TROUBLE]]
        self._show()

    def dismiss(self) -> None:
        self._troubles = []
        self._show()

    def leave_view(self) -> None:
        """Take away what the old view has shown. What has yet to be painted is about the new one."""
        stale = set(self._painted) - self._lasting
        self._troubles = [each for each in self._troubles if each not in stale]
        self._show("" if self._news in stale else self._news)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show what a reader warns of in this block, and any error of the user's."""
        try:
            with warnings_to(self.warn):
                yield
        except TetrisError as error:
            self.warn(str(error))

    def _show(self, news: str = "") -> None:
        self._news = news
        texts = [each for each in (news, *reversed(self._troubles)) if each]  # the latest is in view
        self._painted = [each for each in self._painted if each in texts]
        self.message.setText("\n".join(texts))
        cast(Any, self._text.verticalScrollBar()).setValue(0)
        self.setVisible(bool(texts))
        self.updateGeometry()
        self.update()


class ProgressBar(QFrame):
    """Says what long work is under way, and lets the user cancel it."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("floating")
        self.title = widgets.label(wrap=True, align=Qt.AlignmentFlag.AlignVCenter)
        self.cancel_button = widgets.button(tr("Cancel"))
        self.share = widgets.progress_bar()
        self.share.setFixedWidth(_BAR_WIDTH)
        layout = widgets.across(self.title, self.share, self.cancel_button, stretch=(1,))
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
