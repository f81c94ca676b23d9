"""The large board, on which a plan is stepped through and a feature lights up."""

from typing import Any

from PyQt5.QtCore import QRectF, Qt, pyqtSignal
from PyQt5.QtGui import QPainter
from PyQt5.QtWidgets import QSizePolicy, QWidget

from tetris_core.explain.highlights import Highlight, board_highlight, move_highlight
from tetris_core.game.board import Board
from tetris_core.rules import Rules
from tetris_core.translation import tr
from tetris_ui.common import widgets
from tetris_ui.common.text_block import TextBlock
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.plan_drawing import WellDrawing
from tetris_ui.panels.plans import Frame, ShownPlan
from tetris_ui.screens.search.evaluation import Pointed
from tetris_ui.screens.search.words import caption_of

_UNLIT = Highlight()


class PlanBoard(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.frame = Frame(0, context.settings.rules.width)
        self.highlight = _UNLIT
        self.well_height = context.settings.rules.height
        self.rows = self.well_height  # more, if the plan sticks out of the well
        widgets.named(self, tr("The plan's board"))
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Expanding)
        self.setMinimumSize(150, 150)

    def paintEvent(self, event: Any) -> None:
        with QPainter(self) as painter:
            area = QRectF(self.rect()).adjusted(4, 4, -4, -20)
            drawing = WellDrawing(painter, self._context.theme, area, self.frame, self.rows)
            drawing.draw(self.well_height)
            drawing.number_columns(11)
            drawing.light(self.highlight)


class Stage(QWidget):
    stepped = pyqtSignal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._plan: ShownPlan | None = None
        self._pointed: Pointed | None = None
        self._index = 0  # of the frame that was stepped to
        self._shown = 0  # another, while a feature is pointed at
        self.board = PlanBoard(context)
        self.caption = TextBlock(36, 13)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.earlier = widgets.button(
            "←", lambda: self.step(-1), tr("Earlier in the plan (comma)"), name=tr("Earlier in the plan")
        )
        self.later = widgets.button(
            "→", lambda: self.step(1), tr("Later in the plan (full stop)"), name=tr("Later in the plan")
        )
        for button in (self.earlier, self.later):
            button.setFixedWidth(34)
        steps = widgets.across(self.earlier, self.caption, self.later)
        steps.setStretch(1, 1)
        self.setLayout(widgets.down(self.board, steps, spacing=4))

    def show_plan(self, plan: ShownPlan | None) -> None:
        if plan is not self._plan:
            self._plan = plan
            self._index = len(plan.frames) - 1 if plan else 0
        self._draw()

    def show_board(self, stack: int, rules: Rules, caption: str) -> None:
        """Show a board that belongs to no plan."""
        self.show_plan(None)
        self.board.frame = Frame(stack, rules.width)
        self.board.well_height = rules.height
        self.board.rows = max(rules.height, self.board.frame.top)
        self.caption.setText(caption)

    def point_at(self, pointed: Pointed | None) -> None:
        if pointed != self._pointed:
            self._pointed = pointed
            self._draw()

    def step(self, frames: int) -> None:
        if self._plan:
            self._index = max(0, min(self._shown + frames, len(self._plan.frames) - 1))
            self.stepped.emit()
            self._draw()

    def _draw(self) -> None:
        plan = self._plan
        board = self.board
        if plan:
            self._shown, board.highlight = self._lit(plan)
            board.frame = plan.frames[self._shown]
            board.well_height = plan.start.rules.height
            board.rows = max(board.well_height, *(frame.top for frame in plan.frames))
        else:
            board.frame = Frame(0, board.frame.width)
            board.highlight = _UNLIT
        self.caption.setText(caption_of(plan, self._shown) if plan else "")
        self.earlier.setEnabled(plan is not None and self._shown > 0)
        self.later.setEnabled(plan is not None and self._shown < len(plan.frames) - 1)
        board.update()

    def _lit(self, plan: ShownPlan) -> tuple[int, Highlight]:
        """The frame on which the feature was measured, and what it counted there."""
        if not (self._pointed and plan.moves):
            return self._index, _UNLIT
        name, move = self._pointed
        if move is not None and move < len(plan.moves):
            return plan.locks[move], move_highlight(name, plan.moves[move])
        highlight = _UNLIT if plan.averaged else board_highlight(name, Board(plan.moves[-1].after))
        return len(plan.frames) - 1, highlight
