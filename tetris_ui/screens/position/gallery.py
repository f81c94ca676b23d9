"""Draws perfect clears: many as a grid of small boards, and the chosen one on the large board."""

from typing import Any

from PyQt5.QtCore import QModelIndex, QRectF, QSize, Qt, pyqtSignal
from PyQt5.QtGui import QPainter
from PyQt5.QtWidgets import QListView

from tetris_core.game import bitboard
from tetris_core.game.snapshot import Snapshot
from tetris_core.plain.perfect_clears import Solution
from tetris_core.rules.pieces import GARBAGE, ROWS, STANDARD_WIDTH
from tetris_core.translation import tr
from tetris_lab.perfect.report import play_order
from tetris_ui.board.scene import Look, Mark, Scene
from tetris_ui.common.row_list import RowList
from tetris_ui.common.theme import colour
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.plan_drawing import WellDrawing
from tetris_ui.panels.plans import Frame, Playout
from tetris_ui.panels.stepper import PlayoutStepper

_CELL = 8
_MARGIN = 8


class Gallery(RowList[Solution]):
    """Only the solutions in view are played out."""

    chosen = pyqtSignal()

    def __init__(self, context: AppContext) -> None:
        super().__init__(tr("Solutions"), QSize(_CELL * STANDARD_WIDTH + 2 * _MARGIN, 0))
        self._context = context
        self._start: Snapshot | None = None
        self._lines = 1  # of the tallest solution
        self.setFlow(QListView.LeftToRight)
        self.setWrapping(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumHeight(4 * _CELL + 2 * _MARGIN)

    @property
    def row(self) -> int:
        return self.currentIndex().row()

    def playout_at(self, row: int) -> Playout:
        assert self._start is not None
        return Playout(self._start, self.rows[row])

    def sizeHint(self) -> QSize:
        return QSize(100, self.minimumHeight())

    def show_solutions(self, start: Snapshot | None, solutions: list[Solution]) -> None:
        self.reset()
        self._start = start
        self.replace_rows(solutions)
        if solutions:
            self._lines = self.playout_at(-1).at_a_glance().top
            self.row_size.setHeight(_CELL * self._lines + 2 * _MARGIN)
            self.setCurrentIndex(self._model.index(0))
        else:
            self.chosen.emit()

    def step(self, by: int) -> None:
        if 0 <= self.row + by < len(self.rows):
            self.setCurrentIndex(self._model.index(self.row + by))

    def row_text(self, index: int) -> str:
        return play_order(self.rows[index])

    def paint_row(self, painter: QPainter, option: Any, index: int) -> None:
        theme = self._context.theme
        box = QRectF(option.rect)
        if index == self.row:
            painter.fillRect(box.adjusted(3, 3, -3, -3), colour(theme.accent))
            painter.fillRect(box.adjusted(5, 5, -5, -5), colour(theme.panel))
        frame = self.playout_at(index).at_a_glance()._replace(full_rows=())
        area = box.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        WellDrawing(painter, theme, area, frame, self._lines).draw(self._lines)

    def currentChanged(self, current: QModelIndex, previous: QModelIndex) -> None:
        super().currentChanged(current, previous)
        self.chosen.emit()

    def keyPressEvent(self, event: Any) -> None:
        """Take only the arrow keys. The view has its own use for any other."""
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down):
            super().keyPressEvent(event)
        else:
            event.ignore()


def with_clear_advised(scene: Scene, clear: Playout) -> Scene:
    """Mark the first move of the clear as the best, and outline the others."""
    first, *rest = _numbered(clear.at_a_glance())
    return scene._replace(marks=(first._replace(look=Look.BEST), *rest), advise_hold=clear.moves[0].step.hold)


def with_solution(scene: Scene, pieces: PlayoutStepper) -> Scene:
    """Show the stepper's frame of a solution. Only its pieces have colour, and the rest is grey."""
    assert pieces.playout is not None
    frame = pieces.frame
    values = dict.fromkeys(bitboard.to_cells(frame.stack), GARBAGE)
    values |= {cell: placed.piece for placed in frame.placed for cell in placed.cells}
    cells = bytes(values.get((x, y), 0) for y in range(ROWS) for x in range(frame.width))
    scene = scene._replace(cells=cells, marks=_numbered(frame), ghost=None)
    if pieces.index == 0:
        return scene
    after = pieces.playout.position_before(pieces.index)
    return scene._replace(
        marks=scene.marks[-1:],
        active=None,
        previews=after.queue[: len(scene.previews)],
        hold=after.hold,
        perfect_clear=len(pieces.playout.moves) - pieces.index,
    )


def _numbered(frame: Frame) -> tuple[Mark, ...]:
    return tuple(
        Mark(placed.cells, Look.PLANNED, str(number)) for number, placed in enumerate(frame.placed, start=1)
    )
