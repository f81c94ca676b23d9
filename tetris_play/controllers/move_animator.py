"""Plays a planned move key by key, at a pace that can be watched. There is no Qt here."""

from tetris_core.decision import Navigator
from tetris_core.game.movement import Key, Step
from tetris_core.game.routes import Route
from tetris_model import BoardData

_LOOKING_SHARE = 0.4  # of a piece's time, left for the viewer to read the overlay


class MoveAnimator:
    """What locks is what was planned: if gravity would spoil the plan, the remaining keys come at once."""

    def __init__(self, model: BoardData, step: Step, route: Route, duration_ms: float) -> None:
        """`route` leads to `step` from where the piece is now."""
        self._model = model
        self._step = step
        self._left_ms = duration_ms
        self._until_key = duration_ms * _LOOKING_SHARE
        self.keys = list(route)  # those still to be pressed

    def advance(self, ms: float) -> None:
        model = self._model
        later = model.copy()
        later.advance(ms)
        route: Route | None = tuple(self.keys)
        if later.pieces != model.pieces:
            route = None
        elif later.active and later.active != model.active:
            route = Navigator(later.snapshot()).keys(self._step)
        if route is None:
            self.finish()
            model.advance(ms, gravity=False)
            return
        model.advance(ms)
        self.keys = list(route)
        self._left_ms -= ms
        self._until_key -= ms
        while self.keys and self._until_key <= 0:
            self._until_key = max(0.0, self._left_ms) / max(1, len(self.keys) - 1)
            self._press()

    def finish(self) -> None:
        while self.keys:
            self._press()

    def _press(self) -> None:
        key = self.keys.pop(0)
        if key == Key.HOLD:
            self._step = self._step._replace(hold=False)
        self._model.press(key)
