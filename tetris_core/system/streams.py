"""The encoding of what a command prints."""

import io
import sys


def print_in_utf8() -> None:
    """Into pipes and files, where Windows would use a code page that lacks most characters.

    A terminal keeps its own encoding.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
