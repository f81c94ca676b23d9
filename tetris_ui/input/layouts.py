"""Which key an event is, whatever the keyboard's layout and the platform."""

import sys
import unicodedata

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QKeyEvent

_MAC_SCAN_CODE = 1  # Qt 5 gives it to every key there
_SCAN_CODE_OFFSET = 0 if sys.platform == "win32" else 8  # X11 and Wayland count from 8
_LAST_LATIN_1 = 0xFF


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
