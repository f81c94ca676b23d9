"""Tells the user why the window did not open. It needs only the standard library, as Qt may be the cause."""

import ctypes
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tetris_core.resources import IN_APP
from tetris_core.translation import tr

log = logging.getLogger(__name__)
_ERROR_ICON = 0x10  # Windows's MB_ICONERROR


@contextmanager
def reporting_failed_start() -> Iterator[None]:
    """Explain an error from inside this block if it ends the program. A caller can still catch it."""
    try:
        yield
    except Exception:
        sys.excepthook = _report
        raise


def show_error(problem: str) -> None:
    """Print the problem, or show it in a message box where Windows gives the program no console."""
    text = tr("error: {problem}", problem=problem)
    if sys.stderr:
        print(text, file=sys.stderr, flush=True)
    elif sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, text, tr("Tetris AI"), _ERROR_ICON)


def _report(kind: type[BaseException], error: BaseException, traceback: Any) -> None:
    if isinstance(error, ImportError):
        log.info("the start failed", exc_info=error)
        problem = tr(
            "the window needs a library that cannot be loaded ({cause}). Start it with ./run or run.bat, "
            "which install what is missing; if they fail too, delete the folder .venv first.",
            cause=error,
        )
        if IN_APP:
            problem = tr(
                "the window needs a library that cannot be loaded ({cause}). Unpack the whole folder again; "
                "on Linux, install that library.",
                cause=error,
            )
        elif sys.platform == "linux" and error.name == "PyQt5":
            problem = tr(
                "the window needs PyQt5, which ./run installs; tetris-lab works without it. On ARM it must "
                "be the system's (python3-pyqt5 on Debian), so .venv must be made by the system's Python."
            )
    else:
        log.error("the start failed", exc_info=error)
        problem = tr("the game cannot start ({kind}: {error})", kind=kind.__name__, error=error)
    show_error(problem)
