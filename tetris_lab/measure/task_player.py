"""Plays a task's games: in the kernels where it can, and otherwise move by move."""

from typing import Any

from tetris_core.errors import SearchCancelledError
from tetris_core.game.events import Ending, Lock
from tetris_core.game.outcomes import COLUMN, Outcomes, blank_outcomes
from tetris_core.game.prng import game_seed
from tetris_core.rules import Rules
from tetris_kernels.specialization import kernels_for
from tetris_lab.measure.spec import Task
from tetris_model import BoardData
from tetris_play.agents.config import AgentConfig
from tetris_play.agents.factory import make_local_agent
from tetris_play.agents.search import SearchAgent


class TaskPlayer:
    """Plays the tasks of one thread. Any thread may use `pieces`, `cancel` and `close`."""

    def __init__(self) -> None:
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

    def play_task(self, task: Task) -> Outcomes:
        agent = self.agent_for(task.spec.player)
        if agent.plays_in_kernels:
            return task.play_in(self.kernel_game_for(task.spec.rules))
        return self._play_move_by_move(agent, task)

    def _play_move_by_move(self, agent: SearchAgent, task: Task) -> Outcomes:
        spec = task.spec
        results = blank_outcomes(task.games)
        for number, result in enumerate(results):
            if self.cancelled:
                return results[:number]
            model = BoardData(spec.rules, game_seed(spec.seed, task.first + number))
            locks: list[Lock] = []
            model.on_lock.append(locks.append)
            try:
                while model.pieces < spec.piece_limit and agent.play_one(model):
                    clear = locks.pop().clear
                    result[COLUMN.singles + clear.lines - 1] += clear.lines > 0
                    result[COLUMN.spin_clears] += bool(clear.lines and clear.spin)
                    self.count_pieces(1)
            except SearchCancelledError:
                pass
            result[: COLUMN.singles] = model.lines, model.pieces, model.score, model.attack
            resigned = not model.ending and model.pieces < spec.piece_limit and not self.cancelled
            result[COLUMN.died] = resigned or model.ending not in ("", Ending.FINISHED)
            timed_out = 0 < spec.rules.game_mode.piece_limit == model.pieces and not model.ending
            result[COLUMN.finished] = model.ending == Ending.FINISHED or timed_out
        return results
