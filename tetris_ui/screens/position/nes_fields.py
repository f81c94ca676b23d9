"""The fields that a position has only under NES rules: its level and lines, and the hands that play it."""

from collections.abc import Callable

from PyQt5.QtCore import QSignalBlocker

from tetris_core.rules import FRAME_OPTIONS, OPTIONS, Rules, make_rules
from tetris_core.rules.options import MAX_REACTION_FRAMES
from tetris_core.text.stackrabbit import MAX_LEVEL, MAX_LINES
from tetris_core.translation import tr
from tetris_lab.formats.nes_position import at_level
from tetris_ui.common import widgets


class NesFields:
    """The level and the lines always fit some game: a change to one moves the other if it must."""

    def __init__(self, rules: Rules, edited: Callable[[], None]) -> None:
        self._edited = edited
        self.rules = rules
        self.level = widgets.whole_box(tr("Level"), 0, MAX_LEVEL, 0)
        self.lines = widgets.whole_box(tr("Lines"), 0, MAX_LINES, 0)
        speeds = {hz: tr("{hz} Hz", hz=hz) for hz in OPTIONS["tap_hz"].values}
        self.tap_speed = widgets.choice(tr("Taps"), speeds)
        self.tap_speed.setToolTip(tr("The tap speed: the most taps a second"))
        self.tap_speed.setMinimumContentsLength(4)
        self.reaction = widgets.whole_box(tr("Reaction"), 0, MAX_REACTION_FRAMES, 0, tr(" frames"))
        self.reaction.setToolTip(
            tr("The frames before the next piece can change the move. 18 are 0.3 seconds")
        )
        self.fields = (self.reaction, self.level, self.lines, self.tap_speed)
        self.show(rules, 0)
        self.level.valueChanged.connect(
            lambda level: self._edit(*at_level(self.rules, level, self.lines.value()))
        )
        self.lines.valueChanged.connect(lambda lines: self._edit(self.rules, lines))
        self.tap_speed.activated.connect(self._set_hands)
        self.reaction.valueChanged.connect(self._set_hands)

    def show(self, rules: Rules, lines: int) -> None:
        """Take the options of these rules, and nothing else of them."""
        rules = make_rules(rules.name, **{name: getattr(rules, name) for name in FRAME_OPTIONS})
        lines = min(lines, MAX_LINES)
        self.rules, lines = at_level(rules, min(rules.level(lines), MAX_LEVEL), lines)
        with QSignalBlocker(self.level), QSignalBlocker(self.lines), QSignalBlocker(self.reaction):
            self.level.setValue(self.rules.level(lines))
            self.lines.setValue(lines)
            self.reaction.setValue(rules.reaction_frames)
        self.tap_speed.setCurrentIndex(self.tap_speed.findData(rules.tap_hz))

    def _set_hands(self) -> None:
        rules = make_rules(
            self.rules, tap_hz=self.tap_speed.currentData(), reaction_frames=self.reaction.value()
        )
        self._edit(rules, self.lines.value())

    def _edit(self, rules: Rules, lines: int) -> None:
        self.show(rules, lines)
        self._edited()
