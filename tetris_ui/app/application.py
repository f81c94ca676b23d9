"""What the program does before and round its window: flags, Qt's set-up, and uncaught errors."""

import argparse
import logging
import os
import signal
import socket
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from PyQt5.QtCore import QSocketNotifier, Qt
from PyQt5.QtGui import QIcon
from PyQt5.QtWidgets import QApplication, QWidget

from tetris_core.errors import InputError, TetrisError
from tetris_core.game.randomizer import check_seed
from tetris_core.plugins import load_plugin
from tetris_core.resources import resource
from tetris_core.rules import MODES, RULE_NAMES, make_rules
from tetris_core.strategy.limits import DEFAULT_STRATEGY
from tetris_play.agents.config import make_player, split_command

log = logging.getLogger(__name__)
RULE_FLAGS = ("mode", "height", "previews", "half_turns", "garbage_every")
_SWITCH_SECONDS = 0.001  # how long the window may have to wait for a thread that runs plain Python


def read_flags(arguments: list[str] | None) -> argparse.Namespace:
    """Bad flags end the program here, with status 2."""
    parser = argparse.ArgumentParser(
        prog="tetris-ai", description="Play Tetris, or watch an AI play and show why."
    )
    add = parser.add_argument
    add("file", nargs="?", type=Path, help="a replay, board, fumen or strategy file to open")
    add("--mode", choices=MODES)
    add("--rules", choices=RULE_NAMES, help="default: modern")
    add("--height", type=int, help="rows in the well, 4 to 24")
    add("--previews", type=int, help="0 to 6")
    add("--half-turns", action="store_true", default=None)
    add("--garbage-every", type=int, metavar="N", help="pieces between garbage rows in survival")
    add("--seed", type=int, help="the same seed gives the same pieces")
    add("--ai", action="store_true", help="start with the AI playing")
    add("--strategy", help="a bundled strategy's name, or a strategy file")
    add("--depth", type=int, help="1 to 7")
    add(
        "--plugin",
        action="append",
        default=[],
        metavar="FILE",
        help="a Python file of your own features; it is run",
    )
    add("--bot", metavar="COMMAND", help="watch this Tetris Bot Protocol bot")
    add("--debug", action="store_true", help="log each decision to stderr")
    flags = parser.parse_args(arguments)
    logging.basicConfig(format="%(name)s: %(message)s")
    logging.getLogger("tetris_ai").setLevel(logging.DEBUG if flags.debug else logging.WARNING)
    try:
        make_rules(flags.rules or "modern", **{name: getattr(flags, name) for name in RULE_FLAGS})
        check_seed(flags.seed or 0)
        for path in flags.plugin:
            load_plugin(Path(path).resolve())
        flags.player = None
        if any(flag is not None for flag in (flags.strategy, flags.depth, flags.bot)):
            bot = () if flags.bot is None else split_command(flags.bot)
            flags.player = make_player(flags.strategy or DEFAULT_STRATEGY, flags.depth, bot=bot)
        if sys.platform == "linux" and not any(
            map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
        ):
            raise InputError("there is no display to open a window on; tetris-lab works without one")
    except TetrisError as error:
        parser.exit(2, f"error: {error}\n")
    return flags


def make_application() -> QApplication:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.setswitchinterval(_SWITCH_SECONDS)
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_EnableHighDpiScaling)
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_UseHighDpiPixmaps)
    application = QApplication(["tetris-ai"])
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(resource("icons", "tetris-ai.svg"))))
    return application


def run(application: QApplication, window: QWidget, warn: Callable[[str], None]) -> int:
    """Without the hook, an error in a slot would abort the process. Ctrl-C closes the window."""

    def report(kind: type[BaseException], error: BaseException, traceback: Any) -> None:
        log.error("an unexpected error", exc_info=(kind, error, traceback))
        warn(f"Something went wrong ({kind.__name__}: {error}). The game goes on.")

    sys.excepthook = report
    # Python hears a signal only while it runs, and an idle window runs none; this pair wakes it.
    alarm, bell = socket.socketpair()
    bell.setblocking(False)
    signal.set_wakeup_fd(bell.fileno())
    notifier: Any = cast(Any, QSocketNotifier)(alarm.fileno(), QSocketNotifier.Type.Read)
    notifier.activated.connect(lambda: alarm.recv(1) and window.close())
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    window.show()
    status = application.exec_()
    signal.set_wakeup_fd(-1)
    notifier.setEnabled(False)
    return status
