"""The ways into Review: a recent game, a file, or the clipboard."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PyQt5.QtCore import QTimer, pyqtSignal
from PyQt5.QtWidgets import QApplication, QWidget

from tetris_core.errors import InputError
from tetris_core.text.files import read_text
from tetris_core.translation import tr
from tetris_lab.formats.games import read_game_in_steps
from tetris_lab.replay import Replay
from tetris_lab.replay.reading import MAX_BYTES
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.file_dialogs import GAMES
from tetris_ui.input.shortcuts import PASTE, shortcut_text
from tetris_ui.screens.review.game_list import GameList
from tetris_ui.screens.review.recorded_names import title_of


class OpeningBar(QWidget):
    progressed = pyqtSignal(object)  # the share that has been read, or None when reading is over
    opened = pyqtSignal(object, bool)  # a Replay, and whether it is one of the user's recent games

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._reading: Iterator[float | Replay] = iter(())
        self._origin = ""  # of the text that is being read
        self._origin_on_show = ""
        self._title_on_show = tr("Recent games…")
        self._timer = QTimer(self)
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
        self._timer.timeout.connect(self._read_on)
        self.recent.activated.connect(self._open_recent)

    def ask_to_open(self) -> None:
        self._context.files.ask_to_open(tr("Open a game"), GAMES, self.open)

    def open(self, path: Path) -> None:
        with self._context.reading():
            self.read(read_text(path, MAX_BYTES), str(path))

    def paste(self) -> None:
        clipboard: Any = QApplication.clipboard()
        with self._context.reading():
            if not clipboard.text().strip():
                raise InputError(tr("the clipboard holds no text; copy a replay or a fumen first"))
            self.read(clipboard.text(), tr("the clipboard"))

    def read(self, text: str, origin: str) -> None:
        """A stretch at a time, so that a long file does not freeze the window."""
        self._origin = origin
        self._reading = read_game_in_steps(text, origin)
        self._timer.start(0)

    def take(self, replay: Replay, origin: str) -> None:
        """A game that has been read."""
        self.name_game(replay, origin)
        self.opened.emit(replay, self.recent.currentIndex() > 0)

    def stop(self) -> None:
        self._timer.stop()

    def name_game(self, replay: Replay, origin: str) -> None:
        """The one that is now on show."""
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
        if not self._timer.isActive():
            self._list_games()

    def _read_on(self) -> None:
        step = None
        with self._context.reading():
            step = next(self._reading)
        if isinstance(step, float):
            self.progressed.emit(step)
            return
        self.stop()
        self.progressed.emit(None)
        if step is None:
            self._list_games()
        else:
            self.take(step, self._origin)
