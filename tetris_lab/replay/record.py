"""A game as its first moment and its moves, with a kept state now and then so that seeking is quick."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tetris_core.errors import InputError, warn
from tetris_core.game import bitboard
from tetris_core.game.events import Attack, Ending, Lock
from tetris_core.game.finesse import FinesseTally
from tetris_core.game.movement import Placement, Presses, Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.state import GameState
from tetris_core.game.well import Well
from tetris_core.rules.pieces import GARBAGE, MAX_QUEUE, ROWS, Piece
from tetris_core.translation import join_phrases, tr, tr_count, translatable
from tetris_model import BoardData

MAX_MOVES = 1_000_000
KEYFRAME_EVERY = 128
_GAPS_NAMED = 10


class MoveLimit(NamedTuple):
    """How long a replay may be for one use, so that a longer one is refused before any move is checked."""

    moves: int = MAX_MOVES
    refusal: str = translatable("{origin} is longer than the limit of {limit:,} moves")

    def check(self, moves: int, origin: str) -> None:
        if moves > self.moves:
            raise InputError(tr(self.refusal, origin=origin, limit=self.moves))


class Gap(NamedTuple):
    """Pieces that a captured game does not show, and where the game stands after them."""

    preview: Piece | None  # what the move before them saw
    pieces: int
    lines: int
    score: int
    stack: int


class RecordedMove(NamedTuple):
    frame: int  # the piece's number in its game, unless a typed file says otherwise
    placement: Placement
    hold: bool
    lines: int
    drop_points: int
    garbage: tuple[int, ...]  # the hole of each row that rose afterwards
    time_ms: int
    received: tuple[Attack, ...] = ()  # since the move before
    presses: Presses | None = None  # all that a person pressed for it, if that is known
    gap: Gap | None = None  # between it and the next move

    @property
    def step(self) -> Step:
        return Step(self.placement, self.hold)

    @property
    def late_rows(self) -> int:
        """The rows that came too late to rise with this piece, and so too late to react to."""
        return sum(len(attack.holes) for attack in self.received if attack.due_ms > self.time_ms)


class RoundSummary(NamedTuple):
    """A round of a match from another game, as a list of its rounds shows it."""

    players: tuple[str, ...] = ()  # by seat
    winner: str = ""
    length_ms: int = 0

    def text(self, number: int) -> str:
        minutes, seconds = divmod(self.length_ms // 1000, 60)
        parts = (
            tr("Round {number}", number=number),
            f"{minutes}:{seconds:02}" if self.length_ms else "",
            tr("won by {player}", player=self.winner) if self.winner else "",
        )
        return " · ".join(filter(None, parts))


def grey_well(stack: int, width: int) -> Well:
    """Return the well of a stack whose pieces are not known."""
    columns = bitboard.columns(stack, width)
    return Well(bytes(GARBAGE * ((column >> y) & 1) for y in range(ROWS) for column in columns))


def apply_move(model: BoardData, move: RecordedMove, verify: bool = False) -> Lock:
    """Play a recorded move, with the garbage, the points and the time that it had."""
    model.allow_escape()  # a game that has another move did not end at a blocked spawn
    for attack in move.received:
        model.receive_attack(attack)
    model.state.time_ms = move.time_ms
    locks: list[Lock] = []
    model.on_lock.append(locks.append)
    try:
        model.place(move.placement, move.hold, verify=verify, drop_points=move.drop_points)
    finally:
        model.on_lock.pop()
    if gap := move.gap:
        state = replace(model.state, well=grey_well(gap.stack, model.width), lines=gap.lines, score=gap.score)
        model.restore(replace(state, active=None, ending=Ending.NONE))
    return locks[0]


@dataclass
class Replay:
    start: GameState
    moves: list[RecordedMove] = field(default_factory=list)
    player: str = ""
    comments: list[str] = field(default_factory=list)
    ending: str = ""  # why the game ended; empty if it was left unfinished
    fixed_queue: tuple[Piece, ...] | None = None  # every piece of a game whose seed is not known
    opponent: "Replay | None" = None  # the other board of a versus round
    warnings: list[str] = field(default_factory=list, compare=False)  # from reading its file
    # If several played: the pieces placed before each took over, and who it was. No file keeps them.
    turns: list[tuple[int, str]] = field(default_factory=list, compare=False)
    # If it was read from a file of several rounds: those, and which of them it is, from 1.
    rounds: tuple[RoundSummary, ...] = field(default=(), compare=False)
    round_number: int = field(default=1, compare=False)
    _keyframes: list[GameState] = field(default_factory=list, compare=False, repr=False)

    def __post_init__(self) -> None:
        self._keyframes = self._keyframes or [self.start]

    def warn(self, message: str) -> None:
        """Warn of something in the replay's file, and keep the warning for a review's JSON."""
        self.warnings.append(message)
        warn(message)

    def player_of(self, index: int) -> str:
        """Return who made this move, or all who played the game if that is not known."""
        piece = self.start.pieces + index
        return next((player for start, player in reversed(self.turns) if start <= piece), self.player)

    def game_at(self, played: int) -> BoardData:
        """A new, independent game at the moment when `played` moves had been made."""
        if not 0 <= played <= len(self.moves):
            raise IndexError(f"the replay has {len(self.moves)} moves, not {played}")
        first = min(played // KEYFRAME_EVERY, len(self._keyframes) - 1) * KEYFRAME_EVERY
        model = BoardData.from_state(self._keyframes[first // KEYFRAME_EVERY])
        for index in range(first, played):
            self.deal_ahead(model, index)
            apply_move(model, self.moves[index])
            self.keep_keyframe(model, index + 1)
        if played < len(self.moves):
            model.allow_escape()
        self._deal(model, played, MAX_QUEUE)
        model.state.queue = model.state.queue[:MAX_QUEUE]  # all that the window and the kernels take
        return model

    def game_at_lock(self, played: int) -> BoardData:
        """As `game_at`, but with the time and the pending garbage of the moment when the next move locked."""
        model = self.game_at(played)
        for move in self.moves[played : played + 1]:
            model.time_ms = move.time_ms
            for attack in move.received:
                model.receive_attack(attack)
        return model

    def walk(self) -> Iterator[tuple[BoardData, RecordedMove]]:
        """Each move, with the game just before it. The game is one object, which moves on."""
        model = BoardData.from_state(self.start)
        for index, move in enumerate(self.moves):
            self.deal_ahead(model, index)
            model.allow_escape()
            yield model, move
            apply_move(model, move)

    def seen(self, model: BoardData, played: int) -> Snapshot:
        """Return what the player knew. Past the last row of a typed file, no piece is known."""
        seen = model.snapshot()
        for move in self.moves[played : played + 1]:
            received = sum(len(attack.holes) for attack in move.received)
            seen = seen._replace(incoming=seen.incoming + received - move.late_rows)
            if move.gap:
                return seen.with_previews((move.gap.preview,) if move.gap.preview else ())
        if self.fixed_queue is None:
            return seen
        return seen.with_previews(seen.previews[: max(0, len(self.fixed_queue) - played - 1)])

    def gaps_text(self) -> str:
        """Say what a captured game leaves out. Empty if it has no gap."""
        gaps = [(str(move.frame), move.gap.pieces) for move in self.moves if move.gap]
        if not gaps:
            return ""
        places = [frame for frame, _ in gaps[:_GAPS_NAMED]] + ["…"] * (len(gaps) > _GAPS_NAMED)
        return tr_count(
            "About {count:,} piece could not be recovered, and is passed over (after piece {places}).",
            "About {count:,} pieces could not be recovered, and are passed over (after piece {places}).",
            sum(pieces for _, pieces in gaps),
            places=join_phrases(places),
        )

    def finesse(self) -> FinesseTally:
        tally = FinesseTally()
        if any(move.presses is not None for move in self.moves):
            for model, move in self.walk():
                seen = model.state.snapshot(clocked=bool(move.time_ms))
                tally = tally.after(seen, move.step, move.presses)
        return tally

    def opponent_moves_by(self, played: int) -> int:
        """How many moves the opponent had made just before this game's next move, after `played`, locked."""
        if self.opponent is None:
            return 0
        theirs = self.opponent.moves
        if played >= len(self.moves):
            return len(theirs)
        if not self.moves[-1].time_ms:  # there was no clock, so they moved in turn
            return min(played, len(theirs))
        return bisect_left(theirs, self.moves[played].time_ms, key=lambda move: move.time_ms)

    def moves_by(self, time_ms: int) -> int:
        """How many moves had locked by this time."""
        return bisect_right(self.moves, time_ms, key=lambda move: move.time_ms)

    def from_the_other_seat(self) -> "Replay":
        assert self.opponent is not None
        return replace(self.opponent, opponent=replace(self, opponent=None), warnings=self.warnings)

    def deal_ahead(self, model: BoardData, played: int) -> None:
        """Deal typed pieces a stretch at a time, so that no kept state holds them all."""
        if played % KEYFRAME_EVERY == 0:
            self._deal(model, played, 2 * KEYFRAME_EVERY)

    def _deal(self, model: BoardData, played: int, count: int) -> None:
        if self.fixed_queue:
            state = model.state
            pieces = self.fixed_queue[played : played + count]
            if len(pieces) > len(state.queue):
                model.restore(replace(state, queue=pieces))

    def keep_keyframe(self, model: BoardData, played: int) -> None:
        if played == len(self._keyframes) * KEYFRAME_EVERY:
            self._keyframes.append(model.state.copy(active=None))

    def copy(self) -> "Replay":
        return replace(self, moves=self.moves.copy(), _keyframes=self._keyframes.copy())

    def take_back(self) -> RecordedMove:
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
        self.presses: Callable[[], Presses | None] = lambda: None  # asked as each piece locks
        self._model = model
        self._limit = limit
        self._replay = earlier or self._from_here()
        self._undone: list[RecordedMove] = []
        self._received: list[Attack] = []  # since the last move
        if earlier and (pending := model.state.pending):
            self._received += pending[len(earlier.game_at(len(earlier.moves)).state.pending) :]
        model.on_lock.append(self._record)
        model.on_garbage.append(lambda attack: self._received.append(attack))

    def replay(self, player: str = "") -> Replay:
        """The game so far."""
        replay = self._replay.copy()
        replay.player = player
        replay.ending = self._model.ending
        return replay

    def undo(self) -> bool:
        """Go back to where the last piece spawned, or to before a hold. Returns whether that was possible."""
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
        self._received = []
        state = self._replay.game_at(len(self._replay.moves)).state
        self._model.restore(replace(state, time_ms=self._model.time_ms))
        self._model.allow_escape()

    def _from_here(self) -> Replay:
        state = self._model.state
        return Replay(state.copy(active=None, time_ms=round(state.time_ms)))

    def _record(self, lock: Lock) -> None:
        model = self._model
        replay = self._replay
        self._undone.clear()
        received, self._received = tuple(self._received), []
        if model.pieces != replay.start.pieces + len(replay.moves) + 1:  # the game was reset or restored
            self._replay = self._from_here()
            return
        outcome = (len(lock.rows), lock.drop_points, lock.garbage, round(lock.time_ms))
        replay.moves.append(
            RecordedMove(model.pieces, lock.placement, lock.held, *outcome, received, self.presses())
        )
        replay.keep_keyframe(model, len(replay.moves))
        replay.keep_latest(self._limit)


def match_replay(recorders: Sequence[Recorder], players: Sequence[str]) -> Replay:
    """A versus round so far, from the first seat."""
    first, second = (recorder.replay(player) for recorder, player in zip(recorders, players, strict=True))
    return replace(first, opponent=second)
