"""The board of one seat of a running session, as Play and Versus show it."""

import math
from collections.abc import Callable
from typing import Any

from tetris_core.decision import Decision
from tetris_core.game.events import Ending, Lock
from tetris_core.translation import tr
from tetris_play.session import Seat, Session
from tetris_ui.board.scene import Scene, appearance, scene_of
from tetris_ui.board.widget import BoardWidget
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.bindings import key_cap
from tetris_ui.panels.overlay import Overlay, first_plan_overlay, overlay_of


class SeatBoard(BoardWidget):
    def __init__(self, context: AppContext, session: Session, seat: Seat, name: str) -> None:
        super().__init__(name)
        self._context = context
        self._session = session
        self._seat = seat
        self.decision: Decision | None = None
        self._overlay = Overlay()
        self._overlay_choices = (False, 0, 0, False)
        self._drawn: object = None
        self.is_new_best: Callable[[], bool] = lambda: False  # asked when the game ends
        session.on_lock.append(self._show_lock)
        session.on_end.append(self._show_end)
        context.settings_changed.connect(self._apply_settings)
        self._apply_settings()

    def set_decision(
        self, decision: Decision | None, show_all: bool = False, picked: int = 0, rival: int = 0
    ) -> None:
        choices = (show_all, picked, rival, self.is_reacting)
        if decision is not self.decision or choices != self._overlay_choices:
            self.decision = decision
            self._overlay_choices = choices
            if decision and self.is_reacting:
                self._overlay = first_plan_overlay(decision, show_all)
            else:
                self._overlay = overlay_of(decision, show_all, picked, rival)
            self.light(self._overlay.lit)

    @property
    def is_reacting(self) -> bool:
        """Whether the AI has yet to use the next piece. A game that stands shows the whole decision."""
        seat = self._seat
        plays = self._session.running and seat.ai and seat.ai_playing and seat.ai.is_moving
        return bool(plays) and (self._is_between_pieces or seat.model.state.hands.reaction > 0)

    @property
    def _is_between_pieces(self) -> bool:
        model = self._seat.model
        return bool(model.active and model.state.timers and model.state.timers.idle)

    def has_changed(self, *others: object) -> bool:
        """Whether the game or any of `others` differs from the last call. At most ticks nothing does."""
        seat = self._seat
        before = self._drawn
        session = self._session
        flow = (seat.ai_playing, session.paused, session.awaits_key, session.over, self._countdown())
        hinting = seat.ai and seat.ai.hinting
        self._drawn = (appearance(seat.model), self._overlay, flow, hinting, others)
        return self._drawn != before

    def with_overlay(self, scene: Scene) -> Scene:
        return self._overlay.over(scene)

    def live_scene(self) -> Scene:
        scene = self.with_overlay(scene_of(self._seat.model))
        banner = ""
        if self._session.paused and not self._session.over:
            banner = tr("Paused · {key} to go on", key=key_cap(self._context.settings.keys, "pause"))
        elif self._session.awaits_key and not self._session.over:
            banner = tr("Press a key or click to play")
        ghost = None if self._seat.ai_playing else scene.ghost
        if scene.rules.rule_set.frames:
            scene = self._as_frames_show(scene)
            ghost = ghost if scene.active and self._seat.ai and self._seat.ai.hinting else None
        return scene._replace(ghost=ghost, banner=banner, shout=self._countdown(), lost=self._has_lost)

    def _as_frames_show(self, scene: Scene) -> Scene:
        """Add the DAS meter. Until the delays are over, the new piece is still the next one."""
        model = self._seat.model
        if self._is_between_pieces:
            scene = scene._replace(active=None, previews=model.state.queue[: len(scene.previews)])
        return scene._replace(das=None if self._seat.ai_playing else model.timers.das)

    @property
    def _has_lost(self) -> bool:
        return self._seat.model.ending not in (Ending.NONE, Ending.FINISHED)

    def mousePressEvent(self, event: Any) -> None:
        self._session.stop_waiting()

    def _countdown(self) -> str:
        session = self._session
        is_counting = session.countdown_ms and session.running and not session.awaits_key
        return str(math.ceil(session.countdown_ms / 1000)) if is_counting else ""

    def _apply_settings(self) -> None:
        self.set_theme(self._context.theme)
        self.reduce_motion = self._context.settings.reduce_motion
        self._drawn = None  # the keys may have been rebound

    def _show_lock(self, seat: Seat, lock: Lock) -> None:
        if seat is self._seat and self.isVisible() and not (seat.ai and seat.ai.in_turbo):
            self.celebrate(lock)

    def _show_end(self, seat: Seat, ending: Ending) -> None:
        if self.isVisible():
            self.celebrate_end(self._has_lost, self.is_new_best())
