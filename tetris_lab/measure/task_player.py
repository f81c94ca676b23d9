"""Plays a task's games: in the kernels where it can, and otherwise move by move."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from tetris_core.errors import PluginError, SearchCancelledError
from tetris_core.game.events import Ending, Lock
from tetris_core.game.outcomes import COLUMN, Outcomes, blank_outcomes
from tetris_core.game.prng import game_seed
from tetris_core.rules import Rules
from tetris_core.text.seeds import decimal_seed
from tetris_core.translation import tr
from tetris_kernels.specialization import kernels_for
from tetris_lab.measure.player_process import PlayerProcess, needs_process
from tetris_lab.measure.spec import Task
from tetris_model import BoardData
from tetris_play.agents.config import AgentConfig
from tetris_play.agents.factory import make_local_agent
from tetris_play.agents.search import SearchAgent

Processes = dict[str, PlayerProcess]


@contextmanager
def naming_the_move(model: BoardData, seed: int) -> Iterator[None]:
    """Add to an error of the user's code what is needed to meet it again."""
    try:
        yield
    except PluginError as error:
        message = tr(
            "{error}, at piece {piece:,} of the game with --seed {seed}",
            error=error,
            piece=model.pieces + 1,
            seed=decimal_seed(seed, model.rules.source),
        )
        raise type(error)(message) from None


class TaskPlayer:
    """Plays the tasks of one thread. Any thread may use `pieces`, `cancel` and `close`."""

    def __init__(self, processes: Processes | None = None, in_own_process: bool = False) -> None:
        self.processes = {} if processes is None else processes  # they outlast `close`
        self._in_own_process = in_own_process
        self._kernel_games: dict[Rules, Any] = {}
        self._agents: dict[str, SearchAgent] = {}
        self._slow_pieces = 0
        self.cancelled = False

    @property
    def pieces(self) -> int:
        return sum(game.pieces for game in list(self._kernel_games.values())) + self._slow_pieces

    def cancel(self) -> None:
        self.cancelled = True
        for game in list(self._kernel_games.values()):
            game.stop()
        for agent in list(self._agents.values()):
            agent.cancel()

    def close(self) -> None:
        self.cancel()
        for agent in list(self._agents.values()):
            agent.close()

    def kernel_game_for(self, rules: Rules) -> Any:
        """Return this thread's `KernelGame` for the rules."""
        if rules not in self._kernel_games:
            self._kernel_games[rules] = kernels_for(rules, "host.kernel_game").KernelGame()
        if self.cancelled:
            self._kernel_games[rules].stop()
        return self._kernel_games[rules]

    def agent_for(self, config: AgentConfig, name: str = "") -> SearchAgent:
        """The same one for the same name, so that its buffers or its bot last from task to task."""
        self._agents[name] = make_local_agent(config, previous=self._agents.get(name))
        if self.cancelled:
            self._agents[name].cancel()
        return self._agents[name]

    def count_pieces(self, pieces: int) -> None:
        self._slow_pieces += pieces

    def run_in_process(self, work: Any, config: AgentConfig, rules: Rules, name: str = "") -> Any:
        """Do the work in the player's own process, which is the same one for the same name and code."""
        if self.cancelled:
            raise SearchCancelledError(tr("the search was cancelled"))
        process = self.processes.get(name)
        if process is None or process.ended or process.plays != (config.strategy.code, rules):
            if process:
                process.close()
            process = self.processes[name] = PlayerProcess(config, rules, name or config.bare_name)
        return process.run(work, lambda: self.cancelled, self.count_pieces)

    def play_task(self, task: Task) -> Outcomes:
        if not self._in_own_process and needs_process(task.spec.player):
            return self._play_in_process(task)
        agent = self.agent_for(task.spec.player)
        if agent.plays_in_kernels:
            return task.play_in(self.kernel_game_for(task.spec.rules))
        return self._play_move_by_move(agent, task)

    def _play_in_process(self, task: Task) -> Outcomes:
        """Send one game at a time, so that a player that hangs takes no finished game with it."""
        games = [task._replace(first=task.first + number, games=1) for number in range(task.games)]
        played = [blank_outcomes(0)]
        with suppress(SearchCancelledError):
            for game in games or [task]:  # a task of no games starts the process
                played.append(self.run_in_process(game, task.spec.player, task.spec.rules))
        return np.concatenate(played)

    def _play_move_by_move(self, agent: SearchAgent, task: Task) -> Outcomes:
        spec = task.spec
        results = blank_outcomes(task.games)
        for number, result in enumerate(results):
            if self.cancelled:
                return results[:number]
            seed = game_seed(spec.seed, task.first + number)
            model = BoardData(spec.rules, seed)
            locks: list[Lock] = []
            model.on_lock.append(locks.append)
            with suppress(SearchCancelledError), naming_the_move(model, seed):
                while model.pieces < spec.piece_limit and agent.play_one(model):
                    clear = locks.pop().clear
                    result[COLUMN.singles + clear.lines - 1] += clear.lines > 0
                    result[COLUMN.spin_clears] += bool(clear.lines and clear.spin)
                    self.count_pieces(1)
            result[: COLUMN.singles] = model.lines, model.pieces, model.score, model.attack
            resigned = not model.ending and model.pieces < spec.piece_limit and not self.cancelled
            result[COLUMN.died] = resigned or model.ending not in ("", Ending.FINISHED)
            timed_out = 0 < spec.rules.game_mode.piece_limit == model.pieces and not model.ending
            result[COLUMN.finished] = model.ending == Ending.FINISHED or timed_out
        return results
