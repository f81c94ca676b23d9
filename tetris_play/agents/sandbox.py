"""The window's child process for jobs that run a user's own code. It ends when its input closes."""

import os
import pickle
import queue
import sys
import threading
import time
from typing import Any

from tetris_core.errors import SearchCancelledError, TetrisError
from tetris_core.processes import reserve_stdout
from tetris_play.agents.engine import ALIVE, ANSWER, CANCEL, DONE, FAILED, prepare
from tetris_play.agents.thinker import Thinker


def main() -> None:
    output, writing, thinker = reserve_stdout(), threading.Lock(), Thinker()
    jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def say(kind: int, value: object = None) -> None:
        with writing:
            output.write(pickle.dumps((kind, value)))
            output.flush()

    def listen() -> None:
        try:
            while True:
                message = pickle.load(sys.stdin.buffer)
                if message == CANCEL:
                    thinker.cancel()
                else:
                    thinker.resume()
                    jobs.put(message)
        finally:
            os._exit(0)

    def beat() -> None:
        while True:
            say(ALIVE)
            time.sleep(1)

    for chore in (listen, beat):
        threading.Thread(target=chore, daemon=True).start()
    prepare()
    while True:
        job, arguments = jobs.get()
        try:
            for answer in job(thinker, *arguments):
                say(ANSWER, answer)
        except SearchCancelledError:
            pass
        except TetrisError as error:
            say(FAILED, str(error))
        say(DONE)


if __name__ == "__main__":
    main()
