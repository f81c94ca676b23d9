"""A person's presses for the piece in play, as finesse counts them."""

from tetris_core.game.movement import HELD_KEYS, Key, Press, Presses

_DAS = {key: das for das, key in HELD_KEYS.items()}


class PressLog:
    """A held shift is one press, however far it repeats, and whichever piece it was first pressed for.

    It belongs to the pieces that it moves, so charging DAS for the next piece costs this one nothing.
    """

    def __init__(self) -> None:
        self._presses: list[Press] = []
        self._counted: dict[Key, int] = {}  # where each held shift stands among the presses
        self._blocked: set[Key] = set()  # shifts pressed for this piece that have yet to move it

    @property
    def presses(self) -> Presses:
        return tuple(self._presses)

    def clear(self) -> None:
        self._presses.clear()
        self._forget_held_shifts()

    def pressed(self, key: Key) -> None:
        """Any key but a shift."""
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
        """It has moved the piece again."""
        self._blocked.discard(shift)
        if shift in self._counted:
            self._presses[self._counted[shift]] = _DAS[shift]
        else:
            self._counted[shift] = len(self._presses)
            self._presses.append(_DAS[shift])

    def released(self, key: Key) -> None:
        self._counted.pop(key, None)
        if key in self._blocked:  # a tap against the wall
            self._blocked.remove(key)
            self._presses.append(key)

    def _forget_held_shifts(self) -> None:
        self._counted.clear()
        self._blocked.clear()
