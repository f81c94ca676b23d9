"""One game of Tetris in progress. It has no window and no clock: time comes in through `advance`."""

import copy
import secrets
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tetris_core.decision import Candidate
from tetris_core.errors import IllegalMoveError, whole_number
from tetris_core.game import bitboard, movement, randomizer, routes
from tetris_core.game.gravity import Fall
from tetris_core.game.movement import Key, Placement
from tetris_core.game.pieces import ORIENTATIONS, ROWS, WIDTH, Cells, Piece, parse_queue
from tetris_core.game.scoring import HARD_DROP_POINTS, SOFT_DROP_POINTS, Clear
from tetris_core.game.state import GameState, Lock, Snapshot
from tetris_core.game.well import EMPTY, Well, stack_of
from tetris_core.rules import (
    INSTANT_GRAVITY_LEVEL,
    Rules,
    level_for,
    make_rules,
    ms_per_row,
)
from tetris_core.text.board import board_rows, parse_board

__all__ = ["BoardData", "Shape"]

FINISHED = "finished"  # the one ending that is not a death
# The fields of a GameState that are attributes of BoardData under the same name.
_PLAIN_FIELDS = [field.name for field in fields(GameState) if field.name not in ("cells", "queue")]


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


class BoardData:
    # See GameState for what these mean.
    rules: Rules
    seed: int
    active: Placement | None
    hold: Piece | None
    hold_spent: bool
    lines: int
    score: int
    attack: int
    pieces: int
    combo: int
    back_to_back: bool
    hole_streak: int
    drop_points: int
    time_ms: float
    ending: str
    piece_rng: int
    bag: int
    garbage_rng: int
    garbage_rows: int

    width = WIDTH

    def __init__(
        self,
        rules: str | Rules = "classic",
        seed: int | None = None,
        *,
        height: int | None = None,
        previews: int | None = None,
        mode: str | None = None,
    ) -> None:
        self.rules = make_rules(rules, height=height, previews=previews, mode=mode)
        self.clocked = False  # whether gravity acts: it does from the first `advance`
        self.on_lock: list[Callable[[Lock], None]] = []
        self._chosen_seed = None if seed is None else randomizer.check_seed(seed)
        self._first_cells, self._first_queue = EMPTY, parse_queue("")
        self._well = Well()
        self.reset()

    @classmethod
    def from_text(
        cls,
        text: str,
        queue: str = "",
        rules: str | Rules = "classic",
        seed: int | None = None,
        *,
        height: int | None = None,
        previews: int | None = None,
        mode: str | None = None,
    ) -> Self:
        """A game that starts from board text. The seeded generator takes over where `queue` ends."""
        model = cls(rules, seed, height=height, previews=previews, mode=mode)
        model._first_cells, model._first_queue = parse_board(text, model.height), parse_queue(queue)
        model.reset()
        return model

    @classmethod
    def from_state(cls, state: GameState) -> Self:
        model = cls(state.rules, state.seed)
        model.restore(state)
        return model

    def reset(self) -> None:
        """Start again: with the same pieces if a seed was given, and with new ones if not."""
        seed = secrets.randbelow(1 << 32) if self._chosen_seed is None else self._chosen_seed
        bag, garbage_rng = randomizer.FIRST_BAG[self.rules.source], randomizer.garbage_seed(seed)
        self._load(GameState(self.rules, seed, self._first_cells, self._first_queue, seed, bag, garbage_rng))
        for _ in range(self.rules.goal.garbage_to_dig):
            self._push_garbage()
        self._spawn()

    # What there is to see

    @property
    def height(self) -> int:
        return self.rules.height

    @property
    def level(self) -> int:
        return level_for(self.lines)

    @property
    def board(self) -> NDArray[np.int8]:
        """The well's locked cells, row 0 on top. It is a live view: writing to it edits the game."""
        return np.frombuffer(self._well.cells, np.int8).reshape(ROWS, WIDTH)[self.height - 1 :: -1]

    @property
    def cells(self) -> bytes:
        """Every row, those above the well too, floor first."""
        return bytes(self._well.cells)

    @property
    def stack(self) -> int:
        return self._well.stack

    @property
    def previews(self) -> tuple[Piece, ...]:
        return tuple(self._queue[1 : 1 + self.rules.previews])

    @property
    def ghost(self) -> Placement | None:
        return self.active and movement.landing(self.stack, self.active)

    @property
    def instant_gravity(self) -> bool:
        return self.clocked and self.rules.gravity and self.level >= INSTANT_GRAVITY_LEVEL

    def check_game_over(self) -> bool:
        return bool(self.ending)

    def to_text(self) -> str:
        return "\n".join(board_rows(self.cells))

    def snapshot(self) -> Snapshot:
        typed_ahead = len(self._queue) > 1 + self.rules.previews
        return Snapshot(
            self.rules,
            self.stack,
            self.active,
            self.previews,
            self.hold,
            self.hold_spent,
            randomizer.ALL_PIECES if typed_ahead else self.bag,
            self.lines,
            self.combo,
            self.back_to_back,
            self.hole_streak,
            self.clocked,
        )

    def state(self) -> GameState:
        plain = {name: getattr(self, name) for name in _PLAIN_FIELDS}
        return GameState(cells=self.cells, queue=tuple(self._queue), **plain)

    def restore(self, state: GameState) -> None:
        """Go to a moment that `state` recorded."""
        self._load(state)
        if self.active is None and not self.ending:
            self._spawn()

    def copy(self) -> Self:
        """An independent game at the same moment, timers included, without the listeners."""
        twin = copy.copy(self)
        twin._well, twin._queue, twin._fall = Well(self.cells), self._queue.copy(), replace(self._fall)
        twin.on_lock = []
        return twin

    # Playing

    def press(self, key: Key) -> bool:
        """Do what one key does, and say whether it did anything."""
        if self.active is None:
            return False
        if key == Key.HARD_DROP:
            self.drop_down()
            return True
        if key == Key.HOLD:
            return self._hold()
        moved = movement.steer(self.stack, self.active, key, self.rules, self.instant_gravity)
        if moved is None:
            return False
        if key in (Key.DOWN, Key.SOFT_DROP):
            self._earn_drop(SOFT_DROP_POINTS * (self.active.y - moved.y))
            self._fall.descended(moved.y)
        else:
            self._fall.moved(self.active, moved, self.stack)
        self.active = moved
        return True

    def rotate_current(self, rotation: int) -> bool:
        """Turn to `rotation` as far as the rules allow, and say whether the piece arrived."""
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

    def place(self, move: Candidate | Placement, hold: bool = False, *, verify: bool = True) -> int:
        """Lock a candidate or a placement, however it is reached. Returns the lines cleared.

        `verify=False` skips the search for a way there, for moves that are known to have one.
        """
        at, hold = move.step if isinstance(move, Candidate) else (move, hold)
        if self.active is None:
            raise IllegalMoveError(f"the game is over: {self.ending}")
        if verify:
            self._check_move(at, hold)
        if hold:
            self._hold()
        return self._drop_to(at)

    def advance(self, ms: float, *, gravity: bool = True) -> None:
        """Let time pass: gravity, lock delay and Ultra's clock. At most one piece locks."""
        self.clocked = True
        if self.active is None:
            return
        self.time_ms += ms
        if 0 < self.rules.goal.time_limit_ms <= self.time_ms:
            self.time_ms = self.rules.goal.time_limit_ms
            self._end(FINISHED)
        elif self.rules.gravity and gravity:
            row_ms = 0.0 if self.instant_gravity else ms_per_row(self.level)
            self.active = self._fall.advance(self.stack, self.active, ms, row_ms)
            if self._fall.expired:
                self._lock(movement.landing(self.stack, self.active))

    # The steps that those are made of

    def _load(self, state: GameState) -> None:
        for name in _PLAIN_FIELDS:
            setattr(self, name, getattr(state, name))
        self._well.cells[:] = state.cells
        self._queue = list(state.queue)
        self._fall = Fall(state.active.y if state.active else self.height)
        self._holes = bitboard.count_holes(stack_of(state.cells))

    def _check_move(self, at: Placement, hold: bool) -> None:
        trial = self.copy() if hold else self
        if hold and not trial._hold():
            raise IllegalMoveError("hold is not available")
        if trial.active is None:
            raise IllegalMoveError("the piece that the hold brings has no room to spawn")
        if trial.active.piece != at.piece:
            raise IllegalMoveError(f"the piece to play is {trial.active.piece.name}, not {at.piece.name}")
        if not routes.can_reach(self.stack, trial.active, at, self.rules, self.instant_gravity):
            raise IllegalMoveError(f"the {at.piece.name} cannot lock on the cells {list(at.cells)}")

    def _end(self, ending: str) -> None:
        self.ending, self.active = self.ending or ending, None

    def _spawn(self) -> None:
        while len(self._queue) <= self.rules.previews:
            choices = randomizer.bag_pieces(self.bag)
            self.piece_rng, choice = randomizer.random_below(self.piece_rng, len(choices))
            self.bag = randomizer.next_bag(self.rules.source, self.bag, choices[choice])
            self._queue.append(choices[choice])
        stack, piece = self.stack, self._queue[0]
        self.active = movement.spawn(stack, piece, self.rules)
        crowded = not self.rules.traits.steered and stack & ~bitboard.rows_below(self.height - 2)
        if self.ending or self.active is None:
            self._end("block out")
        elif crowded and not movement.straight_drops(stack, piece, self.rules):
            self._end("no room")
        else:
            if self.instant_gravity:
                self.active = movement.landing(stack, self.active)
            self._fall = Fall(self.active.y)

    def _hold(self) -> bool:
        if not self.rules.traits.has_hold or self.hold_spent:
            return False
        swapped_in = [self.hold] if self.hold else []
        self.hold, self._queue[:1], self.hold_spent = self._queue[0], swapped_in, True
        self._spawn()
        return True

    def _earn_drop(self, points: int) -> None:
        self.drop_points += points
        self.score += points

    def _drop_to(self, at: Placement) -> int:
        assert self.active is not None
        self._earn_drop(HARD_DROP_POINTS * max(0, self.active.y - at.y))
        return self._lock(at)

    def _lock(self, at: Placement) -> int:
        if movement.tops_out(at, self.rules):
            self._end("lock out" if self.rules.traits.steered else "no room")
            if not self.rules.traits.steered:  # judged before it locks, so the piece never counts
                self._earn_drop(-self.drop_points)
                return 0
        rows = self._well.lock(at.piece, at.cells)
        clear = self._count_clear(at, len(rows))
        self.garbage_rows -= sum(y < self.garbage_rows for y in rows)
        self.pieces += 1
        holes = bitboard.count_holes(self.stack)
        self.hole_streak = self.hole_streak + 1 if holes > self._holes else 0
        self._holes = holes
        garbage = self._apply_mode()
        lock = Lock(at, self.hold_spent, rows, clear, self.drop_points, garbage, self.time_ms)
        self.hold_spent, self.drop_points = False, 0
        del self._queue[0]
        self._spawn()
        for listener in self.on_lock:
            listener(lock)
        return len(rows)

    def _count_clear(self, at: Placement, lines: int) -> Clear:
        clear = Clear(lines, at.spin)
        if self.rules.traits.has_hold:
            if lines:
                chained = self.back_to_back and clear.difficult
                clear = Clear(lines, at.spin, self.combo, chained, perfect=not self.stack)
                self.back_to_back = clear.difficult
            self.combo = self.combo + 1 if lines else 0
            self.attack += clear.attack(self.rules.traits.attack)
        self.score += clear.points(self.level)
        self.lines += lines
        return clear

    def _apply_mode(self) -> tuple[int, ...]:
        """End the game at the mode's goal, or push in its garbage, whose holes are returned."""
        goal = self.rules.goal
        if 0 < goal.lines <= self.lines or (goal.garbage_to_dig and not self.garbage_rows):
            self._end(FINISHED)
        elif goal.garbage_rises and not self.ending and self.pieces % self.rules.garbage_every == 0:
            return (self._push_garbage(),)
        return ()

    def _push_garbage(self) -> int:
        if max(bitboard.heights(self.stack)) >= (ROWS if self.rules.traits.steered else self.height):
            self._end("top out")
        self.garbage_rng, hole = randomizer.random_below(self.garbage_rng, WIDTH)
        self._well.push_garbage(hole)
        self.garbage_rows += 1
        self._holes = bitboard.count_holes(self.stack)
        return hole
