"""The arena's players, and one game between two of them: the unit of work for a thread or a cluster."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from tetris_core.errors import SearchCancelledError
from tetris_core.game.movement import Step
from tetris_core.game.prng import game_seed
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules import Rules
from tetris_lab.measure.player_process import needs_process
from tetris_lab.measure.task_player import TaskPlayer, naming_the_move
from tetris_lab.replay.record import MAX_MOVES, Recorder, match_replay
from tetris_lab.replay.writing import replay_text
from tetris_model import BoardData
from tetris_play.agents.config import AgentConfig
from tetris_play.agents.search import SearchAgent
from tetris_play.contestants import Level
from tetris_play.controllers.controller import Controller
from tetris_play.session import Seat
from tetris_play.tbp.host import BotError
from tetris_play.versus_round import VERSUS_RULES, Round

MARGIN_PACE = 2.5  # pieces a second, where the rules need a clock: that of a strong league player


@dataclass(frozen=True)
class Player:
    name: str
    config: AgentConfig
    timed: bool = False  # whether the configuration's `budget_ms` limits a strategy's search
    level: Level | None = None

    @property
    def repeatable(self) -> bool:
        """Whether it always makes the same move in the same position."""
        return not (self.timed or self.config.bot)

    @property
    def pace(self) -> float | None:
        return self.level.pace if self.level else None

    @property
    def think_ms(self) -> int | None:
        if self.config.bot:
            return self.config.think_ms
        return self.config.budget_ms if self.timed else None

    def choose(self, agent: SearchAgent, seen: Snapshot) -> Step | None:
        if self.level and self.level.slip_percent:
            *_, decision = agent.decisions(seen, timed=False)
            move = self.level.choose(decision)
            return move.step if move else None
        return agent.choose(seen, self.timed).best

    def settings(self) -> dict[str, Any]:
        """The values that a report must give for its run to be repeated."""
        config = self.config
        return {
            "name": self.name,
            "depth": config.depth if config.has_depth else None,
            "think_ms": self.think_ms,
            "node_budget": config.node_budget,
            "pace": self.pace,
        }


class Fixture(NamedTuple):
    number: int  # in the whole run
    seats: tuple[int, int]  # who sits where, by their indices in the list of players
    deal: int  # which of the run's seeds


class SeatResult(NamedTuple):
    pieces: int
    attack: int
    score: int
    cpu_seconds: float
    failure: str  # why its bot forfeited the game, if it did


class ArenaResult(NamedTuple):
    fixture: Fixture
    winner: int | None  # a seat
    capped: bool
    seats: tuple[SeatResult, ...]
    replay: str  # its text, if that was asked for

    def points_of(self, player: int) -> float:
        if self.winner is None:
            return 0.5
        return float(self.fixture.seats[self.winner] == player)


class _Turn(NamedTuple):
    player: Player
    seen: Snapshot

    def run(self, worker: TaskPlayer) -> tuple[Step | None, float]:
        """Return the player's move, and the CPU seconds that it took."""
        agent = worker.agent_for(self.player.config, self.player.name)
        before = agent.cpu_seconds()
        return self.player.choose(agent, self.seen), agent.cpu_seconds() - before


class _ArenaController(Controller):
    """Places a piece at once whenever one is due: at every turn, or at a pace on a simulated clock."""

    def __init__(self, player: Player, worker: TaskPlayer, pace: float | None, seed: int) -> None:
        self._player = player
        self._worker = worker
        self._seed = seed
        self._in_process = needs_process(player.config)
        self._pace = pace
        self._cpu_seconds = 0.0
        self._failure = ""

    def reset(self) -> None:
        if self.steering and self._player.config.has_depth and not self._in_process:
            agent = self._worker.agent_for(self._player.config, self._player.name)
            agent.ai.choose(self.model.snapshot(), nodes=1)  # sets up buffers, which no move pays for

    @property
    def wait_ms(self) -> float:
        """The time until its next piece is due."""
        return round(1000 * (self.model.pieces + 1) / self._pace) - self.model.time_ms if self._pace else 0

    def advance(self, ms: float) -> None:
        if self._pace:
            self.model.advance(ms, gravity=False)
        if self.wait_ms or self.model.ending:
            return
        step = None
        try:
            with naming_the_move(self.model, self._seed):
                step, seconds = self._take_turn()
            self._cpu_seconds += seconds
        except BotError as error:
            self._failure = str(error)
        if step:
            self.model.place(*step, verify=False)
        else:
            self.model.resign()

    def _take_turn(self) -> Any:
        player = self._player
        turn = _Turn(player, self.model.snapshot())
        if self._in_process:
            return self._worker.run_in_process(turn, player.config, self.model.rules, player.name)
        return turn.run(self._worker)

    def result(self) -> SeatResult:
        model = self.model
        return SeatResult(model.pieces, model.attack, model.score, self._cpu_seconds, self._failure)


class ScoreRound(Round):
    """A game as NES tournaments play it. Each seat plays the same pieces to its own end."""

    @property
    def over(self) -> bool:
        return all(board.ending for board in self.boards)

    @property
    def winner(self) -> int | None:
        """The seat with the higher score. None if they are level."""
        first, second = (board.score for board in self.boards)
        return None if first == second else int(second > first)


@dataclass(frozen=True)
class ArenaGame:
    fixture: Fixture
    players: tuple[Player, Player]  # by seat
    seed: int  # the run's
    piece_limit: int
    recorded: bool
    rules: Rules = VERSUS_RULES

    def run(self, worker: TaskPlayer) -> ArenaResult | None:
        """Play the game. None if it was cancelled."""
        with suppress(SearchCancelledError):
            return self._play(worker)
        return None

    def _play(self, worker: TaskPlayer) -> ArenaResult | None:
        # Two levels keep their own paces, so that garbage waits as long as it does in the window.
        paced = len({player.level.pace for player in self.players if player.level}) == 2
        seed = game_seed(self.seed, self.fixture.deal)
        shared_pace = MARGIN_PACE if self.rules.has_margin_time else None
        controllers = [
            _ArenaController(each, worker, each.pace if paced else shared_pace, seed) for each in self.players
        ]
        kind = ScoreRound if self.rules.is_for_score else Round
        versus = kind(*(Seat(BoardData(self.rules, seed), each) for each in controllers))
        versus.on_lock.append(lambda seat, lock: worker.count_pieces(1))
        recorders = [Recorder(board, MAX_MOVES) for board in versus.boards] if self.recorded else []
        while not versus.over:
            pieces = [board.pieces for board in versus.boards if not board.ending]
            if min(pieces) >= self.piece_limit or (self.recorded and max(pieces) >= MAX_MOVES):
                break
            versus.advance(min([each.wait_ms for each in controllers]))
            if worker.cancelled:
                return None
        names = [player.name for player in self.players]
        return ArenaResult(
            self.fixture,
            versus.winner,
            not versus.over,
            tuple(each.result() for each in controllers),
            replay_text(match_replay(recorders, names)) if recorders else "",
        )
