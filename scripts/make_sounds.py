"""Makes the files in resources/sounds: `python -m scripts.make_sounds`."""

import wave
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_ui.sound.speaker import Sound

SAMPLE_RATE = 44_100
FULL_SCALE = 32_767
_ATTACK_MS = 3
_DECAY = 3.0  # a note falls to 1/e in a third of its length
_OVERTONE = 0.3  # the octave above, so that a laptop's speakers carry the low notes


class Note(NamedTuple):
    hertz: float
    length_ms: int
    start_ms: int = 0


class SoundRecipe(NamedTuple):
    peak: float  # as a share of full scale
    notes: tuple[Note, ...]


def _run(*pitches: float, step_ms: int = 55, last_ms: int = 200) -> tuple[Note, ...]:
    """Notes one after another, each ringing into the next."""
    lengths = [2 * step_ms] * (len(pitches) - 1) + [last_ms]
    return tuple(Note(hertz, lengths[n], n * step_ms) for n, hertz in enumerate(pitches))


# The more often a sound comes, the shorter and quieter it is.
RECIPES = {
    Sound.SHIFT: SoundRecipe(0.12, (Note(660, 25),)),
    Sound.TURN: SoundRecipe(0.16, (Note(880, 35),)),
    Sound.HOLD: SoundRecipe(0.18, (Note(587, 40), Note(440, 50, 30))),
    Sound.LOCK: SoundRecipe(0.35, (Note(196, 70),)),
    Sound.CLEAR: SoundRecipe(0.35, (Note(523, 110), Note(784, 150, 60))),
    Sound.COMBO_1: SoundRecipe(0.35, _run(587, 880, last_ms=150)),
    Sound.COMBO_2: SoundRecipe(0.35, _run(659, 988, last_ms=150)),
    Sound.COMBO_3: SoundRecipe(0.35, _run(784, 1175, last_ms=150)),
    Sound.SPIN: SoundRecipe(0.3, _run(392, 587, 494, step_ms=30, last_ms=90)),
    Sound.BIG_CLEAR: SoundRecipe(
        0.45, (Note(523, 110), Note(659, 110, 55), Note(784, 130, 110), Note(1047, 200, 165))
    ),
    Sound.BACK_TO_BACK: SoundRecipe(0.45, _run(587, 740, 880, 1175)),
    Sound.PERFECT_CLEAR: SoundRecipe(0.45, _run(523, 659, 784, 1047, 784, 1047, last_ms=400)),
    Sound.GAME_OVER: SoundRecipe(0.35, _run(392, 330, 262, 196, step_ms=110, last_ms=350)),
    Sound.FINISH: SoundRecipe(0.4, _run(392, 523, 784, step_ms=100, last_ms=400)),
    Sound.NEW_BEST: SoundRecipe(0.45, _run(523, 523, 659, 784, 1047, step_ms=85, last_ms=420)),
    Sound.DANGER: SoundRecipe(0.40, (Note(311, 150), Note(220, 220, 140))),
}


def synthesise(recipe: SoundRecipe) -> NDArray[np.int16]:
    mix = np.zeros(max(_samples(note.start_ms) + _samples(note.length_ms) for note in recipe.notes))
    for note in recipe.notes:
        tone = _tone(note)
        start = _samples(note.start_ms)
        mix[start : start + len(tone)] += tone
    scale = recipe.peak * FULL_SCALE / np.abs(mix).max()
    samples: NDArray[np.int16] = np.round(mix * scale).astype(np.int16)
    return samples


def _samples(ms: int) -> int:
    return SAMPLE_RATE * ms // 1000


def _tone(note: Note) -> NDArray[np.float64]:
    """It rises from silence and falls back to it, since a jump at either end would click."""
    count = _samples(note.length_ms)
    phase = 2 * np.pi * note.hertz * np.arange(count) / SAMPLE_RATE
    progress = np.linspace(0, 1, count)
    attack = np.minimum(1, np.arange(count) / _samples(_ATTACK_MS))
    envelope = attack * np.exp(-_DECAY * progress) * (1 - progress**2)
    tone: NDArray[np.float64] = envelope * (np.sin(phase) + _OVERTONE * np.sin(2 * phase))
    return tone


def write_sounds() -> None:
    for sound, recipe in RECIPES.items():
        with wave.open(str(sound.path), "wb") as file:
            file.setnchannels(1)
            file.setsampwidth(2)
            file.setframerate(SAMPLE_RATE)
            file.writeframes(synthesise(recipe).tobytes())


if __name__ == "__main__":
    write_sounds()
