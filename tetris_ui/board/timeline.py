"""The effects that are playing on a board. Its timer runs only while one of them moves."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar, cast

from PyQt5.QtCore import QObject, Qt, pyqtSignal

from tetris_ui.board.effects import Effect
from tetris_ui.common.widgets import one_shot

Kind = TypeVar("Kind", bound=Effect)
_SLACK_MS = 6  # a frame that is due this soon is drawn with another effect's, which saves a repaint


@dataclass
class _Playing:
    effect: Effect
    start_ms: float
    speed: float
    age: float = 0  # of the frame on show. It stands until the next, so that every repaint matches

    @property
    def due_ms(self) -> float:
        """When its next frame is due."""
        return self.start_ms + min(self.effect.next_frame(self.age), self.effect.length_ms) / self.speed


class Timeline(QObject):
    """It holds one effect of each kind. A test or a GIF replaces `clock`, and calls `advance` itself."""

    moved = pyqtSignal(object, float)  # an effect whose picture has changed, and its age

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.clock: Callable[[], float] = lambda: 1000 * time.perf_counter()
        self._playing: dict[type[Effect], _Playing] = {}
        self._timer = one_shot(self, 0, self.advance)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)

    def __iter__(self) -> Iterator[tuple[Effect, float]]:
        """Yield each effect with its age in milliseconds."""
        return ((each.effect, each.age) for each in self._playing.values())

    @property
    def rest_ms(self) -> float:
        """The time until the next frame is due; infinity when nothing is playing."""
        return min((each.due_ms for each in self._playing.values()), default=math.inf) - self.clock()

    def find(self, kind: type[Kind]) -> tuple[Kind | None, float]:
        """Return the effect of this kind and its age, or None and infinity."""
        playing = self._playing.get(kind)
        return (cast(Kind, playing.effect), playing.age) if playing else (None, math.inf)

    def play(self, *effects: Effect, speed: float = 1) -> None:
        self.stop(*map(type, effects))
        for effect in effects:
            self._playing[type(effect)] = _Playing(effect, self.clock(), speed)
            self.moved.emit(effect, 0)
        self._set_timer()

    def stop(self, *kinds: type[Effect]) -> None:
        """End the effects of these kinds, and of those derived from them."""
        for kind in [kind for kind in self._playing if issubclass(kind, kinds)]:
            self.moved.emit(self._playing.pop(kind).effect, math.inf)

    def advance(self) -> None:
        """Move on each effect whose next frame is due."""
        now_ms = self.clock()
        for kind, playing in list(self._playing.items()):
            if playing.due_ms <= now_ms + _SLACK_MS:
                playing.age = (max(now_ms, playing.due_ms) - playing.start_ms) * playing.speed
                if (now_ms + _SLACK_MS - playing.start_ms) * playing.speed >= playing.effect.length_ms:
                    del self._playing[kind]
                self.moved.emit(playing.effect, playing.age)
        self._set_timer()

    def _set_timer(self) -> None:
        if self._playing:
            self._timer.start(max(0, math.ceil(self.rest_ms)))
