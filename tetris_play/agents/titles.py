"""What an AI is called on the screen. Files, flags and reports use its strategy's bare name."""

from typing import NamedTuple

from tetris_core.rules import Rules
from tetris_core.strategy.reading import NES_STRATEGY, strategy_under
from tetris_core.translation import tr, translatable

EDITED = " (edited)"  # part of a strategy's name, which files keep
# Once the search or a feature is edited, a player's name says which code it ran.
EDITED_CODE = " (edited code)"
STOCK_CODE = " (stock code)"
_MARKS = {
    EDITED_CODE: translatable("{strategy}, edited code"),
    STOCK_CODE: translatable("{strategy}, stock code"),
    EDITED: translatable("{strategy}, edited"),
}


class Preset(NamedTuple):
    """A bundled strategy that the window offers first, by what it does."""

    strategy: str
    title: str
    tip: str

    def strategy_for(self, rules: Rules) -> str:
        return strategy_under(rules, self.strategy)

    def under(self, rules: Rules) -> "Preset":
        """As it is offered under these rules. A game of frames has no attack, and is played for score."""
        return NES_PRESET if self.strategy_for(rules) == NES_STRATEGY else self


NES_PRESET = Preset(
    NES_STRATEGY, translatable("Score"), translatable("A learned network that plays NES Tetris for score")
)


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
    """A strategy's name for the screen: with the word on its button, if any, and its marks translated."""
    for mark, message in _MARKS.items():
        if name.endswith(mark):
            return tr(message, strategy=strategy_title(name.removesuffix(mark)))
    for preset in (*PRESETS.values(), NES_PRESET):
        if preset.strategy == name:
            return tr("{title} ({strategy})", title=tr(preset.title), strategy=name)
    return name
