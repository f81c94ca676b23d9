"""Fills the cache in child processes, so that the caller stays responsive. Importing it does not load numba.

As a program, it is one of those compilers.
"""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress

from tetris_core.errors import TetrisError
from tetris_core.system.processes import all_cores, exit_with_parent, start_child, yield_mildly
from tetris_core.translation import tr
from tetris_kernels import cache
from tetris_kernels.availability import kernels_installed, require_kernels
from tetris_kernels.cache import Names, names_in
from tetris_kernels.specialization import (
    STANDARD,
    Specialization,
    from_argument,
    import_specialized,
    to_argument,
)

PLAYING_MODULES = (
    "tetris_kernels.games.series",
    "tetris_kernels.search.explain",
    "tetris_kernels.search.move_table",
)
ONE_QUEUE_MODULES = ("tetris_kernels.search.perfect_clear.queue",)
PERFECT_CLEAR_MODULES = (
    *ONE_QUEUE_MODULES,
    "tetris_kernels.search.perfect_clear.pattern",
    "tetris_kernels.search.perfect_clear.cover",
)

_POLL_SECONDS = 0.05


def _lacking(modules: Sequence[str], specialization: Specialization, idle: Names) -> list[str]:
    keys = cache.unit_keys(modules, specialization.name_of)
    return cache.missing(key for key in keys if idle.isdisjoint(names_in(key)))


def is_warm(
    modules: Sequence[str] = PLAYING_MODULES,
    specialization: Specialization = STANDARD,
    idle: Names = frozenset(),
) -> bool:
    """Whether the kernels that these modules import, but for the idle ones, need no compiling."""
    return kernels_installed() and not _lacking(modules, specialization, idle)


def compile_kernels(
    progress: Callable[[int, int], None] | None = None,
    modules: Sequence[str] = PLAYING_MODULES,
    specialization: Specialization = STANDARD,
    cancelled: Callable[[], bool] = lambda: False,
    idle: Names = frozenset(),
) -> None:
    """Compile what the cache lacks. `progress` hears (done, total), unless nothing is lacking."""
    require_kernels()
    # This also settles the folder that the children inherit.
    lacking = _lacking(modules, specialization, idle)
    total = len(lacking)
    if not total:
        return
    report = progress or (lambda done, total: None)
    report(0, total)
    with ExitStack() as stack:
        # Neighbours share inline functions, so two compilers waste least if they start from opposite ends.
        compilers = []
        for direction in ("forwards", "backwards")[: min(all_cores(), total)]:
            arguments = [to_argument(specialization), direction, ",".join(idle), *modules]
            compiler = start_child("tetris_kernels.host.warm_up", arguments, stdout=subprocess.DEVNULL)
            compilers.append(stack.enter_context(compiler))
            stack.callback(compiler.kill)
        while lacking and not cancelled() and any(compiler.poll() is None for compiler in compilers):
            time.sleep(_POLL_SECONDS)
            before = len(lacking)
            lacking = cache.missing(lacking)
            if 0 < len(lacking) < before:
                report(total - len(lacking), total)
        if cache.missing(lacking) and (status := compilers[0].returncode):
            raise TetrisError(tr("the compiler of the kernels stopped with status {status}", status=status))
    report(total, total)


def _compile(specialization: str, direction: str, idle: str, *modules: str) -> None:
    yield_mildly()
    exit_with_parent()
    from tetris_kernels.jit.units import fill_cache

    for module in modules:
        import_specialized(from_argument(specialization), module)
    fill_cache(frozenset(idle.split(",")), backwards=direction == "backwards")


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):  # the parent hears it too, and speaks for both
        _compile(*sys.argv[1:])
