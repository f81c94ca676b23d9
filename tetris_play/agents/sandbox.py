"""An agent in a child process, for Python that could hang or hold the GIL. This is the parent's end.

The parent sends a Job, and perhaps CANCEL. The child sends answers, perhaps a failure, and then DONE.
It also sends what a player prints, and ALIVE all the time; silence means that it hangs. A CallRequest is
different: it is silent while it pickles a large result, and only the end of its process cancels it.
"""

import logging
import time
from collections import deque
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

from tetris_core.errors import PluginError, SearchCancelledError, TetrisError
from tetris_core.system.processes import ConnectedChild
from tetris_core.translation import tr
from tetris_play.agents.agent import Agent, Answer, Request
from tetris_play.agents.config import AgentConfig
from tetris_play.agents.requests import CallRequest

SILENCE_SECONDS = 10.0
_START_SECONDS = 60.0
_USERS_FILE_SECONDS = 20.0  # to run a file, and to compile its features
_POLL_SECONDS = 0.01

player_log = logging.getLogger("player")
printed_lines: deque[str] = deque(maxlen=200)  # the latest of that log


class Signal(Enum):
    CANCEL = auto()
    ALIVE = auto()
    PRINTED = auto()
    ANSWER = auto()
    FAILED = auto()
    HUNG = auto()  # a failure that only the end of the process can stop
    DONE = auto()


class Job(NamedTuple):
    config: AgentConfig
    request: Request[Any]
    log_level: int


class SandboxedAgent(Agent):
    """Answers in a child process, which starts at once, and again after one that had to be ended."""

    def __init__(self, config: AgentConfig) -> None:
        super().__init__(config)
        self._start()

    @property
    def pid(self) -> int:
        return self._child.process.pid

    def close(self) -> None:
        super().close()
        self._child.end()

    def forget_other_code(self, config: AgentConfig) -> None:
        """From any thread: end a process that has run another player, or this one before it was read again.

        The old code may hang, and the files that it imported may have changed.
        """
        if self.config.strategy.code and self.config.strategy.code is not config.strategy.code:
            self._child.end()

    def think(self, request: Request[Answer]) -> Iterator[Answer]:
        if self._child.ended:
            self._start()
        failure = ""
        done = False
        try:
            self._child.connection.send(Job(self.config, request, logging.getLogger("tetris_ai").level))
            for signal, value in self._messages(request):
                if signal == Signal.HUNG:
                    raise PluginError(value)
                if signal == Signal.FAILED:
                    failure = value
                elif not self.cancelled:
                    yield value
            done = True
        except (EOFError, OSError):
            status = self._child.end(grace=0.5)
            message = tr(
                "{culprit} crashed: its process ended with status {status}",
                culprit=self._culprit(request),
                status=status,
            )
            raise PluginError(message) from None
        finally:
            if not done:
                self._child.end()
        if failure:
            raise TetrisError(failure)
        if self.cancelled:
            raise SearchCancelledError(tr("the search was cancelled"))

    def _start(self) -> None:
        self._child = ConnectedChild("tetris_play.agents.sandbox_child")
        self._patience = _START_SECONDS

    def _messages(self, request: Request[Any]) -> Iterator[tuple[Signal, Any]]:
        """Yield the child's messages, but for ALIVE and PRINTED, until it says DONE."""
        connection = self._child.connection
        started = heard = time.monotonic()
        cancelling = False
        is_call = isinstance(request, CallRequest)
        while True:
            if self.cancelled and is_call:
                raise SearchCancelledError(tr("the search was cancelled"))
            if self.cancelled and not cancelling:
                cancelling = True
                connection.send(Signal.CANCEL)
            if connection.poll(_POLL_SECONDS):
                signal, value = connection.recv()
                self._patience = SILENCE_SECONDS
                if signal == Signal.DONE:
                    return
                # A child that will not stop is as good as silent. It times a player's calls by itself.
                if not cancelling or self.config.strategy.code:
                    heard = time.monotonic()
                if signal == Signal.PRINTED:
                    printed_lines.append(value)
                    player_log.info("%s", value)
                elif signal != Signal.ALIVE:
                    yield signal, value
            now = time.monotonic()
            silent = now > heard + self._patience and not is_call
            if silent or (request.users_file and now > started + _USERS_FILE_SECONDS):
                raise PluginError(tr("{culprit} hangs, and was stopped", culprit=self._culprit(request)))

    def _culprit(self, request: Request[Any]) -> str:
        if request.users_file:
            return request.users_file
        if isinstance(request, CallRequest):
            return tr("the work in the background")
        if code := self.config.strategy.code:
            return code.name
        if own := self.config.strategy.own_features:
            return tr("the feature {name}", name=" / ".join(own))
        return tr("the plain search")
