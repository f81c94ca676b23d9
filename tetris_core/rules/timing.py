"""Levels, gravity and lock delay."""

from typing import NamedTuple


class Timing(NamedTuple):
    gravity: tuple[
        float, ...
    ]  # milliseconds a row, from level 1. The last goes on for ever, and 0 is instant
    lock_delay_ms: int
    lock_resets: int  # how often a shift or a turn may restart the delay, until the piece falls lower
    lines_per_level: int

    def level(self, lines: int) -> int:
        return 1 + lines // self.lines_per_level

    def ms_per_row(self, lines: int) -> float:
        """The gravity after this many lines."""
        return self.gravity[min(lines // self.lines_per_level, len(self.gravity) - 1)]


# The guideline's formula, up to level 18. From level 19 on it passes 20 rows a frame.
_GUIDELINE_GRAVITY = (*(1000 * (0.8 - 0.007 * step) ** step for step in range(18)), 0.0)
GUIDELINE_TIMING = Timing(_GUIDELINE_GRAVITY, lock_delay_ms=500, lock_resets=15, lines_per_level=10)
