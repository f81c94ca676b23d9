"""Held keys, repeated by the game's own DAS and ARR. Time is an argument, and there is no Qt here."""

from tetris_core.game.movement import Key
from tetris_core.rules import ms_per_row
from tetris_model import BoardData
from tetris_play.handling import Handling

# A hard drop this soon after an automatic lock was meant for the piece that locked.
HARD_DROP_GUARD_MS = 150


class KeyRepeat:
    def __init__(self, handling: Handling) -> None:
        self.handling = handling
        self._held: list[Key] = []  # in the order pressed
        self._until_shift = self._soft_drop_ms = self._guard_ms = 0.0

    def press(self, model: BoardData, key: Key) -> None:
        if key in self._held:
            return
        self._held.append(key)
        if key in (Key.LEFT, Key.RIGHT):
            self._until_shift = self.handling.das_ms
        elif key == Key.SOFT_DROP:
            self._soft_drop_ms = 0.0
            key = Key.DOWN if self.handling.soft_drop else key
        if key != Key.HARD_DROP or self._guard_ms <= 0:
            model.press(key)

    def release(self, key: Key) -> None:
        if key == self._direction():
            self._until_shift = self.handling.das_ms
        if key in self._held:
            self._held.remove(key)

    def release_all(self) -> None:
        self._held.clear()
        self._guard_ms = 0.0

    def advance(self, model: BoardData, ms: float) -> None:
        """Let time pass, for the keys and for the game."""
        if direction := self._direction():
            self._repeat_shift(model, direction, ms)
        if Key.SOFT_DROP in self._held:
            self._soft_drop(model, ms)
        pieces = model.pieces
        model.advance(ms)
        self._guard_ms = HARD_DROP_GUARD_MS if model.pieces != pieces else self._guard_ms - ms

    def _direction(self) -> Key | None:
        return next((key for key in reversed(self._held) if key in (Key.LEFT, Key.RIGHT)), None)

    def _repeat_shift(self, model: BoardData, direction: Key, ms: float) -> None:
        self._until_shift -= ms
        while self._until_shift <= 0:
            if not model.press(direction):
                self._until_shift = 0  # charged, but with no backlog of shifts
                return
            self._until_shift += self.handling.arr_ms

    def _soft_drop(self, model: BoardData, ms: float) -> None:
        if not self.handling.soft_drop:
            model.press(Key.SOFT_DROP)
            return
        row_ms = ms_per_row(model.level) / self.handling.soft_drop
        rows, self._soft_drop_ms = divmod(self._soft_drop_ms + ms, row_ms)
        while rows and model.press(Key.DOWN):
            rows -= 1
