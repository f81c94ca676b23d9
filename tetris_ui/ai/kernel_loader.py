"""Gets the kernels ready without disturbing a game.

COMPILING: a child process fills a cold cache, and play goes on. COMPILED: loading would stutter, so it
waits until someone needs the AI or the game stands still. LOADING: the game's clock is held. READY.
"""

from enum import Enum, auto

from PyQt5.QtCore import QObject, QProcess, pyqtSignal

from tetris_kernels.host.warm_up import is_warm
from tetris_ui.ai.worker import AIClient
from tetris_ui.common import subprocesses


class Phase(Enum):
    STARTING = auto()
    COMPILING = auto()
    COMPILED = auto()
    LOADING = auto()
    READY = auto()


class KernelLoader(QObject):
    changed = pyqtSignal()
    failed = pyqtSignal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.phase, self._needed = Phase.STARTING, False
        self._loader, self._compiler = AIClient(self), QProcess(self)
        self._loader.failed.connect(self._could_not_load)
        self._compiler.setProcessChannelMode(QProcess.ProcessChannelMode.ForwardedChannels)
        # If the child failed, loading compiles here instead, and says what is wrong.
        self._compiler.finished.connect(self._compiled)
        self._compiler.errorOccurred.connect(self._compiled)

    @property
    def ready(self) -> bool:
        return self.phase == Phase.READY

    @property
    def holds_the_clock(self) -> bool:
        return self.phase == Phase.LOADING

    def start(self) -> None:
        if self.phase != Phase.STARTING:
            return
        if is_warm():
            self._load()
        else:
            self._enter(Phase.COMPILING)
            subprocesses.start_module(self._compiler, "tetris_kernels.host.warm_up")

    def need(self) -> None:
        self._needed = True
        self.start()
        self.load_if_compiled()

    def load_if_compiled(self) -> None:
        if self.phase == Phase.COMPILED:
            self._load()

    def close(self) -> None:
        self.phase = Phase.COMPILING  # so that nothing starts any more
        subprocesses.end(self._compiler)
        self._loader.close()

    def _enter(self, phase: Phase) -> None:
        self.phase = phase
        self.changed.emit()

    def _compiled(self) -> None:
        if self.phase == Phase.COMPILING:
            self._enter(Phase.COMPILED)
            if self._needed:
                self.load_if_compiled()

    def _load(self) -> None:
        self._enter(Phase.LOADING)
        self._loader.ask(lambda engine: [Phase.READY], self._enter)

    def _could_not_load(self, message: str) -> None:
        self._needed = False
        self.phase = Phase.COMPILED
        self.failed.emit(message)
