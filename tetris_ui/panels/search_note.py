"""Says when the plain search is playing, and why."""

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QLabel

from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext


class SearchNote(QLabel):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setObjectName("muted")
        self.setWordWrap(True)
        self.refresh()
        context.kernel_loader.changed.connect(self.refresh)
        context.player_changed.connect(self.refresh)

    def refresh(self) -> None:
        widgets.tell(self, self._context.kernel_loader.note_for(self._context.settings.player))
