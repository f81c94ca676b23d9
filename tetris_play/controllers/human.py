"""A person at the keyboard."""

from tetris_core.game.movement import Key, Presses
from tetris_play.controllers.controller import Controller
from tetris_play.controllers.key_repeat import KeyRepeat
from tetris_play.handling import Handling


class HumanController(Controller):
    def __init__(self, handling: Handling) -> None:
        self._keys = KeyRepeat(handling)
        self.countdown_ms = 0.0  # until the game's clock starts; meanwhile keys only charge DAS

    def presses(self) -> Presses | None:
        """Those for the piece in play, or, to a listener of a lock, for the piece that locked.

        None while someone else steers.
        """
        return self._keys.log.presses if self.steering else None

    def set_handling(self, handling: Handling) -> None:
        self._keys.handling = handling

    def press(self, key: Key) -> None:
        if self.countdown_ms:
            self.press_early(key)
        else:
            self._keys.press(self.model, key)

    def press_early(self, key: Key) -> None:
        """During a countdown."""
        self._keys.press_early(key)

    def charge(self, ms: float) -> None:
        """Let a countdown's time pass, for DAS alone."""
        self._keys.charge(ms)

    def release(self, key: Key) -> None:
        self._keys.release(key)

    def undo_release(self) -> None:
        self._keys.undo_release()

    def release_all(self) -> None:
        self._keys.release_all()

    def reset(self) -> None:
        self.release_all()
        self._keys.log.clear()
        self.countdown_ms = 0.0

    def follow(self) -> None:
        """A person does that by looking."""

    def advance(self, ms: float) -> None:
        if self.countdown_ms:
            self.countdown_ms = max(0.0, self.countdown_ms - ms)
            self.charge(ms)
        else:
            self._keys.advance(self.model, ms)
