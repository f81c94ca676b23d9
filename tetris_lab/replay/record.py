"""A game as its first moment and its moves, with a kept state now and then so that seeking is quick."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tetris_core.game.events import Lock
from tetris_core.game.movement import Placement, Step
from tetris_core.game.pieces import MAX_QUEUE, Piece
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.state import GameState
from tetris_model import BoardData

MAX_MOVES = 1_000_000
KEYFRAME_EVERY = 128


class Move(NamedTuple):
    frame: int  # the piece's number in its game, unless a typed file says otherwise
    placement: Placement
    hold: bool
    lines: int
    drop_points: int
    garbage: tuple[int, ...]  # the hole of each row that rose afterwards
    time_ms: int

    @property
    def step(self) -> Step:
        return Step(self.placement, self.hold)


def apply_move(model: BoardData, move: Move, verify: bool = False) -> Lock:
    """Play a recorded move, with the points and the time that it had."""
    locks: list[Lock] = []
    model.on_lock.append(locks.append)
    try:
        model.place(move.placement, move.hold, verify=verify, drop_points=move.drop_points)
    finally:
        model.on_lock.pop()
    model.time_ms = move.time_ms
    return locks[0]


@dataclass
class Replay:
    start: GameState
    moves: list[Move] = field(default_factory=list)
    player: str = ""
    comments: list[str] = field(default_factory=list)
    ending: str = ""  # why the game ended; empty if it was left unfinished
    fixed_queue: tuple[Piece, ...] | None = None  # every piece of a game whose seed is not known
    warnings: list[str] = field(default_factory=list, compare=False)  # from reading its file
    _keyframes: list[GameState] = field(default_factory=list, compare=False, repr=False)

    def __post_init__(self) -> None:
        self._keyframes = self._keyframes or [self.start]

    def game_at(self, played: int) -> BoardData:
        """A new, independent game at the moment when `played` moves had been made."""
        if not 0 <= played <= len(self.moves):
            raise IndexError(f"the replay has {len(self.moves)} moves, not {played}")
        first = min(played // KEYFRAME_EVERY, len(self._keyframes) - 1) * KEYFRAME_EVERY
        model = BoardData.from_state(self._keyframes[first // KEYFRAME_EVERY])
        for index in range(first, played):
            self.feed(model, index)
            apply_move(model, self.moves[index])
            self.reached(model, index + 1)
        self._deal(model, played, MAX_QUEUE)
        return model

    def walk(self) -> Iterator[tuple[BoardData, Move]]:
        """Each move, with the game just before it. The game is one object, which moves on."""
        model = BoardData.from_state(self.start)
        for index, move in enumerate(self.moves):
            self.feed(model, index)
            yield model, move
            apply_move(model, move)

    def seen(self, model: BoardData, played: int) -> Snapshot:
        """What the player knew. Past the last row of a typed file nothing is known, so nothing is shown."""
        seen = model.snapshot()
        if self.fixed_queue is None:
            return seen
        return seen.with_previews(seen.previews[: max(0, len(self.fixed_queue) - played - 1)])

    def feed(self, model: BoardData, played: int) -> None:
        """Deal typed pieces a stretch at a time, so that no kept state holds them all."""
        if played % KEYFRAME_EVERY == 0:
            self._deal(model, played, 2 * KEYFRAME_EVERY)

    def _deal(self, model: BoardData, played: int, count: int) -> None:
        if self.fixed_queue:
            state = model.state
            pieces = self.fixed_queue[played : played + count]
            if len(pieces) > len(state.queue):
                model.restore(replace(state, queue=pieces))

    def reached(self, model: BoardData, played: int) -> None:
        if played == len(self._keyframes) * KEYFRAME_EVERY:
            self._keyframes.append(model.state.copy(active=None))

    def copy(self) -> "Replay":
        return replace(self, moves=self.moves.copy(), _keyframes=self._keyframes.copy())

    def take_back(self) -> Move:
        move = self.moves.pop()
        self.ending = ""
        del self._keyframes[len(self.moves) // KEYFRAME_EVERY + 1 :]
        return move

    def keep_latest(self, moves: int) -> None:
        """Forget the oldest moves, a whole stretch at a time."""
        while len(self.moves) >= moves + KEYFRAME_EVERY and len(self._keyframes) > 1:
            del self.moves[:KEYFRAME_EVERY], self._keyframes[0]
            self.start = self._keyframes[0]


class Recorder:
    """Writes a game into a replay as it is played, and can take moves back and play them again."""

    def __init__(
        self, model: BoardData, limit: int = MAX_MOVES - KEYFRAME_EVERY, earlier: Replay | None = None
    ) -> None:
        self._model = model
        self._limit = limit
        self._replay = earlier or self._from_here()
        self._undone: list[Move] = []
        model.on_lock.append(self._record)

    def replay(self, player: str = "") -> Replay:
        """The game so far."""
        replay = self._replay.copy()
        replay.player = player
        replay.ending = self._model.ending
        return replay

    def undo(self) -> bool:
        """Back to where the last piece spawned, or to before a hold. Says whether there was anything."""
        replay = self._replay
        if not self._model.hold_spent:
            if not replay.moves:
                return False
            self._undone.append(replay.take_back())
        self._restore()
        return True

    def redo(self) -> bool:
        if not self._undone:
            return False
        self._replay.moves.append(self._undone.pop())
        self._restore()
        return True

    def _restore(self) -> None:
        state = self._replay.game_at(len(self._replay.moves)).state
        self._model.restore(replace(state, time_ms=self._model.time_ms))

    def _from_here(self) -> Replay:
        state = self._model.state
        return Replay(state.copy(active=None, time_ms=round(state.time_ms)))

    def _record(self, lock: Lock) -> None:
        model = self._model
        replay = self._replay
        self._undone.clear()
        if model.pieces != replay.start.pieces + len(replay.moves) + 1:  # the game was reset or restored
            self._replay = self._from_here()
            return
        lines = len(lock.rows)
        time_ms = round(lock.time_ms)
        replay.moves.append(
            Move(model.pieces, lock.placement, lock.held, lines, lock.drop_points, lock.garbage, time_ms)
        )
        replay.reached(model, len(replay.moves))
        replay.keep_latest(self._limit)
