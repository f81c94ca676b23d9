"""Asks for files to open and to save. No dialog blocks the event loop."""

from collections.abc import Callable
from pathlib import Path

from PyQt5.QtGui import QImage
from PyQt5.QtWidgets import QFileDialog, QWidget

from tetris_core.system.files import write_atomically
from tetris_core.translation import tr, translatable
from tetris_lab.replay.record import Replay
from tetris_lab.replay.writing import save_replay
from tetris_ui.common.drawing import png_of
from tetris_ui.common.notice import Notice

STRATEGIES = translatable("Strategies (*.toml)")
REPLAYS = translatable("Replays (*.replay)")
GAMES = translatable("Replays and fumens (*.replay *.ttrm *.ttr *.ngf *.json *.txt)")
FUMENS = translatable("Fumens (*.txt)")
PICTURES = translatable("Pictures (*.png)")
PROGRAMS = translatable("Python (*.py)")
ANY_FILE = translatable("All files (*)")

UsePath = Callable[[Path], object]


class FileDialogs:
    def __init__(self, window: QWidget, notice: Notice) -> None:
        self._window = window
        self._notice = notice

    def ask_to_open(self, title: str, kind: str, use: UsePath) -> None:
        self._dialog(title, kind, use, QFileDialog.ExistingFile).open()

    def ask_for_folder(self, title: str, use: UsePath) -> None:
        self._dialog(title, ANY_FILE, use, QFileDialog.Directory).open()

    def ask_to_save(self, title: str, kind: str, name: str, save: UsePath, may_replace: bool = True) -> None:
        def use(path: Path) -> None:
            save(path)
            self._notice.inform(tr("Saved as {path}", path=path))

        self.ask_for_name(title, kind, name, use, may_replace)

    def ask_for_name(self, title: str, kind: str, name: str, use: UsePath, may_replace: bool = True) -> None:
        """Ask where a file is to go, for one that is written later."""
        dialog = self._dialog(title, kind, use, QFileDialog.AnyFile)
        dialog.setAcceptMode(QFileDialog.AcceptSave)
        dialog.setOption(QFileDialog.DontConfirmOverwrite, not may_replace)
        dialog.setDefaultSuffix(Path(name).suffix[1:])
        dialog.selectFile(name)
        dialog.open()

    def ask_to_save_replay(self, replay: Replay) -> None:
        self.ask_to_save(
            tr("Save the replay"), REPLAYS, "game.replay", lambda path: save_replay(replay, path)
        )

    def ask_to_save_picture(self, picture: QImage) -> None:
        png = png_of(picture)
        self.ask_to_save(
            tr("Save the board"), PICTURES, "board.png", lambda path: write_atomically(path, png)
        )

    def _dialog(self, title: str, kind: str, use: UsePath, mode: QFileDialog.FileMode) -> QFileDialog:
        def chosen(path: str) -> None:
            with self._notice.reporting():
                use(Path(path))

        kinds = [ANY_FILE] if kind == ANY_FILE else [kind, ANY_FILE]
        dialog = QFileDialog(self._window, title, filter=";;".join(tr(each) for each in kinds))
        dialog.setFileMode(mode)
        dialog.fileSelected.connect(chosen)
        dialog.finished.connect(dialog.deleteLater)
        return dialog
