"""Turns keys that go down and up at any time into the buttons that each frame reads."""

from collections import deque
from typing import NamedTuple

from tetris_core.game.frames import Buttons
from tetris_core.game.movement import Key


class _Change(NamedTuple):
    frame: int  # the first that may read it
    key: Key
    is_down: bool


class Pad:
    """Changes keep their order, and a key changes once a frame at most. So no tap is lost, however short."""

    def __init__(self) -> None:
        self._frame = 0
        self._held: set[Key] = set()
        self._changes: deque[_Change] = deque()

    def change(self, key: Key, is_down: bool, after_frames: int = 0) -> None:
        """Press or release a key, once so many more frames have been read."""
        self._changes.append(_Change(self._frame + after_frames, key, is_down))

    def keep_down(self, key: Key) -> None:
        """Hold the key with no new press, as if its release, the latest change, had not come."""
        if self._changes:
            self._changes.pop()
        else:
            self._held.add(key)

    def read(self) -> Buttons:
        """The next frame's buttons."""
        before = frozenset(self._held)
        while self._changes and self._changes[0].frame <= self._frame:
            _, key, is_down = self._changes[0]
            if (key in before) != (key in self._held):
                break
            self._changes.popleft()
            if is_down:
                self._held.add(key)
            else:
                self._held.discard(key)
        self._frame += 1
        held = frozenset(self._held)
        return Buttons(held, held - before)
