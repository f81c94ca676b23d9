"""The tree as a list of rows, which the mouse and the keys select, open and close."""

import math
from functools import lru_cache
from typing import Any

from PyQt5.QtCore import QModelIndex, QRect, QSize, Qt, pyqtSignal
from PyQt5.QtGui import QPainter, QPixmap
from PyQt5.QtWidgets import QListView, QStyle

from tetris_core.translation import tr
from tetris_ui.common import widgets
from tetris_ui.common.row_list import RowList
from tetris_ui.common.theme import colour
from tetris_ui.common.timers import TICK_MS
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.ranking import score_text
from tetris_ui.screens.search import words
from tetris_ui.screens.search.explorer import Explorer
from tetris_ui.screens.search.nodes import Node, TreeRow
from tetris_ui.screens.search.row_painter import CHEVRON_WIDTH, ROW_HEIGHT, RowPainter

_ROWS_A_TICK = 2
_CACHED_ROWS = 40
_HEAD_ROWS = 5  # that are in view from the top, in the smallest window


class SearchTree(RowList[TreeRow]):
    chosen = pyqtSignal(object)  # a Node
    opening_asked = pyqtSignal(object, bool)

    def __init__(self, context: AppContext, explorer: Explorer) -> None:
        super().__init__(tr("The search tree"), QSize(1, ROW_HEIGHT))
        self._context = context
        self._ranked = True  # False while the search is replayed, which does not know the ranks yet
        self._filling = False
        self._just_filled = False
        self.gradual = False  # while a game runs, a new tree is drawn over several of its ticks
        self._next_rows = widgets.one_shot(self, TICK_MS, self._paint_next_rows)
        self._image_of = lru_cache(maxsize=_CACHED_ROWS)(RowPainter(context, explorer).image)
        self._drawn: dict[int, tuple[object, QPixmap]] = {}  # by row: what it was drawn from, and its image
        self._rows_to_draw = math.inf  # in this paint; the others keep their old image for now
        self._postponed: list[QRect] = []  # where those are
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)

    def show_rows(self, rows: list[TreeRow], selected: Node | None, ranked: bool) -> None:
        self._filling = True
        self._ranked = ranked
        old_root = self.rows[0].node if self.rows else None
        self.replace_rows(rows)
        place = next((place for place, row in enumerate(rows) if row.node is selected), None)
        if place is not None:
            self.setCurrentIndex(self._model.index(place))
            if ranked and rows[0].node is not old_root:
                self.scrollToTop()  # a new ranking is read from its head
                if place > _HEAD_ROWS:  # not at the edge, which moves as the text above the list changes
                    self.scrollTo(self._model.index(place), QListView.ScrollHint.PositionAtCenter)
            if ranked and place + 1 < len(rows) and rows[place + 1].first:
                self.scrollTo(self._model.index(min(place + 3, len(rows) - 1)))
            self.scrollTo(self._model.index(place))
        self._filling = False
        self._postponed.clear()
        self._just_filled = True

    def row_text(self, index: int) -> str:
        row = self.rows[index]
        lines = (words.headline_of(row.node), score_text(row.scored), words.sequel_of(row.node))
        return "\n".join(filter(None, lines))

    def paint_row(self, painter: QPainter, option: Any, index: int) -> None:
        theme = self._context.theme
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        box = option.rect
        looks = (self.rows[index], self._ranked, theme, selected, box.width(), self.devicePixelRatioF())
        drawn_from, image = self._drawn.get(index, (None, None))
        if image is not None and drawn_from != looks and self._rows_to_draw <= 0:
            self._postponed.append(QRect(box))
        elif image is None or drawn_from != looks:
            self._rows_to_draw -= 1
            image = self._image_of(*looks)
            self._drawn[index] = (looks, image)
        painter.drawPixmap(box.topLeft(), image)
        if selected and self.hasFocus():
            painter.fillRect(box.left(), box.top(), 2, box.height(), colour(theme.muted))

    def paintEvent(self, event: Any) -> None:
        rows = 0 if self._just_filled else _ROWS_A_TICK  # the tick that brings a decision is full already
        self._just_filled = False
        self._rows_to_draw = rows if self.gradual else math.inf
        super().paintEvent(event)
        if self._postponed:
            self._next_rows.start()

    def _paint_next_rows(self) -> None:
        for box in self._postponed[:_ROWS_A_TICK]:
            self._viewport.update(box)
        del self._postponed[:_ROWS_A_TICK]
        if self._postponed:
            self._next_rows.start()

    def currentChanged(self, current: QModelIndex, previous: QModelIndex) -> None:
        super().currentChanged(current, previous)
        if current.isValid() and not self._filling:
            self.chosen.emit(self.rows[current.row()].node)

    def mousePressEvent(self, event: Any) -> None:
        index = self.indexAt(event.pos())
        if not index.isValid():
            return
        row = self.rows[index.row()]
        if event.pos().x() > self.visualRect(index).right() - CHEVRON_WIDTH:
            self._set_open(row, not row.is_open)
        else:
            self.chosen.emit(row.node)

    def mouseMoveEvent(self, event: Any) -> None:
        """A drag selects nothing, because rows move under the pointer when one opens."""

    def mouseDoubleClickEvent(self, event: Any) -> None:
        index = self.indexAt(event.pos())
        if index.isValid() and event.pos().x() <= self.visualRect(index).right() - CHEVRON_WIDTH:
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

    def _set_open(self, row: TreeRow, opened: bool) -> None:
        if row.node.parent and row.node.opens:
            self.opening_asked.emit(row.node, opened)
        else:
            self.chosen.emit(row.node)
