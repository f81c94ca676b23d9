"""The menu bar."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QAction, QMainWindow, QMenu

from tetris_core.translation import tr
from tetris_ui.app.dialogs import BotDialog, NewGameDialog, ScoresDialog
from tetris_ui.app.file_opener import FileOpener
from tetris_ui.app.help_dialogs import AboutDialog, HowItWorksDialog, KeysDialog, LogDialog
from tetris_ui.app.player_files import ask_for_new_player, ask_to_load_player
from tetris_ui.app.plugin_loader import PluginLoader
from tetris_ui.app.settings_dialog import SettingsDialog
from tetris_ui.app.views import Views
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.shortcuts import AI_PANEL, FULL_SCREEN, UNDO
from tetris_ui.live.game import LiveGame

_Role = QAction.MenuRole


def add_menus(
    window: QMainWindow,
    context: AppContext,
    game: LiveGame,
    views: Views,
    opener: FileOpener,
    plugins: PluginLoader,
) -> None:
    bar: Any = window.menuBar()
    files = context.files

    def add_menu(title: str) -> QMenu:
        menu: QMenu = bar.addMenu(title)
        menu.aboutToShow.connect(views.pause_human)
        return menu

    def add(text: str, run: Callable[[], object], shortcut: str = "", role: _Role = _Role.NoRole) -> Any:
        """Add an item to the latest menu. Without a role, macOS would guess one, and move the item."""
        action: Any = menu.addAction(text, lambda: run(), shortcut)
        action.setMenuRole(role)
        return action

    menu = add_menu(tr("&Game"))
    new_game = add(
        tr("&New game…"), lambda: NewGameDialog(context, game.next_rules, game.new_game).open(), "Ctrl+N"
    )
    views.play.mode_menu.options_asked.connect(new_game.trigger)
    add(tr("&Restart"), views.restart)
    add(tr("&Undo"), views.undo, UNDO)
    add(tr("Re&do"), views.redo, "Ctrl+Y")
    menu.addSeparator()
    add(tr("&Open a replay, board, strategy or opener…"), opener.ask, "Ctrl+O")
    add(tr("&Save the replay…"), lambda: files.ask_to_save_replay(views.replay_on_show()), "Ctrl+S")
    add(tr("Save the board as a &PNG…"), lambda: files.ask_to_save_picture(views.picture_on_show()))
    add(tr("Save a &GIF…"), context.gif_asked.emit)
    menu.addSeparator()
    add(tr("&High scores"), lambda: ScoresDialog(context).open())
    mute = add(tr("&Mute"), lambda: context.change_settings(muted=not context.settings.muted), "Ctrl+M")
    mute.setCheckable(True)
    menu.aboutToShow.connect(lambda: mute.setChecked(context.settings.muted))
    add(tr("Se&ttings…"), lambda: SettingsDialog(context).open(), "Ctrl+,", _Role.PreferencesRole)
    add(tr("&Quit"), window.close, "Ctrl+Q", _Role.QuitRole)

    menu = add_menu(tr("&AI"))
    add(tr("&Review this game"), views.review_live_game, "Ctrl+R")
    add(tr("&Edit this position"), views.edit_live_position, "Ctrl+E")
    menu.addSeparator()
    add(tr("&New player…"), partial(ask_for_new_player, context))
    add(tr("Load a pl&ayer…"), partial(ask_to_load_player, context))
    menu.addSeparator()
    add(tr("&Load a strategy…"), views.play.card.details.load)
    add(tr("&Save the strategy…"), views.play.card.details.save)
    add(tr("Load a &plug-in…"), plugins.ask)
    add(tr("Host a &bot…"), lambda: BotDialog(context).open())

    menu = add_menu(tr("&View"))
    tabs = (
        tr("&Play"),
        tr("&Search"),
        tr("&Versus"),
        tr("&Train"),
        tr("&Review"),
        tr("P&osition"),
        tr("&Lab"),
    )
    for index, title in enumerate(tabs):
        add(title, partial(views.go_to, index), f"Ctrl+{index + 1}")
    menu.addSeparator()
    add(tr("Hide or show the &AI's panel"), views.toggle_ai_panel, AI_PANEL)
    add(tr("&Full screen"), partial(_toggle_full_screen, window), FULL_SCREEN)

    menu = add_menu(tr("&Help"))
    add(tr("The &keys"), lambda: KeysDialog(context).open(), "F1")
    add(tr("&How the AI works"), lambda: HowItWorksDialog(context).open())
    menu.addSeparator()
    add(tr("The &log file"), lambda: LogDialog(context).open())
    add(tr("&About Tetris AI"), lambda: AboutDialog(context).open(), role=_Role.AboutRole)


def _toggle_full_screen(window: QMainWindow) -> None:
    window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen)
