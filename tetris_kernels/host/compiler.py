"""Compiles kernels for warm_up.py. Its arguments are a direction, a specialisation and some modules."""

import sys
from contextlib import suppress

from tetris_core.system.processes import exit_with_parent, yield_mildly
from tetris_kernels.specialization import from_argument, import_specialized


def main() -> None:
    direction, specialization, *modules = sys.argv[1:]
    yield_mildly()
    exit_with_parent()
    from tetris_kernels.jit.decorators import fill_cache

    for module in modules:
        import_specialized(from_argument(specialization), module)
    fill_cache(backwards=direction == "backwards")


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):  # the parent hears it too, and speaks for both
        main()
