"""What the user's player has printed lately."""

from PyQt5.QtCore import Qt, QTimer
from PyQt5.QtGui import QTextCursor
from PyQt5.QtWidgets import QPlainTextEdit

from tetris_core.translation import tr
from tetris_play.agents.sandbox import printed_lines
from tetris_ui.common import widgets

_REFRESH_MS = 250


class Printout(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__()
        widgets.named(self, tr("Printed by the player"))
        self.setPlaceholderText(tr("What it prints appears here, and in the log."))
        self.setReadOnly(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click must not take the game's keys
        self._shown = ""
        timer = QTimer(self)
        timer.timeout.connect(self._refresh)
        timer.start(_REFRESH_MS)

    def _refresh(self) -> None:
        if self.isVisible() and (text := "\n".join(printed_lines)) != self._shown:
            self._shown = text
            self.setPlainText(text)
            self.moveCursor(QTextCursor.MoveOperation.End)
