"""The menu bar."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PyQt5.QtWidgets import QMainWindow

from tetris_ui.app.dialogs import BotDialog, ScoresDialog
from tetris_ui.app.settings_dialog import SettingsDialog
from tetris_ui.app.views import TITLES, Views
from tetris_ui.context.app_context import AppContext
from tetris_ui.screens.play.view import PlayView

Entry = tuple[str, str, Callable[[], object]] | None  # text, shortcut and action; or a separator


def add_menus(
    window: QMainWindow,
    context: AppContext,
    views: Views,
    play: PlayView,
    game: Mapping[str, Callable[[], object]],
) -> list[Any]:
    """`game` holds the window's own commands."""
    entries: dict[str, list[Entry]] = {
        "&Game": [
            ("&New game…", "Ctrl+N", game["new"]),
            ("&Restart", "", game["restart"]),
            ("&Undo (Practice)", "Ctrl+Z", game["undo"]),
            ("Re&do (Practice)", "Ctrl+Y", game["redo"]),
            None,
            (
                "&Open a replay, board or strategy…",
                "Ctrl+O",
                lambda: context.ask_to_open("Open", "All files (*)", views.open),
            ),
            ("&Save the replay…", "Ctrl+S", game["save"]),
            ("Save the board as a &PNG…", "", lambda: context.ask_to_save_picture(play.stage.picture())),
            None,
            ("&High scores", "", lambda: ScoresDialog(context).open()),
            ("Se&ttings…", "Ctrl+,", lambda: SettingsDialog(context).open()),
            ("&Quit", "Ctrl+Q", window.close),
        ],
        "&AI": [
            ("&Review this game", "Ctrl+R", game["review"]),
            ("&Edit this position", "Ctrl+E", game["edit"]),
            None,
            ("&Load a strategy…", "", play.details.load),
            ("&Save the strategy…", "", play.details.save),
            (
                "Load a &plug-in…",
                "",
                lambda: context.ask_to_open("Run a file of features", "Python (*.py)", views.load_plugin),
            ),
            ("Host a &bot…", "", lambda: BotDialog(context).open()),
        ],
        "&View": [
            (f"&{title}", f"Ctrl+{index + 1}", partial(views.go_to, index))
            for index, title in enumerate(TITLES)
        ],
    }
    bar: Any = window.menuBar()
    menus = [bar.addMenu(title) for title in entries]
    for menu, items in zip(menus, entries.values(), strict=True):
        for item in items:
            if item:
                menu.addAction(item[0], lambda act=item[2]: act(), item[1])
            else:
                menu.addSeparator()
    return menus
