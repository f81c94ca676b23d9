"""One game of Tetris in progress. It has no window and no clock: time comes in through `advance`."""

import copy
import secrets
from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from tetris_core.candidate import Candidate, not_a_move
from tetris_core.errors import IllegalMoveError, InputError, unknown, whole_number
from tetris_core.game import bitboard, garbage, movement, prng, reach
from tetris_core.game.events import Attack, Ending, Listeners, Lock, ending_text
from tetris_core.game.frames import NO_BUTTONS, Buttons, FrameTimers, escapes, soft_drop_points
from tetris_core.game.gravity import Fall
from tetris_core.game.movement import Key, Placement
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.state import GameState
from tetris_core.game.step import NO_CLEAR, lock_piece, swap_hold
from tetris_core.game.well import Well, board_rows, empty_cells
from tetris_core.rules import Rules, make_rules
from tetris_core.rules.pieces import ORIENTATIONS, ROWS, Cells, Piece, parse_queue
from tetris_core.rules.rule_sets import TopOut
from tetris_core.text.board import parse_board, tallest_stack
from tetris_core.translation import tr

__all__ = ["BoardData", "Shape"]

Value = TypeVar("Value")

MAX_ATTACK = 1000
_KEYS = tuple(Key)


class Shape:
    """The numbers that stand for the pieces in `BoardData.board`."""

    shapeNone = 0
    shapeI, shapeO, shapeT, shapeS, shapeZ, shapeJ, shapeL = Piece

    @staticmethod
    def get_coords(shape: int, rotation: int) -> Cells:
        """The (x, y) of the piece's cells, from its leftmost column and lowest row."""
        if whole_number("shape", shape, 0, len(Piece)) == Shape.shapeNone:
            return ()
        return ORIENTATIONS[Piece(shape)][rotation % 4].cells


class _InState(Generic[Value]):
    """An attribute of BoardData that is really the field of the same name in its state."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, model: "BoardData", owner: type) -> Value:
        value: Value = getattr(model.state, self._name)
        return value

    def __set__(self, model: "BoardData", value: Value) -> None:
        setattr(model.state, self._name, value)


class BoardData:
    state: GameState

    rules = _InState[Rules]()
    seed = _InState[int]()
    active = _InState[Placement | None]()
    hold = _InState[Piece | None]()
    hold_spent = _InState[bool]()
    lines = _InState[int]()
    score = _InState[int]()
    attack = _InState[int]()
    pieces = _InState[int]()
    time_ms = _InState[float]()
    ending = _InState[Ending]()

    def __init__(self, rules: str | Rules = "classic", seed: int | None = None, **options: Any) -> None:
        """Start a game. `options` are those of `make_rules`, such as `width`, `height` and `mode`."""
        self.clocked = False  # whether gravity acts: it does from the first `advance`
        self._forget_listeners()
        chosen_rules = make_rules(rules, **options)
        self._chosen_seed = None if seed is None else prng.check_seed(seed)
        self._first_cells = empty_cells(chosen_rules.width)
        self._first_queue = parse_queue("")
        self.state = GameState.new(chosen_rules, 0, Well(self._first_cells))
        self.reset()

    @classmethod
    def from_text(
        cls,
        text: str,
        queue: str = "",
        rules: str | Rules = "classic",
        seed: int | None = None,
        **options: Any,
    ) -> Self:
        """A game that starts from board text. The seeded generator takes over where `queue` ends."""
        model = cls(rules, seed, **options)
        model._first_cells = parse_board(text, tallest_stack(model.rules), width=model.width)
        model._first_queue = parse_queue(queue)
        model.reset()
        return model

    @classmethod
    def from_state(cls, state: GameState) -> Self:
        model = cls(state.rules, state.seed)
        model.restore(state)
        return model

    def reset(self) -> None:
        """Start again: with the same pieces if a seed was given, and with new ones if not."""
        seeds = prng.GYM_SEEDS if self.rules.randomizer.has_register else range(1 << 32)
        seed = seeds[secrets.randbelow(len(seeds))] if self._chosen_seed is None else self._chosen_seed
        self._load_state(GameState.new(self.rules, seed, Well(self._first_cells), self._first_queue))
        if self.rules.game_mode.refill:
            self.state.garbage_to_come = self.rules.cheese_rows
            self._refill(lines=0)
        else:
            for _ in range(self.rules.game_mode.garbage_to_dig):
                self._push_garbage()
        self._spawn()

    def __repr__(self) -> str:
        return f"BoardData.from_state({self.state!r})"

    # What there is to see

    @property
    def width(self) -> int:
        return self.rules.width

    @property
    def height(self) -> int:
        return self.rules.height

    @property
    def level(self) -> int:
        return self.rules.level(self.lines)

    @property
    def board(self) -> NDArray[np.int8]:
        """The well's locked cells, row 0 on top. It is a live view: writing to it edits the game."""
        return np.frombuffer(self.state.well.cells, np.int8).reshape(ROWS, self.width)[self.height - 1 :: -1]

    @property
    def cells(self) -> bytes:
        """Every row, those above the well too, floor first."""
        return self.state.cells

    @property
    def stack(self) -> int:
        return self.state.well.stack

    @property
    def previews(self) -> tuple[Piece, ...]:
        return self.state.queue[1 : 1 + self.rules.previews]

    @property
    def incoming(self) -> int:
        """Rows of pending garbage."""
        return self.state.incoming

    @property
    def ghost(self) -> Placement | None:
        return self.active and movement.landing(self.stack, self.active)

    @property
    def instant_gravity(self) -> bool:
        return self.clocked and self.state.rules.has_instant_gravity(self.state.lines)

    @property
    def ms_per_row(self) -> float:
        """The gravity now; 0 is instant."""
        return self.state.rules.ms_per_row(self.state.lines, self.state.time_ms)

    @property
    def timers(self) -> FrameTimers:
        """The counters of a game of frames."""
        state = self.state
        if state.timers is None:
            state.timers = FrameTimers(first_wait=self._first_wait)
        return state.timers

    def check_game_over(self) -> bool:
        return bool(self.ending)

    def to_text(self) -> str:
        return "\n".join(board_rows(self.cells))

    def snapshot(self) -> Snapshot:
        return self.state.snapshot(self.clocked)

    def restore(self, state: GameState) -> None:
        """Go to the moment that `state` holds. It is copied, and so stays as it is."""
        self._load_state(state.copy())
        if self.active is None and not self.ending:
            self._spawn()

    def copy(self) -> Self:
        """An independent game at the same moment, timers included, without the listeners."""
        twin = copy.copy(self)
        twin.state = self.state.copy()
        twin._forget_listeners()
        return twin

    # Playing

    def press(self, key: Key) -> bool:
        """Do what one key does, and say whether it did anything."""
        if key not in _KEYS:
            raise InputError(unknown(tr("key"), key, _KEYS))
        if self.state.active is None:
            return False
        if key == Key.HARD_DROP:
            self.drop_down()
            return True
        if not (self._hold() if key == Key.HOLD else self._steer(self.state.active, key)):
            return False
        self.on_key.emit(key)
        self._report_any_ending()
        return True

    def rotate_current(self, rotation: int) -> bool:
        """Turn to `rotation` as far as the rules allow, and say whether the piece arrived."""
        if self.active and rotation % 4 not in self.rules.rule_set.rotation.rotations[self.active.piece]:
            return False
        while self.active and (turns := (rotation - self.active.rotation) % 4):
            if not self.press(Key.CCW if turns == 3 else Key.CW):
                return False
        return self.active is not None

    def move_current(self, x: int) -> bool:
        """Slide until the leftmost cell is in column `x`, and say whether the piece arrived."""
        while self.active and self.active.x != (x := int(x)):
            if not self.press(Key.LEFT if x < self.active.x else Key.RIGHT):
                return False
        return self.active is not None

    def drop_down(self) -> int:
        """Hard drop: lock, clear lines and spawn the next piece. Returns the lines cleared."""
        if self.active is None:
            return 0
        return self._drop_to(movement.landing(self.stack, self.active))

    def place(
        self,
        move: Candidate | Placement,
        hold: bool = False,
        *,
        verify: bool = True,
        drop_points: int | None = None,
    ) -> int:
        """Lock a candidate or a placement, however it is reached. Returns the lines cleared.

        `verify=False` skips the search for a way there, for moves that are known to have one.
        `drop_points` is what a recorded piece earned in all; otherwise it counts as hard dropped.
        """
        at, hold = (move.placement, move.hold) if isinstance(move, Candidate) else (move, hold)
        if self.state.active is None:
            raise IllegalMoveError(tr("the game is over: {ending}", ending=ending_text(self.ending)))
        if not isinstance(at, Placement):
            raise not_a_move(move, "model.place(decision.best)")
        if verify:
            self._check_move(self._start_after_hold() if hold else self.state.active, at)
        if hold:
            self._hold()
        return self._drop_to(at, drop_points)

    def receive_garbage(self, rows: int, hole: int | None = None) -> None:
        """Add an attack to the pending garbage. Without a `hole`, the game's seed picks the column."""
        state = self.state
        rows = whole_number("rows", rows, 0, MAX_ATTACK)
        hole = None if hole is None else whole_number("hole", hole, 0, self.width - 1)
        if rows and not state.ending:
            holes = garbage.draw_attack(state, rows) if hole is None else (hole,) * rows
            due_ms = round(state.time_ms) + state.rules.rule_set.garbage.delay_ms if self.clocked else 0
            self.receive_attack(Attack(holes, due_ms))

    def receive_attack(self, attack: Attack) -> None:
        """Add an attack whose holes and time are known, as in a replay."""
        self.state.attacks_received += 1
        self.state.pending += (attack,)
        self.on_garbage.emit(attack)

    def resign(self, ending: Ending = Ending.RESIGNED) -> None:
        if not self.ending:
            self._end(ending)
            self._report_any_ending()

    def allow_escape(self) -> None:
        """In a game of frames, take back a block out: put the piece in play, overlapping the stack."""
        state = self.state
        if state.ending == Ending.BLOCK_OUT and state.rules.rule_set.frames:
            state.ending = Ending.NONE
            state.active = movement.spawn(0, state.queue[0], state.rules)

    def advance(self, ms: float, *, gravity: bool = True) -> None:
        """Let time pass: gravity, lock delay and any time limit. Without frames, at most one piece locks."""
        state = self.state
        if state.rules.rule_set.frames and gravity:
            self.play_frames(ms, lambda: NO_BUTTONS)
            return
        self._pass_time(ms)
        if state.active and state.rules.gravity and gravity:
            state.active, state.fall = self._fallen(state.active, ms)
            if state.fall.expired(state.rules.rule_set.timing):
                self._lock(movement.landing(self.stack, state.active))

    def play_frames(
        self, ms: float, read_buttons: Callable[[], Buttons | None], *, always_falls: bool = False
    ) -> None:
        """Play the whole frames that `ms` completes, and keep the rest of the time for the next call.

        Each frame reads its buttons. If there are None, the game waits, and the time is not counted.
        `always_falls` brings gravity to a mode that has none.
        """
        frames = self.rules.rule_set.frames
        assert frames
        self.clocked = True
        due, self.timers.spare_ms = divmod(self.timers.spare_ms + ms, frames.frame_ms)
        for _ in range(int(due)):
            buttons = read_buttons() if self.active else None
            if buttons is None:
                return
            self._pass_time(frames.frame_ms)
            if self.active:
                self._play_frame(self.active, buttons, always_falls or self.rules.gravity)

    def place_after(self, ms: float) -> Placement | None:
        """Where `advance(ms)` would leave the piece; None if gravity would lock it."""
        if self.active is None or not self.rules.gravity:
            return self.active
        if self.rules.rule_set.frames:
            trial = self.copy()
            trial.advance(ms)
            return trial.active if trial.pieces == self.pieces else None
        at, fall = self._fallen(self.active, ms)
        return None if fall.expired(self.rules.rule_set.timing) else at

    # The steps that those are made of

    def _forget_listeners(self) -> None:
        self.on_key: Listeners[Key] = Listeners()  # a shift, turn, soft drop or hold has worked
        self.on_lock: Listeners[Lock] = Listeners()
        self.on_garbage: Listeners[Attack] = Listeners()  # an attack has been received
        self.on_end: Listeners[Ending] = Listeners()

    def _load_state(self, state: GameState) -> None:
        """Adopt the state, but keep the well object, so that a `board` that someone holds stays live."""
        if state.well.width == self.state.well.width:
            self.state.well.cells[:] = state.well.cells
            state.well = self.state.well
        self.state = state

    @property
    def _fall(self) -> Fall:
        state = self.state
        if state.fall is None:
            state.fall = Fall(state.active.y if state.active else self.height)
        return state.fall

    def _fallen(self, at: Placement, ms: float) -> tuple[Placement, Fall]:
        """The piece and its timers after `ms` of gravity. The game stays as it is."""
        fall = copy.copy(self._fall)
        return fall.advance(self.stack, at, ms, self.rules.rule_set.timing, self.ms_per_row), fall

    def _pass_time(self, ms: float) -> None:
        self.clocked = True
        state = self.state
        if state.active:
            state.time_ms += ms
            if 0 < state.rules.game_mode.time_limit_ms <= state.time_ms:
                state.time_ms = state.rules.game_mode.time_limit_ms
                self.resign(Ending.FINISHED)

    @property
    def _first_wait(self) -> int:
        frames = self.rules.rule_set.frames
        return frames.first_wait if frames and not self.pieces else 0

    def _play_frame(self, at: Placement, buttons: Buttons, gravity: bool) -> None:
        state = self.state
        timers = self.timers
        at, keys, locks = timers.play(self.stack, at, buttons, state.rules, state.lines, gravity)
        state.active = at
        for key in keys:
            self.on_key.emit(key)
        if locks and state.is_blocked:
            self.resign(Ending.BLOCK_OUT)
        elif locks:
            self._earn_drop(soft_drop_points(state.score, timers.soft_falls))
            lines = self._lock(at, may_escape=True)
            self.timers.start_delays(at, lines > 0, state.rules)

    def _start_after_hold(self) -> Placement:
        state = self.state
        if not state.rules.rule_set.has_hold or state.hold_spent:
            raise IllegalMoveError(tr("hold is not available"))
        queue, _ = swap_hold(state.queue, state.hold)
        if not queue:  # with no previews, the piece has yet to be dealt
            trial = state.copy(queue=())
            trial.fill_queue()
            queue = trial.queue
        start = movement.spawn(state.well.stack, queue[0], state.rules, self.instant_gravity, state.combo > 0)
        if start is None:
            raise IllegalMoveError(tr("the piece that the hold brings has no room to spawn"))
        return start

    def _check_move(self, start: Placement, at: Placement) -> None:
        state = self.state
        if start.piece != at.piece:
            raise IllegalMoveError(
                tr("the piece to play is {due}, not {given}", due=start.piece.name, given=at.piece.name)
            )
        stack = state.well.stack
        starts = escapes(stack, start, state.rules) if state.is_blocked else [start]
        if not any(reach.can_reach(stack, each, at, state.rules, self.instant_gravity) for each in starts):
            raise IllegalMoveError(
                tr("the {piece} cannot lock on the cells {cells}", piece=at.piece.name, cells=list(at.cells))
            )

    def _end(self, ending: Ending) -> None:
        self.state.ending = self.state.ending or ending
        self.state.active = None

    def _report_any_ending(self) -> None:
        if self.state.ending:
            self.on_end.emit(self.state.ending)

    def _spawn(self) -> None:
        state = self.state
        state.fill_queue()
        rules = state.rules
        stack = state.well.stack
        piece = state.queue[0]
        state.active = movement.spawn(
            stack, piece, rules, self.clocked and self.instant_gravity, state.combo > 0
        )
        state.fall = None
        if state.timers:
            state.timers = state.timers.for_next_piece(self._first_wait)
        if state.ending or state.active is None:
            self._end(Ending.BLOCK_OUT)
        elif not rules.rule_set.steered:
            is_high = (stack & bitboard.rows_below(rules.height - 2)) != stack  # any piece fits two rows
            if is_high and not movement.straight_drops(stack, piece, rules):
                self._end(Ending.NO_ROOM)

    def _steer(self, at: Placement, key: Key) -> bool:
        state = self.state
        stack = state.well.stack
        moved = movement.steer(stack, at, key, state.rules, self.instant_gravity)
        if moved is None:
            return False
        if key in (Key.DOWN, Key.SOFT_DROP):
            self._earn_drop(state.rules.rule_set.points.soft_drop * (at.y - moved.y))
            self._fall.descended(moved.y)
        else:
            self._fall.moved(at, moved, stack, state.rules.rule_set.timing)
        state.active = moved
        return True

    def _hold(self) -> bool:
        state = self.state
        if not state.rules.rule_set.has_hold or state.hold_spent:
            return False
        state.queue, state.hold = swap_hold(state.queue, state.hold)
        state.hold_spent = True
        self._spawn()
        return True

    def _earn_drop(self, points: int) -> None:
        self.state.drop_points += points
        self.state.score += points

    def _drop_to(self, at: Placement, drop_points: int | None = None) -> int:
        state = self.state
        if state.active is None:  # a hold brought a piece that had no room
            self._report_any_ending()
            return 0
        if state.is_blocked and at == state.active:
            self.resign(Ending.BLOCK_OUT)
            return 0
        if drop_points is not None:
            self._earn_drop(drop_points - state.drop_points)
        elif state.active.y > at.y:
            self._earn_drop(state.rules.rule_set.points.hard_drop * (state.active.y - at.y))
        return self._lock(at)

    def _lock(self, at: Placement, may_escape: bool = False) -> int:
        state = self.state
        rule_set = state.rules.rule_set
        if movement.tops_out(at, state.rules):
            if not rule_set.steered:  # it sticks out, which is judged before it locks, so it never counts
                self._earn_drop(-state.drop_points)
                self._end(Ending.NO_ROOM)
                self._report_any_ending()
                return 0
            self._end(Ending.LOCK_OUT)
        before = state.well.stack
        stack, rows, clear, state.combo, state.back_to_back, attack, dug = lock_piece(state, before, at)
        if rule_set.frames:
            state.well.paint_within(state.rules.height, at, rows, stack)
            self._count_burn_and_drought(at.piece, len(rows))
        else:
            state.well.paint(at, rows, stack)
        state.pieces += 1
        holes_now = bitboard.count_holes(stack)
        added_holes = holes_now and holes_now > bitboard.count_holes(before)
        state.hole_streak = state.hole_streak + 1 if added_holes else 0
        if clear is not NO_CLEAR:
            state.score += clear.points(rule_set.points, state.rules.points_factor(state.lines, len(rows)))
            state.lines += len(rows)
            state.garbage_rows -= dug
            state.attack += attack
        cancelled = 0
        packets: tuple[int, ...] = ()
        if attack and rule_set.attack:
            cancelled, packets = garbage.cancel_pending(state, clear.packets(rule_set.attack))
        holes = self._apply_mode(len(rows))
        if state.pending:
            holes += self._raise_pending(len(rows))
        held = state.hold_spent
        drop_points = state.drop_points
        state.hold_spent = False
        state.drop_points = 0
        state.queue = state.queue[1:]
        self._spawn()
        if may_escape:
            self.allow_escape()
        if self.on_lock:
            lock = Lock(at, held, rows, clear, drop_points, holes, state.time_ms, cancelled, packets, dug)
            self.on_lock.emit(lock)
        self._report_any_ending()
        return len(rows)

    def _count_burn_and_drought(self, piece: Piece, lines: int) -> None:
        state = self.state
        is_tetris = lines == 4
        state.tetris_lines += lines if is_tetris else 0
        state.lines_since_tetris = 0 if is_tetris else state.lines_since_tetris + lines
        state.pieces_since_i = 0 if piece == Piece.I else state.pieces_since_i + 1

    def _apply_mode(self, lines: int) -> tuple[int, ...]:
        """End the game if its mode is finished, or push in the mode's garbage and return its holes."""
        state = self.state
        mode = state.rules.game_mode
        if 0 < state.rules.line_goal <= state.lines or (mode.garbage_to_dig and not state.garbage_left):
            self._end(Ending.FINISHED)
        elif mode.garbage_rises and not state.ending and state.pieces % state.rules.garbage_every == 0:
            return (self._push_garbage(),)
        elif state.garbage_to_come and not state.ending:
            return self._refill(lines)
        return ()

    def _refill(self, lines: int) -> tuple[int, ...]:
        """Top up a cheese race's garbage after a piece that cleared these lines, and return the holes."""
        state = self.state
        refill = state.refill
        wanted = (refill.after_clear if lines else refill.rows) if refill else 0
        holes: tuple[int, ...] = ()
        while state.garbage_rows < wanted and state.garbage_to_come:
            holes += (self._push_garbage(garbage.take_cheese_hole(state)),)
        return holes

    def _raise_pending(self, lines: int) -> tuple[int, ...]:
        state = self.state
        exchange = state.rules.rule_set.garbage
        if state.ending or (lines and not exchange.rises_in_combos):
            return ()
        return tuple(
            map(self._push_garbage, garbage.take_pending(state, exchange.most_rows, round(state.time_ms)))
        )

    def _push_garbage(self, hole: int | None = None) -> int:
        state = self.state
        rule_set = state.rules.rule_set
        ceiling = state.rules.height if rule_set.frames or rule_set.top_out == TopOut.STICK_OUT else ROWS
        if bitboard.stack_height(state.well.stack) >= ceiling:
            self._end(Ending.TOP_OUT)
        hole = garbage.draw_hole(state) if hole is None else hole
        garbage.push_row(state, hole)
        return hole
