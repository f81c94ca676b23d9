"""Sets the budgets of the threads of one search: nodes, time, and cancellation."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

from tetris_core.errors import SearchCancelledError
from tetris_core.translation import tr
from tetris_kernels.host.workspace import Workspace

Result = TypeVar("Result")

_LISTEN_SECONDS = 0.05  # Windows does not wake a waiting thread for Ctrl-C


class Budgets:
    def __init__(self, workspaces: Sequence[Workspace]) -> None:
        """The first workspace is the one that sums up the nodes of all."""
        self._workspaces = workspaces
        self._thread = ThreadPoolExecutor(1)  # it starts when it is first used

    @property
    def cancelled(self) -> bool:
        return self._workspaces[0].budget.cancelled

    def set_cancelled(self, cancelled: bool) -> None:
        """Cancel the searches, or let them run again. Any thread may call this."""
        for workspace in self._workspaces:
            workspace.budget.cancelled = cancelled

    def allow(self, nodes: int) -> None:
        """Set the limit on nodes, and count them from 0."""
        for workspace in self._workspaces:
            workspace.budget.nodes = 0
            workspace.budget.node_limit = nodes

    @contextmanager
    def time_limit(self, seconds: float) -> Iterator[None]:
        if seconds == math.inf:
            yield
            return
        if seconds <= 0:  # on a busy machine even an alarm that is due comes late
            self._set_out_of_time(True)
        alarm = threading.Timer(seconds, self._set_out_of_time, [True])
        alarm.start()
        try:
            yield
        finally:
            alarm.cancel()
            alarm.join()
            self._set_out_of_time(False)

    def interruptibly(self, work: Callable[[], Result]) -> Result:
        """Run the work so that Ctrl-C stops it. Python hears that only on the main thread, which waits."""
        if threading.current_thread() is not threading.main_thread():
            return work()
        outcome = self._thread.submit(work)
        try:
            while not wait([outcome], _LISTEN_SECONDS).done:
                pass
        except BaseException:
            self._set_out_of_time(True)
            wait([outcome])
            self._set_out_of_time(False)
            raise
        return outcome.result()

    def check(self) -> None:
        """Raise SearchCancelledError if the search stopped early, and so left no answer."""
        budget = self._workspaces[0].budget
        if budget.cancelled or budget.out_of_time or budget.nodes > budget.node_limit:
            raise SearchCancelledError(tr("the search was cancelled"))

    def _set_out_of_time(self, out_of_time: bool) -> None:
        # The first is set first, so no helper stops early without `check` seeing why.
        for workspace in self._workspaces:
            workspace.budget.out_of_time = out_of_time
