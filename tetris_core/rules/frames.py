"""The timing of a game that is exact to the frame, as NES Tetris is, and the tap speeds of its players."""

from typing import NamedTuple

# A timeline repeats, and X marks a frame on which a hand of that many taps a second may tap.
TIMELINES = {10: "X.....", 12: "X....", 15: "X...", 20: "X..", 24: "X..X.", 30: "X."}


def tap_frame(tap_hz: int, tap: int) -> int:
    """The frame of a tap. Both count from 0."""
    timeline = TIMELINES[tap_hz]
    marks = [frame for frame, mark in enumerate(timeline) if mark == "X"]
    repeats, mark = divmod(tap, len(marks))
    return repeats * len(timeline) + marks[mark]


class Speed(NamedTuple):
    """Gravity: the piece falls by `rows` on the last of every so many `frames`."""

    frames: int
    rows: int = 1

    def fallen(self, frame: int) -> int:
        """The rows that a piece has fallen when this frame's keys are read."""
        return frame // self.frames * self.rows


class FrameRules(NamedTuple):
    per_second: float
    frames_per_row: tuple[int, ...]  # by level, from 0. The last goes on for ever
    double_speed_level: int  # with that option, a piece falls two rows a frame from here on
    das_delay: int  # the charge at which a held shift repeats; like the rest, in frames
    das_repeat: int
    soft_drop_delay: int  # a held soft drop first falls on this frame, counted from 1
    soft_drop_repeat: int
    first_wait: int  # for which a game's first piece hangs
    entry_delays: tuple[int, ...]  # by the row of the locked piece's pivot. The last goes on for ever
    clear_steps: int
    clear_period: int  # a clear takes a step whenever the global clock is a multiple of this

    @property
    def frame_ms(self) -> float:
        return 1000 / self.per_second

    @property
    def longest_clear(self) -> int:
        return self.clear_steps * self.clear_period

    def entry_delay(self, pivot_y: int) -> int:
        return self.entry_delays[min(pivot_y, len(self.entry_delays) - 1)]

    def speed(self, level: int, double_speed: bool) -> Speed:
        frames = self.frames_per_row[min(level, len(self.frames_per_row) - 1)]
        return Speed(frames, 2 if double_speed and level >= self.double_speed_level else 1)


def first_level_up(start_level: int) -> int:
    """The lines at which the level first rises. The NES misreads their tens as hexadecimal."""
    tens = 1
    while int(str(tens), 16) <= start_level:
        tens += 1
    return 10 * tens


NES_FRAMES = FrameRules(
    per_second=60.0988,
    frames_per_row=(48, 43, 38, 33, 28, 23, 18, 13, 8, 6, *[5] * 3, *[4] * 3, *[3] * 3, *[2] * 10, 1),
    double_speed_level=39,
    das_delay=16,
    das_repeat=6,
    soft_drop_delay=3,
    soft_drop_repeat=2,
    first_wait=96,
    entry_delays=(*[10] * 2, *[12] * 4, *[14] * 4, *[16] * 4, 18),
    clear_steps=5,
    clear_period=4,
)
