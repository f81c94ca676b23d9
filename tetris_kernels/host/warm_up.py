"""Compiles what the window needs. The window runs this as a child process, and stays smooth meanwhile.

With a second core, a helper starts from the other end of the list, and the two meet in the cache.
"""

import os
import subprocess
import sys
import threading

from tetris_core.processes import all_cores, child_command, child_environment
from tetris_kernels.jit import cache

_HELPER = "--helper"


def _follow_the_parent() -> None:
    os.read(0, 1)
    os._exit(0)


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    helping, helper = _HELPER in sys.argv, None
    if helping:
        threading.Thread(target=_follow_the_parent, daemon=True).start()
    elif all_cores() > 1:
        helper = subprocess.Popen(
            [*child_command("tetris_kernels.host.warm_up"), _HELPER],
            stdin=subprocess.PIPE,
            env=child_environment(),
        )
    import tetris_play.agents.engine  # noqa: F401
    from tetris_kernels.jit.decorators import compile_backwards, prepare

    if helping:
        compile_backwards()
    else:
        cache.mark_warm(prepare())
    if helper:
        helper.kill()
        helper.communicate()


if __name__ == "__main__":
    main()
