"""Solutions as a grid of small boards. Only those in view are played out."""

from typing import Any

from PyQt5.QtCore import QAbstractListModel, QModelIndex, QRectF, QSize, Qt, pyqtSignal
from PyQt5.QtWidgets import QListView, QStyledItemDelegate

from tetris_core.game.snapshot import Snapshot
from tetris_core.plain.perfect_clears import Solution
from tetris_core.rules.pieces import STANDARD_WIDTH
from tetris_core.translation import tr
from tetris_lab.perfect.export import play_order
from tetris_ui.common import widgets
from tetris_ui.common.theme import colour
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.plan_drawing import WellDrawing
from tetris_ui.panels.plans import Playout

_CELL = 8
_MARGIN = 8


class _Orders(QAbstractListModel):
    """The order of play of each of the gallery's solutions, for its tooltip and for screen readers."""

    def __init__(self, gallery: "Gallery") -> None:
        super().__init__(gallery)
        self._gallery = gallery

    def rowCount(self, parent: Any = None) -> int:
        return len(self._gallery.solutions)

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return play_order(self._gallery.solutions[index.row()])
        return None


class _Thumbnail(QStyledItemDelegate):
    def __init__(self, gallery: "Gallery", context: AppContext) -> None:
        super().__init__(gallery)
        self._gallery = gallery
        self._context = context

    def sizeHint(self, option: Any, index: QModelIndex) -> QSize:
        return QSize(_CELL * STANDARD_WIDTH + 2 * _MARGIN, _CELL * self._gallery.lines + 2 * _MARGIN)

    def paint(self, painter: Any, option: Any, index: QModelIndex) -> None:
        theme = self._context.theme
        box = QRectF(option.rect)
        if index == self._gallery.currentIndex():
            painter.fillRect(box.adjusted(3, 3, -3, -3), colour(theme.accent))
            painter.fillRect(box.adjusted(5, 5, -5, -5), colour(theme.panel))
        frame = self._gallery.playout_at(index.row()).at_a_glance()._replace(full_rows=())
        area = box.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        WellDrawing(painter, theme, area, frame, self._gallery.lines).draw(self._gallery.lines)


class Gallery(QListView):
    chosen = pyqtSignal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._start: Snapshot | None = None
        self.solutions: list[Solution] = []
        self.lines = 1  # of the tallest solution
        self._model = _Orders(self)
        widgets.named(self, tr("Solutions"))
        self.setModel(self._model)
        self.setItemDelegate(_Thumbnail(self, context))
        self.setFlow(QListView.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(4 * _CELL + 2 * _MARGIN)

    @property
    def row(self) -> int:
        return self.currentIndex().row()

    def playout_at(self, row: int) -> Playout:
        assert self._start is not None
        return Playout(self._start, self.solutions[row])

    def sizeHint(self) -> QSize:
        return QSize(100, self.minimumHeight())

    def show_solutions(self, start: Snapshot | None, solutions: list[Solution]) -> None:
        self._model.beginResetModel()
        self._start = start
        self.solutions = solutions
        self.lines = self.playout_at(-1).at_a_glance().top if solutions else 1
        self._model.endResetModel()
        if solutions:
            self.setCurrentIndex(self._model.index(0))
        else:
            self.chosen.emit()

    def step(self, by: int) -> None:
        if 0 <= self.row + by < len(self.solutions):
            self.setCurrentIndex(self._model.index(self.row + by))

    def currentChanged(self, current: QModelIndex, previous: QModelIndex) -> None:
        super().currentChanged(current, previous)
        self.chosen.emit()

    def keyPressEvent(self, event: Any) -> None:
        """Take only the arrow keys. The view has its own use for any other."""
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down):
            super().keyPressEvent(event)
        else:
            event.ignore()
