"""A child process of warm_up.py. Its arguments are a direction, then the modules to compile."""

import sys
from contextlib import suppress
from importlib import import_module

from tetris_core.system.processes import exit_with_parent, yield_mildly


def main() -> None:
    direction, *modules = sys.argv[1:]
    yield_mildly()
    exit_with_parent()
    from tetris_kernels.jit.decorators import fill_cache

    for module in modules:
        import_module(module)
    fill_cache(backwards=direction == "backwards")


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):  # the parent hears it too, and speaks for both
        main()
