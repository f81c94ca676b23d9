"""A gamepad's buttons, and what they do. They go by their names on an Xbox pad, as in SDL."""

from typing import NamedTuple

from PyQt5.QtCore import QEvent, Qt
from PyQt5.QtGui import QKeyEvent

from tetris_core.errors import InputError, unknown
from tetris_core.translation import tr, translatable
from tetris_ui.input.bindings import ACTIONS, Bindings, check_bindings


class Button(NamedTuple):
    title: str
    number: int  # SDL's, of a button or of an axis
    sign: int = 0  # the way in which an axis is pushed; 0 for a button


# Those that go down at the same moment act in this order, so the usual hard drop is last.
BUTTONS = {
    "a": Button("A", 0),
    "b": Button("B", 1),
    "x": Button("X", 2),
    "y": Button("Y", 3),
    "back": Button(translatable("Back button"), 4),
    "start": Button(translatable("Start button"), 6),
    "left_stick": Button(translatable("L3"), 7),
    "right_stick": Button(translatable("R3"), 8),
    "left_shoulder": Button(translatable("LB"), 9),
    "right_shoulder": Button(translatable("RB"), 10),
    "left_trigger": Button(translatable("LT"), 4, 1),
    "right_trigger": Button(translatable("RT"), 5, 1),
    "stick_left": Button(translatable("Stick ←"), 0, -1),
    "stick_right": Button(translatable("Stick →"), 0, 1),
    "stick_down": Button(translatable("Stick ↓"), 1, 1),
    "stick_up": Button(translatable("Stick ↑"), 1, -1),
    "dpad_left": Button(translatable("D-pad ←"), 13),
    "dpad_right": Button(translatable("D-pad →"), 14),
    "dpad_down": Button(translatable("D-pad ↓"), 12),
    "dpad_up": Button(translatable("D-pad ↑"), 11),
}
# The stick drops nothing, since a thumb that pushes it sideways slips upward too easily.
DEFAULT_BUTTONS: Bindings = dict.fromkeys(ACTIONS, ()) | {
    "left": ("dpad_left", "stick_left"),
    "right": ("dpad_right", "stick_right"),
    "soft_drop": ("dpad_down", "stick_down"),
    "hard_drop": ("dpad_up", "x"),
    "cw": ("b",),
    "ccw": ("a",),
    "half_turn": ("y",),
    "hold": ("left_shoulder", "right_shoulder"),
    "pause": ("start",),
    "restart": ("back",),
}
_FIRST_CODE = 0x0200_0000  # past all of Qt's keys


class ButtonEvent(QKeyEvent):
    """A button as a key event, so that a view treats it as it treats its action's key."""

    def __init__(self, buttons: Bindings, name: str, down: bool) -> None:
        kind = QEvent.Type.KeyPress if down else QEvent.Type.KeyRelease
        super().__init__(kind, _FIRST_CODE + list(BUTTONS).index(name), Qt.KeyboardModifier.NoModifier)
        self.action = next((action for action, names in buttons.items() if name in names), None)


def button_text(name: str) -> str:
    return tr(BUTTONS[name].title)


def check_buttons(buttons: Bindings) -> None:
    """Raise an InputError if a button is unknown, or is set for two actions."""
    for names in buttons.values():
        for name in names:
            if name not in BUTTONS:
                raise InputError(unknown(tr("gamepad button"), name, BUTTONS))
    check_bindings(buttons, button_text)
