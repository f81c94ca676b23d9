"""Runs someone else's bot, keeps it told of the game, and checks what it suggests."""

import json
import shlex
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from tetris_core.candidate import Candidate, Navigator
from tetris_core.decision import Decision
from tetris_core.errors import InputError, TetrisError
from tetris_core.game import bitboard
from tetris_core.game.movement import Placement, Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.plain.perfect_clears import check_cancelled
from tetris_core.rules.pieces import STANDARD_WIDTH
from tetris_core.rules.randomizers import bag_pieces
from tetris_core.rules.spins import Spin
from tetris_core.system.decoding import printable
from tetris_core.system.piped_process import Child
from tetris_core.system.process_tree import IDLE_SECONDS
from tetris_core.translation import tr, translatable
from tetris_play.tbp import messages
from tetris_play.tbp.messages import Message

INFO_SECONDS = 10.0
READY_SECONDS = 60.0
MOVE_SECONDS = 10.0
RESIGN_SECONDS = 0.3
_ASK_AGAIN_SECONDS = 0.002
_SHORTEST_SLEEP = 0.0005
_WALL_FACTOR = 20  # a bot that hardly works is asked after this many thinking times on the wall clock
_WALL_MARGIN = 0.2
_SHOWN_MOVES = 10
_HOPELESS_ROWS = 4
_ENDED = translatable("the bot {bot} ended with status {status}")
_ENDED_SAYING = translatable("the bot {bot} ended with status {status}: {words}")
_RANDOMIZER_NAMES = {"bag": "seven_bag", "uniform": "uniform"}


class BotError(TetrisError):
    """A hosted bot failed, and its process has been ended."""


class HostedBot:
    def __init__(self, command: tuple[str, ...]) -> None:
        self._name = shlex.join(command)
        try:
            self._child = Child(command, messages.read_message)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise BotError(
                tr("cannot start the bot {bot}: {reason}", bot=self._name, reason=reason)
            ) from None
        self._thinking = ThinkingTime(self._child)
        self._awaited = ["info"]  # answers that a cancelled request has left on their way
        self._source = ""
        self._state: Snapshot | None = None  # what the bot believes
        self._suggested: Placement | None = None

    @property
    def closed(self) -> bool:
        return self._child.closed

    def close(self) -> None:
        self._child.send(messages.encode("quit"))
        self._child.close(grace=0.2)

    @property
    def cpu_seconds(self) -> float:
        """The CPU time of the moves that it has suggested."""
        return self._thinking.used_seconds

    def decide(self, seen: Snapshot, think_seconds: float, cancelled: Callable[[], bool]) -> Decision | None:
        """Ask for a move. None if all were legal at the spawn but are no longer, which a bot cannot know.

        The bot runs only during this call. So it takes no time from an opponent, nor grows in a pause.
        """
        self._child.tree.resume()
        try:
            self._hear(cancelled)
            self._tell_rules(seen, cancelled)
            started = time.perf_counter()
            self._thinking.begin_move(think_seconds)
            self._tell_position(seen)
            self._thinking.wait(lambda: check_cancelled(cancelled))
            suggestion = self._ask(seen, cancelled)
        finally:
            self._child.tree.suspend()
        if suggestion is None:
            return Decision(seen, [], 0, 0, time.perf_counter() - started)
        self._thinking.end_move()
        return self._decision_from(suggestion, seen, started)

    def _ask(self, seen: Snapshot, cancelled: Callable[[], bool]) -> Message | None:
        """Ask until it has a move, as it has none if asked too soon. None if it resigns a lost game."""
        hopeless = bitboard.stack_height(seen.stack) > seen.rules.height - _HOPELESS_ROWS
        deadline = time.monotonic() + (RESIGN_SECONDS if hopeless else MOVE_SECONDS)
        while True:
            self._send("suggest", answer="suggestion")
            suggestion = self._hear(cancelled)
            moves = suggestion.get("moves")
            if moves and isinstance(moves, list):
                return suggestion
            if moves != [] or time.monotonic() > deadline:
                break
            time.sleep(_ASK_AGAIN_SECONDS)
        if hopeless and moves == []:
            return None
        raise self._failure(translatable("the bot {bot} gave up: it suggested no move"))

    def _decision_from(self, suggestion: Message, seen: Snapshot, started: float) -> Decision | None:
        moves = suggestion["moves"]
        candidates = _legal(seen, moves)
        if not candidates:
            assert seen.active is not None
            at_spawn = seen._replace(clocked=False).spawned(seen.active.piece)
            if _legal(seen._replace(active=at_spawn, hold_spent=False, clocked=False), moves):
                return None
            move = json.dumps(moves[0])[:200]
            raise self._failure(translatable("the bot {bot} suggested an illegal move: {move}"), move=move)
        self._suggested = candidates[0].placement
        depth = _count(suggestion.get("move_info"), "depth")
        nodes = _count(suggestion.get("move_info"), "nodes")
        return Decision(seen, candidates, depth, nodes, time.perf_counter() - started)

    def _tell_rules(self, seen: Snapshot, cancelled: Callable[[], bool]) -> None:
        source = _RANDOMIZER_NAMES.get(seen.rules.source, "unknown")
        if source != self._source:
            self._stop()
            self._source = source
            self._send("rules", answer="ready", randomizer=source)
            self._hear(cancelled)
            self._child.tree.find_members()  # a launcher has started the real bot by now

    def _tell_position(self, seen: Snapshot) -> None:
        """Send the position: by `play` and `new_piece` if the game went as suggested, so no work is lost."""
        now = messages.as_told(seen)
        played = self._suggested
        self._suggested = None
        extension = messages.extension(seen)
        if self._state and played and not extension:
            believed = messages.played(self._state, played)
            new = now.queue[len(believed.queue) :]
            for piece in new:
                believed = believed.dealt(piece)
            if messages.as_told(believed) == now:
                self._state = now
                self._send("play", move=messages.write_move(played))
                for piece in new:
                    self._send("new_piece", piece=piece.name)
                return
        self._stop()
        self._state = now
        bag = [piece.name for piece in bag_pieces(now.bag)]
        self._send(
            "start",
            hold=now.hold and now.hold.name,
            queue=[piece.name for piece in now.queue],
            combo=now.combo,
            back_to_back=bool(now.back_to_back),
            board=messages.write_board(now.stack),
            randomizer={"type": self._source} | ({"bag_state": bag} if self._source == "seven_bag" else {}),
            **extension,
        )

    def _stop(self) -> None:
        if self._state:
            self._send("stop")
        self._state = None

    def _send(self, kind: str, answer: str = "", **attributes: Any) -> None:
        self._child.send(messages.encode(kind, **attributes))
        if answer:
            self._awaited.append(answer)

    def _hear(self, cancelled: Callable[[], bool]) -> Message:
        """Wait for every answer that is due, and return the last."""
        message: Message = {}
        while self._awaited:
            message = self._receive(self._awaited[0], cancelled)
            del self._awaited[0]
        return message

    def _receive(self, kind: str, cancelled: Callable[[], bool]) -> Message:
        seconds = {"info": INFO_SECONDS, "ready": READY_SECONDS}.get(kind, MOVE_SECONDS)
        deadline = time.monotonic() + seconds
        while time.monotonic() <= deadline:
            check_cancelled(cancelled)
            try:
                message = self._child.receive(0.01) or {}
            except EOFError:
                status, words = self._child.fate()
                raise self._failure(_ENDED_SAYING if words else _ENDED, status=status, words=words) from None
            if message.get("type") == kind:
                return message
            if message.get("type") == "error":
                reason = str(message.get("reason"))[:200]
                raise self._failure(translatable("the bot {bot} refused to play: {reason}"), reason=reason)
        stalled = translatable("the bot {bot} stalled: it sent no {kind} message in {seconds:g} seconds")
        raise self._failure(stalled, kind=kind, seconds=seconds)

    def _failure(self, message: str, **blanks: object) -> BotError:
        """End the bot's process, and return the error to raise."""
        self._child.close()
        return BotError(printable(tr(message, bot=self._name, **blanks)))


def _count(info: Any, name: str) -> int:
    value = info.get(name) if isinstance(info, dict) else None
    return int(value) if isinstance(value, int | float) and 0 <= value < 1e18 else 0


def _legal(seen: Snapshot, moves: list[Any]) -> list[Candidate]:
    """The legal moves, in the bot's order. Games differ on spins, so a move is known by its cells."""
    assert seen.active is not None
    navigator = Navigator(seen)
    candidates = []
    for move in moves:
        with suppress(InputError):
            at = messages.read_move(move)
            hold = at.piece != seen.active.piece
            steps = (Step(at._replace(spin=spin), hold) for spin in dict.fromkeys((at.spin, *Spin)))
            if step := next((step for step in steps if navigator.keys(step)), None):
                lines = len(bitboard.full_rows(seen.stack | at.bits, STANDARD_WIDTH))
                candidates.append(Candidate(*step, lines, 0.0, {}, (), (), navigator))
        if len(candidates) == _SHOWN_MOVES:
            break
    return candidates


class ThinkingTime:
    """A bot's thinking time. It is CPU time, so that a busy machine does not weaken the bot.

    What one move overruns is taken from the next, so the mean is right even by a coarse clock.
    """

    def __init__(self, child: Child) -> None:
        self.used_seconds = 0.0  # by all its moves, without its start-up
        self._child = child
        self._move_began = 0.0
        self._allowed = 0.0
        self._overrun = 0.0

    def begin_move(self, seconds: float) -> None:
        self._move_began = self._child.tree.cpu_seconds()
        self._allowed = seconds - min(self._overrun, seconds / 2)

    def wait(self, check_cancelled: Callable[[], None]) -> None:
        """Wait until the bot has had its time, or shows that it thinks only when asked."""
        tree = self._child.tree
        progressed = time.monotonic()
        deadline = progressed + _WALL_FACTOR * self._allowed + _WALL_MARGIN
        used = 0.0
        while used < self._allowed and time.monotonic() < deadline:
            time.sleep(max(_SHORTEST_SLEEP, min(self._allowed - used, IDLE_SECONDS)))
            check_cancelled()
            before = used
            used = tree.cpu_seconds() - self._move_began
            if used > before or self._child.sending or tree.waits_for_a_core():
                progressed = time.monotonic()
            elif time.monotonic() - progressed >= IDLE_SECONDS:
                return

    def end_move(self) -> None:
        used = max(0.0, self._child.tree.cpu_seconds() - self._move_began)
        self.used_seconds += used
        self._overrun = max(0.0, used - self._allowed)
