"""The tree as a list of rows, which the mouse and the keys select, open and close."""

import math
from typing import Any

from PyQt5.QtCore import QModelIndex, Qt, pyqtSignal
from PyQt5.QtWidgets import QListView

from tetris_core.translation import tr
from tetris_ui.common import widgets
from tetris_ui.common.session_clock import TICK_MS
from tetris_ui.context.app_context import AppContext
from tetris_ui.screens.search.explorer import Explorer
from tetris_ui.screens.search.nodes import Node
from tetris_ui.screens.search.outline import TreeRow
from tetris_ui.screens.search.row_model import RowModel
from tetris_ui.screens.search.row_painter import CHEVRON_WIDTH, RowPainter

_ROWS_A_TICK = 2
_HEAD_ROWS = 5  # that are in view from the top, in the smallest window


class SearchTree(QListView):
    chosen = pyqtSignal(object)  # a Node
    opening_asked = pyqtSignal(object, bool)

    def __init__(self, context: AppContext, explorer: Explorer) -> None:
        super().__init__()
        self._model = RowModel(self)
        self._filling = False
        self._just_filled = False
        self.gradual = False  # while a game runs, a new tree is drawn over several of its ticks
        self._next_rows = widgets.one_shot(self, TICK_MS, self._paint_next_rows)
        widgets.named(self, tr("The search tree"))
        self.setModel(self._model)
        self._painter = RowPainter(self, self._model, context, explorer)
        self.setItemDelegate(self._painter)
        self.setUniformItemSizes(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def rows(self) -> list[TreeRow]:
        return self._model.rows

    def show_rows(self, rows: list[TreeRow], selected: Node | None, ranked: bool) -> None:
        self._filling = True
        self._model.ranked = ranked
        old_root = self.rows[0].node if self.rows else None
        self._model.replace(rows)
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
        self._painter.put_off.clear()
        self._just_filled = True
        viewport: Any = self.viewport()
        viewport.update()

    def paintEvent(self, event: Any) -> None:
        rows = 0 if self._just_filled else _ROWS_A_TICK  # the tick that brings a decision is full already
        self._just_filled = False
        self._painter.allowance = rows if self.gradual else math.inf
        super().paintEvent(event)
        if self._painter.put_off:
            self._next_rows.start()

    def _paint_next_rows(self) -> None:
        viewport: Any = self.viewport()
        put_off = self._painter.put_off
        for box in put_off[:_ROWS_A_TICK]:
            viewport.update(box)
        del put_off[:_ROWS_A_TICK]
        if put_off:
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
