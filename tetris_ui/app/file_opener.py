"""The way from a file or a dropped text to the screen that shows it. Code is never run this way."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PyQt5.QtCore import QMimeData

from tetris_core.errors import InputError
from tetris_core.strategy import own_features
from tetris_core.strategy.value import Strategy
from tetris_core.translation import tr, translatable
from tetris_lab.formats.fumen import Page
from tetris_lab.replay.record import Replay
from tetris_ui.app.views import Views
from tetris_ui.context import inputs
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.file_dialogs import ANY_FILE
from tetris_ui.context.inputs import OwnOpener, Source
from tetris_ui.context.pictures import picture_in
from tetris_ui.panels.strategy_panel import choose_strategy

if TYPE_CHECKING:
    from tetris_lab.screenshot.reading import Screenshot


class FileOpener:
    def __init__(self, context: AppContext, views: Views) -> None:
        self._context = context
        self._views = views
        context.review_asked.connect(lambda text, origin: self._open(Source(origin, text), inputs.read_game))
        context.position_asked.connect(lambda position: views.position().show_from_game(position))

    def ask(self) -> None:
        self._context.files.ask_to_open(tr("Open"), ANY_FILE, self.open)

    def open(self, path: Path) -> None:
        """Opens a strategy, an opener, a game, a position or a picture of one."""
        source = Source(str(path))
        suffix = path.suffix.lower()
        if suffix == ".py":
            message = translatable(
                "{path} is a program. To run it, choose AI → Load a player, or Load a plug-in."
            )
            with self._context.reading():
                raise InputError(tr(message, path=path))
        elif suffix == ".toml":
            plugins = list(own_features.loaded.values())
            self._open(source, partial(inputs.read_strategy_or_opener, plugins=plugins))
        else:
            self._open(source, inputs.read_game_or_position)

    def open_dropped(self, data: QMimeData) -> None:
        files = [url.toLocalFile() for url in data.urls() if url.isLocalFile()]
        if files:
            self.open(Path(files[0]))
            return
        with self._context.reading():
            source = picture_in(data, tr("the dropped picture")) or Source(
                tr("the dropped text"), data.text()
            )
            self._open(source, inputs.read_game_or_position)

    def _open(self, source: Source, reader: Callable[[Source], Any]) -> None:
        """Read the source, and only then change the view, so that bad input leaves it as it is."""
        self._context.read(source, reader, partial(self._show, source))
        if self._context.reader.busy:
            self._views.pause_human()  # no game may run on while its player waits

    def _show(
        self, source: Source, content: "Replay | list[Page] | OwnOpener | Strategy | Screenshot"
    ) -> None:
        if isinstance(content, Replay):
            self._views.review().opening.take(content, source)
        elif isinstance(content, OwnOpener):
            self._views.show_in_train(content)
        elif isinstance(content, Strategy):
            choose_strategy(self._context, content)
            player = self._context.settings.player
            self._context.notice.inform(tr("The AI now plays {player}.", player=player.shown_name))
        elif isinstance(content, list):
            self._show_pages(content)
        else:
            from tetris_ui.screens.position.screenshot_dialog import ScreenshotDialog  # loaded when needed

            ScreenshotDialog(self._context, content, self._show_pages).open()

    def _show_pages(self, pages: list[Page]) -> None:
        self._views.position().show_pages(pages)
