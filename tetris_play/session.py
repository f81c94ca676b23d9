"""A live game for one or two seats, without Qt: who steers, the clock, the pause, the end and the events.

A session is RUNNING, PAUSED, or OVER as soon as any seat's game has ended. Time passes only while it runs.
A running session may first await a person's key, and then count down, before its games' clocks start.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from tetris_core.game.events import Ending, Listeners, Lock
from tetris_core.game.movement import Key
from tetris_model import BoardData
from tetris_play.controllers.ai import AIController
from tetris_play.controllers.controller import Controller
from tetris_play.controllers.human import HumanController


class Seat:
    """One board and who may steer it: a human, an AI, or either in turn. The first controller starts."""

    def __init__(self, model: BoardData, first: Controller, *others: Controller) -> None:
        self.controllers = (first, *others)
        self.human = next((each for each in self.controllers if isinstance(each, HumanController)), None)
        self.ai = next((each for each in self.controllers if isinstance(each, AIController)), None)
        self.sit_at(model)
        first.set_steering(True)

    @property
    def controller(self) -> Controller:
        """The controller that steers now."""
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
        self.countdown_ms = 0.0  # until the games' clocks start; meanwhile no key moves a piece
        self.paused = False
        self.awaits_key = False  # time stands, as in a pause, but only until a person plays
        # A game of frames needs to know when, within the coming tick, a key has gone down or up.
        self.ms_since_tick: Callable[[], float] = lambda: 0.0
        self.on_key: Listeners[Seat, Key] = Listeners()
        self.on_lock: Listeners[Seat, Lock] = Listeners()
        self.on_end: Listeners[Seat, Ending] = Listeners()
        self.on_change: Listeners[[]] = Listeners()  # there may be something new to draw
        self._relays: list[tuple[list[Any], Callable[..., None]]] = []
        self._relay_events()
        for seat in seats:
            if seat.ai:
                seat.ai.on_advice.append(self.on_change.emit)

    @property
    def over(self) -> bool:
        return any(seat.model.ending for seat in self.seats)

    @property
    def running(self) -> bool:
        return not (self.paused or self.over)

    def takes_keys(self, seat: Seat) -> bool:
        return self.running and seat.controller is seat.human

    def begin(self, *models: BoardData, paused: bool = False, countdown_ms: float = 0) -> None:
        """Start other games, one for each seat. Controllers and listeners stay."""
        self.paused = paused
        self.awaits_key = False
        self.countdown_ms = countdown_ms
        for seat, model in zip(self.seats, models, strict=True):
            seat.sit_at(model)
        self._relay_events()
        self.refresh()

    def stop_waiting(self) -> None:
        """Go on as if the awaited key had come. A pause stays."""
        if self.awaits_key and self.running:
            self.awaits_key = False
            self.refresh()

    def set_paused(self, paused: bool) -> None:
        self.paused = paused
        self.awaits_key = self.awaits_key and paused
        for seat in self.seats:
            if seat.human:
                seat.human.release_all()
        self.refresh()

    def hand_over(self, seat: Seat, controller: Controller) -> None:
        """Change who steers, even in the middle of a piece's fall."""
        if controller is not seat.controller:
            seat.hand_to(controller)
            self.refresh()

    def press(self, seat: Seat, key: Key) -> None:
        if seat.human and self.takes_keys(seat):
            self.awaits_key = False
            if self.countdown_ms:
                seat.human.press_early(key)
            else:
                seat.human.press(key, self.ms_since_tick())
            self.refresh()

    def release(self, seat: Seat, key: Key) -> None:
        if seat.human:
            seat.human.release(key, self.ms_since_tick())

    def advance(self, ms: float) -> None:
        """Let time pass. Every seat has the whole tick, even if another dies in it."""
        if self.running and not self.awaits_key:
            if self.countdown_ms:
                self._count_down(ms)
            else:
                for seat in self.seats:
                    seat.controller.advance(ms)
        self.refresh()

    def refresh(self) -> None:
        """Tell controllers and listeners of any change. Call it after editing a model, as by an undo."""
        for seat in self.seats:
            for controller in seat.controllers:
                controller.follow()
        self.on_change.emit()

    def _count_down(self, ms: float) -> None:
        self.countdown_ms = max(0.0, self.countdown_ms - ms)
        for seat in self.seats:
            if seat.human:
                seat.human.charge(ms)
                if not self.countdown_ms:
                    seat.human.end_countdown()

    def _relay_events(self) -> None:
        """Pass on the events of the seats' present models, and no longer those of earlier ones."""
        for model_listeners, relay in self._relays:
            model_listeners.remove(relay)
        self._relays = []
        for seat in self.seats:
            self._relays.append((seat.model.on_key, partial(self.on_key.emit, seat)))
            self._relays.append((seat.model.on_lock, partial(self.on_lock.emit, seat)))
            self._relays.append((seat.model.on_end, partial(self.on_end.emit, seat)))
        for model_listeners, relay in self._relays:
            model_listeners.append(relay)
