"""The dialogs of the Help menu. None needs the docs or a network."""

import os
import platform
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from PyQt5.QtCore import PYQT_VERSION_STR, QSize, QSysInfo, QUrl, qVersion
from PyQt5.QtGui import QDesktopServices, QTextCursor
from PyQt5.QtWidgets import QAction, QTextBrowser

from tetris_core.errors import InputError
from tetris_core.system.files import read_text
from tetris_core.translation import tr, tr_count
from tetris_ui.app.help_pages import how_it_works_page, keys_page
from tetris_ui.app.log_file import log_path
from tetris_ui.app.window_geometry import fitted
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.dialog import Dialog


class _PageDialog(Dialog):
    """Text that scrolls, and that can be selected."""

    def __init__(self, context: AppContext, title: str, size: QSize) -> None:
        super().__init__(context, title)
        self.page = widgets.named(QTextBrowser(), title)
        self.copy = widgets.button(tr("Copy"), self._copy)
        self.copy.setAutoDefault(False)
        self.resize(fitted(size, context.window))

    def _copy(self) -> None:
        self.context.clipboard.setText(self.page.toPlainText())
        self.copy.setText(tr("Copied"))


class KeysDialog(_PageDialog):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("The keys"), QSize(780, 620))
        self.page.setHtml(keys_page(context.settings.keys, context.window.findChildren(QAction)))
        self.lay_out(self.page, widgets.label(tr("Game → Settings changes the keys of a game."), "muted"))


class HowItWorksDialog(_PageDialog):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("How the AI works"), QSize(660, 580))
        self.page.setHtml(how_it_works_page())
        self.lay_out(self.page)


class AboutDialog(_PageDialog):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("About Tetris AI"), QSize(460, 320))
        threads = os.cpu_count() or 1
        lines = (
            f"Tetris AI {_version_of('tetris-ai')}",
            f"Python {platform.python_version()}",
            f"Qt {qVersion()}, PyQt {PYQT_VERSION_STR}",
            f"NumPy {_version_of('numpy')}",
            f"numba {_version_of('numba')}",
            f"{QSysInfo.prettyProductName()}, {platform.machine()}",
            tr_count(
                "CPU: {name}, {count} thread", "CPU: {name}, {count} threads", threads, name=_cpu_name()
            ),
        )
        self.page.setPlainText("\n".join(lines))
        about = tr("A Tetris game whose AI shows why it chose. It is free software, under the GNU GPL 3.")
        self.lay_out(widgets.label(about, wrap=True), self.page, beside=[self.copy])


class LogDialog(_PageDialog):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("The log file"), QSize(760, 480))
        path = log_path()
        self.path = widgets.text_box(tr("The log file"))
        self.path.setText(str(path))
        self.path.setReadOnly(True)
        folder = widgets.button(tr("Open its folder"), self._open_folder)
        folder.setAutoDefault(False)
        self.lay_out(self.path, self.page, beside=[self.copy, folder])
        try:
            self.page.setPlainText(read_text(path))
        except InputError as error:
            widgets.tell(self.problem, str(error))
        self.page.moveCursor(QTextCursor.MoveOperation.End)

    def _open_folder(self) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(str(log_path().parent))):
            widgets.tell(self.problem, tr("No program here opens folders."))


def _version_of(package: str) -> str:
    """The installed version of a package, found without importing it."""
    from importlib import metadata  # slow to import

    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return tr("(not installed)")


def _cpu_name() -> str:
    """The CPU's model, which `platform.processor` gives only on Windows."""
    with suppress(OSError, subprocess.CalledProcessError):
        if sys.platform == "darwin":
            return subprocess.check_output(
                ["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"], text=True
            ).strip()
        if model := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text(encoding="utf-8")):
            return model[1]
    return platform.processor() or platform.machine()
