"""The better move and the played one, each with the pieces that the judge would play after it."""

from typing import Any, NamedTuple

from PyQt5.QtCore import QRectF
from PyQt5.QtGui import QPainter
from PyQt5.QtWidgets import QFrame

from tetris_ui.common import widgets
from tetris_ui.common.drawing import write
from tetris_ui.common.text_block import TextBlock
from tetris_ui.common.theme import Theme
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.canvas import Canvas
from tetris_ui.panels.plan_drawing import WellDrawing
from tetris_ui.panels.plans import Playout, rows_to_show
from tetris_ui.panels.stepper import PlayoutStepper

_WIDTH = 232
_MARGIN = 10
_SPACING = 6
_TITLE = 22


class Continuation(NamedTuple):
    title: str
    ink: str
    playout: Playout


class ContinuationBoard(Canvas):
    """A title, a small well, and under it the stepper."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context, "")
        self._continuation: Continuation | None = None
        self._rows = rows_to_show(())
        self.stepper = PlayoutStepper()
        self.stepper.stepped.connect(self.update)
        self.setLayout(widgets.down(None, self.stepper))

    def show_continuation(self, continuation: Continuation | None, rows: range) -> None:
        self._continuation = continuation
        self._rows = rows
        self.setAccessibleName(continuation.title if continuation else "")
        self.stepper.show_playout(continuation.playout if continuation else None)
        self.stepper.setVisible(continuation is not None)
        self.update()

    def paint(self, painter: QPainter, theme: Theme) -> None:
        if not self._continuation:
            return
        title, ink, playout = self._continuation
        write(painter, QRectF(0, 0, self.width(), _TITLE - 4), title, 13, ink, bold=True)
        area = QRectF(self.rect()).adjusted(2, _TITLE, -2, -self.stepper.height() - 4)
        frame = self.stepper.frame.from_row(self._rows.start)
        drawing = WellDrawing(painter, theme, area, frame, len(self._rows))
        drawing.draw(playout.start.rules.height - self._rows.start)
        if not drawing.is_detailed:
            drawing.tag_pieces()


class Continuations(QFrame):
    """Both boards keep their room when there is nothing to show, so that nothing jumps during a replay."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.played = ContinuationBoard(context)
        self.better = ContinuationBoard(context)
        self._note = TextBlock(48, 12, "muted")
        self.setObjectName("card")
        self.setFixedWidth(_WIDTH)
        self.setLayout(widgets.down(self.played, self.better, self._note, margin=_MARGIN, spacing=_SPACING))

    def show_pair(self, played: Continuation | None, better: Continuation | None, note: str) -> None:
        rows = rows_to_show([each.playout.at_a_glance() for each in (played, better) if each])
        self.played.show_continuation(played, rows)
        self.better.show_continuation(better, rows)
        self._note.setText(note)

    def step(self, pieces: int) -> None:
        for board in (self.played, self.better):
            board.stepper.step(pieces)

    def resizeEvent(self, event: Any) -> None:
        """Give both boards the same height: an odd pixel could give one of them larger cells."""
        room = self.height() - self._note.height() - 2 * (_MARGIN + _SPACING)
        for board in (self.played, self.better):
            board.setMaximumHeight(room // 2)
