"""Our own child processes: how they find the same code, talk to their parent, and end with it.

Nothing here waits in a read of stdin on Windows, where that stalls other threads' loading of some DLLs.
"""

import _thread
import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, BinaryIO

from tetris_core.resources import IN_APP, SOURCE_ROOT

_PARENT_VARIABLE = "TETRIS_AI_PARENT"
_PARENT_POLL_SECONDS = 0.2
_INPUT_POLL_SECONDS = 0.05
_MILD_NICENESS = 5  # at the lowest priority a process gets almost no time on a busy machine


def child_command(module: str) -> list[str]:
    if IN_APP:
        return [sys.executable, "python", "-m", module]  # see scripts/app/launcher.py
    # Without -P, a file in the current folder could stand in for one of our modules.
    return [sys.executable, "-P", "-m", module]


def child_environment() -> dict[str, str]:
    path = os.pathsep.join(filter(None, (str(SOURCE_ROOT), os.environ.get("PYTHONPATH"))))
    ours = {"PYTHONPATH": path, "PYTHONIOENCODING": "utf-8", _PARENT_VARIABLE: str(os.getpid())}
    return {"OPENBLAS_NUM_THREADS": "1"} | dict(os.environ) | ours


def start_child(module: str, arguments: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    """Start one of our modules. It shares this process's output, and its keyboard for a debugger's sake.

    The installed game has no output on Windows. A child would be given broken pipes there, and fail to print.
    """
    streams: dict[str, Any] = {
        "stdin": None if os.isatty(0) else subprocess.DEVNULL,
        "stdout": None if sys.__stdout__ else subprocess.DEVNULL,
        "stderr": None if sys.__stderr__ else subprocess.DEVNULL,
    }
    command = [*child_command(module), *arguments]
    return subprocess.Popen(command, env=child_environment(), **(streams | options))


def exit_with_parent() -> None:
    """In a child that was given `child_environment`: end when the parent does, even if that is killed."""

    def follow(parent: int) -> None:
        if sys.platform == "win32":
            import _winapi

            with suppress(OSError):  # it has gone already
                handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
                _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
        else:
            while os.getppid() == parent:  # an orphan is given another parent
                time.sleep(_PARENT_POLL_SECONDS)
        os._exit(1)

    if parent := os.environ.pop(_PARENT_VARIABLE, None):
        threading.Thread(target=follow, args=(int(parent),), daemon=True).start()


def interrupt_on_input() -> None:
    """Take whatever the parent writes to stdin for Ctrl-C, which Windows cannot send to one process."""

    def listen() -> None:
        with suppress(OSError):  # the pipe has closed
            while _read_input():
                _thread.interrupt_main()

    threading.Thread(target=listen, daemon=True).start()


def _read_input() -> bytes:
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        while not _winapi.PeekNamedPipe(msvcrt.get_osfhandle(0))[0]:
            time.sleep(_INPUT_POLL_SECONDS)
    return os.read(0, 100)


def yield_mildly() -> None:
    """Lower this process's priority. It does not add up when a process that yields starts another.

    Windows favours the window in front by itself, and starves anything below normal on a busy machine.
    """
    if sys.platform != "win32":
        os.nice(max(0, _MILD_NICENESS - os.nice(0)))


class ConnectedChild:
    """One of our modules in a child process, which calls `connect_to_parent` for the other end.

    A `multiprocessing.Process` would first import the parent's main module, and with it all of Qt.
    """

    def __init__(self, module: str, **options: Any) -> None:
        from multiprocessing import connection  # slow to import, and most commands start no child

        self.connection, theirs = connection.Pipe()
        with theirs:
            handle = theirs.fileno()
            if sys.platform == "win32":
                os.set_handle_inheritable(handle, True)
                inherit: dict[str, Any] = {
                    "startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})
                }
            else:
                inherit: dict[str, Any] = {"pass_fds": [handle]}
            self.process = start_child(module, [str(handle)], **inherit, **options)

    @property
    def ended(self) -> bool:
        return self.process.poll() is not None

    def end(self, grace: float = 0.0) -> int:
        """End the child, from any thread, and return its exit status."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(grace)
        self.process.kill()
        return self.process.wait()


def connect_to_parent() -> Any:
    """In a ConnectedChild: its end of the connection. The process now also ends with its parent."""
    from multiprocessing import connection

    exit_with_parent()
    handle = int(sys.argv[-1])
    if sys.platform == "win32":
        return connection.PipeConnection(handle)
    return connection.Connection(handle)


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def reserve_stdout() -> BinaryIO:
    """Return the real stdout. Whatever else is printed from now on goes to stderr."""
    sys.stdout.flush()
    reserved = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return reserved
