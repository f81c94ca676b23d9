"""The way from a file or a dropped text to the screen that shows it. Code is never run this way."""

import re
from pathlib import Path

from PyQt5.QtCore import QMimeData

from tetris_core.errors import InputError
from tetris_core.text.files import read_text
from tetris_core.translation import tr
from tetris_lab.formats.detect import is_replay
from tetris_lab.formats.games import game_in, read_game_in_steps, read_pages
from tetris_lab.replay import Replay
from tetris_lab.replay.reading import MAX_BYTES
from tetris_ui.app.views import Views
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.file_dialogs import ANY_FILE
from tetris_ui.context.game_position import GamePosition
from tetris_ui.panels.strategy_panel import choose_strategy

_OPENER_STAGE = re.compile(r"^[ \t]*(\[\[ *stage *\]\]|stage *=)", re.MULTILINE)  # which no strategy has
_READ_AT_ONCE = 20_000  # characters; a longer game is read in Review, which shows the progress


def can_drop(data: QMimeData) -> bool:
    return data.hasUrls() or data.hasText()


class Opener:
    def __init__(self, context: AppContext, views: Views) -> None:
        self._context = context
        self._views = views
        context.review_asked.connect(self._review)
        context.position_asked.connect(self._edit)

    def ask(self) -> None:
        self._context.files.ask_to_open(tr("Open"), ANY_FILE, self.open)

    def open(self, path: Path) -> None:
        """A strategy, an opener, a game or a position."""
        suffix = path.suffix.lower()
        with self._context.reading():
            if suffix == ".py":
                raise InputError(
                    tr(
                        "{path} is a program. To run it for its features, choose AI → Load a plug-in.",
                        path=path,
                    )
                )
            text = read_text(path, MAX_BYTES)
            if suffix == ".toml" and _OPENER_STAGE.search(text):
                self._views.train().show_page("openers").add(text, path.name)
            elif suffix == ".toml":
                choose_strategy(self._context, path)
                player = self._context.settings.player
                self._context.notice.inform(tr("The AI now plays {player}.", player=player.shown_name))
            elif suffix == ".replay":
                self._review(text, str(path))
            else:
                self._open_text(text, str(path))

    def open_dropped(self, data: QMimeData) -> None:
        files = [url.toLocalFile() for url in data.urls() if url.isLocalFile()]
        if files:
            self.open(Path(files[0]))
        else:
            with self._context.reading():
                self._open_text(data.text(), tr("the dropped text"))

    def _open_text(self, text: str, origin: str) -> None:
        if is_replay(text):
            self._review(text, origin)
            return
        # Read first, so that bad text leaves the screen as it is.
        pages = read_pages(text, origin)
        if game := game_in(pages, origin):
            self._views.review().opening.take(game, origin)
        else:
            self._views.position().show_pages(pages)

    def _review(self, text: str, origin: str) -> None:
        if len(text) > _READ_AT_ONCE:
            self._views.review().opening.read(text, origin)
            return
        with self._context.reading():
            *_, replay = read_game_in_steps(text, origin)
            assert isinstance(replay, Replay)
            self._views.review().opening.take(replay, origin)

    def _edit(self, position: GamePosition) -> None:
        self._views.position().show_from_game(position)
