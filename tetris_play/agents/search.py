"""Our own search as an agent, in this process. The kernels are loaded only when they are first used."""

import copy
import threading
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tetris_core.decision import Choice, Decision
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules import Rules
from tetris_kernels.specialization import kernels_for
from tetris_model import BoardData
from tetris_play.agents.agent import Agent, Answer, Request
from tetris_play.agents.config import AgentConfig, uses_kernels

if TYPE_CHECKING:
    from tetris_ai import TetrisAI
    from tetris_kernels.host.kernel_game import KernelGame

_BATCH_SECONDS = 0.01
_BATCH_PIECES = 400
_MEMORY = 0.9  # how much of the earlier moves' weight each move keeps in a CpuBudget


def search_clock() -> float:
    """This thread's CPU time. The main thread hands its searches to another, so there it is the process's."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    return time.process_time() if on_main_thread else time.thread_time()


class CpuBudget:
    """A budget in CPU time, which a busy machine does not shrink. It allows nodes by the last moves' speed.

    Reading a CPU clock during the search would not do: on Windows it moves in steps of 16 ms.
    """

    def __init__(self) -> None:
        self._nodes = 0.0
        self._seconds = 0.0

    def charge(self, seconds: float) -> None:
        """Count a move's work outside the search, so that later searches leave time for it."""
        self._seconds += seconds

    def choose(self, ai: "TetrisAI", seen: Snapshot, seconds: float) -> Choice:
        started = search_clock()
        if self._seconds and self._nodes:
            allowed = max(1, round(seconds * self._nodes / self._seconds))
            choice = ai.choose(seen, nodes=allowed)
        else:
            allowed = 0
            choice = ai.choose(seen, seconds=seconds)
        cut_off = choice.depth < min(ai.depth, len(seen.queue))  # a deeper search used up all that it had
        self._nodes = _MEMORY * self._nodes + choice.nodes + (allowed if cut_off else 0)
        self._seconds = _MEMORY * self._seconds + search_clock() - started
        return choice


class SearchAgent(Agent):
    def __init__(self, config: AgentConfig, threads: int = 1) -> None:
        super().__init__(config)
        self._threads = threads
        self._compiled = uses_kernels(config)
        self._ai: TetrisAI | None = None
        self._kernel_game: KernelGame | None = None
        self._model: BoardData | None = None  # the game that was begun, unless the kernels hold it
        self._batch = 1
        self.cpu_budget = CpuBudget()

    def think(self, request: Request[Answer]) -> Iterator[Answer]:
        return request.answer(self)

    def configure(self, config: AgentConfig) -> None:
        if config is self.config:
            return
        same_kind = bool(config.strategy.code) == bool(self.config.strategy.code)
        super().configure(config)
        if uses_kernels(config) != self._compiled or not same_kind:
            self._compiled = uses_kernels(config)
            self._ai = None
        elif self._ai:
            self._ai.strategy = config.strategy
            self._ai.depth = config.depth
            self._ai.beam = config.beam
            self._ai.straight_only = config.straight_only

    def cancel(self) -> None:
        super().cancel()
        if ai := self._ai:
            ai.cancel()
        if self._kernel_game:
            self._kernel_game.stop()

    def resume(self) -> None:
        super().resume()
        if ai := self._ai:
            ai.resume()
        if self._kernel_game:
            self._kernel_game.resume()

    @property
    def ai(self) -> "TetrisAI":
        if self._ai is None:
            # Not imported at the top: a mistake in a student's tetris_ai.py must not keep the window shut.
            from tetris_ai import TetrisAI

            self._ai = TetrisAI(
                BoardData(),
                self.config.strategy,
                self.config.depth,
                straight_only=self.config.straight_only,
                beam=self.config.beam,
                threads=self._threads,
                compiled=self._compiled,
            )
            if self.cancelled:
                self._ai.cancel()
        return self._ai

    def ai_at(self, depth: int) -> "TetrisAI":
        twin = copy.copy(self.ai)  # it shares the search's buffers, and is cancelled with it
        twin.depth = depth
        return twin

    def decisions(self, seen: Snapshot, timed: bool) -> Iterator[Decision]:
        if timed or self.config.node_budget:
            seconds = self.config.budget_ms / 1000 if timed else None
            yield from self.ai.deepen(seen, seconds=seconds, nodes=self.config.node_budget)
        else:
            yield self.ai.decide(seen)

    def choose(self, seen: Snapshot, timed: bool) -> Choice:
        """Rank the moves without explaining them."""
        seconds = self.config.budget_ms / 1000
        if timed and self.config.budget_is_cpu:
            return self.cpu_budget.choose(self.ai, seen, seconds)
        return self.ai.choose(seen, seconds=seconds if timed else None, nodes=self.config.node_budget)

    def cpu_seconds(self) -> float:
        """A clock that runs while it thinks. Read it before and after, on the thread that asks."""
        return search_clock()

    @property
    def plays_in_kernels(self) -> bool:
        """Whether whole games can run in the kernels, with no Python between two moves."""
        return self._compiled and not (self.config.node_budget or self.config.strategy.code)

    def _kernel_game_for(self, rules: Rules) -> "KernelGame":
        kind = kernels_for(rules, "host.kernel_game").KernelGame
        if self._kernel_game is None or not isinstance(self._kernel_game, kind):
            self._kernel_game = kind()
            if self.cancelled:
                self._kernel_game.stop()
        return self._kernel_game

    def begin(self, model: BoardData) -> None:
        self._batch = 1
        if self.plays_in_kernels:
            self._model = None
            self._kernel_game_for(model.rules).begin(model, self.config.search_settings)
        else:
            self._model = model.copy()

    def play_more(self, most: int = _BATCH_PIECES) -> list[Step]:
        started = time.perf_counter()
        if self._model:
            steps = last = self.play_one(self._model)
            is_batched = self.config.strategy.code  # a player's move can take far less than asking for it
            while (
                is_batched and last and len(steps) < most and time.perf_counter() - started < _BATCH_SECONDS
            ):
                last = self.play_one(self._model)
                steps = steps + last
            return steps
        assert self._kernel_game
        steps = self._kernel_game.play_more(min(self._batch, most))
        quick = time.perf_counter() - started < _BATCH_SECONDS
        self._batch = min(2 * self._batch, _BATCH_PIECES) if quick else max(1, self._batch // 2)
        return steps

    def play_on(self, model: BoardData, pieces: int) -> Iterator[None]:
        last = model.pieces + pieces
        self.begin(model)
        while model.pieces < last and (steps := self.play_more(last - model.pieces)):
            for step in steps:
                model.place(*step, verify=False)
            yield

    def play_one(self, model: BoardData) -> list[Step]:
        """Make the best move in the model, and return it; or nothing, if there is none."""
        if model.ending:
            return []
        if self.config.strategy.code:  # to explain its move would take far longer than to make it
            step = self.choose(model.snapshot(), timed=False).best
        else:
            *_, decision = self.decisions(model.snapshot(), timed=False)
            step = decision.best.step if decision.best else None
        if not step:
            return []
        model.place(*step, verify=False)
        return [step]
