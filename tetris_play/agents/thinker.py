"""Any player at work in this process: the kernels, a search on a budget, or someone else's bot."""

import time
from collections.abc import Iterator

from tetris_ai import TetrisAI
from tetris_core.decision import Decision
from tetris_core.errors import SearchCancelledError
from tetris_core.game.events import Ending, Lock
from tetris_core.game.movement import Step
from tetris_core.game.outcomes import COLUMN, Outcomes, blank_outcomes
from tetris_core.game.randomizer import game_seed
from tetris_core.game.snapshot import Snapshot
from tetris_kernels.host.kernel_game import KernelGame
from tetris_lab.measure.spec import Task
from tetris_model import BoardData
from tetris_play.agents.config import AgentConfig
from tetris_play.tbp.host import HostedBot

_BATCH_SECONDS, _BATCH_PIECES = 0.01, 400


class Thinker:
    """For one thread, but for `cancel`, `close` and `pieces`."""

    def __init__(self, threads: int = 1) -> None:
        self._ai, self._runner = TetrisAI(BoardData(), threads=threads), KernelGame()
        self._bot: HostedBot | None = None
        self._game: tuple[AgentConfig, BoardData] | None = None  # one that is not played in the kernels
        self._batch = 1
        self._slow_pieces = 0

    @property
    def pieces(self) -> int:
        return self._runner.pieces + self._slow_pieces

    def cancel(self) -> None:
        self._ai.cancel()
        self._runner.stop()

    def resume(self) -> None:
        self._ai.resume()
        self._runner.stopped = False

    def close(self) -> None:
        self.cancel()
        if self._bot:
            self._bot.close()

    def ai_for(self, player: AgentConfig) -> TetrisAI:
        ai = self._ai
        ai.strategy, ai.depth, ai.beam, ai.straight_only = (
            player.strategy,
            player.depth,
            player.beam,
            player.straight_only,
        )
        return ai

    def think(self, player: AgentConfig, seen: Snapshot, timed: bool = True) -> Iterator[Decision]:
        """The best so far, again and again; the last is final."""
        if self._bot and (self._bot.command != player.bot or self._bot.closed):
            self._bot.close()
            self._bot = None
        if player.bot:
            self._bot = self._bot or HostedBot(player.bot)
            if decision := self._bot.decide(seen, lambda: self._runner.stopped):
                yield decision
                return
        ai = self.ai_for(player)
        if timed or player.node_budget:
            yield from ai.deepen(
                seen, seconds=player.budget_ms / 1000 if timed else None, nodes=player.node_budget
            )
        else:
            yield ai.decide(seen)

    def begin(self, player: AgentConfig, model: BoardData) -> None:
        self._batch = 1
        self._game = (player, model.copy()) if player.bot or player.node_budget else None
        if not self._game:
            self._runner.begin(model, player.search_settings)

    def play_more(self, most: int = _BATCH_PIECES) -> list[Step]:
        """The next moves of the game that was begun: about a hundredth of a second's worth."""
        if self._game:
            return self._play_one(*self._game)
        started = time.perf_counter()
        steps = self._runner.play_more(min(self._batch, most))
        quick = time.perf_counter() - started < _BATCH_SECONDS
        self._batch = min(2 * self._batch, _BATCH_PIECES) if quick else max(1, self._batch // 2)
        return steps

    def play_on(self, player: AgentConfig, model: BoardData, pieces: int) -> Iterator[None]:
        """Play in the model itself, and yield now and then."""
        last = model.pieces + pieces
        self.begin(player, model)
        while model.pieces < last and (steps := self.play_more(last - model.pieces)):
            for step in steps:
                model.place(*step, verify=False)
            yield

    def play_task(self, task: Task) -> Outcomes:
        match = task.match
        if not match.player.bot and not match.player.node_budget:
            return task.play_in(self._runner)
        results = blank_outcomes(task.games)
        for number, result in enumerate(results):
            if self._runner.stopped:
                return results[:number]
            model = BoardData(match.rules, game_seed(match.seed, task.first + number))
            locks: list[Lock] = []
            model.on_lock.append(locks.append)
            try:
                while model.pieces < match.piece_limit and self._play_one(match.player, model):
                    clear = locks.pop().clear
                    result[COLUMN.singles + clear.lines - 1] += clear.lines > 0
                    result[COLUMN.spin_clears] += bool(clear.lines and clear.spin)
                    self._slow_pieces += 1
            except SearchCancelledError:
                pass
            result[: COLUMN.singles] = model.lines, model.pieces, model.score, model.attack
            resigned = not model.ending and model.pieces < match.piece_limit and not self._runner.stopped
            result[COLUMN.died] = resigned or model.ending not in ("", Ending.FINISHED)
            timed_out = 0 < match.rules.goal.piece_limit == model.pieces and not model.ending
            result[COLUMN.finished] = model.ending == Ending.FINISHED or timed_out
        return results

    def _play_one(self, player: AgentConfig, model: BoardData) -> list[Step]:
        if model.ending:
            return []
        *_, decision = self.think(player, model.snapshot(), timed=False)
        if not decision.best:
            return []
        model.place(decision.best, verify=False)
        return [decision.best.step]
