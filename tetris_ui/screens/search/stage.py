"""The large board, on which a plan is stepped through and a feature lights up."""

from PyQt5.QtCore import QRectF
from PyQt5.QtGui import QPainter
from PyQt5.QtWidgets import QWidget

from tetris_core.explain.highlights import Highlight, board_highlight, move_highlight
from tetris_core.game.board import Board
from tetris_core.rules import Rules
from tetris_core.translation import tr
from tetris_ui.common import widgets
from tetris_ui.common.theme import Theme
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.canvas import Canvas
from tetris_ui.panels.plan_drawing import WellDrawing
from tetris_ui.panels.plans import Frame, ShownPlan
from tetris_ui.panels.stepper import Stepper
from tetris_ui.screens.search.evaluation import Pointed
from tetris_ui.screens.search.words import caption_of

_UNLIT = Highlight()
_LEAST_CELL = 18  # pixels


class PlanBoard(Canvas):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("The plan's board"))
        self.frame = Frame(0, context.settings.rules.width)
        self.highlight = _UNLIT
        self.well_height = context.settings.rules.height
        self.filled_rows = 0  # in any frame of the plan
        self.setMinimumSize(150, 150)

    @property
    def rows(self) -> int:
        """The well's, or more if the plan sticks out of it."""
        return max(self.well_height, self.filled_rows)

    def paint(self, painter: QPainter, theme: Theme) -> None:
        area = QRectF(self.rect()).adjusted(4, 4, -4, -20)
        roomy_rows = int(area.height() / _LEAST_CELL)  # a low board leaves out its empty top
        rows = min(self.rows, max(roomy_rows, self.filled_rows + 1))
        drawing = WellDrawing(painter, theme, area, self.frame, rows)
        drawing.draw(self.well_height)
        drawing.number_columns(11)
        drawing.light(self.highlight)


class Stage(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._plan: ShownPlan | None = None
        self._pointed: Pointed | None = None
        self._index = 0  # of the frame that was stepped to; a feature that is pointed at may show another
        self.board = PlanBoard(context)
        self.stepper = Stepper(tr("Earlier in the plan (comma)"), tr("Later in the plan (full stop)"))
        self.stepper.stepped.connect(self._stepped)
        self.setLayout(widgets.down(self.board, self.stepper, spacing=4))

    def show_plan(self, plan: ShownPlan | None) -> None:
        if plan is not self._plan:
            self._plan = plan
            self.stepper.reset(len(plan.frames) if plan else 0)
            self._index = self.stepper.count - 1
        self._draw()

    def show_board(self, stack: int, rules: Rules, caption: str) -> None:
        """Show a board that belongs to no plan."""
        self.show_plan(None)
        self.board.frame = Frame(stack, rules.width)
        self.board.well_height = rules.height
        self.board.filled_rows = self.board.frame.top
        self.stepper.caption.setText(caption)

    def point_at(self, pointed: Pointed | None) -> None:
        if pointed != self._pointed:
            self._pointed = pointed
            self._draw()

    def _stepped(self) -> None:
        self._index = self.stepper.index
        self._draw()

    def _draw(self) -> None:
        plan = self._plan
        board = self.board
        if plan:
            shown, board.highlight = self._lit(plan)
            self.stepper.go_to(shown)
            board.frame = plan.frames[shown]
            board.well_height = plan.start.rules.height
            board.filled_rows = max(frame.top for frame in plan.frames)
        else:
            board.frame = Frame(0, board.frame.width)
            board.highlight = _UNLIT
        self.stepper.caption.setText(caption_of(plan, shown) if plan else "")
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
