"""Fills the cache in child processes, so that the caller stays responsive. This module does not load numba.

As a program, it compiles what playing needs for the specialisation in its argument, and
prints a line "done total" at each step.
"""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from tetris_core.errors import TetrisError
from tetris_core.system.processes import all_cores, exit_with_parent, start_child
from tetris_core.translation import tr
from tetris_kernels.availability import kernels_installed, require_kernels
from tetris_kernels.jit import cache
from tetris_kernels.specialization import STANDARD, Specialization, from_argument, to_argument

PLAYING_MODULES = ("tetris_kernels.games.series", "tetris_kernels.search.explain")
PERFECT_CLEAR_MODULES = (
    "tetris_kernels.search.perfect_clear.queue",
    "tetris_kernels.search.perfect_clear.pattern",
)

_POLL_SECONDS = 0.1


def is_warm(modules: Sequence[str] = PLAYING_MODULES, specialization: Specialization = STANDARD) -> bool:
    """Whether the kernels that these modules import can be loaded without compiling."""
    return kernels_installed() and not cache.missing(cache.unit_keys(modules, specialization.name_of))


def compile_kernels(
    progress: Callable[[int, int], None] | None = None,
    modules: Sequence[str] = PLAYING_MODULES,
    specialization: Specialization = STANDARD,
    cancelled: Callable[[], bool] = lambda: False,
) -> None:
    """Compile what the cache lacks. `progress` hears (done, total), unless nothing is lacking."""
    require_kernels()
    lacking = cache.missing(
        cache.unit_keys(modules, specialization.name_of)
    )  # this also settles the folder that children inherit
    total = len(lacking)
    if not total:
        return
    report = progress or (lambda done, total: None)
    report(0, total)
    with ExitStack() as stack:
        # Neighbours share inline functions, so two compilers waste least if they start from opposite ends.
        directions = ("forwards", "backwards")[: min(all_cores(), total)]
        compilers = [
            _start_compiler(stack, [direction, to_argument(specialization), *modules])
            for direction in directions
        ]
        while lacking and not cancelled() and any(compiler.poll() is None for compiler in compilers):
            time.sleep(_POLL_SECONDS)
            before = len(lacking)
            lacking = cache.missing(lacking)
            if 0 < len(lacking) < before:
                report(total - len(lacking), total)
        if cache.missing(lacking) and (status := compilers[0].returncode):
            raise TetrisError(tr("the compiler of the kernels stopped with status {status}", status=status))
    report(total, total)


def _start_compiler(stack: ExitStack, arguments: Sequence[str]) -> "subprocess.Popen[bytes]":
    compiler = start_child("tetris_kernels.host.compiler", arguments, stdout=subprocess.DEVNULL)
    stack.enter_context(compiler)
    stack.callback(compiler.kill)
    return compiler


if __name__ == "__main__":
    exit_with_parent()
    compile_kernels(
        lambda done, total: print(done, total, flush=True), PLAYING_MODULES, from_argument(sys.argv[1])
    )
