"""A process for one player that is written in Python. This is the parent's end; player_child is the other.

On threads such players would wait for each other's GIL and share their globals, and none could be stopped.
The parent sends work, and perhaps None to cancel it. The child sends `News` until the work is done.
"""

import math
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from tetris_core.errors import PluginError, SearchCancelledError, TetrisError
from tetris_core.rules import Rules
from tetris_core.system.processes import ConnectedChild
from tetris_core.translation import tr
from tetris_lab.measure.shared_rules import pack_rules
from tetris_play.agents.config import AgentConfig, uses_kernels

NEWS_SECONDS = 0.1
GRACE_SECONDS = 1.0  # for a cancelled player to end its move


class News(NamedTuple):
    pieces: int  # placed since the last news
    done: bool = False
    result: Any = None  # or the TetrisError that ended the work


def needs_process(config: AgentConfig) -> bool:
    """Whether it searches in Python, and can be sent to a process. A function that has no file cannot."""
    strategy = config.strategy
    if strategy.code:
        return not (config.bot or strategy.code.given)
    return not (
        config.bot or uses_kernels(config) or any(each.given for each in strategy.own_features.values())
    )


class PlayerProcess:
    def __init__(self, config: AgentConfig, rules: Rules, name: str) -> None:
        self.plays = (config.strategy.code, rules)
        self._name = name
        # In a group of its own, since Ctrl-C in the terminal is meant for the parent.
        if sys.platform == "win32":
            group = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        else:
            group = {"process_group": 0}
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self._child = ConnectedChild("tetris_lab.measure.player_child", **streams, **group)
        self._relay = threading.Thread(target=self._relay_output, daemon=True)
        self._relay.start()
        self._unsent: list[Any] = [pack_rules(rules), (config, rules)]

    @property
    def ended(self) -> bool:
        return self._child.ended

    def close(self) -> int:
        """End the process, once its output is shown, and return its exit status."""
        self._child.connection.close()  # which asks it to end, and so to write out its files
        status = self._child.end(GRACE_SECONDS)
        self._relay.join(GRACE_SECONDS)
        return status

    def run(self, work: Any, cancelled: Callable[[], bool], count_pieces: Callable[[int], None]) -> Any:
        """Return the work's result. Raises SearchCancelledError if it was cancelled and did not stop."""
        connection = self._child.connection
        deadline = math.inf
        try:
            for message in (*self._unsent, work):
                connection.send(message)
            self._unsent = []
            while time.monotonic() < deadline:
                if cancelled() and deadline == math.inf:
                    deadline = time.monotonic() + GRACE_SECONDS
                    connection.send(None)
                if connection.poll(NEWS_SECONDS):
                    news: News = connection.recv()
                    count_pieces(news.pieces)
                    if isinstance(news.result, TetrisError):
                        raise news.result
                    if news.done:
                        return news.result
        except (EOFError, OSError):
            message = tr(
                "{culprit} crashed: its process ended with status {status}",
                culprit=self._name,
                status=self.close(),
            )
            raise PluginError(message) from None
        finally:
            if deadline < math.inf:
                self._child.end()
                self.close()
        raise SearchCancelledError(tr("the search was cancelled"))

    def _relay_output(self) -> None:
        """Pass on what the player prints, in whole lines under its name, so that none looks like an event."""
        assert self._child.process.stdout
        with self._child.process.stdout as output:
            for chunk in output:
                for line in chunk.decode(errors="replace").splitlines():
                    sys.stderr.write(f"{self._name}: {line}\n")
