"""The menu bar."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PyQt5.QtWidgets import QAction, QMainWindow, QMenu

from tetris_core.translation import tr
from tetris_ui.app.dialogs import BotDialog, NewGameDialog, ScoresDialog
from tetris_ui.app.file_opener import FileOpener
from tetris_ui.app.help_dialogs import AboutDialog, HowItWorksDialog, KeysDialog, LogDialog
from tetris_ui.app.plugin_loader import PluginLoader
from tetris_ui.app.settings_dialog import SettingsDialog
from tetris_ui.app.views import LAB, PLAY, POSITION, REVIEW, SEARCH, TRAIN, VERSUS, Views
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.shortcuts import UNDO
from tetris_ui.live.game import LiveGame


class MenuItem(NamedTuple):
    text: str
    action: Callable[[], object]
    shortcut: str = ""
    role: QAction.MenuRole = QAction.MenuRole.NoRole  # or macOS would guess one from the text, and move it
    is_ticked: Callable[[], bool] | None = None


_SEPARATOR = None


def add_menus(
    window: QMainWindow,
    context: AppContext,
    game: LiveGame,
    views: Views,
    opener: FileOpener,
    plugins: PluginLoader,
) -> list[QMenu]:
    files = context.files
    play = views.play
    game_items = [
        MenuItem(tr("&New game…"), lambda: NewGameDialog(context, game.new_game).open(), "Ctrl+N"),
        MenuItem(tr("&Restart"), views.restart),
        MenuItem(tr("&Undo"), views.undo, UNDO),
        MenuItem(tr("Re&do"), views.redo, "Ctrl+Y"),
        _SEPARATOR,
        MenuItem(tr("&Open a replay, board, strategy or opener…"), opener.ask, "Ctrl+O"),
        MenuItem(tr("&Save the replay…"), lambda: files.ask_to_save_replay(views.replay_on_show()), "Ctrl+S"),
        MenuItem(tr("Save the board as a &PNG…"), lambda: files.ask_to_save_picture(views.picture_on_show())),
        _SEPARATOR,
        MenuItem(tr("&High scores"), lambda: ScoresDialog(context).open()),
        MenuItem(
            tr("&Mute"),
            lambda: context.change_settings(muted=not context.settings.muted),
            "Ctrl+M",
            is_ticked=lambda: context.settings.muted,
        ),
        MenuItem(
            tr("Se&ttings…"),
            lambda: SettingsDialog(context).open(),
            "Ctrl+,",
            QAction.MenuRole.PreferencesRole,
        ),
        MenuItem(tr("&Quit"), window.close, "Ctrl+Q", QAction.MenuRole.QuitRole),
    ]
    ai_items = [
        MenuItem(tr("&Review this game"), views.review_live_game, "Ctrl+R"),
        MenuItem(tr("&Edit this position"), views.edit_live_position, "Ctrl+E"),
        _SEPARATOR,
        MenuItem(tr("&Load a strategy…"), play.card.details.load),
        MenuItem(tr("&Save the strategy…"), play.card.details.save),
        MenuItem(tr("Load a &plug-in…"), plugins.ask),
        MenuItem(tr("Host a &bot…"), lambda: BotDialog(context).open()),
    ]
    view_items: list[MenuItem | None] = [
        MenuItem(tr("&Play"), partial(views.go_to, PLAY), "Ctrl+1"),
        MenuItem(tr("&Versus"), partial(views.go_to, VERSUS), "Ctrl+2"),
        MenuItem(tr("&Train"), partial(views.go_to, TRAIN), "Ctrl+3"),
        MenuItem(tr("&Review"), partial(views.go_to, REVIEW), "Ctrl+4"),
        MenuItem(tr("P&osition"), partial(views.go_to, POSITION), "Ctrl+5"),
        MenuItem(tr("&Lab"), partial(views.go_to, LAB), "Ctrl+6"),
        MenuItem(tr("&Search"), partial(views.go_to, SEARCH), "Ctrl+7"),
    ]
    help_items = [
        MenuItem(tr("The &keys"), lambda: KeysDialog(context).open(), "F1"),
        MenuItem(tr("&How the AI works"), lambda: HowItWorksDialog(context).open()),
        _SEPARATOR,
        MenuItem(tr("The &log file"), lambda: LogDialog(context).open()),
        MenuItem(
            tr("&About Tetris AI"), lambda: AboutDialog(context).open(), role=QAction.MenuRole.AboutRole
        ),
    ]
    return [
        _add_menu(window, tr("&Game"), game_items),
        _add_menu(window, tr("&AI"), ai_items),
        _add_menu(window, tr("&View"), view_items),
        _add_menu(window, tr("&Help"), help_items),
    ]


def _add_menu(window: QMainWindow, title: str, items: list[MenuItem | None]) -> QMenu:
    bar: Any = window.menuBar()
    menu: QMenu = bar.addMenu(title)
    for item in items:
        if item:
            _add_item(menu, item)
        else:
            menu.addSeparator()
    return menu


def _add_item(menu: QMenu, item: MenuItem) -> None:
    action: Any = menu.addAction(item.text, partial(_run, item), item.shortcut)
    action.setMenuRole(item.role)
    if is_ticked := item.is_ticked:
        action.setCheckable(True)
        menu.aboutToShow.connect(lambda: action.setChecked(is_ticked()))


def _run(item: MenuItem) -> None:
    item.action()
