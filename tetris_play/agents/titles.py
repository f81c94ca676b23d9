"""What an AI is called on the screen. Files, flags and reports use its strategy's bare name."""

from typing import NamedTuple

from tetris_core.translation import tr, translatable

EDITED = " (edited)"  # part of a strategy's name, which files keep


class Preset(NamedTuple):
    """A bundled strategy that the window offers first, by what it does."""

    strategy: str
    title: str
    tip: str


PRESETS = {
    "survive": Preset(
        "neural", translatable("Survive"), translatable("A learned network that tops out as rarely as it can")
    ),
    "attack": Preset(
        "striker", translatable("Attack"), translatable("Plays for T-spins, tetrises and back to back")
    ),
    "textbook": Preset(
        "dellacherie",
        translatable("Textbook"),
        translatable("Six classic features and a two-piece search: the easiest to follow"),
    ),
}


def strategy_title(name: str) -> str:
    """With the word on its button, if it has one."""
    original = name.removesuffix(EDITED)
    title = original
    for preset in PRESETS.values():
        if preset.strategy == original:
            title = tr("{goal} ({strategy})", goal=tr(preset.title), strategy=original)
    return title if name == original else tr("{strategy}, edited", strategy=title)
