"""What the program does before and round its window: Qt's set-up, Ctrl-C and uncaught errors."""

import gc
import logging
import os
import re
import signal
import socket
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import PyQt5
from PyQt5.QtCore import QSocketNotifier, Qt, QTextCodec, QtMsgType, qInstallMessageHandler
from PyQt5.QtGui import QIcon
from PyQt5.QtWidgets import QApplication, QWidget

from tetris_core.resources import SOURCE_ROOT, resource
from tetris_core.translation import tr
from tetris_ui.app.failed_start import show_error
from tetris_ui.app.log_file import log_uncaught

log = logging.getLogger(__name__)
_SWITCH_SECONDS = 0.001  # how long the window may have to wait for a thread that runs plain Python
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
QT_FOLDER = Path(PyQt5.__file__).with_name("Qt5")  # a system's own PyQt5 has none
_LONG_COLLECTION_SECONDS = 0.02
_COLLECTIONS_BEFORE_A_FULL_ONE = 3  # with Python's 10, even the first full one is long


def locate_qt_plugins() -> None:
    """Tell Qt where its plug-ins are, since PyQt5 garbles a path that is not in Latin letters."""
    if sys.platform == "linux" and sys.getfilesystemencoding() == "utf-8":  # it may differ from the locale's
        QTextCodec.setCodecForLocale(QTextCodec.codecForName("UTF-8"))
    QApplication.addLibraryPath(str(QT_FOLDER / "plugins"))


locate_qt_plugins()  # on import, so that it also serves a program that makes its own QApplication


def restart_if_path_is_undecodable() -> None:
    """Start again in Python's UTF-8 mode if the folder's name is not text in the locale, as Qt needs text."""
    if sys.getfilesystemencoding() != "utf-8" and _UNDECODED_BYTE.search(f"{SOURCE_ROOT}{QT_FOLDER}"):
        command = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONUTF8": "1"})  # for its children


def make_application() -> QApplication:
    sys.setswitchinterval(_SWITCH_SECONDS)
    _keep_collections_short()
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_EnableHighDpiScaling)
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_UseHighDpiPixmaps)
    # Qt would round a scale of 150% up to 200%, which no laptop's screen has room for.
    QApplication.setHighDpiScaleFactorRoundingPolicy(Qt.HighDpiScaleFactorRoundingPolicy.PassThrough)
    application = _connect_to_display()
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(resource("icons", "tetris-ai.svg"))))
    return application


def _keep_collections_short() -> None:
    """Exempts what survives a long garbage collection from later ones. Reference counts still free it.

    A collection holds the GIL, and a long replay or review has millions of objects to look through.
    """
    started = 0.0

    def watch(phase: str, info: dict[str, int]) -> None:
        nonlocal started
        if phase == "start":
            started = time.thread_time()
        elif time.thread_time() - started > _LONG_COLLECTION_SECONDS:
            gc.freeze()

    gc.set_threshold(*gc.get_threshold()[:2], _COLLECTIONS_BEFORE_A_FULL_ONE)
    gc.callbacks.append(watch)


def _connect_to_display() -> QApplication:
    """Make the application. Qt aborts if it cannot, so its last message is the only chance to say why."""
    remarks: list[str] = []

    def hear(kind: QtMsgType, context: object, message: str | None) -> None:
        remarks.append(str(message))
        if kind == QtMsgType.QtFatalMsg:
            log.info("Qt cannot start: %s", "\n".join(remarks))
            cause = remarks[0].strip()
            show_error(tr("cannot open a window ({cause}); tetris-lab works without one", cause=cause))
            os._exit(2)  # an exception cannot pass through Qt

    qInstallMessageHandler(hear)
    application = QApplication(["tetris-ai"])
    qInstallMessageHandler(None)
    for remark in remarks:
        log.info("Qt: %s", remark)
    return application


def run(application: QApplication, window: QWidget, warn: Callable[[str], None]) -> int:
    """Show the window until it is closed or Ctrl-C is pressed. An error in a slot is reported, not fatal."""

    def report(kind: type[BaseException], error: BaseException, traceback: Any) -> None:
        log_uncaught(kind, error, traceback)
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
