"""How our own child processes find the same code."""

import os
import sys
from typing import BinaryIO

from tetris_core.resources import SOURCE_ROOT


def child_command(module: str) -> list[str]:
    # Without -P, a file in the current folder could stand in for one of our modules.
    return [sys.executable, "-P", "-m", module]


def child_environment() -> dict[str, str]:
    path = os.pathsep.join(filter(None, (str(SOURCE_ROOT), os.environ.get("PYTHONPATH"))))
    ours = {"PYTHONPATH": path}
    return {"OPENBLAS_NUM_THREADS": "1"} | dict(os.environ) | ours


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def reserve_stdout() -> BinaryIO:
    """The real stdout. Whatever else is printed from now on goes to stderr."""
    sys.stdout.flush()
    reserved = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return reserved
