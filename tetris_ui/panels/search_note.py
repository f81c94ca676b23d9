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
        self._in_use = True
        self._config: AgentConfig | None = None
        self._rules: Rules | None = None
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setObjectName("muted")
        self.setWordWrap(True)
        self.refresh()
        context.kernel_loader.changed.connect(self.refresh)
        context.player_changed.connect(self.refresh)

    def set_in_use(self, in_use: bool, config: AgentConfig | None = None, rules: Rules | None = None) -> None:
        """While nobody uses the AI, there is nothing to say. `config` is an AI other than the user's own."""
        if (in_use, config, rules) != (self._in_use, self._config, self._rules):
            self._in_use = in_use
            self._config = config
            self._rules = rules
            self.refresh()

    def refresh(self) -> None:
        note = self._context.kernel_loader.note_for(
            self._config or self._context.settings.player, self._rules
        )
        widgets.tell(self, note if self._in_use else "")
