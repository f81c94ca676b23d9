"""The sandbox's own process. The main thread does the jobs; one thread listens, and one keeps watch."""

import importlib
import io
import logging
import os
import queue
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import FrameType

from tetris_core.errors import InputError, PluginHangError, SearchCancelledError, TetrisError
from tetris_core.player.search import call_player
from tetris_core.strategy.own_features import HANG_SECONDS
from tetris_core.strategy.user_code import PlayerCode
from tetris_core.system.processes import connect_to_parent
from tetris_core.translation import tr
from tetris_play.agents.factory import make_local_agent
from tetris_play.agents.sandbox import Job, Signal
from tetris_play.agents.search import SearchAgent

_WATCH_SECONDS = 0.5
# For one call of a player.
MOVE_SECONDS = 10.0
FIRST_MOVE_SECONDS = 20.0  # it may load a model
IMPORT_SECONDS = 60.0  # which do not count towards the move's

_PRINTED_A_SECOND = 20_000  # characters
_LINE_OVERHEAD = 50  # characters, as in the log
_LONGEST_LINE = 2000


def describe_error(error: BaseException) -> str:
    """Give an error's type, file and line, for the student whose edit raised it."""
    place = error if isinstance(error, SyntaxError) else traceback.extract_tb(error.__traceback__)[-1]
    return tr(
        "{kind}: {message} (line {line} of {file})",
        kind=type(error).__name__,
        message=error.msg if isinstance(error, SyntaxError) else error,
        line=place.lineno,
        file=place.filename,
    )


def _stack_of(error: BaseException | None) -> traceback.StackSummary:
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return traceback.StackSummary.from_list([(error.filename, error.lineno, "", error.text)])
    return traceback.extract_tb(error.__traceback__ if error else None)


def _gist(error: TetrisError, code: PlayerCode | None) -> str:
    """A player's error without its place, which `_after_its_line` gives."""
    cause = error.__cause__
    if not (cause and code and any(frame.filename == code.path for frame in _stack_of(cause))):
        return str(error)
    if isinstance(cause, InputError):  # it is a sentence for the user already
        return str(cause)
    return tr("{player} raised {failure}", player=code.name, failure=f"{type(cause).__name__}: {cause}")


def _after_its_line(message: str, stack: traceback.StackSummary, code: PlayerCode | None) -> str:
    """Quote the innermost line of the player's file. It comes first, since a long message scrolls."""
    for frame in reversed(stack):
        file = Path(frame.filename)
        if code and file == Path(code.path):
            quote = tr("line {line} of {file}:   {text}", line=frame.lineno, file=file.name, text=frame.line)
            return f"{quote}\n{message}"
    return message


class PrintRelay(io.TextIOBase):
    """A stream that sends its lines on, as many as a person could use."""

    encoding = "utf-8"

    def __init__(self, send: Callable[[str], None]) -> None:
        self._send = send
        self._unfinished = ""
        self._second = 0
        self._room = 0  # for characters, in that second

    def write(self, text: str) -> int:
        *lines, rest = (self._unfinished + text).split("\n")
        self._unfinished = rest[: _LONGEST_LINE + 1]
        if self._second != (second := int(time.monotonic())):
            self._second = second
            self._room = _PRINTED_A_SECOND
        for line in lines:
            if self._room > 0:
                shown = line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…"
                self._send(shown)
                self._room -= len(shown) + _LINE_OVERHEAD
                if self._room <= 0:
                    self._send(tr("(Too much is printed, so the rest of this second is left out.)"))
        return len(text)

    def finish_line(self) -> None:
        if self._unfinished:
            self.write("\n")


class Sandbox:
    def __init__(self) -> None:
        self._connection = connect_to_parent()
        self._sending = threading.Lock()
        self._jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._cancelled = False
        self._agent: SearchAgent | None = None
        self._relay = PrintRelay(partial(self._say, Signal.PRINTED))
        self._player_has_moved = False

    def serve(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        threading.Thread(target=self._watch, daemon=True).start()
        with suppress(Exception):  # be ready for the first job, which will report what is wrong here
            importlib.import_module("tetris_ai")
        while True:
            job = self._jobs.get()
            try:
                self._do(job)
            except SearchCancelledError:
                pass
            except PluginHangError as error:
                self._say(Signal.HUNG, str(error))
            except TetrisError as error:
                stack = _stack_of(error.__context__)
                code = job.config.strategy.code
                self._say(Signal.FAILED, _after_its_line(_gist(error, code), stack, code))
            except Exception as error:
                traceback.print_exc()
                self._say(Signal.FAILED, describe_error(error))
            self._relay.finish_line()
            self._say(Signal.DONE)

    def _do(self, job: Job) -> None:
        logging.getLogger("tetris_ai").setLevel(job.log_level)
        if job.config.strategy.code:  # for good: this process ends when another AI is chosen
            sys.stdout = sys.stderr = self._relay
        self._agent = make_local_agent(job.config, previous=self._agent)
        self._agent.resume()  # before the check, so that a cancel is never lost between the two
        if not self._cancelled:
            for answer in self._agent.think(job.request):
                self._say(Signal.ANSWER, answer)
            self._player_has_moved = bool(job.config.strategy.code)

    def _say(self, kind: Signal, value: object = None) -> None:
        with self._sending, suppress(OSError):  # the parent has gone, and `_listen` is about to notice
            self._connection.send((kind, value))

    def _listen(self) -> None:
        try:
            while True:
                message = self._connection.recv()
                self._cancelled = message == Signal.CANCEL
                if not self._cancelled:
                    self._jobs.put(message)
                elif self._agent:
                    self._agent.cancel()
        except (EOFError, OSError):
            os._exit(0)
        except Exception:
            traceback.print_exc()
            os._exit(1)

    def _watch(self) -> None:
        """Say ALIVE, unless one call of a user's feature or player has lasted too long."""
        call = None
        since = 0.0
        while True:
            latest = self._users_call()
            if latest != call:
                call = latest
                since = time.monotonic()
            if call and time.monotonic() - since > call[1]:
                self._say(Signal.HUNG, self._describe_hang(*call))
            else:
                self._say(Signal.ALIVE)
            time.sleep(_WATCH_SECONDS)

    def _users_call(self) -> tuple[FrameType, float] | None:
        """The frame of the feature or player that is being called at this moment, and its time limit."""
        if not self._agent:
            return None
        features = {(each.path, each.name) for each in self._agent.config.strategy.own_features.values()}
        seconds = MOVE_SECONDS if self._player_has_moved else FIRST_MOVE_SECONDS
        for frame, _ in traceback.walk_stack(_main_frame()):
            if (frame.f_code.co_filename, frame.f_code.co_name) in features:
                return frame, HANG_SECONDS
            if frame.f_code is call_player.__code__:
                return frame, seconds
            if frame.f_code.co_name == "<module>":
                seconds = IMPORT_SECONDS
        return None

    def _describe_hang(self, call: FrameType, seconds: float) -> str:
        code = self._agent.config.strategy.code if self._agent else None
        if not code:
            culprit = tr("the feature {name}", name=call.f_code.co_name)
            return tr("{culprit} hangs, and was stopped", culprit=culprit)
        message = tr(
            "{player} gave no move in {seconds:g} s, and was stopped", player=code.name, seconds=seconds
        )
        return _after_its_line(message, traceback.extract_stack(_main_frame()), code)


def _main_frame() -> FrameType:
    return sys._current_frames()[threading.main_thread().ident or 0]


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C in the terminal is meant for the parent
    logging.basicConfig(format="%(name)s: %(message)s")
    Sandbox().serve()
