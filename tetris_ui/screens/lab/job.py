"""One `tetris-lab` command in a child process, so that the game keeps its own."""

import json
import re
import shlex
import sys
from collections.abc import Sequence

from PyQt5.QtCore import QObject, QProcess, QProcessEnvironment, pyqtSignal

from tetris_core.resources import IN_APP, SOURCE_ROOT
from tetris_core.system.processes import child_command, child_environment
from tetris_core.translation import tr
from tetris_play.agents.sandbox import player_log
from tetris_ui.common import widgets

_PATIENCE_MS = 10_000  # for a cancelled job to report what it has, on a busy machine too
_CLOSING_MS = 2000  # the same, while the window waits to close


def shell_command(arguments: Sequence[str], platform: str = sys.platform) -> str:
    """Return the line to type for these arguments of `tetris-lab`, in the game's folder."""
    posix, windows = "tetris-lab", "tetris-lab"
    if IN_APP:
        posix, windows = "./tetris-lab", r".\tetris-lab"
    elif (SOURCE_ROOT / "run").exists():
        posix, windows = "./run lab", r".\run.bat lab"
    if platform != "win32":
        return f"{posix} {shlex.join(arguments)}"
    # Unlike `list2cmdline`, this also quotes what cmd and PowerShell would act on, such as & and brackets.
    words = (
        word if re.fullmatch(r"[\w-][\w=@.:/\\-]*", word) else '"' + word.replace('"', '""') + '"'
        for word in arguments
    )
    return " ".join((windows, *words))


class LabJob(QObject):
    reported = pyqtSignal(dict)
    ended = pyqtSignal(object, str)  # the result or None, and any error

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._process = QProcess(self)
        self._killer = widgets.one_shot(self, _PATIENCE_MS, self._process.kill)
        self._last_error = ""
        self._cancelled = False
        self._process.setReadChannel(QProcess.ProcessChannel.StandardError)
        self._process.readyReadStandardError.connect(self._read)
        self._process.finished.connect(self._finished)
        self._process.errorOccurred.connect(self._broke)

    @property
    def running(self) -> bool:
        return self._process.state() != QProcess.ProcessState.NotRunning

    def start(self, arguments: Sequence[str]) -> None:
        command, *rest = arguments
        self._last_error = ""
        self._cancelled = False
        environment = QProcessEnvironment()
        for name, value in child_environment().items():
            environment.insert(name, value)
        self._process.setProcessEnvironment(environment)
        program, *module = child_command("tetris_lab")
        self._process.start(program, [*module, command, "--json", "--events", *rest])

    def cancel(self) -> None:
        if self.running and not self._cancelled:
            self._cancelled = True
            self._process.write(b"\n")
            self._killer.start()

    def close(self) -> None:
        """End the job for good, after a moment in which it may report what it has."""
        self.cancel()
        if not self._process.waitForFinished(_CLOSING_MS):
            self._process.kill()
            self._process.waitForFinished()

    def _broke(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self.ended.emit(None, self._process.errorString())

    def _read(self) -> None:
        while self._process.canReadLine():
            line = bytes(self._process.readLine()).decode(errors="replace").strip()
            try:
                event = json.loads(line)
            except ValueError:
                event = None
            if isinstance(event, dict):
                self.reported.emit(event)
            elif line:
                player_log.info("%s", line)
                self._last_error = line.removeprefix(tr("error: {error}", error=""))

    def _finished(self, status: int) -> None:
        self._killer.stop()
        self._read()
        try:
            result = json.loads(self._process.readAllStandardOutput().data())
        except ValueError:
            error = self._last_error or tr("it ended with status {status}", status=status)
            self.ended.emit(None, "" if self._cancelled else error)
        else:
            self.ended.emit(result, "")
