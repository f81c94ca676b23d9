"""The settings' page of keys, gamepad buttons and handling."""

from dataclasses import asdict
from typing import Any

from PyQt5.QtCore import QEvent, Qt, pyqtSignal
from PyQt5.QtGui import QKeyEvent
from PyQt5.QtWidgets import QApplication, QComboBox, QGridLayout, QPushButton, QWidget

from tetris_core.translation import tr
from tetris_play.controllers.human import HANDLING_LIMITS, Handling
from tetris_ui.app.dialogs import value_of
from tetris_ui.app.trial_well import TrialWell
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.bindings import ACTIONS, DEFAULT_BINDINGS, Bindings, check_bindings, key_name, key_text
from tetris_ui.input.buttons import DEFAULT_BUTTONS, ButtonEvent, button_text, check_buttons
from tetris_ui.input.shortcuts import key_of

_KEYS_EACH = 2
_SWITCH_COLUMN = 1 + _KEYS_EACH


class KeyButton(QPushButton):
    """Click it, then press the key. Backspace leaves it without one."""

    chosen = pyqtSignal(str)  # by the user

    def __init__(self, name: str) -> None:
        super().__init__()
        self.key = ""
        self.setAccessibleName(name)
        self.setCheckable(True)
        self.setAutoDefault(False)
        self.setFixedWidth(96)
        self.setStyleSheet("padding: 3px")
        self.toggled.connect(self._show)

    def set_key(self, key: str) -> None:
        self.key = key
        self.setChecked(False)
        self._show()

    def choose(self, key: str) -> None:
        self.set_key(key)
        self.chosen.emit(key)

    def event(self, event: Any) -> bool:
        if self.isChecked() and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        if self.isChecked() and event.type() == QEvent.Type.KeyPress:
            if event.key() == Qt.Key.Key_Backspace:
                self.choose("")
            else:
                self._take_key(event)
            return True
        if event.type() == QEvent.Type.FocusOut:
            self.setChecked(False)
        return super().event(event)

    def _take_key(self, event: QKeyEvent) -> None:
        key = key_of(event)
        if key not in (0, Qt.Key.Key_unknown):
            self.choose(key_name(key))

    def _show(self) -> None:
        self.setText(tr("press a key") if self.isChecked() else key_text(self.key).replace("&", "&&") or "–")


class PadButton(KeyButton):
    """The same for a gamepad's button. A key leaves it as it was."""

    def _take_key(self, event: QKeyEvent) -> None:
        self.setChecked(False)

    def _show(self) -> None:
        self.setText(tr("press one") if self.isChecked() else button_text(self.key) if self.key else "–")


Slots = dict[str, list[KeyButton]]  # by action


class ControlsPage(QWidget):
    changed = pyqtSignal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        settings = context.settings
        self._gamepad = context.gamepad
        self.keys: Slots = {}
        self.buttons: Slots = {}
        for action, (title, _) in ACTIONS.items():
            names = [{"action": tr(title), "number": number + 1} for number in range(_KEYS_EACH)]
            self.keys[action] = [KeyButton(tr("{action}, key {number}", **name)) for name in names]
            self.buttons[action] = [PadButton(tr("{action}, button {number}", **name)) for name in names]
        self.half_turns = widgets.check_box(
            tr("Allowed"),
            settings.allows_half_turns,
            tr("Half turns are a rule of the game, so games that allow them have high scores of their own."),
        )
        self.half_turns.setAccessibleName(tr("Half turns"))
        self.handling = _handling_fields()
        self.well = TrialWell(context.theme)
        self.pad_status = widgets.label(self._gamepad.status, "muted", wrap=True)
        self._lay_out()
        self._show(settings.keys, settings.buttons, settings.handling)
        self._connect()

    def choices(self) -> dict[str, Any]:
        """The settings as they are entered. Raises an InputError if a key or a button has two actions."""
        keys = _bindings(self.keys)
        buttons = _bindings(self.buttons)
        check_bindings(keys)
        check_buttons(buttons)
        return {"keys": keys, "buttons": buttons, "handling": self._handling()}

    def restore_defaults(self) -> None:
        self._show(DEFAULT_BINDINGS, DEFAULT_BUTTONS, Handling())

    def _lay_out(self) -> None:
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        grid.setHorizontalSpacing(8)
        grid.addWidget(widgets.label(tr("KEYS"), "heading"), 0, 1)
        for row, action in enumerate(ACTIONS, 1):
            for column, part in enumerate((widgets.label(tr(ACTIONS[action].title)), *self.keys[action])):
                grid.addWidget(part, row, column)
            if action == "half_turn":
                grid.addWidget(self.half_turns, row, _SWITCH_COLUMN)
            if self._gamepad.installed:
                for column, part in enumerate(self.buttons[action], _SWITCH_COLUMN + 1):
                    grid.addWidget(part, row, column)
        if self._gamepad.installed:
            grid.addWidget(widgets.label(tr("GAMEPAD"), "heading"), 0, _SWITCH_COLUMN + 1)
        bindings = widgets.down(
            grid,
            widgets.label(tr("Click, then press a key. Backspace clears."), "muted"),
            self.pad_status,
            None,
        )
        handling = widgets.down(
            widgets.label(tr("HANDLING"), "heading"), widgets.form(*self.handling.values()), self.well
        )
        self.setLayout(widgets.across(bindings, handling, spacing=28))

    def _connect(self) -> None:
        for slot in (*self.keys["half_turn"], *self.buttons["half_turn"]):
            slot.chosen.connect(self._allow_half_turns)
        for slot in self.findChildren(KeyButton):
            slot.chosen.connect(self._follow)
        for field in self.handling.values():
            signal = field.currentIndexChanged if isinstance(field, QComboBox) else field.valueChanged
            signal.connect(self._follow)
        self.half_turns.toggled.connect(self._follow)
        self._gamepad.moved.connect(self._take_button)
        self._gamepad.plugged.connect(self._show_status)

    def _handling(self) -> Handling:
        return Handling(**{name: value_of(field) for name, field in self.handling.items()})

    def _show(self, keys: Bindings, buttons: Bindings, handling: Handling) -> None:
        for slots, bindings in ((self.keys, keys), (self.buttons, buttons)):
            for action, row in slots.items():
                for slot, key in zip(row, (*bindings[action], "", ""), strict=False):
                    slot.set_key(key)
        for name, value in asdict(handling).items():
            field = self.handling[name]
            if isinstance(field, QComboBox):
                field.setCurrentIndex(field.findData(value))
            else:
                field.setValue(value)
        self._follow()

    def _follow(self) -> None:
        self.well.set_controls(_bindings(self.keys), self._handling(), self.half_turns.isChecked())
        self.changed.emit()

    def _allow_half_turns(self, key: str) -> None:
        if key:
            self.half_turns.setChecked(True)

    def _show_status(self) -> None:
        self.pad_status.setText(self._gamepad.status)

    def _take_button(self, name: str, down: bool) -> None:
        """Bind the button if a slot waits for one, and otherwise play it in the well."""
        if down:
            if not (self.isVisible() and QApplication.activeWindow() is self.window()):
                return
            slot = QApplication.focusWidget()
            if isinstance(slot, PadButton) and slot.isChecked():
                slot.choose(name)
                return
            self.well.setFocus()
        self.well.keyboard.handle(ButtonEvent(_bindings(self.buttons), name, down))


def _bindings(slots: Slots) -> Bindings:
    return {action: tuple(slot.key for slot in row if slot.key) for action, row in slots.items()}


def _handling_fields() -> dict[str, Any]:
    def number(name: str, title: str, suffix: str, at_zero: str = "") -> QWidget:
        return widgets.whole_box(title, 0, HANDLING_LIMITS[name], 0, suffix, at_zero)

    early = {
        "never": tr("never"),
        "countdown": tr("in a countdown"),
        "always": tr("also while the key is down"),
    }
    fields: dict[str, Any] = {
        "das_ms": number("das_ms", tr("Repeat delay (DAS)"), tr(" ms")),
        "arr_ms": number("arr_ms", tr("Repeat interval (ARR)"), tr(" ms"), tr("instant")),
        "dcd_ms": number("dcd_ms", tr("Repeat pause (DAS cut delay)"), tr(" ms"), tr("none")),
        "soft_drop": number("soft_drop", tr("Soft drop"), tr(" × gravity"), tr("instant")),
        "initial_rotation": widgets.choice(tr("Rotate early (IRS)"), early),
        "initial_hold": widgets.choice(tr("Hold early (IHS)"), early),
    }
    early_tip = tr(
        "A key that you press in a countdown acts when it ends. With the last choice, a key that you keep "
        "down also acts on each new piece."
    )
    tips = {
        "das_ms": tr("How long you keep left or right down before the piece starts to slide."),
        "arr_ms": tr("The time from one column to the next while the piece slides."),
        "dcd_ms": tr(
            "When you keep a piece pushed against a wall or the stack, sliding rests for this long after a "
            "turn and when the next piece appears."
        ),
        "soft_drop": tr("How fast the piece falls while you keep the key down."),
        "initial_rotation": early_tip,
        "initial_hold": early_tip,
    }
    for name, field in fields.items():
        field.setToolTip(widgets.definition(field.accessibleName(), tips[name]))
    fields["initial_hold"].setMinimumContentsLength(20)
    return fields
