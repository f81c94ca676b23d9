"""The dialog for keys, handling, looks and sound."""

from typing import Any

from PyQt5.QtCore import QEvent, Qt, pyqtSignal
from PyQt5.QtWidgets import QGridLayout, QPushButton

from tetris_core.errors import InputError
from tetris_core.translation import tr
from tetris_play.controllers.human import HANDLING_LIMITS, Handling
from tetris_ui.app.dialogs import Dialog, value_of
from tetris_ui.common import widgets
from tetris_ui.common.theme import THEMES
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.bindings import ACTIONS, DEFAULT_BINDINGS, Bindings, check_bindings, key_name, key_text
from tetris_ui.input.shortcuts import key_of
from tetris_ui.sound.speaker import FULL_VOLUME

_KEYS_EACH = 2
_ONE_FIELD_EACH = (
    "theme",
    "colour_blind",
    "reduce_motion",
    "language",
    "volume",
    "muted",
    "clear_mark",
    "follow_clears",
)
_LANGUAGES = {"en": "English", "zh_CN": "简体中文"}  # each in its own language


class KeyButton(QPushButton):
    """Click it, then press the key. Backspace leaves it without one."""

    changed = pyqtSignal()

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
        self.changed.emit()

    def event(self, event: Any) -> bool:
        if self.isChecked() and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        if self.isChecked() and event.type() == QEvent.Type.KeyPress:
            key = key_of(event)
            if key not in (0, Qt.Key.Key_unknown):
                self.set_key("" if key == Qt.Key.Key_Backspace else key_name(key))
            return True
        if event.type() == QEvent.Type.FocusOut:
            self.setChecked(False)
        return super().event(event)

    def _show(self) -> None:
        self.setText(tr("press a key") if self.isChecked() else key_text(self.key).replace("&", "&&") or "–")


class SettingsDialog(Dialog):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("Settings"))
        settings = context.settings
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        grid.setHorizontalSpacing(8)
        self.keys: dict[str, list[KeyButton]] = {}
        for row, action in enumerate(ACTIONS):
            title = tr(ACTIONS[action].title)
            self.keys[action] = [
                KeyButton(tr("{action}, key {number}", action=title, number=number + 1))
                for number in range(_KEYS_EACH)
            ]
            for column, part in enumerate((widgets.label(title), *self.keys[action])):
                grid.addWidget(part, row, column)
        texts = {
            "das_ms": (tr("Repeat delay (DAS)"), tr(" ms"), ""),
            "arr_ms": (tr("Repeat interval (ARR)"), tr(" ms"), tr("instant")),
            "soft_drop": (tr("Soft drop"), tr(" × gravity"), tr("instant")),
        }
        self.handling = {
            name: widgets.whole_box(
                title, 0, HANDLING_LIMITS[name], getattr(settings.handling, name), suffix, at_zero
            )
            for name, (title, suffix, at_zero) in texts.items()
        }
        self.theme = widgets.choice(
            tr("Theme"), {name: tr(title) for name, title in THEMES.items()}, settings.theme
        )
        self.colour_blind = widgets.check_box(
            tr("Colour-blind mode"),
            settings.colour_blind,
            tr("Pieces carry letters, and differ in lightness"),
        )
        self.reduce_motion = widgets.check_box(
            tr("Reduce motion"),
            settings.reduce_motion,
            tr("Nothing on the board flashes or slides. Clears are still named."),
        )
        self.language = widgets.choice(
            tr("Language"), {"": tr("as the system"), **_LANGUAGES}, settings.language
        )
        self.volume = widgets.slider(tr("Volume"), 0, FULL_VOLUME, settings.volume)
        self.muted = widgets.check_box(tr("Mute"), settings.muted)
        marks = {
            "unranked": tr("unless I play for a high score"),
            "always": tr("always; a mark counts as a hint"),
            "never": tr("never"),
        }
        self.clear_mark = widgets.choice(tr("Mark them"), marks, settings.clear_mark)
        self.clear_mark.setMinimumContentsLength(24)
        self.follow_clears = widgets.check_box(tr("The hint and the AI follow them"), settings.follow_clears)
        keys = widgets.down(
            widgets.label(tr("KEYS"), "heading"),
            grid,
            widgets.label(tr("Click, then press a key. Backspace clears."), "muted"),
        )
        rest = widgets.down(
            widgets.label(tr("HANDLING"), "heading"),
            widgets.form(*self.handling.values()),
            widgets.label(tr("LOOKS"), "heading"),
            widgets.form(self.theme, self.language),
            widgets.label(tr("A new language takes effect at the next start."), "muted"),
            widgets.across(self.colour_blind, self.reduce_motion, None, spacing=12),
            widgets.label(tr("SOUND"), "heading"),
            widgets.across(widgets.form(self.volume), self.muted, spacing=12),
            widgets.label(tr("PERFECT CLEARS"), "heading"),
            widgets.form(self.clear_mark),
            self.follow_clears,
            None,
            widgets.button(tr("Restore the default keys and handling"), self._restore),
        )
        self.lay_out(widgets.across(keys, rest, spacing=28), accept=tr("Save"))
        self._show_keys(settings.keys)
        for button in self.findChildren(KeyButton):
            button.changed.connect(self._check)

    def apply(self) -> None:
        check_bindings(self._bindings())
        if self.language.currentData() != self.context.settings.language:
            self.context.notice.inform(
                tr("Close the window and start it again for the new language. Your game is kept.")
            )
        self.context.change_settings(
            keys=self._bindings(),
            handling=Handling(**{name: box.value() for name, box in self.handling.items()}),
            **{name: value_of(getattr(self, name)) for name in _ONE_FIELD_EACH},
        )
        self.context.save_settings()

    def _bindings(self) -> Bindings:
        return {
            action: tuple(each.key for each in buttons if each.key) for action, buttons in self.keys.items()
        }

    def _show_keys(self, bindings: Bindings) -> None:
        for action, buttons in self.keys.items():
            for each, key in zip(buttons, (*bindings[action], "", ""), strict=False):
                each.set_key(key)

    def _restore(self) -> None:
        self._show_keys(DEFAULT_BINDINGS)
        for name, box in self.handling.items():
            box.setValue(getattr(Handling(), name))

    def _check(self) -> None:
        try:
            check_bindings(self._bindings())
            widgets.tell(self.problem, "")
        except InputError as error:
            widgets.tell(self.problem, str(error))
