"""A live game for one or two seats, without Qt: who steers, the clock, the pause, the end and the events.

A session is RUNNING, PAUSED, or OVER as soon as any seat's game has ended. Time passes only while it runs.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from tetris_core.game.events import Ending, Lock
from tetris_core.game.movement import Key
from tetris_model import BoardData
from tetris_play.controllers.ai import AIController
from tetris_play.controllers.controller import Controller
from tetris_play.controllers.human import HumanController


class Seat:
    """One board and who may steer it: a human, an AI, or either in turn. The human starts."""

    def __init__(
        self, model: BoardData, human: HumanController | None = None, ai: AIController | None = None
    ) -> None:
        self.model = model
        self.human = human
        self.ai = ai
        self.controllers: list[Controller] = [each for each in (human, ai) if each]
        if not self.controllers:
            raise ValueError("a seat needs a human or an AI")
        self.sit_at(model)
        self.controllers[0].set_steering(True)

    @property
    def controller(self) -> Controller:
        """The one who steers now."""
        return next(each for each in self.controllers if each.steering)

    @property
    def ai_playing(self) -> bool:
        return self.controller is self.ai

    def sit_at(self, model: BoardData) -> None:
        self.model = model
        for controller in self.controllers:
            controller.attach(model)

    def hand_to(self, controller: Controller) -> None:
        if controller not in self.controllers:
            raise ValueError("that controller does not belong to this seat")
        self.controller.set_steering(False)
        controller.set_steering(True)


class Session:
    def __init__(self, *seats: Seat) -> None:
        self.seats = seats
        self.on_key: list[Callable[[Seat, Key], None]] = []
        self.on_lock: list[Callable[[Seat, Lock], None]] = []
        self.on_end: list[Callable[[Seat, Ending], None]] = []
        self.on_change: list[Callable[[], None]] = []  # there may be something new to draw
        self._paused = False
        self._relays: list[tuple[list[Any], Callable[..., None]]] = []
        self._relay_events()
        for seat in seats:
            if seat.ai:
                seat.ai.on_advice.append(self._announce_change)

    @property
    def over(self) -> bool:
        return any(seat.model.ending for seat in self.seats)

    @property
    def paused(self) -> bool:
        return self._paused

    @property
    def running(self) -> bool:
        return not (self._paused or self.over)

    def takes_keys(self, seat: Seat) -> bool:
        return self.running and seat.controller is seat.human

    def begin(self, *models: BoardData, paused: bool = False) -> None:
        """Start other games, one for each seat. Controllers and listeners stay."""
        self._paused = paused
        for seat, model in zip(self.seats, models, strict=True):
            seat.sit_at(model)
        self._relay_events()
        self.refresh()

    def set_paused(self, paused: bool) -> None:
        self._paused = paused
        for seat in self.seats:
            if seat.human:
                seat.human.release_all()
        self.refresh()

    def hand_over(self, seat: Seat, controller: Controller) -> None:
        """At any moment, even in the middle of a piece's fall."""
        if controller is not seat.controller:
            seat.hand_to(controller)
            self.refresh()

    def press(self, seat: Seat, key: Key) -> None:
        if seat.human and self.takes_keys(seat):
            seat.human.press(key)
            self.refresh()

    def release(self, seat: Seat, key: Key) -> None:
        if seat.human:
            seat.human.release(key)

    def advance(self, ms: float) -> None:
        """Every seat has the whole tick, even if another dies in it."""
        if self.running:
            for seat in self.seats:
                seat.controller.advance(ms)
        self.refresh()

    def refresh(self) -> None:
        """Tell controllers and listeners of any change. Call it after editing a model, as by an undo."""
        for seat in self.seats:
            for controller in seat.controllers:
                controller.follow()
        self._announce_change()

    def _announce_change(self) -> None:
        for listener in self.on_change:
            listener()

    def _relay_events(self) -> None:
        """Pass on the events of the seats' present models, and no longer those of earlier ones."""
        for model_listeners, relay in self._relays:
            model_listeners.remove(relay)
        self._relays = []
        for seat in self.seats:
            self._relay(seat, seat.model.on_key, self.on_key)
            self._relay(seat, seat.model.on_lock, self.on_lock)
            self._relay(seat, seat.model.on_end, self.on_end)

    def _relay(self, seat: Seat, model_listeners: list[Any], listeners: list[Any]) -> None:
        relay = partial(_tell, listeners, seat)
        model_listeners.append(relay)
        self._relays.append((model_listeners, relay))


def _tell(listeners: list[Callable[[Seat, Any], None]], seat: Seat, event: object) -> None:
    for listener in listeners:
        listener(seat, event)
