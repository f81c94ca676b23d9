"""A search's budget in CPU time, which a busy machine does not shrink."""

import threading
import time
from typing import TYPE_CHECKING

from tetris_core.decision import Choice
from tetris_core.game.snapshot import Snapshot

if TYPE_CHECKING:
    from tetris_ai import TetrisAI

_MEMORY = 0.9  # how much of the earlier moves' weight each move keeps


def search_clock() -> float:
    """This thread's CPU time. The main thread hands its searches to another, so there it is the process's."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    return time.process_time() if on_main_thread else time.thread_time()


class CpuBudget:
    """It turns seconds into nodes, at the speed of the last few moves.

    Reading a CPU clock during the search would not do: on Windows it moves in steps of 16 ms.
    """

    def __init__(self) -> None:
        self._nodes = 0.0
        self._seconds = 0.0

    def charge(self, seconds: float) -> None:
        """For a move's work outside the search, which later searches then leave time for."""
        self._seconds += seconds

    def choose(self, ai: "TetrisAI", seen: Snapshot, seconds: float) -> Choice:
        started = search_clock()
        if self._seconds and self._nodes:
            allowed = max(1, round(seconds * self._nodes / self._seconds))
            choice = ai.choose(seen, nodes=allowed)
        else:
            allowed = 0
            choice = ai.choose(seen, seconds=seconds)
        cut_off = choice.depth < min(ai.depth, len(seen.queue))  # a deeper search used up all that it had
        self._nodes = _MEMORY * self._nodes + choice.nodes + (allowed if cut_off else 0)
        self._seconds = _MEMORY * self._seconds + search_clock() - started
        return choice
