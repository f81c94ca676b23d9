"""The AI's thread, and the window's end of it.

Every request has a number, and only the newest is wanted. The worker skips or abandons any other,
and an answer that was already on its way is dropped on arrival.
"""

import atexit
import gc
import logging
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from PyQt5.QtCore import QObject, QThread, pyqtSignal, pyqtSlot

from tetris_core.errors import TetrisError

if TYPE_CHECKING:
    from tetris_play.agents.engine import Engine

Work = Callable[["Engine"], Iterable[Any]]

log = logging.getLogger(__name__)
_STACK_BYTES = 16 << 20  # macOS gives a thread 512 KB, too little for the compiler


class AIWorker(QObject):
    answered = pyqtSignal(int, object)
    failed = pyqtSignal(int, str)

    def __init__(self) -> None:
        super().__init__()
        self.wanted = 0  # written by the window's thread
        self.engine: Engine | None = None

    @pyqtSlot(int, object)
    def work(self, number: int, work: Work) -> None:
        try:
            engine = self.engine or self._start_engine()
            engine.resume()  # before the check, so that a cancel is never lost between the two
            for answer in work(engine) if number == self.wanted else ():
                if number == self.wanted:  # if not, the engine has been cancelled and the work soon ends
                    self.answered.emit(number, answer)
        except TetrisError as error:
            self.failed.emit(number, str(error))
        except Exception as error:
            log.exception("the AI failed")
            self.failed.emit(number, f"{type(error).__name__}: {error}")

    def _start_engine(self) -> "Engine":
        from tetris_play.agents.engine import Engine

        self.engine = Engine()
        gc.freeze()  # a full collection of the compiler's objects would cost several frames
        return self.engine


class AIClient(QObject):
    failed = pyqtSignal(str)
    _asked = pyqtSignal(int, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.worker, self._thread = AIWorker(), QThread()
        self._closed = False
        atexit.register(self.close)  # a QThread that is destroyed while it runs aborts the process
        self._on_answer: Callable[[Any], None] = print
        self._thread.setStackSize(_STACK_BYTES)
        self.worker.moveToThread(self._thread)
        self._asked.connect(self.worker.work)
        self.worker.answered.connect(self._answered)
        self.worker.failed.connect(self._failed)

    def ask(self, work: Work, on_answer: Callable[[Any], None]) -> None:
        """Run `work` in the thread, in place of any other, and pass on each thing that it yields."""
        self.cancel()
        if not self._closed:
            self._on_answer = on_answer
            self._thread.start()
            self._asked.emit(self.worker.wanted, work)

    def cancel(self) -> None:
        self.worker.wanted += 1
        if self.worker.engine:
            self.worker.engine.cancel()

    def close(self) -> None:
        self._closed = True
        atexit.unregister(self.close)
        self.cancel()
        self._thread.quit()
        while not self._thread.wait(20):
            if self.worker.engine:
                self.worker.engine.close()  # the thread may be waiting for a child process
        if self.worker.engine:
            self.worker.engine.close()
            self.worker.engine = None

    def _answered(self, number: int, answer: Any) -> None:
        if number == self.worker.wanted:
            self._on_answer(answer)

    def _failed(self, number: int, message: str) -> None:
        if number == self.worker.wanted:
            self.failed.emit(message)
