"""The dialog for controls, looks and sound."""

from dataclasses import replace

from tetris_core.errors import InputError
from tetris_core.translation import tr
from tetris_ui.app.controls_page import ControlsPage
from tetris_ui.app.dialogs import value_of
from tetris_ui.common import widgets
from tetris_ui.common.theme import THEMES
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.dialog import Dialog
from tetris_ui.sound.speaker import FULL_VOLUME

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


class SettingsDialog(Dialog):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("Settings"))
        settings = context.settings
        self.controls = ControlsPage(context)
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
        self.follow_clears = widgets.check_box(tr("Follow perfect clears"), settings.follow_clears)
        rest = widgets.down(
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
            spacing=12,
        )
        self.pages = widgets.tabs(tr("Settings"))
        self.pages.addTab(widgets.holder(widgets.down(self.controls, margin=6)), tr("Controls"))
        self.pages.addTab(widgets.holder(widgets.across(rest, None, margin=6)), tr("Looks, sound and hints"))
        restore = widgets.button(tr("Restore the default keys and handling"), self.controls.restore_defaults)
        self.lay_out(self.pages, accept=tr("Save"), beside=[restore])
        self.pages.currentChanged.connect(lambda index: restore.setVisible(index == 0))
        self.controls.changed.connect(self._check)

    def apply(self) -> None:
        controls = self.controls.choices()
        if self.language.currentData() != self.context.settings.language:
            self.context.notice.inform(
                tr("Close the window and start it again for the new language. Your game is kept.")
            )
        rules = self.context.settings.rules
        were_allowed = self.context.settings.allows_half_turns
        half_turns = self.controls.half_turns.isChecked()
        if rules.rule_set.frames:
            self.context.change_settings(half_turns=half_turns)
        else:
            self.context.change_settings(rules=replace(rules, half_turns=half_turns))
        self.context.change_settings(
            **controls,
            **{name: value_of(getattr(self, name)) for name in _ONE_FIELD_EACH},
        )
        self.context.save_settings()
        if half_turns != were_allowed:
            self.context.half_turns_chosen.emit(half_turns)

    def _check(self) -> None:
        try:
            self.controls.choices()
            widgets.tell(self.problem, "")
        except InputError as error:
            widgets.tell(self.problem, str(error))
