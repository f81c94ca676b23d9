"""Plays a planned move key by key, at a pace that can be watched. There is no Qt here."""

from tetris_core.candidate import Navigator
from tetris_core.game import movement
from tetris_core.game.movement import Key, Step
from tetris_core.game.reach import Route
from tetris_core.game.snapshot import Snapshot
from tetris_model import BoardData

_LOOKING_SHARE = 0.4  # of a piece's time, left for the viewer to read the overlay


def still_plays(seen: Snapshot, route: Route, step: Step) -> bool:
    """Whether the route still leads to the step. Trying it is far cheaper than searching for a new one."""
    at = seen.start(step.hold)
    for key in route:
        if at and key not in (Key.HOLD, Key.HARD_DROP):
            at = movement.steer(seen.stack, at, key, seen.rules, seen.instant_gravity)
    return at is not None and movement.landing(seen.stack, at).locks_like(step.placement)


class MoveAnimator:
    """Presses a route's keys over time. If gravity would spoil the move, the rest come at once."""

    def __init__(self, model: BoardData, step: Step, route: Route, duration_ms: float) -> None:
        """`route` leads to `step` from where the piece is now."""
        self._model = model
        self._step = step
        self.left_ms = duration_ms
        self._until_key = duration_ms * _LOOKING_SHARE
        self.keys = list(route)  # those still to be pressed

    def advance(self, ms: float) -> None:
        model = self._model
        route = self._route_after(ms)
        if route is None:
            self.finish()
            model.advance(ms, gravity=False)
            return
        model.advance(ms)
        self.keys = list(route)
        self.left_ms -= ms
        self._until_key -= ms
        while self.keys and self._until_key <= 0:
            self._until_key = max(0.0, self.left_ms) / max(1, len(self.keys) - 1)
            self._press()

    def finish(self) -> None:
        while self.keys:
            self._press()

    def _route_after(self, ms: float) -> Route | None:
        """The keys that will play the move once gravity has had its turn; None if none will."""
        at = self._model.place_after(ms)
        if at is None:
            return None
        keys = tuple(self.keys)
        if at == self._model.active:
            return keys
        seen = self._model.snapshot()._replace(active=at, clocked=True)
        return keys if still_plays(seen, keys, self._step) else Navigator(seen).keys(self._step)

    def _press(self) -> None:
        key = self.keys.pop(0)
        if key == Key.HOLD:
            self._step = self._step._replace(hold=False)
        self._model.press(key)
