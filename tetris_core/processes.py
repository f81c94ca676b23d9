"""Our own child processes: how they find the same code, talk to their parent, and end with it.

None of this reads stdin. On Windows, a thread that waits there stalls the loading of some DLLs.
"""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from multiprocessing import connection
from typing import Any, BinaryIO

from tetris_core.resources import SOURCE_ROOT

_PARENT_VARIABLE = "TETRIS_AI_PARENT"
_PARENT_POLL_SECONDS = 0.2


def child_command(module: str) -> list[str]:
    # Without -P, a file in the current folder could stand in for one of our modules.
    return [sys.executable, "-P", "-m", module]


def child_environment() -> dict[str, str]:
    path = os.pathsep.join(filter(None, (str(SOURCE_ROOT), os.environ.get("PYTHONPATH"))))
    ours = {"PYTHONPATH": path, _PARENT_VARIABLE: str(os.getpid())}
    return {"OPENBLAS_NUM_THREADS": "1"} | dict(os.environ) | ours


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


class ConnectedChild:
    """One of our modules in a child process, which calls `connect_to_parent` for the other end.

    A `multiprocessing.Process` would first import the parent's main module, and with it all of Qt.
    """

    def __init__(self, module: str) -> None:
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
            command = [*child_command(module), str(handle)]
            self.process = subprocess.Popen(command, env=child_environment(), **inherit)

    @property
    def ended(self) -> bool:
        return self.process.poll() is not None

    def end(self, grace: float = 0.0) -> int:
        """From any thread. Returns its exit status."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(grace)
        self.process.kill()
        return self.process.wait()


def connect_to_parent() -> Any:
    """In a ConnectedChild: its end of the connection. The process now also ends with its parent."""
    exit_with_parent()
    handle = int(sys.argv[-1])
    if sys.platform == "win32":
        return connection.PipeConnection(handle)
    return connection.Connection(handle)


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def reserve_stdout() -> BinaryIO:
    """The real stdout. Whatever else is printed from now on goes to stderr."""
    sys.stdout.flush()
    reserved = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return reserved
