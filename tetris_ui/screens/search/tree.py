"""The tree: a row for each node, with its board, its score, and the link along which a maximum passes up."""

from typing import Any

from PyQt5.QtCore import QAbstractListModel, QModelIndex, QPointF, QRectF, QSize, Qt, pyqtSignal
from PyQt5.QtGui import QPainter, QPen, QPolygonF
from PyQt5.QtWidgets import QListView, QStyle, QStyledItemDelegate, QWidget

from tetris_core.translation import tr
from tetris_ui.common import widgets
from tetris_ui.common.theme import colour
from tetris_ui.context.app_context import AppContext
from tetris_ui.screens.search import words
from tetris_ui.screens.search.drawing import WellDrawing, write
from tetris_ui.screens.search.explorer import Explorer
from tetris_ui.screens.search.nodes import Node
from tetris_ui.screens.search.outline import Line, Row
from tetris_ui.screens.search.plans import Frame, frame_of

_ROW_HEIGHT = 58
_PICTURE = 50
_INDENT = 16
_MARGIN = 5
_CHEVRON_WIDTH = 26
_LEAST_PICTURE_ROWS = 10
_TEXT_ROLES = (
    Qt.ItemDataRole.AccessibleTextRole,
    Qt.ItemDataRole.ToolTipRole,
)  # a row may cut its words short


class _Rows(QAbstractListModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.rows: list[Row] = []

    def rowCount(self, parent: Any = None) -> int:
        return len(self.rows)

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in _TEXT_ROLES:
            return None
        row = self.rows[index.row()]
        lines = (words.headline_of(row.node), words.score_text(row.scored), words.sequel_of(row.node))
        return "\n".join(filter(None, lines))

    def replace(self, rows: list[Row]) -> None:
        """Without a reset, which would lose the place that the list is scrolled to."""
        had = len(self.rows)
        if len(rows) > had:
            self.beginInsertRows(QModelIndex(), had, len(rows) - 1)
            self.rows = rows
            self.endInsertRows()
        elif len(rows) < had:
            self.beginRemoveRows(QModelIndex(), len(rows), had - 1)
            self.rows = rows
            self.endRemoveRows()
        else:
            self.rows = rows


class SearchTree(QListView):
    chosen = pyqtSignal(object)  # a Node
    opening_asked = pyqtSignal(object, bool)

    def __init__(self, context: AppContext, explorer: Explorer) -> None:
        super().__init__()
        self.ranked = True  # False while the search is replayed, which does not know the ranks yet
        self._model = _Rows(self)
        self._filling = False
        widgets.named(self, tr("The search tree"))
        self.setModel(self._model)
        self.setItemDelegate(_RowPainter(self, context, explorer))
        self.setUniformItemSizes(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def rows(self) -> list[Row]:
        return self._model.rows

    def show_rows(self, rows: list[Row], selected: Node | None, ranked: bool) -> None:
        self._filling = True
        self.ranked = ranked
        old_root = self.rows[0].node if self.rows else None
        self._model.replace(rows)
        place = next((place for place, row in enumerate(rows) if row.node is selected), None)
        if place is not None:
            self.setCurrentIndex(self._model.index(place))
            if ranked and rows[0].node is not old_root:
                self.scrollToTop()  # a new ranking is read from its head
            if ranked and place + 1 < len(rows) and rows[place + 1].first:
                self.scrollTo(self._model.index(min(place + 3, len(rows) - 1)))
            self.scrollTo(self._model.index(place))
        self._filling = False
        viewport: Any = self.viewport()
        viewport.update()

    def currentChanged(self, current: QModelIndex, previous: QModelIndex) -> None:
        super().currentChanged(current, previous)
        if current.isValid() and not self._filling:
            self.chosen.emit(self.rows[current.row()].node)

    def mousePressEvent(self, event: Any) -> None:
        index = self.indexAt(event.pos())
        if not index.isValid():
            return
        row = self.rows[index.row()]
        if event.pos().x() > self.visualRect(index).right() - _CHEVRON_WIDTH:
            self._set_open(row, not row.is_open)
        else:
            self.chosen.emit(row.node)

    def mouseMoveEvent(self, event: Any) -> None:
        """A drag selects nothing, because rows move under the pointer when one opens."""

    def mouseDoubleClickEvent(self, event: Any) -> None:
        index = self.indexAt(event.pos())
        if index.isValid() and event.pos().x() <= self.visualRect(index).right() - _CHEVRON_WIDTH:
            row = self.rows[index.row()]
            self._set_open(row, not row.is_open)

    def keyPressEvent(self, event: Any) -> None:
        place = self.currentIndex().row()
        key = event.key()
        if place < 0 or event.text().strip() or key == Qt.Key.Key_Space:
            event.ignore()  # those are the view's keys
            return
        row = self.rows[place]
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._set_open(row, not row.is_open)
        elif key == Qt.Key.Key_Right and row.is_open and row.node.children:
            self.chosen.emit(row.node.children[0])
        elif key == Qt.Key.Key_Right:
            self._set_open(row, True)
        elif key == Qt.Key.Key_Left and row.is_open:
            self._set_open(row, False)
        elif key == Qt.Key.Key_Left:
            self.chosen.emit(row.node.parent)
        else:
            super().keyPressEvent(event)

    def _set_open(self, row: Row, opened: bool) -> None:
        if row.node.parent and row.node.opens:
            self.opening_asked.emit(row.node, opened)
        else:
            self.chosen.emit(row.node)


class _RowPainter(QStyledItemDelegate):
    def __init__(self, tree: SearchTree, context: AppContext, explorer: Explorer) -> None:
        super().__init__(tree)
        self._tree = tree
        self._context = context
        self._explorer = explorer

    def sizeHint(self, option: Any, index: QModelIndex) -> QSize:
        return QSize(_PICTURE, _ROW_HEIGHT)

    def paint(self, painter: Any, option: Any, index: QModelIndex) -> None:
        theme = self._context.theme
        row = self._tree.rows[index.row()]
        box = QRectF(option.rect)
        left = box.left() + _MARGIN + _INDENT * len(row.node.path)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, colour(theme.raised))
            if self._tree.hasFocus():
                painter.fillRect(QRectF(box.left(), box.top(), 2, box.height()), colour(theme.muted))
        self._picture(painter, row.node, QRectF(left, box.top() + 4, _PICTURE, _PICTURE))
        self._words(painter, row, box.adjusted(left + _PICTURE + 9, 3, -4, 0))
        painter.setRenderHint(QPainter.Antialiasing)
        self._lines(painter, row, box, left)
        if row.node.parent and row.node.opens and self._tree.ranked:
            self._chevron(painter, QPointF(box.right() - _CHEVRON_WIDTH / 2, box.center().y()), row.is_open)
        painter.restore()

    def _picture(self, painter: QPainter, node: Node, area: QRectF) -> None:
        if node.move:
            frame = frame_of(node.move)
        elif node.parent and node.parent.move:
            frame = Frame(node.parent.move.moves[0].after.stack)
        else:
            frame = Frame(node.decision.snapshot.stack)
        start = node.decision.snapshot
        # Siblings share a scale, unless one of them sticks out.
        rows = min(start.rules.height, max(_LEAST_PICTURE_ROWS, Frame(start.stack).top + 4))
        WellDrawing(painter, self._context.theme, area, max(rows, frame.top)).draw(frame, start.rules.height)

    def _words(self, painter: QPainter, row: Row, box: QRectF) -> None:
        theme = self._context.theme
        node = row.node
        ranked = self._tree.ranked
        line = QRectF(box.left(), box.top(), box.width(), 18)
        if node.rank and ranked:
            line.setLeft(line.left() + write(painter, line, str(node.rank), 13, theme.muted, bold=True) + 6)
        write(painter, line, words.title_of(node), 13, theme.text)

        line = QRectF(box.left(), box.top() + 18, box.width() - _CHEVRON_WIDTH, 18)
        for text, pixels, ink in self._figures(row):
            if text:
                line.setLeft(line.left() + write(painter, line, text, pixels, ink, bold=True) + 8)
        if ranked:
            line = QRectF(box.left(), box.top() + 36, box.width(), 16)
            write(painter, line, words.sequel_of(node), 11, theme.muted)

    def _figures(self, row: Row) -> list[tuple[str, int, str]]:
        """The score and its tags, each with its size and colour."""
        theme = self._context.theme
        node = row.node
        score = words.score_text(row.scored)
        passes_up = row.branch == Line.PASSES_UP
        figures = [(score, 13, theme.accent if passes_up or not node.parent else theme.text)]
        if not self._tree.ranked:
            if not score:
                figures.append((tr("not tried yet"), 11, theme.faint))
            elif passes_up and len(node.path) > 1:
                figures.append((tr("max so far"), 11, theme.accent))
            elif passes_up or not node.parent:
                figures.append((tr("best so far"), 11, theme.accent))
            return figures
        if passes_up and score:
            figures.append((_passing_tag(node), 11, theme.accent))
        if rise := self._explorer.rise_of(node):
            figures.append((f"▲{rise}", 11, theme.good) if rise > 0 else (f"▼{-rise}", 11, theme.best))
        if node is self._explorer.played:
            figures.append((tr("played"), 11, theme.runner_up))
        return figures

    def _lines(self, painter: QPainter, row: Row, box: QRectF, left: float) -> None:
        theme = self._context.theme
        pens = {
            Line.NONE: QPen(Qt.PenStyle.NoPen),
            Line.PLAIN: QPen(colour(theme.border), 2),
            Line.PASSES_UP: QPen(colour(theme.accent), 2),
        }
        x = left - _INDENT / 2 - 1
        top = QPointF(x, box.top())
        fork = QPointF(x, box.center().y())
        bottom = QPointF(x, box.bottom())
        strokes = [(row.below, fork, bottom), (row.branch, fork, QPointF(left - 2, fork.y()))]
        strokes.append((row.above, top, fork))
        for outward, line in enumerate(reversed(row.passing), start=1):
            shift = QPointF(outward * _INDENT, 0)
            strokes.append((line, top - shift, bottom - shift))
        for line, start, end in strokes:
            painter.setPen(pens[line])
            painter.drawLine(start, end)
        if row.first and row.above == Line.PASSES_UP:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour(theme.accent))
            painter.drawPolygon(QPolygonF([top - QPointF(0, 2), top + QPointF(5, 8), top + QPointF(-5, 8)]))

    def _chevron(self, painter: QPainter, centre: QPointF, is_open: bool) -> None:
        corners = ((-5, -2), (0, 3), (5, -2)) if is_open else ((-2, -5), (3, 0), (-2, 5))
        painter.setPen(QPen(colour(self._context.theme.muted), 1.8))
        painter.drawPolyline(QPolygonF([centre + QPointF(*corner) for corner in corners]))


def _passing_tag(node: Node) -> str:
    if node.guess:
        return tr("into the mean")
    if node.decision.escaping and len(node.path) == 1:
        return tr("chosen")
    return tr("max")
