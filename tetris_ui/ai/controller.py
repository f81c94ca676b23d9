"""The AI's part in a live game: a hint, a watched move, one step, or turbo."""

import math
import time
from collections import deque
from typing import Any

from PyQt5.QtCore import QObject, pyqtSignal

from tetris_core.decision import Decision, Navigator
from tetris_core.game.movement import Step
from tetris_core.game.routes import Route
from tetris_model import BoardData
from tetris_play.agents.config import AgentConfig
from tetris_play.agents.requests import MoveRequest, PlayAheadRequest, PlayMoreRequest
from tetris_play.controllers.move_animator import MoveAnimator
from tetris_ui.ai.kernel_loader import KernelLoader
from tetris_ui.ai.worker import AIClient

STEP, TURBO = 0.0, math.inf
SPEEDS = (STEP, 0.5, 1, 2, 3, 5, 8, 15, 30, 60, TURBO)  # pieces a second
DEFAULT_SPEED = SPEEDS.index(3)
_STEP_MS = 300
_TURBO_SECONDS = 0.005  # of each tick
_TURBO_BACKLOG = 500


class AIController(QObject):
    """A decision belongs to a situation, and is dropped when the game leaves it in any way."""

    changed = pyqtSignal()
    failed = pyqtSignal(str)

    def __init__(
        self, parent: QObject, kernel_loader: KernelLoader, model: BoardData, player: AgentConfig
    ) -> None:
        super().__init__(parent)
        self.model, self.player, self.speed = model, player, SPEEDS[DEFAULT_SPEED]
        self.playing = self.hinting = False
        self.decision: Decision | None = None
        self.route: Route = ()  # the keys that play the best move from where the piece is now
        self.client = AIClient(self, kernel_loader)
        self._situation: tuple[Any, ...] = ()
        self._routed_from: object = None
        self._animator: MoveAnimator | None = None
        self._backlog: deque[Step] = deque()
        self._asking = self._step_owed = False
        self._spent_ms = 0.0  # of this piece's time
        self.client.failed.connect(self.failed)

    @property
    def in_turbo(self) -> bool:
        return self.playing and self.speed == TURBO

    def configure(self, **changes: Any) -> None:
        """Set any of model, player, speed, playing and hinting."""
        vars(self).update(changes)
        self._step_owed, self._spent_ms = False, 0.0
        self._situation = ()
        self.follow()

    def step(self) -> None:
        self._step_owed = True

    def follow(self) -> None:
        """Catch up with whatever has happened to the game."""
        if self._situation != self._now():
            self._start_over()
        elif self.decision and not self._animator and self._routed_from != self.model.active:
            self._find_route()

    def advance(self, ms: float) -> None:
        """Let time pass while the AI has the controls."""
        self.follow()
        model = self.model
        if self.speed == STEP and not self._step_owed:
            return
        if self.in_turbo:
            self._play_backlog()
            model.advance(ms, gravity=False)
            return
        self._spent_ms += ms
        pieces = model.pieces
        if not self._animator and self.decision and self.decision.final and self.decision.best:
            period = 1000 / self.speed if self.speed else _STEP_MS
            self._animator = MoveAnimator(model, self.decision.best.step, period - self._spent_ms + ms)
        if self._animator:
            self._animator.advance(ms)
            self.route = tuple(self._animator.keys)
            if self.route:
                self._situation = self._now()  # its own hold is no news
        elif self.decision and self.decision.final:
            model.drop_down()  # nothing fits
        else:
            later = model.copy()
            later.advance(ms)
            model.advance(ms, gravity=later.pieces == pieces)  # a piece never locks unplanned
        if model.pieces != pieces:
            self._step_owed, self._spent_ms = False, 0.0
        self.follow()

    def _now(self) -> tuple[Any, ...]:
        model = self.model
        position = (
            model.stack,
            model.pieces,
            model.state.piece_rng,
            model.hold,
            model.hold_spent,
            model.ending,
        )
        return (model, model.instant_gravity, *position)

    def _start_over(self) -> None:
        self.client.cancel()
        self._situation, self._animator, self._asking = self._now(), None, False
        self._backlog.clear()
        self.decision, self.route = None, ()
        if (self.playing or self.hinting) and not self.model.ending:
            player = self.player
            if self.in_turbo:
                self._asking = True
                self.client.ask(
                    player, PlayAheadRequest(self.model.state, clocked=True), self._add_to_backlog
                )
            else:
                seen = self.model.snapshot()
                self.client.ask(player, MoveRequest(seen), self._decided)
        self.changed.emit()

    def _decided(self, decision: Decision) -> None:
        if self._situation == self._now():
            self.decision = decision
            self._find_route()
            self.changed.emit()
        else:
            self._start_over()

    def _find_route(self) -> None:
        """Plan again if the best move has gone out of reach."""
        assert self.decision is not None
        self._routed_from, best = self.model.active, self.decision.best
        self.route = (best and Navigator(self.model.snapshot()).keys(best.step)) or ()
        if best and not self.route and self.decision.snapshot.active != self.model.active:
            self._start_over()

    def _add_to_backlog(self, steps: list[Step]) -> None:
        self._backlog.extend(steps)
        self._asking = False

    def _play_backlog(self) -> None:
        model, player, deadline = self.model, self.player, time.perf_counter() + _TURBO_SECONDS
        if not self._asking and len(self._backlog) < _TURBO_BACKLOG:
            self._asking = True
            self.client.ask(player, PlayMoreRequest(), self._add_to_backlog)
        while self._backlog and not model.ending and time.perf_counter() < deadline:
            model.place(*self._backlog.popleft(), verify=False)
        self._situation = self._now()
