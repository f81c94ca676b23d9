"""The menu's ways to a player's file: loading one, and starting a new one."""

import shutil
import sys
from pathlib import Path

from PyQt5.QtCore import QProcess

from tetris_core.errors import InputError
from tetris_core.resources import resource
from tetris_core.strategy.reading import is_player_file
from tetris_core.system.files import write_atomically
from tetris_core.translation import tr
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.file_dialogs import PROGRAMS
from tetris_ui.panels.dialog import Dialog
from tetris_ui.panels.strategy_panel import choose_strategy

_LINUX_EDITORS = ("gnome-text-editor", "gedit", "kate", "kwrite", "xed", "mousepad", "pluma", "code")


def ask_to_load_player(context: AppContext) -> None:
    context.files.ask_to_open(tr("Run a player"), PROGRAMS, lambda path: _watch(context, path))


def ask_for_new_player(context: AppContext) -> None:
    def write(path: Path) -> None:
        _check_name(path)
        if path.exists():
            raise InputError(tr("{path} exists already. Choose another name, or load it.", path=path))
        write_atomically(path, (resource("players") / "starter.py").read_bytes())
        _watch(context, path)
        NewPlayerDialog(context, path).open()

    context.files.ask_to_save(tr("New player"), PROGRAMS, "my_player.py", write, may_replace=False)


def _check_name(path: Path) -> None:
    if not is_player_file(path):
        raise InputError(tr("{path} is no player: the name of a player's file ends in .py", path=path))


def _watch(context: AppContext, path: Path) -> None:
    _check_name(path)
    choose_strategy(context, path)
    context.watching_asked.emit()


class NewPlayerDialog(Dialog):
    def __init__(self, context: AppContext, path: Path) -> None:
        super().__init__(context, tr("New player"))
        self._path = path
        about = tr(
            "{path} is playing. Change it in any editor: each time you save, the game plays by the change.",
            path=path,
        )
        self.lay_out(widgets.label(about, wrap=True), accept=tr("Open it in a text editor"))

    def apply(self) -> None:
        command = [*_editor_command(), str(self._path.absolute())]
        if len(command) == 1 or not QProcess.startDetached(command[0], command[1:]):
            raise InputError(tr("No text editor was found. Open the file from your own editor."))


def _editor_command() -> list[str]:
    """The command that opens a file as text, if any. The system's own action may be to run a .py file."""
    if sys.platform == "win32":
        return ["notepad.exe"]
    if sys.platform == "darwin":
        return ["/usr/bin/open", "-t"]
    return [editor for editor in _LINUX_EDITORS if shutil.which(editor)][:1]
