"""The drop-down list of the user's games. A row is worded only when it is shown, as there are thousands."""

from pathlib import Path
from typing import Any

from PyQt5.QtCore import QModelIndex, QStringListModel, Qt
from PyQt5.QtWidgets import QComboBox, QListView

from tetris_core.translation import tr
from tetris_ui.common import widgets
from tetris_ui.profile.history import GameResult
from tetris_ui.profile.user_data import UserData
from tetris_ui.screens.review.recorded_names import shown_title

_POPUP_MARGIN = 40  # for its padding and its scroll bar
_ROWS_MEASURED = 50  # for the popup's width


class _Rows(QListView):
    def keyboardSearch(self, search: str | None) -> None:
        """Do nothing: a search would word every row."""


class GameList(QStringListModel):
    """A heading, and then the names of the replays' files. A row's data is its file's path."""

    def __init__(self, box: QComboBox, user_data: UserData) -> None:
        super().__init__(box)
        self._box = box
        self._user_data = user_data
        self._results: dict[str, GameResult] = {}
        self._rows = widgets.named(_Rows(), box.accessibleName())
        self._rows.setUniformItemSizes(True)
        box.setView(self._rows)
        box.setModel(self)
        self._rows.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)

    def refill(self, path: str, title: str) -> None:
        """List the games and choose the one at `path`. If it is none of them, the heading is its `title`."""
        replays = self._user_data.replays
        files = replays.files()
        listed = Path(path).parent == replays.folder and Path(path).name in files
        self._results = {result.game: result for result in self._user_data.history.all()}
        self.setStringList([tr("Recent games…") if listed else title, *files])
        self._box.setCurrentIndex(files.index(Path(path).name) + 1 if listed else 0)
        texts = map(self._box.itemText, range(_ROWS_MEASURED))
        widest = max(map(self._rows.fontMetrics().horizontalAdvance, texts))
        self._rows.setMinimumWidth(widest + _POPUP_MARGIN)

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if index.row() < 1 or role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.UserRole):
            return super().data(index, role)
        file = super().data(index, Qt.ItemDataRole.DisplayRole)
        if role == Qt.ItemDataRole.UserRole:
            return str(self._user_data.replays.folder / file)
        title, _, game = file.removesuffix(".replay").rpartition(" ")
        return shown_title(title, self._results.get(game))
