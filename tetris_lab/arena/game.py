"""One game of the arena: the unit of work for a thread or a cluster."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from tetris_core.errors import SearchCancelledError
from tetris_core.game.movement import Step
from tetris_core.game.prng import game_seed
from tetris_lab.arena.players import Player
from tetris_lab.replay.record import MAX_MOVES, Recorder, match_replay
from tetris_lab.replay.writing import replay_text
from tetris_model import BoardData
from tetris_play import versus_round
from tetris_play.agents.search import SearchAgent
from tetris_play.tbp.host import BotError

if TYPE_CHECKING:  # it loads numba, and a command checks its flags before it waits for that
    from tetris_lab.measure.task_player import TaskPlayer


class Fixture(NamedTuple):
    number: int  # in the whole run
    seats: tuple[int, int]  # who sits where, by their places in the list of players
    deal: int  # which of the run's seeds


class SeatResult(NamedTuple):
    pieces: int
    attack: int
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


class _Seat:
    def __init__(self, player: Player, agent: SearchAgent, board: BoardData) -> None:
        self.player = player
        self.board = board
        self._agent = agent
        self._cpu_seconds = 0.0
        self._failure = ""
        if not player.config.bot:  # a first search sets up its buffers, which is no part of a move
            agent.ai.choose(board.snapshot(), nodes=1)

    def choose(self) -> Step | None:
        before = self._agent.cpu_seconds()
        try:
            step = self.player.choose(self._agent, self.board.snapshot())
        except BotError as error:
            self._failure = str(error)
            return None
        self._cpu_seconds += self._agent.cpu_seconds() - before
        return step

    @property
    def next_lock_ms(self) -> int:
        assert self.player.level
        return round(1000 * (self.board.pieces + 1) / self.player.level.pace)

    def result(self) -> SeatResult:
        return SeatResult(self.board.pieces, self.board.attack, self._cpu_seconds, self._failure)


@dataclass(frozen=True)
class ArenaGame:
    fixture: Fixture
    players: tuple[Player, Player]  # by seat
    seed: int  # the run's
    piece_limit: int
    recorded: bool

    def run(self, worker: "TaskPlayer") -> ArenaResult | None:
        """None if it was cancelled."""
        try:
            return self._play(worker)
        except SearchCancelledError:
            return None

    def _play(self, worker: "TaskPlayer") -> ArenaResult | None:
        boards = versus_round.new_round(game_seed(self.seed, self.fixture.deal))
        recorders = [Recorder(board, MAX_MOVES) for board in boards] if self.recorded else []
        seats = [
            _Seat(player, worker.agent_for(player.config, player.name), board)
            for player, board in zip(self.players, boards, strict=True)
        ]
        paces = {player.level.pace for player in self.players if player.level}
        play = _at_their_own_pace if len(paces) == 2 else _in_turns
        for placed in play(seats, boards):
            worker.count_pieces(placed)
            if worker.cancelled:
                return None
            pieces = [board.pieces for board in boards]
            if min(pieces) >= self.piece_limit or (self.recorded and max(pieces) >= MAX_MOVES):
                break
        names = [player.name for player in self.players]
        return ArenaResult(
            self.fixture,
            versus_round.winner(boards),
            not versus_round.is_over(boards),
            tuple(seat.result() for seat in seats),
            replay_text(match_replay(recorders, names)) if recorders else "",
        )


def _in_turns(seats: Sequence[_Seat], boards: versus_round.Boards) -> Iterator[int]:
    """Yields the number of pieces placed, after each turn."""
    while not versus_round.is_over(boards):
        versus_round.play_turn(boards, [seat.choose() for seat in seats])
        yield len(seats)


def _at_their_own_pace(seats: Sequence[_Seat], boards: versus_round.Boards) -> Iterator[int]:
    """On a simulated clock, so that garbage waits as long as it does in the window."""
    while not versus_round.is_over(boards):
        now = min(seat.next_lock_ms for seat in seats)
        for board in boards:
            board.advance(now - board.time_ms, gravity=False)
        due = [number for number, seat in enumerate(seats) if seat.next_lock_ms == now]
        if len(due) == len(seats):
            versus_round.play_turn(boards, [seat.choose() for seat in seats])
        else:
            (mover,) = due
            boards[1 - mover].receive_garbage(versus_round.place(boards[mover], seats[mover].choose()))
        yield len(due)
