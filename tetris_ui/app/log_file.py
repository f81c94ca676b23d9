"""The log: a small file that rotates, and stderr where there is one."""

import faulthandler
import logging
import os
import platform
import shutil
import sys
import threading
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

import platformdirs

from tetris_play.agents.sandbox import player_log
from tetris_ui.profile.store import HOME_VARIABLE

log = logging.getLogger(__name__)
MAX_LOG_BYTES = 200_000  # and as much again in the one older file


def log_path() -> Path:
    folder = os.environ.get(HOME_VARIABLE) or platformdirs.user_log_dir("tetris-ai", appauthor=False)
    return Path(folder) / "tetris-ai.log"


def start_logging() -> None:
    """Log trouble and a player's prints to the file and stderr, notes to the file, and --debug to stderr."""
    logging.raiseExceptions = False  # a full disk must not fill the terminal too
    logging.getLogger("tetris_ui").setLevel(logging.INFO)
    player_log.setLevel(logging.INFO)
    if sys.stderr:  # there is none under pythonw
        terminal = logging.StreamHandler()
        terminal.setFormatter(logging.Formatter("%(name)s: %(message)s"))
        terminal.addFilter(lambda record: record.levelno != logging.INFO or record.name == player_log.name)
        logging.getLogger().addHandler(terminal)
    logging.getLogger().addHandler(_file_handler())
    sys.excepthook = log_uncaught
    threading.excepthook = lambda failure: log_uncaught(*failure[:3])
    log.info("started with Python %s on %s", platform.python_version(), sys.platform)


def log_uncaught(kind: type[BaseException], error: Any, traceback: Any) -> None:
    log.error("an unexpected error", exc_info=(kind, error, traceback))


def _file_handler() -> logging.Handler:
    path = log_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(
            path, maxBytes=MAX_LOG_BYTES, backupCount=1, encoding="utf-8", errors="backslashreplace"
        )
        faulthandler.enable(path.open("ab"))  # a native crash writes each thread's Python stack
    except OSError:  # the game can do without a log
        return logging.NullHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    handler.setLevel(logging.INFO)
    handler.rotator = _copy_and_truncate
    return handler


def _copy_and_truncate(log_file: str, older_file: str) -> None:
    """Rotate the log without renaming it, since faulthandler and other windows keep it open."""
    shutil.copyfile(log_file, older_file)
    os.truncate(log_file, 0)
