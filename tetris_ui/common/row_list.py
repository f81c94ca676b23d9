"""A list that paints its own rows, where Qt's delegate would ask a model some twenty questions for each."""

from typing import Any, Generic, TypeVar

from PyQt5.QtCore import QAbstractListModel, QModelIndex, QSize, Qt
from PyQt5.QtGui import QPainter
from PyQt5.QtWidgets import QListView, QStyledItemDelegate

Row = TypeVar("Row")


class RowList(QListView, Generic[Row]):
    def __init__(self, name: str, row_size: QSize) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self.row_size = row_size
        self._model = _Model(self)
        self._viewport: Any = self.viewport()
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def row_text(self, index: int) -> str:
        """The row's tooltip, which a screen reader also reads."""
        raise NotImplementedError

    def paint_row(self, painter: QPainter, option: Any, index: int) -> None:
        raise NotImplementedError

    def replace_rows(self, rows: list[Row]) -> None:
        """Show other rows, and keep the selection and the scroll position, which a reset would lose."""
        had = len(self.rows)
        if len(rows) > had:
            self._model.beginInsertRows(QModelIndex(), had, len(rows) - 1)
            self.rows = rows
            self._model.endInsertRows()
        elif len(rows) < had:
            self._model.beginRemoveRows(QModelIndex(), len(rows), had - 1)
            self.rows = rows
            self._model.endRemoveRows()
        else:
            self.rows = rows
        self._viewport.update()


class _Model(QAbstractListModel):
    def __init__(self, view: RowList[Any]) -> None:
        super().__init__(view)
        self._view = view

    def rowCount(self, parent: Any = None) -> int:
        return len(self._view.rows)

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        is_text = role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole)
        return self._view.row_text(index.row()) if is_text else None


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: RowList[Any]) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: Any, index: QModelIndex) -> QSize:
        return self._view.row_size

    def paint(self, painter: Any, option: Any, index: QModelIndex) -> None:
        self._view.paint_row(painter, option, index.row())
