"""Whether the kernels can run on this computer. This module does not load numba."""

import sys
from functools import cache
from importlib.util import find_spec

from tetris_core.errors import TetrisError
from tetris_core.translation import tr


class KernelsMissingError(TetrisError):
    """The work needs the compiled kernels, and numba is not installed."""


def kernels_installed() -> bool:
    return sys.modules["numba"] is not None if "numba" in sys.modules else _is_on_the_path()


@cache  # it is asked for every task, and searches the disk
def _is_on_the_path() -> bool:
    return find_spec("numba") is not None


def require_kernels() -> None:
    if not kernels_installed():
        raise KernelsMissingError(
            tr(
                "this needs the compiled kernels, and so numba, which is not installed (it has no build for "
                "Intel Macs). Without it, the plain search plays and analyses at depths 1 and 2"
            )
        )
