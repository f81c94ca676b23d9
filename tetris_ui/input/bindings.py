"""Which keys do what. Keys go by Qt's portable names, such as "Left" or "Z"."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QKeyEvent, QKeySequence

from tetris_core.errors import InputError
from tetris_core.translation import tr, translatable
from tetris_ui.input.shortcuts import UNDO, key_of, shortcut_text

Bindings = Mapping[str, Sequence[str]]


class Action(NamedTuple):
    title: str
    default_keys: tuple[str, ...]


# An action is the value of a Key, or a command of the window.
ACTIONS = {
    "left": Action(translatable("Left"), ("Left",)),
    "right": Action(translatable("Right"), ("Right",)),
    "soft_drop": Action(translatable("Soft drop"), ("Down",)),
    "hard_drop": Action(translatable("Hard drop"), ("Space",)),
    "cw": Action(translatable("Rotate right"), ("Up", "X")),
    "ccw": Action(translatable("Rotate left"), ("Z",)),
    "half_turn": Action(translatable("Half turn"), ("A",)),
    "hold": Action(translatable("Hold"), ("C", "Shift")),
    "pause": Action(translatable("Pause"), ("P", "Esc")),
    "restart": Action(translatable("Restart"), ("R",)),
    "ai": Action(translatable("AI on/off"), ("I",)),
    "hint": Action(translatable("Hint"), ("H",)),
    "step": Action(translatable("AI step"), ("N",)),
}
DEFAULT_BINDINGS: Bindings = {name: action.default_keys for name, action in ACTIONS.items()}

_MODIFIERS = {
    Qt.Key.Key_Shift: "Shift",
    Qt.Key.Key_Control: "Control",
    Qt.Key.Key_Alt: "Alt",
    Qt.Key.Key_Meta: "Meta",
}
_SYMBOLS = {"Left": "←", "Right": "→", "Up": "↑", "Down": "↓"}


def key_name(key: int) -> str:
    return _MODIFIERS.get(Qt.Key(key)) or QKeySequence(key).toString()


def key_text(name: str) -> str:
    """A key, as the platform writes it."""
    if name in _MODIFIERS.values():
        modifier = "Ctrl" if name == "Control" else name
        return shortcut_text(f"{modifier}+A").removesuffix("A").removesuffix("+")  # Qt writes none alone
    return _SYMBOLS.get(name) or shortcut_text(name) or name


def action_of(bindings: Bindings, event: QKeyEvent) -> str | None:
    """The action of a key. Bindings may name a letter of any script, so its own name is tried first."""
    for name in (key_name(event.key()), key_name(key_of(event))):
        for action, keys in bindings.items():
            if name in keys:
                return action
    return None


def is_bound(bindings: Bindings, name: str) -> bool:
    return any(name in keys for keys in bindings.values())


def undo_cap(bindings: Bindings) -> str:
    """Undo's shortcut as it is shown. Empty if Ctrl is a key of the game, which then makes no shortcut."""
    return "" if is_bound(bindings, "Control") else shortcut_text(UNDO)


def key_cap(bindings: Bindings, action: str) -> str:
    """The action's first key, as it is shown."""
    keys = bindings[action]
    return key_text(keys[0]) if keys else tr("none")


def check_bindings(bindings: Bindings, text_of: Callable[[str], str] = key_text) -> None:
    """Raise an InputError if a key is set for two actions."""
    taken: dict[str, str] = {}
    for action, keys in bindings.items():
        for key in keys:
            if taken.setdefault(key, action) != action:
                raise InputError(
                    tr(
                        "{key} is set for both “{first}” and “{second}”; change one of them",
                        key=text_of(key),
                        first=tr(ACTIONS[taken[key]].title),
                        second=tr(ACTIONS[action].title),
                    )
                )
