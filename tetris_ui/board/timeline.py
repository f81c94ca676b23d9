"""The effects that are playing on a board. Its timer runs only while one of them moves."""

import math
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar, cast

from PyQt5.QtCore import QObject, Qt, pyqtSignal

from tetris_ui.board.effects import Effect
from tetris_ui.common.widgets import one_shot

Kind = TypeVar("Kind", bound=Effect)


class _Playing(NamedTuple):
    effect: Effect
    start_ms: float
    speed: float

    def age_at(self, ms: float) -> float:
        return (ms - self.start_ms) * self.speed


class Timeline(QObject):
    """It holds one effect of each kind. A test or a GIF replaces `clock`, and calls `advance` itself."""

    moved = pyqtSignal(object, float)  # an effect whose picture has changed, and its age

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.clock: Callable[[], float] = lambda: 1000 * time.perf_counter()
        self._playing: dict[type[Effect], _Playing] = {}
        self._now_ms = 0.0  # it stands between frames, so that every part of one shows the same moment
        self._timer = one_shot(self, 0, self.advance)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)

    def __iter__(self) -> Iterator[tuple[Effect, float]]:
        """Yield each effect with its age in milliseconds."""
        return ((each.effect, each.age_at(self._now_ms)) for each in self._playing.values())

    @property
    def rest_ms(self) -> float:
        """The time until the next frame is due; infinity when nothing is playing."""
        playing = self._playing.values()
        rests = (each.effect.rest_ms(each.age_at(self._now_ms)) for each in playing)
        return min(rests, default=math.inf)

    def find(self, kind: type[Kind]) -> tuple[Kind | None, float]:
        """Return the effect of this kind and its age, or None and infinity."""
        playing = self._playing.get(kind)
        return (cast(Kind, playing.effect), playing.age_at(self._now_ms)) if playing else (None, math.inf)

    def play(self, *effects: Effect, speed: float = 1) -> None:
        if effects:
            self.stop(*map(type, effects))
            self.advance()
            for effect in effects:
                self._playing[type(effect)] = _Playing(effect, self._now_ms, speed)
                self.moved.emit(effect, 0)
            self._set_timer()

    def stop(self, *kinds: type[Effect]) -> None:
        """End the effects of these kinds, and of those derived from them."""
        for kind in [kind for kind in self._playing if issubclass(kind, kinds)]:
            self.moved.emit(self._playing.pop(kind).effect, math.inf)

    def advance(self) -> None:
        before_ms = self._now_ms
        self._now_ms = self.clock()
        for kind, playing in list(self._playing.items()):
            effect = playing.effect
            age = playing.age_at(self._now_ms)
            if age >= effect.length_ms:
                del self._playing[kind]
            if not (effect.is_still(age) and effect.is_still(playing.age_at(before_ms))):
                self.moved.emit(effect, age)
        self._set_timer()

    def _set_timer(self) -> None:
        if self._playing:
            self._timer.start(math.ceil(self.rest_ms))
