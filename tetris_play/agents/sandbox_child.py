"""The sandbox's own process. The main thread does the jobs; one thread listens, and one keeps watch."""

import importlib
import logging
import os
import queue
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from types import FrameType

from tetris_core.errors import PluginHangError, SearchCancelledError, TetrisError
from tetris_core.strategy.own_features import HANG_SECONDS
from tetris_core.system.processes import connect_to_parent
from tetris_core.translation import tr
from tetris_play.agents.factory import make_local_agent
from tetris_play.agents.sandbox import Job, Signal
from tetris_play.agents.search import SearchAgent

_WATCH_SECONDS = 0.5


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


class Sandbox:
    def __init__(self) -> None:
        self._connection = connect_to_parent()
        self._sending = threading.Lock()
        self._jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._cancelled = False
        self._agent: SearchAgent | None = None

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
                self._say(Signal.FAILED, str(error))
            except Exception as error:
                traceback.print_exc()
                self._say(Signal.FAILED, describe_error(error))
            self._say(Signal.DONE)

    def _do(self, job: Job) -> None:
        logging.getLogger("tetris_ai").setLevel(job.log_level)
        self._agent = make_local_agent(job.config, previous=self._agent)
        self._agent.resume()  # before the check, so that a cancel is never lost between the two
        if not self._cancelled:
            for answer in self._agent.think(job.request):
                self._say(Signal.ANSWER, answer)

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
        """Say ALIVE, unless one call of a user's feature has lasted too long."""
        call = None
        since = 0.0
        while True:
            latest = self._feature_call()
            if latest is not call:
                call = latest
                since = time.monotonic()
            if call and time.monotonic() - since > HANG_SECONDS:
                culprit = tr("the feature {name}", name=call.f_code.co_name)
                self._say(Signal.HUNG, tr("{culprit} hangs, and was stopped", culprit=culprit))
            else:
                self._say(Signal.ALIVE)
            time.sleep(_WATCH_SECONDS)

    def _feature_call(self) -> FrameType | None:
        """The frame of the user's feature that the plain search is in at this moment."""
        if not self._agent:
            return None
        features = {(each.path, each.name) for each in self._agent.config.strategy.own_features.values()}
        frame = sys._current_frames().get(threading.main_thread().ident or 0)
        while frame and (frame.f_code.co_filename, frame.f_code.co_name) not in features:
            frame = frame.f_back
        return frame


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C in the terminal is meant for the parent
    logging.basicConfig(format="%(name)s: %(message)s")
    Sandbox().serve()
