"""A person at the controls. Held keys repeat by the game's own DAS and ARR, and time is an argument.

A game of frames has its own handling, so there the keys only go to a pad, which each frame reads.
"""

from dataclasses import dataclass
from typing import Literal

from tetris_core.errors import whole_number
from tetris_core.game.frames import BUTTONS
from tetris_core.game.movement import HELD_KEYS, TURNS, Key, Press, Presses, is_allowed
from tetris_core.game.pad import Pad
from tetris_core.rules.timing import FRAME_MS
from tetris_play.controllers.controller import Controller

HANDLING_LIMITS = {"das_ms": 1000, "arr_ms": 500, "soft_drop": 100, "dcd_ms": 500}
# A hard drop this soon after an automatic lock was meant for the piece that locked.
HARD_DROP_GUARD_MS = 150
_SOFT_DROP_BASE_MS = FRAME_MS / 0.05  # a row; TETR.IO's factor multiplies at least this gravity
_SHIFTS = {key: das for das, key in HELD_KEYS.items()}  # each with the press that holding it is

# When a key acts on a piece that was not yet in play: if it is pressed in a countdown, or also if it is down.
InitialAction = Literal["never", "countdown", "always"]


@dataclass(frozen=True)
class Handling:
    """How a player likes held keys to act."""

    das_ms: int = 167
    arr_ms: int = 33  # 0: straight to the wall
    soft_drop: int = 20  # times gravity; 0: straight to the floor
    dcd_ms: int = 0  # DAS cut delay: how long a blocked shift rests after a turn or a spawn
    initial_rotation: InitialAction = "never"
    initial_hold: InitialAction = "never"

    def __post_init__(self) -> None:
        for name, highest in HANDLING_LIMITS.items():
            whole_number(name, getattr(self, name), 0, highest)


class PressLog:
    """A person's presses for the piece in play, as finesse counts them.

    A held shift is one press, however far it repeats, and whichever piece it was first pressed for.
    It belongs to the pieces that it moves, so charging DAS for the next piece costs this one nothing.
    """

    def __init__(self) -> None:
        self._presses: list[Press] = []
        self._counted: dict[Key, int] = {}  # where each held shift stands among the presses
        self._blocked: set[Key] = set()  # shifts pressed for this piece that have yet to move it

    @property
    def presses(self) -> Presses:
        return tuple(self._presses)

    def copy(self) -> "PressLog":
        twin = PressLog()
        twin._presses = self._presses.copy()
        twin._counted = self._counted.copy()
        twin._blocked = self._blocked.copy()
        return twin

    def clear(self) -> None:
        self._presses.clear()
        self._forget_held_shifts()

    def pressed(self, key: Key) -> None:
        """Count any key but a shift."""
        self._presses.append(key)
        if key == Key.HOLD:
            self._forget_held_shifts()

    def tapped(self, shift: Key, moved: bool) -> None:
        if moved:
            self._counted[shift] = len(self._presses)
            self._presses.append(shift)
        else:
            self._blocked.add(shift)

    def repeated(self, shift: Key) -> None:
        """Note that a held shift has moved the piece again."""
        self._blocked.discard(shift)
        if shift in self._counted:
            self._presses[self._counted[shift]] = _SHIFTS[shift]
        else:
            self._counted[shift] = len(self._presses)
            self._presses.append(_SHIFTS[shift])

    def released(self, key: Key) -> None:
        self._counted.pop(key, None)
        if key in self._blocked:  # a tap against the wall
            self._blocked.remove(key)
            self._presses.append(key)

    def _forget_held_shifts(self) -> None:
        self._counted.clear()
        self._blocked.clear()


class HumanController(Controller):
    def __init__(self, handling: Handling) -> None:
        self.handling = handling
        self._held: list[Key] = []  # in the order pressed
        self._early: list[Key] = []  # pressed during the countdown
        self._log = PressLog()
        self._shift_blocked = False  # whether this piece's last shift failed
        self._until_shift = 0.0
        self._soft_drop_ms = 0.0
        self._guard_ms = 0.0
        self._before_release: tuple[list[Key], float, PressLog] | None = None
        self._pad = Pad()

    def presses(self) -> Presses | None:
        """The presses for the piece in play, or for the one that is locking.

        None while an AI steers, and in a game of frames, where to tap in the place of DAS is no fault.
        """
        return self._log.presses if self.steering and not self._has_frames else None

    @property
    def _has_frames(self) -> bool:
        return self.model.rules.rule_set.frames is not None

    def reset(self) -> None:
        self.release_all()
        self._log.clear()
        self._shift_blocked = False

    def press(self, key: Key, late_ms: float = 0.0) -> None:
        """`late_ms` is how far into the next `advance` the key goes down. Only frames heed it."""
        if key in self._held:
            return
        self._held.append(key)
        if self._has_frames:
            self._change_pad(key, True, late_ms)
        elif key in _SHIFTS:
            self._until_shift = self.handling.das_ms
            self._log.tapped(key, self._shift(key))
        elif key == Key.SOFT_DROP:
            self._soft_drop_ms = 0.0
            self._log.pressed(key)
            self.model.press(Key.DOWN if self.handling.soft_drop else key)
        elif key == Key.HARD_DROP:
            self._hard_drop()
        elif key != Key.HOLD:
            self._turn(key)
        elif self._hold():
            self._greet_piece()

    def press_early(self, key: Key) -> None:
        """Press during a countdown. A key that repeats acts from the first moment, if it is still down."""
        if key not in self._held and key != Key.HARD_DROP:
            self._held.append(key)
            self._early.append(key)
            if key in _SHIFTS:
                self._until_shift = self.handling.das_ms

    def charge(self, ms: float) -> None:
        """Let time pass for DAS alone."""
        self._until_shift = max(0.0, self._until_shift - ms)

    def end_countdown(self) -> None:
        if self._has_frames:
            self._pad = Pad()
            for key in self._held:
                self._change_pad(key, True, 0.0)
        else:
            self._act_initially(self._early, ("countdown", "always"))
        self._early.clear()

    def release(self, key: Key, late_ms: float = 0.0) -> None:
        self._before_release = (self._held.copy(), self._until_shift, self._log.copy())
        if key == self._direction():
            self._until_shift = self.handling.das_ms
        if key in self._held:
            self._held.remove(key)
            self._log.released(key)
            self._change_pad(key, False, late_ms)

    def undo_release(self) -> None:
        """Take back the last release, as if that key were still down."""
        if self._before_release:
            for key in BUTTONS.intersection(self._before_release[0]).difference(self._held):
                self._pad.keep_down(key)
            self._held, self._until_shift, self._log = self._before_release
            self._before_release = None

    def release_all(self) -> None:
        self._before_release = None
        for key in self._held:
            self._log.released(key)
        self._held.clear()
        self._early.clear()
        self._guard_ms = 0.0
        self._pad = Pad()

    def advance(self, ms: float) -> None:
        """Let time pass, for the keys and for the game."""
        if self._has_frames:
            self.model.play_frames(ms, self._pad.read)
            return
        if direction := self._direction():
            self._repeat_shift(direction, ms)
        if Key.SOFT_DROP in self._held:
            self._soft_drop(ms)
        pieces = self.model.pieces
        self.model.advance(ms)
        self._guard_ms -= ms
        if self.model.pieces != pieces:
            self._guard_ms = HARD_DROP_GUARD_MS
            self._before_release = None
            self._log.clear()
            self._greet_piece()

    def _change_pad(self, key: Key, is_down: bool, late_ms: float) -> None:
        if (frames := self.model.rules.rule_set.frames) and key in BUTTONS:
            self._pad.change(key, is_down, int((self.model.timers.spare_ms + late_ms) // frames.frame_ms))

    def _hard_drop(self) -> None:
        if self._guard_ms <= 0:
            self._log.pressed(Key.HARD_DROP)  # first, since those who hear of the lock read the log
            self.model.press(Key.HARD_DROP)
            self._log.clear()
            self._greet_piece()

    def _shift(self, direction: Key) -> bool:
        self._shift_blocked = not self.model.press(direction)
        return not self._shift_blocked

    def _turn(self, key: Key) -> None:
        if self.model.press(key):
            self._cut_das()
        self._log.pressed(key)

    def _hold(self) -> bool:
        held = self.model.press(Key.HOLD)
        if held:  # a hold that is refused starts nothing afresh
            self._log.pressed(Key.HOLD)
        return held

    def _cut_das(self) -> None:
        """Rest a shift that is pushing against something, so that it does not carry the piece off at once."""
        if self._shift_blocked:
            self._until_shift = max(self._until_shift, self.handling.dcd_ms)

    def _greet_piece(self) -> None:
        """Let the keys that are down act on a piece that has just spawned."""
        self._cut_das()
        self._shift_blocked = False
        self._act_initially(self._held, ("always",))

    def _act_initially(self, keys: list[Key], choices: tuple[InitialAction, ...]) -> None:
        """Hold, and then turn by the sum of the keys' turns: each if its setting is one of `choices`."""
        if Key.HOLD in keys and self.handling.initial_hold in choices:
            self._hold()
        if self.handling.initial_rotation in choices:
            rules = self.model.rules
            quarters = sum(TURNS[key] for key in keys if key in TURNS and is_allowed(key, rules))
            half = (Key.HALF_TURN,) if rules.half_turns else (Key.CW, Key.CW)
            for turn in ((), (Key.CW,), half, (Key.CCW,))[quarters % 4]:
                self._turn(turn)

    def _direction(self) -> Key | None:
        return next((key for key in reversed(self._held) if key in _SHIFTS), None)

    def _repeat_shift(self, direction: Key, ms: float) -> None:
        self._until_shift -= ms
        while self._until_shift <= 0:
            if not self._shift(direction):
                self._until_shift = 0  # charged, but with no backlog of shifts
                return
            self._log.repeated(direction)
            self._until_shift += self.handling.arr_ms

    def _soft_drop(self, ms: float) -> None:
        gravity_ms = self.model.ms_per_row
        if not (self.handling.soft_drop and gravity_ms):
            self.model.press(Key.SOFT_DROP)
            return
        if len(self.model.rules.rule_set.timing.gravity) == 1:  # no level will ever make it brisk
            gravity_ms = min(gravity_ms, _SOFT_DROP_BASE_MS)
        row_ms = gravity_ms / self.handling.soft_drop
        rows, self._soft_drop_ms = divmod(self._soft_drop_ms + ms, row_ms)
        while rows and self.model.press(Key.DOWN):
            rows -= 1
