"""A program in a group that the system keeps, so that even the orphans of its children can be ended.

When this process is killed, Windows ends the group. POSIX hangs it up if it is suspended; a running
program sees its stdin close.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import psutil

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
