"""The tree's rows, as Qt's list and a screen reader ask for them."""

from typing import Any

from PyQt5.QtCore import QAbstractListModel, QModelIndex, Qt
from PyQt5.QtWidgets import QWidget

from tetris_ui.screens.search import words
from tetris_ui.screens.search.outline import TreeRow

# A row may cut its words short, so its tooltip has them whole.
_TEXT_ROLES = (Qt.ItemDataRole.AccessibleTextRole, Qt.ItemDataRole.ToolTipRole)


class RowModel(QAbstractListModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.rows: list[TreeRow] = []
        self.ranked = True  # False while the search is replayed, which does not know the ranks yet

    def rowCount(self, parent: Any = None) -> int:
        return len(self.rows)

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in _TEXT_ROLES:
            return None
        row = self.rows[index.row()]
        lines = (words.headline_of(row.node), words.score_text(row.scored), words.sequel_of(row.node))
        return "\n".join(filter(None, lines))

    def replace(self, rows: list[TreeRow]) -> None:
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
