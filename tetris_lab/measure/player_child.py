"""A player's own process. The main thread plays, and another listens to the parent."""

import gc
import io
import queue
import sys
import threading
import traceback
from contextlib import suppress
from dataclasses import replace
from typing import Any

from tetris_core.errors import TetrisError
from tetris_core.rules import Rules
from tetris_core.strategy.reading import RANDOM
from tetris_core.system.processes import connect_to_parent
from tetris_core.translation import tr
from tetris_lab.measure.player_process import GRACE_SECONDS, NEWS_SECONDS, News
from tetris_lab.measure.shared_rules import adopt_rules
from tetris_lab.measure.spec import Task
from tetris_lab.measure.task_player import TaskPlayer
from tetris_model import BoardData
from tetris_play.agents.config import AgentConfig, make_player, uses_kernels


class PlayerChild:
    def __init__(self) -> None:
        self._connection = connect_to_parent()
        adopt_rules(self._connection.recv())
        self._config: AgentConfig
        self._rules: Rules
        self._config, self._rules = self._connection.recv()
        self._player = TaskPlayer(in_own_process=True)
        self._work: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._playing = threading.Lock()
        self._sending = threading.Lock()
        self._pieces_told = 0

    def serve(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        # This loads the kernels, so that no timed move has to.
        stand_in = make_player(RANDOM, compiled=uses_kernels(self._config))
        TaskPlayer().agent_for(stand_in).choose(BoardData(self._rules).snapshot(), timed=False)
        gc.freeze()  # or Python would search all of numba's objects for garbage, again and again
        while (work := self._work.get()) is not None:
            if isinstance(work, Task):  # caches find the very same rules far sooner than equal ones
                work = work._replace(spec=replace(work.spec, rules=self._rules))
            try:
                with self._playing:
                    if code := self._config.strategy.code:
                        _ = code.function  # a file that cannot be loaded is no fault of one game
                    result = work.run(self._player)
            except TetrisError as error:
                result = error
            self._tell(True, result)

    def _tell(self, done: bool = False, result: Any = None) -> None:
        with self._sending, suppress(OSError):  # the parent has gone, and `_listen` is about to notice
            pieces = self._player.pieces - self._pieces_told
            self._pieces_told += pieces
            if done or pieces:
                self._connection.send(News(pieces, done, result))

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                if not self._connection.poll(NEWS_SECONDS):
                    self._tell()
                elif (work := self._connection.recv()) is not None:
                    self._work.put(work)
                else:
                    self._cancel()
        self._work.put(None)

    def _cancel(self) -> None:
        """Stop the game. If the player's code goes on, say where it is, for that may be an endless loop."""
        self._player.cancel()
        if self._playing.acquire(timeout=GRACE_SECONDS / 2):
            self._playing.release()
        elif code := self._config.strategy.code:
            stack = traceback.extract_stack(sys._current_frames()[threading.main_thread().ident or 0])
            if lines := [frame.lineno for frame in stack if frame.filename == code.path]:
                print(tr("stopped at line {line} of {path}", line=lines[-1], path=code.path))


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    PlayerChild().serve()
