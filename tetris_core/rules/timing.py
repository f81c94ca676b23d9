"""Levels, gravity, lock delay and margin time."""

from typing import NamedTuple

FRAMES_PER_SECOND = 60
FRAME_MS = 1000 / FRAMES_PER_SECOND


class Margin(NamedTuple):
    """Margin time: a value that grows with every frame once a game has lasted long enough."""

    frames: int = 0  # before it starts to grow
    gain: float = 0.0  # a second

    def added(self, time_ms: float) -> float:
        """How much it has grown by this time. Replays keep whole milliseconds, so those decide."""
        frame = round(time_ms) * FRAMES_PER_SECOND // 1000
        # TETR.IO adds a frame's share to 1 again and again, and that rounding decides some attacks.
        step = (1 + self.gain / FRAMES_PER_SECOND) - 1
        return max(0, frame - self.frames) * step


class Timing(NamedTuple):
    gravity: tuple[
        float, ...
    ]  # milliseconds a row, from level 1. The last goes on for ever, and 0 is instant
    lock_delay_ms: int
    lock_resets: int  # how often a shift or a turn may restart the delay, until the piece falls lower
    lines_per_level: int
    gravity_margin: Margin = Margin()  # in rows a frame
    attack_margin: Margin = Margin()  # of the multiplier of every attack, which starts at 1

    def ms_per_row(self, lines: int, time_ms: float = 0.0) -> float:
        """The gravity after this many lines, and this much time."""
        by_level = self.gravity[min(lines // self.lines_per_level, len(self.gravity) - 1)]
        added = self.gravity_margin.added(time_ms) if by_level and self.gravity_margin.gain else 0
        return FRAME_MS / (FRAME_MS / by_level + added) if added else by_level


# The guideline's formula, up to level 18. From level 19 on it passes 20 rows a frame.
_GUIDELINE_GRAVITY = (*(1000 * (0.8 - 0.007 * step) ** step for step in range(18)), 0.0)
GUIDELINE_TIMING = Timing(_GUIDELINE_GRAVITY, lock_delay_ms=500, lock_resets=15, lines_per_level=10)
TETRIO_TIMING = GUIDELINE_TIMING._replace(
    gravity=(FRAME_MS / 0.02,), gravity_margin=Margin(7200, 0.0035), attack_margin=Margin(10800, 0.008)
)
