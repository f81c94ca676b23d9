"""The ways into Review: a recent game, a file, or the clipboard."""

from functools import partial
from pathlib import Path
from typing import Any

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QApplication, QWidget

from tetris_core.errors import InputError
from tetris_core.translation import tr
from tetris_lab.replay import Replay
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.file_dialogs import GAMES
from tetris_ui.context.inputs import Source, read_game
from tetris_ui.input.shortcuts import PASTE, shortcut_text
from tetris_ui.screens.review.game_list import GameList
from tetris_ui.screens.review.recorded_names import title_of


class OpeningBar(QWidget):
    opened = pyqtSignal(object, bool)  # a Replay, and whether it is one of the user's recent games

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._origin_on_show = ""
        self._title_on_show = tr("Recent games…")
        self.recent = widgets.choice(tr("Recent games"), ())
        self._games = GameList(self.recent, context.user_data)
        self.open_button = widgets.button(
            tr("Open…"), self.ask_to_open, tr("A replay, a Jstris replay, or a fumen of a game")
        )
        self.paste_button = widgets.button(
            tr("Paste"),
            self.paste,
            tr("A replay, a Jstris replay, or a fumen of a game ({key})", key=shortcut_text(PASTE)),
        )
        self.recent.setToolTip(tr("Recent games"))
        layout = widgets.across(self.recent, self.open_button, self.paste_button)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.recent.activated.connect(self._open_recent)

    def ask_to_open(self) -> None:
        self._context.files.ask_to_open(tr("Open a game"), GAMES, self.open)

    def open(self, path: Path) -> None:
        self.read(Source(str(path)))

    def paste(self) -> None:
        clipboard: Any = QApplication.clipboard()
        text = clipboard.text()
        with self._context.reading():
            if not text.strip():
                raise InputError(tr("the clipboard holds no text; copy a replay or a fumen first"))
            self.read(Source(tr("the clipboard"), text))

    def read(self, source: Source) -> None:
        self._context.read(source, read_game, partial(self.take, origin=source.origin))

    def take(self, replay: Replay, origin: str) -> None:
        """Shows a game that has been read."""
        self.name_game(replay, origin)
        self.opened.emit(replay, self.recent.currentIndex() > 0)

    def name_game(self, replay: Replay, origin: str) -> None:
        """Names the game that is now on show."""
        self._origin_on_show = origin
        self._title_on_show = title_of(replay, Path(origin).name)
        self._list_games()

    def showEvent(self, event: Any) -> None:
        self._list_games()

    def _list_games(self) -> None:
        self._games.refill(self._origin_on_show, self._title_on_show)

    def _open_recent(self) -> None:
        if path := self.recent.currentData():
            self.open(Path(path))
        self._list_games()
