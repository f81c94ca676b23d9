"""Starts modules of this package as child processes of the window."""

from collections.abc import Sequence

from PyQt5.QtCore import QProcess, QProcessEnvironment

from tetris_core.system.processes import child_command, child_environment


def start_module(process: QProcess, module: str, arguments: Sequence[str] = ()) -> None:
    environment = QProcessEnvironment()
    for name, value in child_environment().items():
        environment.insert(name, value)
    process.setProcessEnvironment(environment)
    program, *rest = child_command(module)
    process.start(program, [*rest, *arguments])


def end(process: QProcess) -> None:
    """Without telling anyone that it finished."""
    process.blockSignals(True)
    process.kill()
    process.waitForFinished()
    process.blockSignals(False)
