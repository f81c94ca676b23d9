"""A bot's thinking time. It is CPU time, so that a busy machine does not weaken the bot."""

import time
from collections.abc import Callable

from tetris_core.system.piped_process import Child
from tetris_core.system.process_tree import IDLE_SECONDS

_SHORTEST_SLEEP = 0.0005
_WALL_FACTOR = 20  # a bot that hardly works is asked after this many thinking times on the wall clock
_WALL_MARGIN = 0.2


class ThinkingTime:
    """What one move overruns is taken from the next, so the mean is right even by a coarse clock."""

    def __init__(self, child: Child) -> None:
        self.used_seconds = 0.0  # by all its moves, without its start-up
        self._child = child
        self._move_began = 0.0
        self._allowed = 0.0
        self._overrun = 0.0

    def begin_move(self, seconds: float) -> None:
        self._move_began = self._child.tree.cpu_seconds()
        self._allowed = seconds - min(self._overrun, seconds / 2)

    def wait(self, check_cancelled: Callable[[], None]) -> None:
        """Until the bot has had its time, or shows that it thinks only when asked."""
        tree = self._child.tree
        progressed = time.monotonic()
        deadline = progressed + _WALL_FACTOR * self._allowed + _WALL_MARGIN
        used = 0.0
        while used < self._allowed and time.monotonic() < deadline:
            time.sleep(max(_SHORTEST_SLEEP, min(self._allowed - used, IDLE_SECONDS)))
            check_cancelled()
            before = used
            used = tree.cpu_seconds() - self._move_began
            if used > before or self._child.sending or tree.waits_for_a_core():
                progressed = time.monotonic()
            elif time.monotonic() - progressed >= IDLE_SECONDS:
                return

    def end_move(self) -> None:
        used = max(0.0, self._child.tree.cpu_seconds() - self._move_began)
        self.used_seconds += used
        self._overrun = max(0.0, used - self._allowed)
