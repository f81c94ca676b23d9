"""The page of the finesse drill: what was pressed for the last piece, and what would have done."""

import secrets
from functools import partial

from tetris_core.translation import tr, tr_count, translatable
from tetris_drills.finesse import FinesseDrill
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.key_row import KeyRow
from tetris_ui.profile.drill_results import KEYS
from tetris_ui.screens.train.page import DrillPage

_TASKS = {
    True: translatable("Put each piece on its outline with the fewest presses."),
    False: translatable("Stack as you like, with the fewest presses for each piece."),
}
_VERDICT_TEXTS = {
    "": "",
    "clean": translatable("Clean."),
    "hint": translatable("These keys reach the outline."),
    "missed": translatable("That was not the outlined place. Place it again."),
    "topped_out": translatable("The stack reached the top, so here is a new board."),
}


class FinessePage(DrillPage[FinesseDrill]):
    drill: FinesseDrill
    next_title = translatable("New board")
    hint_title = translatable("keys")

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.targets_button = widgets.toggle(tr("Targets"), action=partial(self.start, targets=True))
        self.free_button = widgets.toggle(tr("Free play"), action=partial(self.start, targets=False))
        self.task = widgets.label(style="lead", wrap=True)
        rule = tr(
            "A piece that takes more is taken back. A key held until the wall (DAS) is one press."
            " Drops are free, and tucks and spins are not judged."
        )
        self.pressed = KeyRow(context)
        self.fewest = KeyRow(context)
        widgets.named(self.pressed, tr("You pressed"))
        self._pressed_part, self._fewest_part = (
            widgets.holder(widgets.down(widgets.label(title, "heading"), keys, spacing=4))
            for title, keys in ((tr("YOU PRESSED"), self.pressed), (tr("THE FEWEST"), self.fewest))
        )
        self.setLayout(
            widgets.down(
                widgets.across(self.targets_button, self.free_button),
                widgets.down(self.task, widgets.label(rule, "muted", wrap=True), spacing=4),
                self._pressed_part,
                self._fewest_part,
                None,
                spacing=14,
            )
        )
        context.settings_changed.connect(self._follow_rules)
        self.start(targets=True)

    def start(self, targets: bool) -> None:
        self.drill = FinesseDrill(targets, secrets.randbelow(1 << 32), self.rules)
        self.targets_button.setChecked(targets)
        self.free_button.setChecked(not targets)
        self.task.setText(tr(_TASKS[targets]))
        self.changed.emit()

    @property
    def results_name(self) -> str:
        return KEYS

    def title(self) -> str:
        return tr("Fewest keys")

    def verdict_text(self, drill: FinesseDrill) -> str:
        if drill.verdict.reason == "fault":
            return tr_count(
                "{count} press too many. Place it again.",
                "{count} presses too many. Place it again.",
                drill.last_faults,
            )
        return tr(_VERDICT_TEXTS[drill.verdict.reason])

    def figures(self, drill: FinesseDrill) -> tuple[tuple[str, str], ...]:
        finesse = drill.finesse
        return (
            (tr("Extra keys"), f"{finesse.faults:,}"),
            (tr("Keys / piece"), f"{finesse.keys_per_piece:.2f}"),
            *super().figures(drill),
        )

    def refresh(self) -> None:
        reason = self.drill.verdict.reason
        self.pressed.show_presses(self.drill.pressed)
        self.fewest.show_presses(self.drill.fewest)
        self._pressed_part.setVisible(reason in ("clean", "fault", "missed"))
        shows_the_way = reason in ("hint", "fault", "missed")
        self._fewest_part.setVisible(shows_the_way)
        self.banner = "  ·  ".join(self.fewest.caps) if shows_the_way else ""

    def _follow_rules(self) -> None:
        if self.drill.model.rules != self.rules:
            self.start(self.drill.targets)
