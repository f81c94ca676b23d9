"""Says when the plain search is playing, and why."""

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QLabel

from tetris_core.rules import Rules
from tetris_play.agents.config import AgentConfig
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext


class SearchNote(QLabel):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)  # shown with no parent, it would be a window, and take the focus
        self._context = context
        self._use: tuple[bool, AgentConfig | None, Rules | None] = (True, None, None)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setObjectName("muted")
        self.setWordWrap(True)
        self.refresh()
        context.kernel_loader.changed.connect(self.refresh)
        context.player_changed.connect(self.refresh)

    def set_in_use(self, in_use: bool, config: AgentConfig | None = None, rules: Rules | None = None) -> None:
        """Show the note only while the AI is in use. `config` is an AI other than the user's own."""
        if (in_use, config, rules) != self._use:
            self._use = (in_use, config, rules)
            self.refresh()

    def refresh(self) -> None:
        in_use, config, rules = self._use
        note = self._context.kernel_loader.note_for(config or self._context.settings.player, rules)
        widgets.tell(self, note if in_use else "")
