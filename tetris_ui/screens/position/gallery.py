"""Draws perfect clears: many as a grid of small boards, and the chosen one on the large board."""

from typing import Any

from PyQt5.QtCore import QModelIndex, QRectF, QSize, Qt, pyqtSignal
from PyQt5.QtGui import QPainter
from PyQt5.QtWidgets import QListView

from tetris_core.game import bitboard
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.well import stack_of
from tetris_core.plain.perfect_clears import Solution
from tetris_core.rules.pieces import GARBAGE, ROWS, STANDARD_WIDTH
from tetris_core.translation import tr
from tetris_lab.perfect.coverage import Path
from tetris_lab.perfect.coverage_report import caption
from tetris_lab.perfect.report import grey, play_order, with_pieces
from tetris_lab.perfect.request import Findings
from tetris_ui.board.scene import Look, Mark, Scene
from tetris_ui.common.row_list import Row, RowList
from tetris_ui.common.theme import colour
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.plan_drawing import WellDrawing
from tetris_ui.panels.plans import Frame, Placed, Playout
from tetris_ui.panels.stepper import PlayoutStepper

_CELL = 8
_MARGIN = 8


class _SmallBoards(RowList[Row]):
    """A grid of boards. Only those in view are worked out."""

    chosen = pyqtSignal()
    caption_height = 0

    def __init__(self, name: str, context: AppContext) -> None:
        super().__init__(name, QSize(_CELL * STANDARD_WIDTH + 2 * _MARGIN, 0))
        self._context = context
        self._lines = 1  # of the tallest board
        self.setFlow(QListView.LeftToRight)
        self.setWrapping(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumHeight(4 * _CELL + 2 * _MARGIN)

    @property
    def row(self) -> int:
        return self.currentIndex().row()

    def frame_at(self, index: int) -> Frame:
        raise NotImplementedError

    def set_lines(self, lines: int) -> None:
        self._lines = lines
        self.row_size.setHeight(_CELL * lines + 2 * _MARGIN + self.caption_height)

    def sizeHint(self) -> QSize:
        return QSize(100, self.minimumHeight())

    def step(self, by: int) -> None:
        if 0 <= self.row + by < len(self.rows):
            self.setCurrentIndex(self._model.index(self.row + by))

    def paint_row(self, painter: QPainter, option: Any, index: int) -> None:
        theme = self._context.theme
        box = QRectF(option.rect)
        if index == self.row:
            painter.fillRect(box.adjusted(3, 3, -3, -3), colour(theme.accent))
            painter.fillRect(box.adjusted(5, 5, -5, -5), colour(theme.panel))
        area = box.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN - self.caption_height)
        drawing = WellDrawing(painter, theme, area, self.frame_at(index), self._lines)
        drawing.draw(self._lines)
        drawing.part_pieces()
        if self.caption_height:
            painter.setFont(option.font)
            painter.setPen(colour(theme.text))
            under = QRectF(area.left(), area.bottom(), area.width(), self.caption_height + _MARGIN // 2)
            painter.drawText(under, Qt.AlignmentFlag.AlignCenter, self.row_text(index))

    def currentChanged(self, current: QModelIndex, previous: QModelIndex) -> None:
        super().currentChanged(current, previous)
        self.chosen.emit()

    def keyPressEvent(self, event: Any) -> None:
        """Take only the arrow keys. The view has its own use for any other."""
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down):
            super().keyPressEvent(event)
        else:
            event.ignore()


class Gallery(_SmallBoards[Solution]):
    """The solutions of one queue."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(tr("Solutions"), context)
        self._start: Snapshot | None = None

    def playout_at(self, row: int) -> Playout:
        assert self._start is not None
        return Playout(self._start, self.rows[row])

    def frame_at(self, index: int) -> Frame:
        return self.playout_at(index).at_a_glance()._replace(full_rows=())

    def show_solutions(self, start: Snapshot | None, solutions: list[Solution]) -> None:
        self.reset()
        self._start = start
        self.replace_rows(solutions)
        if solutions:
            self.set_lines(max(self.frame_at(0).top, self.frame_at(-1).top))
            self.setCurrentIndex(self._model.index(0))
        else:
            self.chosen.emit()

    def row_text(self, index: int) -> str:
        return play_order(self.rows[index])


class PathGallery(_SmallBoards[int]):
    """The solutions of a pattern, by their places, each over the share that it covers."""

    caption_height = 14

    def __init__(self, context: AppContext) -> None:
        super().__init__(tr("The pattern's solutions"), context)
        self.findings: Findings | None = None

    def show_findings(self, findings: Findings | None) -> None:
        self.reset()
        self.findings = findings
        self.replace_rows(findings.places if findings else [])
        self.set_lines(findings.rows if findings else 1)

    def frame_at(self, index: int) -> Frame:
        assert self.findings
        cells, tiles, _ = self.findings.coverage.paths[self.rows[index]]
        placed = tuple(Placed(piece, tuple(bitboard.to_cells(bits))) for piece, bits in tiles)
        return Frame(stack_of(cells), STANDARD_WIDTH, placed)

    def row_text(self, index: int) -> str:
        assert self.findings
        return caption(self.findings.coverage, self.rows[index], self.findings.minimal)


def with_clear_advised(scene: Scene, clear: Playout) -> Scene:
    """Mark the first move of the clear as the best, and outline the others."""
    first, *rest = _numbered(clear.at_a_glance())
    return scene._replace(marks=(first._replace(look=Look.BEST), *rest), advise_hold=clear.moves[0].step.hold)


def with_path(scene: Scene, path: Path) -> Scene:
    """Show a setup's pieces, each outlined, on its board in grey."""
    marks = tuple(Mark(tuple(bitboard.to_cells(bits)), Look.PLANNED, "") for _, bits in path.tiles)
    return scene._replace(cells=with_pieces(grey(path.cells), path.tiles), marks=marks, ghost=None)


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
