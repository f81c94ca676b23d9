"""What a move does, why its rival is worse, and how the two plans end. Every view explains with this."""

from collections.abc import Sequence

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QWidget

from tetris_core.explain.wording import Reason
from tetris_core.game.snapshot import Move
from tetris_core.translation import join_sentences, tr
from tetris_play.agents.config import AgentConfig
from tetris_play.agents.requests import ReasonRequest
from tetris_ui.common import widgets
from tetris_ui.common.drawing import LEFT
from tetris_ui.common.text_block import TextBlock
from tetris_ui.context.app_context import AppContext
from tetris_ui.jobs.worker import JobClient
from tetris_ui.panels.plan_ends import PlanEnds

_WORDS_HEIGHT = 52
_GAP = 2


class Explanation(QWidget):
    """Its height is fixed, so that nothing jumps as the text changes."""

    reason_changed = pyqtSignal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.reason: Reason | None = None
        self._preface = ""
        self._shows_boards = True
        self._client = JobClient(self, context.kernel_loader)
        self.lead = TextBlock(40, 16, "lead", align=LEFT)
        self.words = TextBlock(_WORDS_HEIGHT, 13)
        self.ends = PlanEnds(context)
        self.setLayout(widgets.down(self.lead, self.words, self.ends, spacing=_GAP))
        self._fit()

    def show_reason(self, lead: str, reason: Reason, player: AgentConfig | None, preface: str = "") -> None:
        """If `player` is a network that has more to say of these two plans, it is asked."""
        self._client.cancel()
        self._preface = preface
        self.lead.setText(lead)
        self._show(reason)
        if player and reason.lacks_outlooks:
            self._client.ask(player, ReasonRequest(reason), self._show)

    def say(self, lead: str, words: str = "", plan: Sequence[Move] = ()) -> None:
        """Show words where there is nothing to compare, and how the plan ends if there is one."""
        self._client.cancel()
        self.reason = None
        self.lead.setText(lead)
        self.words.setText(words)
        self.ends.show_plan(tr("The plan"), plan)
        self._fit()
        self.reason_changed.emit()

    def show_boards(self, shown: bool) -> None:
        """Without the boards it is shorter, and something else can have their place."""
        self._shows_boards = shown
        self._fit()

    def _show(self, reason: Reason) -> None:
        self.reason = reason
        self.words.setText(join_sentences((self._preface, reason.plain)))
        self.ends.show_reason(reason)
        self._fit()
        self.reason_changed.emit()

    def _fit(self) -> None:
        """Let the words have the boards' room while there is no plan to draw."""
        room = (_GAP + self.ends.height()) if self._shows_boards else 0
        self.ends.setVisible(self._shows_boards and bool(self.ends.ends))
        self.words.setFixedHeight(_WORDS_HEIGHT + (0 if self.ends.ends else room))
        self.setFixedHeight(self.lead.height() + _GAP + _WORDS_HEIGHT + room)
