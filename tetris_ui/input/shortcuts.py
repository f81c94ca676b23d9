"""Which key or shortcut an event is, whatever the keyboard's layout and the platform."""

import sys
import unicodedata

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QKeyEvent, QKeySequence
from PyQt5.QtWidgets import QAction, QApplication, QMenuBar, QWidget

_MAC_SCAN_CODE = 1  # Qt 5 gives it to every key there
_SCAN_CODE_OFFSET = 0 if sys.platform == "win32" else 8  # X11 and Wayland count from 8
_LAST_LATIN_1 = 0xFF
UNDO = "Ctrl+Z"
COPY = "Ctrl+C"
PASTE = "Ctrl+V"
AI_PANEL = "F9"
FULL_SCREEN = "Meta+Ctrl+F" if sys.platform == "darwin" else "F11"  # macOS keeps F11 for the desktop

# By the name of the key in the bindings. On macOS, Qt calls ⌘ Control and ⌃ Meta.
SHORTCUT_MODIFIERS = {
    "Control": Qt.KeyboardModifier.ControlModifier,
    "Alt": Qt.KeyboardModifier.AltModifier,
    "Meta": Qt.KeyboardModifier.MetaModifier,
}


def _by_code(runs: dict[int, str]) -> dict[int, int]:
    """The keys by their codes. Each run of keys has consecutive codes, from the one given."""
    return {code: ord(key) for first, run in runs.items() for code, key in enumerate(run, first)}


# What each key of a US keyboard bears, by the PC's scan codes and by the Mac's virtual codes.
_PC_KEYS = _by_code({2: "1234567890-=", 16: "QWERTYUIOP[]", 30: "ASDFGHJKL;'`", 43: "\\ZXCVBNM,./"})
_MAC_KEYS = _by_code({0: "ASDFHGZXCV", 11: "BQWERYT123465=97-80]OU[IP", 37: "LJ'K;\\,/NM.", 50: "`"})

Place = tuple[str, int]


def place_of(event: QKeyEvent) -> Place:
    """Identifies a key alike at its press and its release, though Shift may change its meaning between."""
    scan_code = event.nativeScanCode()
    if scan_code == _MAC_SCAN_CODE:
        return ("virtual code", event.nativeVirtualKey())
    if scan_code:
        return ("scan code", scan_code)
    return ("key", event.key())  # from a program, not a keyboard


def physical_key(event: QKeyEvent) -> int:
    """What a US keyboard has in that place."""
    if event.nativeScanCode() == _MAC_SCAN_CODE:
        return _MAC_KEYS.get(event.nativeVirtualKey(), event.key())
    return _PC_KEYS.get(event.nativeScanCode() - _SCAN_CODE_OFFSET, event.key())


def key_of(event: QKeyEvent) -> Qt.Key:
    """The key that an event counts as: a Latin layout's own letter, or else the US key in its place."""
    key = event.key()
    if key in (0, Qt.Key.Key_unknown) or _is_of_another_script(key):
        key = physical_key(event)
    return Qt.Key(key)


def _is_of_another_script(key: int) -> bool:
    if key <= _LAST_LATIN_1 or key > sys.maxunicode:  # above it are the keys with names, such as Left
        return False
    return not unicodedata.name(chr(key), "").startswith("LATIN")


def shortcut_text(shortcut: str) -> str:
    """A shortcut as the platform writes it: Ctrl+Z is ⌘Z on macOS."""
    return QKeySequence(shortcut).toString(QKeySequence.SequenceFormat.NativeText)


def held_modifiers(event: QKeyEvent) -> set[str]:
    """The held modifiers that make a key a shortcut, which Shift does not."""
    return {name for name, modifier in SHORTCUT_MODIFIERS.items() if event.modifiers() & modifier}


def run_missed_shortcut(window: QWidget, event: QKeyEvent) -> bool:
    """Run a shortcut that Qt misses: Ctrl+Z with no Latin layout, or Ctrl+1 where digits need Shift."""
    place = physical_key(event)
    key = place if Qt.Key.Key_0 <= place <= Qt.Key.Key_9 else key_of(event)
    if key != event.key() and held_modifiers(event) == {"Alt"}:
        return _open_menu(window, QKeySequence(Qt.Modifier.ALT + key))
    if key == event.key() or held_modifiers(event) != {"Control"}:
        return False
    shortcut = QKeySequence(int(event.modifiers()) | key)
    for action in window.findChildren(QAction):
        if action.shortcut() == shortcut:
            action.trigger()
            return True
    # No menu has it, so it may be the control's own, such as paste.
    return QApplication.sendEvent(
        window.focusWidget() or window, QKeyEvent(event.type(), key, event.modifiers())
    )


def _open_menu(window: QWidget, mnemonic: QKeySequence) -> bool:
    for bar in window.findChildren(QMenuBar):
        for action in bar.actions():
            if QKeySequence.mnemonic(action.text()) == mnemonic:
                bar.setActiveAction(action)
                return True
    return False
