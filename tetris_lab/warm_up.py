"""Compiles what the window needs. The window runs this as a child process, and stays smooth meanwhile."""

import os

from tetris_core import kernel_cache

if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(5)
    from tetris_lab.engine import prepare

    kernel_cache.mark_warm(prepare())
