"""What the window's AI threads ask for. Each job yields its answers as they come."""

import pickle
import time
from collections.abc import Callable, Iterator
from typing import Any, Concatenate, ParamSpec, TypeVar

from tetris_core.decision import Decision
from tetris_core.errors import PluginError, SearchCancelledError, TetrisError
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.plugins import find_plugins
from tetris_core.processes import all_cores, child_command, child_environment
from tetris_core.strategy.own_features import Plugin
from tetris_core.text.files import read_text
from tetris_kernels.host.plugin_host import code_of
from tetris_kernels.jit.decorators import prepare
from tetris_lab.coach.judging import regrade, review_in_steps
from tetris_lab.coach.review import Review, Verdict
from tetris_lab.replay import Replay
from tetris_model import BoardData
from tetris_play.agents.config import AgentConfig
from tetris_play.agents.thinker import Thinker
from tetris_play.child import Child

__all__ = ["Engine", "prepare"]

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

CANCEL, ALIVE, ANSWER, FAILED, DONE = range(5)  # what the window and its sandbox say to each other
_SILENCE_SECONDS = 10
_START_SECONDS = 60  # for a sandbox to load the kernels, or to run and compile a file


def _play_from(thinker: Thinker, player: AgentConfig, model: BoardData) -> Iterator[list[Step]]:
    thinker.begin(player, model)
    yield thinker.play_more()


def _play_more(thinker: Thinker) -> Iterator[list[Step]]:
    yield thinker.play_more()


def _load_plugin(thinker: Thinker, path: str) -> Iterator[tuple[list[Plugin], list[str]]]:
    plugins = find_plugins(path, read_text(path))
    yield plugins, [note for plugin in plugins if (note := code_of(plugin).note)]


class Engine:
    """A user's own code could hang or hold the GIL, so jobs that need it run in a child process."""

    def __init__(self) -> None:
        prepare()
        self._thinker = Thinker(threads=max(1, min(8, all_cores() - 1)))
        self._sandbox: Child | None = None
        self._cancelled = False

    def think(self, player: AgentConfig, seen: Snapshot) -> Iterator[Decision]:
        return self._run(player, Thinker.think, player, seen)

    def play_from(self, player: AgentConfig, model: BoardData) -> Iterator[list[Step]]:
        return self._run(player, _play_from, player, model)

    def play_more(self, player: AgentConfig) -> Iterator[list[Step]]:
        return self._run(player, _play_more)

    def review(self, player: AgentConfig, replay: Replay) -> Iterator[float | Review]:
        return self._run(player, review_in_steps, player, replay)

    def regrade(
        self, player: AgentConfig, replay: Replay, index: int, step: Step, unit: float
    ) -> Iterator[Verdict]:
        return self._run(player, regrade, player, replay, index, step, unit)

    def load_plugin(self, path: str) -> Iterator[tuple[list[Plugin], list[str]]]:
        """The file's features, and a note for each that is slow."""
        return self._run_apart(path, _load_plugin, (path,), _START_SECONDS / 3)

    def cancel(self) -> None:
        self._cancelled = True
        self._thinker.cancel()

    def resume(self) -> None:
        self._cancelled = False
        self._thinker.resume()

    def close(self) -> None:
        self._thinker.close()
        if self._sandbox:
            self._sandbox.close()

    def _run(
        self,
        player: AgentConfig,
        job: Callable[Concatenate[Thinker, Arguments], Iterator[Answer]],
        /,
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> Iterator[Answer]:
        if own := player.strategy.own_features:
            return self._run_apart(f"the feature {' or '.join(own)}", job, arguments)
        return job(self._thinker, *arguments, **keywords)

    def _run_apart(
        self, culprit: str, job: object, arguments: object, limit: float = float("inf")
    ) -> Iterator[Any]:
        patience = _SILENCE_SECONDS
        if not self._sandbox or self._sandbox.closed:
            self._sandbox = Child(
                child_command("tetris_play.agents.sandbox"), pickle.load, child_environment()
            )
            patience = _START_SECONDS
        sandbox, started = self._sandbox, time.monotonic()
        sandbox.send(pickle.dumps((job, arguments)))
        heard, kind, cancelling = started, ALIVE, False
        try:
            while kind != DONE:
                if self._cancelled and not cancelling:
                    cancelling = True
                    sandbox.send(pickle.dumps(CANCEL))
                if message := sandbox.receive(0.005):
                    (kind, value), heard = message, time.monotonic()
                    if kind == FAILED:
                        raise TetrisError(value)
                    if kind == ANSWER and not cancelling:
                        yield value
                if time.monotonic() > min(heard + patience, started + limit):
                    raise PluginError(f"{culprit} hangs, and was stopped")
        except EOFError:
            raise PluginError(f"{culprit} crashed: its process {sandbox.fate()}") from None
        finally:
            if kind != DONE:
                sandbox.close()
        if cancelling:
            raise SearchCancelledError("the search was cancelled")
