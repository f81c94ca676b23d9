"""Someone else's program as a child process: talked to over its stdin and stdout, and cleaned up.

It runs in a group that the system keeps, so that even the orphans of its children can be ended. When this
process is killed, Windows ends the group. POSIX hangs it up if it is suspended; a running program sees its
stdin close.
"""

import os
import queue
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Any

import psutil

from tetris_core.system.process_tree import ProcessTree

_UNREAD_MESSAGES = 256


if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _CREATE_SUSPENDED = 0x4
    _SET_QUOTA_AND_TERMINATE = 0x101
    _EXTENDED_LIMIT_INFORMATION = 9
    _KILL_ON_JOB_CLOSE = 0x2000

    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateJobObjectW.restype = wintypes.HANDLE
    _kernel.OpenProcess.restype = wintypes.HANDLE

    class _JobLimits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION of 64-bit Windows."""

        _fields_ = (("times", ctypes.c_int64 * 2), ("flags", wintypes.DWORD), ("rest", ctypes.c_uint64 * 15))

    class ProcessGroup:
        """A job object. The program starts suspended, so that it starts nothing before it has joined."""

        def __init__(self, command: Sequence[str], **options: Any) -> None:
            # A hidden console of its own keeps Ctrl-C from it, and none flashes up when the game has none.
            flags = subprocess.CREATE_NO_WINDOW | _CREATE_SUSPENDED
            self.leader: subprocess.Popen[bytes] = subprocess.Popen(command, creationflags=flags, **options)
            self._job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
            limits = _JobLimits(flags=_KILL_ON_JOB_CLOSE)
            _kernel.SetInformationJobObject(
                self._job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
            )
            leader = wintypes.HANDLE(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, self.leader.pid))
            _kernel.AssignProcessToJobObject(self._job, leader)
            _kernel.CloseHandle(leader)
            psutil.Process(self.leader.pid).resume()

        def kill(self) -> None:
            """End every process of the job. Call it only once."""
            _kernel.TerminateJobObject(self._job, 1)
            _kernel.CloseHandle(self._job)

else:

    class ProcessGroup:
        """A process group, which keeps Ctrl-C from it. In a session it could stay suspended for ever."""

        def __init__(self, command: Sequence[str], **options: Any) -> None:
            self.leader: subprocess.Popen[bytes] = subprocess.Popen(command, process_group=0, **options)

        def kill(self) -> None:
            with suppress(OSError):  # all have ended
                os.killpg(self.leader.pid, signal.SIGKILL)


class Child:
    """Threads serve its pipes, so no call here can block on a child that has stalled."""

    def __init__(self, command: Sequence[str], read: Callable[[IO[bytes]], Any]) -> None:
        """`read` takes one message from the child's stdout, and raises EOFError at its end."""
        pipe = subprocess.PIPE
        environment = os.environ | {"PYTHONIOENCODING": "utf-8"}  # Python would use Windows's code page
        self._group = ProcessGroup(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
        self.process = self._group.leader
        self.tree = ProcessTree(self.process.pid)
        self.closed = False
        self._closing = threading.Lock()
        self._last_words: deque[bytes] = deque(maxlen=1)
        self._inbox: queue.Queue[Any] = queue.Queue(_UNREAD_MESSAGES)
        self._outbox: queue.Queue[bytes] = queue.Queue()
        self._errors = threading.Thread(target=self._read_errors, daemon=True)
        self._errors.start()
        threading.Thread(target=self._read_output, args=(read,), daemon=True).start()
        threading.Thread(target=self._write_input, daemon=True).start()

    def send(self, data: bytes) -> None:
        self._outbox.put(data)

    @property
    def sending(self) -> bool:
        """Whether something that was sent has yet to reach its pipe."""
        return self._outbox.unfinished_tasks > 0

    def receive(self, seconds: float) -> Any:
        """The next message, or None if none came in time. Raises what `read` raised."""
        try:
            message = self._inbox.get(timeout=seconds)
        except queue.Empty:
            if self.closed or self.process.poll() is not None:
                raise EOFError from None
            return None
        if isinstance(message, Exception):
            raise message
        return message

    def close(self, grace: float = 0.0) -> None:
        """End it, and whatever it has started."""
        with self._closing:
            if self.closed:
                return
            self.closed = True
            self._outbox.put(b"")
            self.tree.resume()
            self.tree.find_members()  # once it has ended, its children cannot be traced
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(grace)
            self._group.kill()
            self.tree.kill()
            self.process.wait()

    def fate(self) -> tuple[int, str]:
        """The exit status of a child that stopped talking, and its last line on stderr."""
        self.close(grace=0.5)
        self._errors.join(0.5)
        return self.process.returncode, b"".join(self._last_words).decode(errors="replace").strip()

    def _read_output(self, read: Callable[[IO[bytes]], Any]) -> None:
        assert self.process.stdout
        with self.process.stdout as output:
            message = None
            while not self.closed and not isinstance(message, Exception):
                try:
                    message = read(output)
                except Exception as error:
                    message = error
                while not self.closed:
                    with suppress(queue.Full):
                        self._inbox.put(message, timeout=0.1)
                        break

    def _read_errors(self) -> None:
        assert self.process.stderr
        with self.process.stderr as errors:
            while line := errors.readline(300):
                if line.strip():
                    self._last_words.append(line)

    def _write_input(self) -> None:
        assert self.process.stdin
        with suppress(OSError), self.process.stdin as pipe:
            while data := self._outbox.get():
                pipe.write(data)
                pipe.flush()
                self._outbox.task_done()
