"""The players that the user has named in this run. None of them is stored, so no file can run unasked."""

import re
import shlex
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PyQt5.QtCore import QObject, QTimer, pyqtSignal

from tetris_core.errors import TetrisError
from tetris_core.strategy.reading import RANDOM, load_strategy
from tetris_core.strategy.user_code import PlayerCode
from tetris_core.translation import tr
from tetris_play.agents.config import BOT_PREFIX, AgentConfig, make_player
from tetris_ui.common.notice import Notice

_POLL_MS = 300  # a QFileSystemWatcher loses a file that an editor saves by renaming another
_IMPORT = re.compile(r"^[ \t]*(?:from|import) +(\w+)", re.MULTILINE)


class NamedPlayers(QObject):
    """Files, bots and `random`, each under the text from which `make_player` makes it."""

    changed = pyqtSignal()  # one has been added, or read again
    reloaded = pyqtSignal(object)  # the Strategy of a file that has been saved

    def __init__(self, parent: QObject, notice: Notice) -> None:
        super().__init__(parent)
        self.configs = {RANDOM: make_player(RANDOM)}
        self._notice = notice
        self._versions: dict[str, object] = {}  # of the files
        self._trouble = ""
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._reload_saved_files)

    def titles(self) -> dict[str, str]:
        """Their names for a list. Files of the same name are told apart by their paths."""
        names = [player.shown_name for player in self.configs.values()]
        pairs = zip(self.configs, names, strict=True)
        titles = {key: name if names.count(name) == 1 else key for key, name in pairs}
        return titles | {RANDOM: tr("{goal} ({strategy})", goal=tr("Any move"), strategy=RANDOM)}

    def key_of(self, player: AgentConfig) -> str:
        """Its key in `configs`; empty for a strategy of weights."""
        code = player.strategy.code
        if player.bot:
            return BOT_PREFIX + shlex.join(player.bot)
        if code == self.configs[RANDOM].strategy.code:
            return RANDOM
        return code.path if code else ""

    def add(self, player: AgentConfig) -> None:
        """Offer a bot or a file from now on, and watch the file."""
        self._notice.retract(self._trouble)  # if it still holds, it will be reported again
        key = self.key_of(player)
        if key and key not in self.configs:
            self.configs[key] = player
            if player.strategy.code and not player.bot:
                self._versions[key] = _version_of(player.strategy.code)
                self._timer.start(_POLL_MS)
            self.changed.emit()

    def report(self, trouble: str) -> None:
        """Say what is wrong with a player, in the place of what was last wrong with one."""
        self._notice.retract(self._trouble)
        self._trouble = trouble
        self._notice.warn_everywhere(trouble)

    def _reload_saved_files(self) -> None:
        for path, known in list(self._versions.items()):
            player = self.configs[path]
            assert player.strategy.code
            self._versions[path] = _version_of(player.strategy.code)
            if self._versions[path] == known:
                continue
            try:
                strategy = load_strategy(path)
            except TetrisError as error:
                self.report(str(error))
                continue
            self.configs[path] = replace(player, strategy=strategy)
            self._notice.retract(self._trouble)
            self._notice.inform(tr("Reloaded {file}.", file=Path(path).name))
            self.reloaded.emit(strategy)
            self.changed.emit()


def _version_of(code: PlayerCode) -> object:
    """A value that changes when the file is saved, or one beside it that it imports."""
    path = Path(code.path)
    stamps = {}
    for file in (path, *(path.with_name(f"{name}.py") for name in _IMPORT.findall(code.text))):
        with suppress(OSError):
            status = file.stat()
            stamps[file] = (status.st_mtime_ns, status.st_size)
    return stamps
