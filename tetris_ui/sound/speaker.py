"""Plays the sounds, if the computer can. Without QtMultimedia's libraries or a device, it stays silent."""

import logging
from enum import StrEnum
from pathlib import Path
from typing import Any

from PyQt5.QtCore import QLoggingCategory, QObject, QUrl, pyqtSignal

from tetris_core.resources import resource

log = logging.getLogger(__name__)
FULL_VOLUME = 100


class Sound(StrEnum):
    SHIFT = "shift"
    TURN = "turn"
    HOLD = "hold"
    LOCK = "lock"
    CLEAR = "clear"
    COMBO_1 = "combo_1"  # each a step higher
    COMBO_2 = "combo_2"
    COMBO_3 = "combo_3"
    SPIN = "spin"
    BIG_CLEAR = "big_clear"  # a tetris, or a spin that clears
    BACK_TO_BACK = "back_to_back"
    PERFECT_CLEAR = "perfect_clear"
    DANGER = "danger"
    GAME_OVER = "game_over"
    FINISH = "finish"  # of a race, or a round that is won
    NEW_BEST = "new_best"

    @property
    def path(self) -> Path:
        return resource("sounds", f"{self}.wav")


class Speaker(QObject):
    """It loads the sounds only after `switch_on` and at a volume above 0, since that takes a moment."""

    sounded = pyqtSignal(object)  # a Sound, whether or not there is a device to play it

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.effects: dict[Sound, Any] = {}
        self._volume = 0
        self._on = False
        self._tried = False

    def switch_on(self) -> None:
        self._on = True
        self.set_volume(self._volume)

    def set_volume(self, volume: int) -> None:
        self._volume = volume
        if self._on and volume and not self._tried:
            self._tried = True
            self._load()
        for effect in self.effects.values():
            effect.setVolume((volume / FULL_VOLUME) ** 2)  # nearer than a straight line to what is heard

    def play(self, sound: Sound) -> None:
        if not self._volume:
            return
        self.sounded.emit(sound)
        effect = self.effects.get(sound)
        if effect and effect.isLoaded():
            effect.play()

    def _load(self) -> None:
        try:
            from PyQt5.QtMultimedia import QSoundEffect
        except ImportError as error:
            log.info("no sound: %s", error)
            return
        if not _has_device():
            log.info("no sound: there is no output device")
            return
        for sound in Sound:
            self.effects[sound] = QSoundEffect(self)
            self.effects[sound].setSource(QUrl.fromLocalFile(str(sound.path)))


def _has_device() -> bool:
    """Whether there is an output. With no sound server Qt still has a default device, but with no name."""
    from PyQt5.QtMultimedia import QAudioDeviceInfo

    QLoggingCategory.setFilterRules("default.warning=false")  # Qt warns when it finds no sound server
    try:
        return bool(QAudioDeviceInfo.defaultOutputDevice().deviceName())
    finally:
        QLoggingCategory.setFilterRules("")
