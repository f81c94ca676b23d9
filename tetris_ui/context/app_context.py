"""What every view shares: the settings, the stored files, the kernels' state, and ways to ask and to tell."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PyQt5.QtCore import QBuffer, QObject, pyqtSignal
from PyQt5.QtGui import QImage
from PyQt5.QtWidgets import QFileDialog, QWidget

from tetris_core.errors import TetrisError
from tetris_core.text.files import write_atomically
from tetris_lab.replay import Replay, save_replay
from tetris_play.agents.config import AgentConfig
from tetris_ui.ai.kernel_loader import KernelLoader
from tetris_ui.common.theme import Theme, make_theme
from tetris_ui.common.widgets import Notice
from tetris_ui.storage.user_data import UserData

STRATEGIES, REPLAYS = "Strategies (*.toml)", "Replays (*.replay)"
_ANY_FILE = "All files (*)"


def save_picture(picture: QImage, path: Path) -> None:
    buffer = QBuffer()
    picture.save(buffer, "PNG")
    write_atomically(path, buffer.data().data())


class AppContext(QObject):
    settings_changed = pyqtSignal()
    player_changed = pyqtSignal()
    game_offered = pyqtSignal(object)  # a BoardData to play on from
    watching_asked = pyqtSignal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.window, self.notice = window, Notice()
        self.user_data = UserData(self.notice.warn)
        self.settings = self.user_data.load_settings()
        self.kernel_loader = KernelLoader(self)

    @property
    def theme(self) -> Theme:
        return make_theme(self.settings.theme, self.settings.colour_blind)

    def set_player(self, player: AgentConfig) -> None:
        self.settings.player = player
        self.player_changed.emit()

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except TetrisError as error:
            self.notice.warn(str(error))

    def ask_to_open(self, title: str, kinds: str, use: Callable[[Path], object]) -> None:
        self._ask(title, kinds, use, QFileDialog.ExistingFile).open()

    def ask_for_folder(self, title: str, use: Callable[[Path], object]) -> None:
        self._ask(title, _ANY_FILE, use, QFileDialog.Directory).open()

    def ask_to_save(self, title: str, kinds: str, name: str, save: Callable[[Path], object]) -> None:
        def use(path: Path) -> None:
            save(path)
            self.notice.inform(f"Saved as {path}")

        dialog = self._ask(title, kinds, use, QFileDialog.AnyFile)
        dialog.setAcceptMode(QFileDialog.AcceptSave)
        dialog.setDefaultSuffix(Path(name).suffix[1:])
        dialog.selectFile(name)
        dialog.open()

    def ask_to_save_replay(self, replay: Replay) -> None:
        self.ask_to_save("Save the replay", REPLAYS, "game.replay", lambda path: save_replay(replay, path))

    def ask_to_save_picture(self, picture: QImage) -> None:
        self.ask_to_save(
            "Save the board", "Pictures (*.png)", "board.png", lambda path: save_picture(picture, path)
        )

    def _ask(
        self, title: str, kinds: str, use: Callable[[Path], object], mode: QFileDialog.FileMode
    ) -> QFileDialog:
        def chosen(path: str) -> None:
            with self.reporting():
                use(Path(path))

        dialog = QFileDialog(self.window, title, filter=";;".join(dict.fromkeys((kinds, _ANY_FILE))))
        dialog.setFileMode(mode)
        dialog.fileSelected.connect(chosen)
        dialog.finished.connect(dialog.deleteLater)
        return dialog
