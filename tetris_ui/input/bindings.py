"""Which keys do what. Keys go by Qt's portable names, such as "Left" or "Z"."""

from collections.abc import Mapping, Sequence

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QKeySequence

from tetris_core.errors import InputError, unknown

Bindings = Mapping[str, Sequence[str]]

# An action is the value of a Key, or a command of the window.
ACTIONS = {
    "left": ("Left", ("Left",)),
    "right": ("Right", ("Right",)),
    "soft_drop": ("Soft drop", ("Down",)),
    "hard_drop": ("Hard drop", ("Space",)),
    "cw": ("Rotate right", ("Up", "X")),
    "ccw": ("Rotate left", ("Z",)),
    "half_turn": ("Half turn", ("A",)),
    "hold": ("Hold", ("C", "Shift")),
    "pause": ("Pause", ("P", "Esc")),
    "restart": ("Restart", ("R",)),
    "ai": ("AI on/off", ("I",)),
    "hint": ("Hint", ("H",)),
    "step": ("AI step", ("N",)),
}
DEFAULT_BINDINGS: Bindings = {action: keys for action, (_, keys) in ACTIONS.items()}

_MODIFIERS = {
    Qt.Key.Key_Shift: "Shift",
    Qt.Key.Key_Control: "Control",
    Qt.Key.Key_Alt: "Alt",
    Qt.Key.Key_Meta: "Meta",
}
_SYMBOLS = {"Left": "←", "Right": "→", "Up": "↑", "Down": "↓"}


def key_name(key: int) -> str:
    return _MODIFIERS.get(Qt.Key(key)) or QKeySequence(key).toString()


def key_cap(bindings: Bindings, action: str) -> str:
    """The action's first key, as it is shown."""
    name = next(iter(bindings[action]), "none")
    return _SYMBOLS.get(name, name)


def check_bindings(bindings: Bindings) -> None:
    taken: dict[str, str] = {}
    for action, keys in bindings.items():
        if action not in ACTIONS:
            raise InputError(unknown("action", action, ACTIONS))
        if isinstance(keys, str) or not all(isinstance(key, str) for key in keys):
            raise InputError(f"the keys of {action} must be a list of names")
        for key in keys:
            if taken.setdefault(key, action) != action:
                first, second = ACTIONS[taken[key]][0], ACTIONS[action][0]
                raise InputError(f"{key} is set for both “{first}” and “{second}”; change one of them")
