"""What the program does before and round its window: Qt's set-up, Ctrl-C and uncaught errors."""

import logging
import os
import signal
import socket
import sys
from collections.abc import Callable
from typing import Any, cast

from PyQt5.QtCore import QSocketNotifier, Qt
from PyQt5.QtGui import QIcon
from PyQt5.QtWidgets import QApplication, QWidget

from tetris_core.resources import resource
from tetris_core.translation import tr

log = logging.getLogger(__name__)
_SWITCH_SECONDS = 0.001  # how long the window may have to wait for a thread that runs plain Python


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
        warn(tr("Something went wrong ({kind}: {error}). The game goes on.", kind=kind.__name__, error=error))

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
