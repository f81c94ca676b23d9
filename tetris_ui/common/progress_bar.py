"""Says what long work is under way, and lets the user cancel it."""

from PyQt5.QtWidgets import QWidget

from tetris_core.translation import tr
from tetris_ui.common import widgets
from tetris_ui.common.notice import MARGINS

_UNSEEN_MS = 200  # shorter work would only make the window flicker
_BAR_WIDTH = 160
_LONGEST_TITLE = 60


class ProgressBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title = widgets.label()
        self.cancel_button = widgets.button(tr("Cancel"))
        self.share = widgets.progress_bar()
        self.share.setFixedWidth(_BAR_WIDTH)
        layout = widgets.across(self.title, None, self.share, self.cancel_button)
        layout.setContentsMargins(*MARGINS)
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
