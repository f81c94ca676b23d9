"""One frame of a game that is exact to the frame: the piece shifts, then turns, then falls."""

from dataclasses import dataclass
from typing import NamedTuple

from tetris_core.game import movement
from tetris_core.game.movement import Key, Placement
from tetris_core.game.taps import Hands
from tetris_core.rules import Rules
from tetris_core.rules.frames import FrameRules
from tetris_core.rules.pieces import corner_of

_SHIFTS = frozenset((Key.LEFT, Key.RIGHT))
BUTTONS = frozenset((*_SHIFTS, Key.CW, Key.CCW, Key.SOFT_DROP))


class Buttons(NamedTuple):
    """What one frame reads."""

    held: frozenset[Key] = frozenset()
    pressed: frozenset[Key] = frozenset()  # those of them that were not held a frame ago


NO_BUTTONS = Buttons()


class Frame(NamedTuple):
    """What came of one frame."""

    at: Placement
    keys: tuple[Key, ...] = ()  # the shift and the turn that worked
    locks: bool = False


@dataclass
class FrameTimers:
    """The counters of a game of frames. All but `spare_ms` count frames."""

    frame: int = 0  # the global clock
    spare_ms: float = 0.0  # time that has passed since the last frame
    das: int = 0  # the charge, which outlasts a release and a piece
    idle: int = 0  # left of the delays before the piece appears
    first_wait: int = 0  # left before the game's first piece may fall
    age: int = 0  # played with this piece
    fall_timer: int = 0  # since it last fell
    soft_timer: int = 0  # 0 unless it is being soft dropped
    soft_falls: int = 0  # that this soft drop has tried, a blocked one included

    def for_next_piece(self, first_wait: int) -> "FrameTimers":
        return FrameTimers(self.frame, self.spare_ms, self.das, first_wait=first_wait)

    def hands(self, rules: Rules, lines: int) -> Hands:
        """How far hands that start now are with the piece, if they end any first wait."""
        fall_timer = min(self.fall_timer, rules.speed(lines).frames - 1)
        return Hands(fall_timer, max(0, rules.reaction_frames - self.age))

    def play(
        self, stack: int, at: Placement, buttons: Buttons, rules: Rules, lines: int, gravity: bool
    ) -> Frame:
        """Play one frame. The piece may overlap the stack, as at a blocked spawn."""
        frames = rules.rule_set.frames
        assert frames
        self.frame += 1
        if self.idle:
            self.idle -= 1
            return Frame(at)
        self.age += 1
        self.fall_timer += gravity
        keys = []
        for key in filter(None, (self._shift_due(buttons, frames), _turn_due(buttons))):
            if moved := movement.steer(stack, at, key, rules):
                at = moved
                keys.append(key)
            elif key in _SHIFTS:
                self.das = frames.das_delay  # the wall charge
        speed = rules.speed(lines)
        if self._is_waiting(buttons):
            return Frame(at, tuple(keys))
        if self._soft_drop_due(buttons, frames) or (gravity and self.fall_timer >= speed.frames):
            self.fall_timer = 0
            for _ in range(speed.rows if gravity else 1):
                lower = movement.shift(stack, at, 0, -1, rules.width)
                if lower is None:
                    return Frame(at, tuple(keys), locks=True)
                at = lower
        return Frame(at, tuple(keys))

    def start_delays(self, locked: Placement, has_cleared: bool, rules: Rules) -> None:
        """Hold the next piece back, by the height of the lock and for any clear."""
        frames = rules.rule_set.frames
        assert frames
        system = rules.rule_set.rotation
        cells = system.states[locked.piece][system.rotations[locked.piece].index(locked.rotation)]
        self.idle = frames.entry_delay(locked.y - corner_of(cells)[1])
        if has_cleared:  # its steps keep time with the global clock, so the first may come early
            self.idle += frames.longest_clear - (self.frame + self.idle) % frames.clear_period

    def _shift_due(self, buttons: Buttons, frames: FrameRules) -> Key | None:
        if Key.SOFT_DROP in buttons.held or not buttons.held & _SHIFTS:
            return None
        if buttons.pressed & _SHIFTS:
            self.das = 0
        else:
            self.das += 1
            if self.das < frames.das_delay:
                return None
            self.das = frames.das_delay - frames.das_repeat
        return Key.RIGHT if Key.RIGHT in buttons.held else Key.LEFT

    def _is_waiting(self, buttons: Buttons) -> bool:
        if not self.first_wait or Key.SOFT_DROP in buttons.pressed:
            self.first_wait = 0
            return False
        self.first_wait -= 1
        return True

    def _soft_drop_due(self, buttons: Buttons, frames: FrameRules) -> bool:
        if Key.SOFT_DROP not in buttons.held or buttons.held & _SHIFTS:
            self.soft_timer = self.soft_falls = 0
        elif self.soft_timer or Key.SOFT_DROP in buttons.pressed:
            self.soft_timer += 1
        if self.soft_timer < frames.soft_drop_delay:
            return False
        self.soft_timer -= frames.soft_drop_repeat
        self.soft_falls += 1
        return True


def _turn_due(buttons: Buttons) -> Key | None:
    return next((key for key in (Key.CW, Key.CCW) if key in buttons.pressed), None)


def soft_drop_points(score: int, soft_falls: int) -> int:
    """What a soft drop that was held to the lock adds to the score: a point a row, but for the NES's bug.

    The NES keeps the last two digits in one byte, a digit in each half. It adds the rows in binary, and then
    mends the digits wrongly: a carry between the halves is worth 10 and not 16, and a carry out of them
    clears the last digit.
    """
    before = score % 100
    byte = int(str(before), 16) + max(0, soft_falls - 1)
    tens, ones = divmod(byte + 6 if byte % 16 > 9 else byte, 16)
    return 10 * tens + (ones if tens < 10 else 0) - before


def escapes(stack: int, blocked: Placement, rules: Rules) -> list[Placement]:
    """The free places that one shift, turn or fall leads to from a blocked spawn."""
    keys = (Key.LEFT, Key.RIGHT, Key.CW, Key.CCW, Key.DOWN)
    return [at for key in keys if (at := movement.steer(stack, blocked, key, rules))]
