"""A child process of warm_up.py. Its arguments are a direction, then the modules to compile."""

import os
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module

_NICENESS = 5  # at the lowest priority it would get almost no time on a busy machine
_HEARTBEAT_SECONDS = 0.2


def _end_with_the_parent() -> None:
    """A write fails once nobody holds the pipe. To wait on stdin would stall DLL loading on Windows."""
    with suppress(OSError):
        while True:
            os.write(1, b".")
            time.sleep(_HEARTBEAT_SECONDS)
    os._exit(0)


def main() -> None:
    direction, *modules = sys.argv[1:]
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    from tetris_kernels.jit.decorators import fill_cache

    for module in modules:
        import_module(module)
    fill_cache(backwards=direction == "backwards")


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):  # the parent hears it too, and speaks for both
        main()
