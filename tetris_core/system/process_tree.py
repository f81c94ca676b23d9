"""A process and all that it has started: the CPU time that they use, and a switch that stops them."""

import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

import psutil

# Linux keeps exact CPU times and shows which threads wait for a core. Others count in ticks of up to 16 ms.
IDLE_SECONDS = 0.003 if sys.platform == "linux" else 0.05
_CENSUS_SECONDS = 1.0  # looking for new members means reading the whole process table


class ProcessTree:
    """Any thread may call `kill`; the rest is for one thread."""

    def __init__(self, pid: int) -> None:
        self._members: dict[psutil.Process, float] = {}  # with the CPU seconds that each had when last seen
        self._departed_seconds = 0.0
        self._next_census = 0.0
        self._suspended = False
        self._lock = threading.RLock()
        with suppress(psutil.Error):
            self._members[psutil.Process(pid)] = 0.0

    def find_members(self) -> None:
        with self._lock:
            self._next_census = time.monotonic() + _CENSUS_SECONDS
            found: set[psutil.Process] = set()
            for member in list(self._members):
                if member not in found:
                    with suppress(psutil.Error):
                        found.update(member.children(recursive=True))
            self._members |= dict.fromkeys(found - self._members.keys(), 0.0)

    def cpu_seconds(self) -> float:
        with self._lock:
            for member in list(self._members):
                try:
                    self._members[member] = _cpu_seconds(member)
                except (psutil.Error, OSError):
                    last_seen = self._members.pop(member)
                    if sys.platform != "linux":  # which adds it to the parent's time
                        self._departed_seconds += last_seen
            return self._departed_seconds + sum(self._members.values())

    def waits_for_a_core(self) -> bool:
        """Whether a thread is ready to run. It tells a starved process from an idle one, on Linux only."""
        if sys.platform != "linux":
            return False
        with self._lock:
            for member in self._members:
                with suppress(psutil.Error):
                    states = (psutil.Process(thread.id).status() for thread in member.threads())
                    if psutil.STATUS_RUNNING in states:
                        return True
        return False

    def suspend(self) -> None:
        with self._lock:
            if self._suspended:  # Windows counts suspensions
                return
            self._suspended = True
            _for_each(psutil.Process.suspend, self._members)
            if time.monotonic() >= self._next_census:
                known = set(self._members)
                self.find_members()
                _for_each(psutil.Process.suspend, self._members.keys() - known)

    def resume(self) -> None:
        with self._lock:
            if self._suspended:
                self._suspended = False
                _for_each(psutil.Process.resume, self._members)

    def kill(self) -> None:
        with self._lock:
            self.find_members()
            _for_each(psutil.Process.kill, self._members)


def _for_each(action: Callable[[psutil.Process], None], processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):  # it has ended
            action(process)


def _cpu_seconds(process: psutil.Process) -> float:
    """Return its CPU time, with that of the children that it has waited for, where that is known."""
    times = process.cpu_times()
    if sys.platform == "linux":
        # What clock_getcpuclockid(3) gives, which Python lacks. psutil's times move in steps of 10 ms.
        own = time.clock_gettime((~process.pid << 3) | 2)
    else:
        own = times.user + times.system
    return float(own + times.children_user + times.children_system)
