"""How a child process of this program is started, so that it finds the same code and kernels."""

import os
import sys

from tetris_core import kernel_cache
from tetris_core.resources import SOURCE_ROOT


def child_command(module: str) -> list[str]:
    # Without -P, a file in the current folder could stand in for one of our modules.
    return [sys.executable, "-P", "-m", module]


def child_environment() -> dict[str, str]:
    path = os.pathsep.join(filter(None, (str(SOURCE_ROOT), os.environ.get("PYTHONPATH"))))
    ours = {"PYTHONPATH": path, kernel_cache.CACHE_VARIABLE: str(kernel_cache.cache_folder().parent)}
    return {"OPENBLAS_NUM_THREADS": "1"} | dict(os.environ) | ours
