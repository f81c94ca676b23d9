"""Writes that fail, as on a full disk, wait here and are tried again."""

import logging
from collections.abc import Callable, Hashable

from PyQt5.QtCore import QTimer

from tetris_core.errors import InputError
from tetris_core.translation import tr

RETRY_MS = 3000

Report = Callable[[str], None]
Write = Callable[[], object]  # raises an InputError if it fails


class Disk:
    """Runs writes, and reports a failure without stopping the game. A write replaces one with its key."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self.retract: Report = lambda text: None  # takes back a report that no longer holds
        self._status = ""  # the last report on whether all is saved
        self._waiting: dict[Hashable, Write] = {}
        self._failed: set[Hashable] = set()
        self._retry_is_due = False

    def write(self, key: Hashable, write: Write) -> None:
        try:
            write()
        except InputError as error:
            if key not in self._failed:
                self._report_status(
                    tr("Not saved yet: {error}. It is tried again while the window is open.", error=error)
                )
            self._failed.add(key)
            self.write_later(key, write)
        else:
            self.cancel(key)

    def write_later(self, key: Hashable, write: Write) -> None:
        self._waiting[key] = write
        if not self._retry_is_due:
            self._retry_is_due = True
            QTimer.singleShot(RETRY_MS, self.retry)

    def cancel(self, key: Hashable) -> None:
        self._waiting.pop(key, None)
        if self._failed and self._failed.isdisjoint(self._waiting):
            self._failed.clear()
            self._report_status(tr("Everything is saved now."))

    def close(self) -> None:
        """Report to the log from now on, since a retry may come after the window has gone."""
        self.report = logging.getLogger(__name__).warning
        self.retract = lambda text: None

    def retry(self) -> None:
        self._retry_is_due = False
        for key, write in list(self._waiting.items()):
            self.write(key, write)

    def _report_status(self, status: str) -> None:
        self.retract(self._status)
        self._status = status
        self.report(status)
