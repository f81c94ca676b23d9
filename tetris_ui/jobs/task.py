"""Runs plain Python that may take long in the AI's child process, with a progress bar and Cancel."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from typing import Any, TypeVar

from PyQt5.QtCore import QObject, pyqtSignal
from PyQt5.QtWidgets import QWidget

from tetris_core.errors import TetrisError, warn
from tetris_lab.openers.time_limit import time_limit
from tetris_play.agents.agent import Request
from tetris_play.agents.config import AgentConfig
from tetris_play.agents.requests import CallOutcome, CallRequest
from tetris_ui.common.notice import ProgressBar
from tetris_ui.jobs.kernel_loader import KernelLoader
from tetris_ui.jobs.worker import JobClient, default_player

Value = TypeVar("Value")
_SECONDS_HERE = 0.03  # that work may hold the GUI thread, before it starts again in the child


class Task(QObject):
    """One piece of work at a time: a new one takes the place of the last."""

    stopped = pyqtSignal()  # with no result: the work failed, or the user cancelled it

    def __init__(
        self,
        window: QWidget,
        kernel_loader: KernelLoader,
        reporting: Callable[[], AbstractContextManager[None]],
    ) -> None:
        """`reporting` shows the errors and warnings of the work, and of the use of its result."""
        super().__init__(window)
        self.busy = False
        self._reporting = reporting
        self._use: Callable[[Any], None] = print
        self.bar = ProgressBar()
        self.bar.cancel_button.clicked.connect(self._stop)
        self._client = JobClient(self, kernel_loader)
        self._client.failed.connect(lambda error: self._answered(CallOutcome(None, [], error)))

    def run(
        self,
        title: str,
        work: Callable[[], Value | Iterator[float | Value]],
        use: Callable[[Value], None],
        try_here: bool = True,
    ) -> None:
        """Gives `use` the result of `work`, which is as for a CallRequest.

        Work that is short, or that calls `check_time`, is tried here first, to spare the wait for a process.
        """
        self.cancel()
        self._use = use
        request = CallRequest(work)
        steps = []
        if try_here:
            with suppress(TimeoutError), time_limit(_SECONDS_HERE):
                steps = list(request.steps())
        if steps:
            self._answered(steps[-1])
        else:
            self.ask(title, default_player(compiled=False), request, use)

    def ask(self, title: str, player: AgentConfig, request: Request[Any], use: Callable[[Any], None]) -> None:
        """As `run`, for work that needs a player. Its request is answered as a CallRequest is."""
        self._use = use
        self.busy = True
        self.bar.start(title)
        self._client.ask(player, request, self._answered)

    def cancel(self) -> None:
        self.busy = False
        self._client.cancel()
        self.bar.finish()

    def _stop(self) -> None:
        self.cancel()
        self.stopped.emit()

    def _answered(self, answer: float | CallOutcome) -> None:
        if not isinstance(answer, CallOutcome):
            self.bar.show_share(answer)
            return
        self.busy = False
        self.bar.finish()
        with self._reporting():
            for warning in answer.warnings:
                warn(warning)
            if answer.error:
                self.stopped.emit()
                raise TetrisError(answer.error)
            self._use(answer.value)
