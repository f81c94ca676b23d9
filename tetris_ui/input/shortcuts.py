"""Shortcuts, as the platform writes them and under any layout."""

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QKeyEvent, QKeySequence
from PyQt5.QtWidgets import QAction, QApplication, QMenuBar, QWidget

from tetris_ui.input.layouts import key_of, physical_key

UNDO = "Ctrl+Z"
COPY = "Ctrl+C"
PASTE = "Ctrl+V"

# By the name of the key in the bindings. On macOS, Qt calls ⌘ Control and ⌃ Meta.
SHORTCUT_MODIFIERS = {
    "Control": Qt.KeyboardModifier.ControlModifier,
    "Alt": Qt.KeyboardModifier.AltModifier,
    "Meta": Qt.KeyboardModifier.MetaModifier,
}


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
