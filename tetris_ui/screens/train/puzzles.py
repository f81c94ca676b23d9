"""The page of puzzles. It chooses the kind; the engine's puzzles and the user's mistakes each have a part."""

from functools import partial
from typing import Any

from PyQt5.QtWidgets import QGridLayout

from tetris_core.translation import tr
from tetris_drills.drill import Drill, Status
from tetris_drills.puzzles import KINDS
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.bindings import key_cap
from tetris_ui.screens.train.page import DrillPage
from tetris_ui.screens.train.puzzles_made import MadePuzzles
from tetris_ui.screens.train.puzzles_own import OwnPuzzles

MISTAKES = "mistakes"


class PuzzlesPage(DrillPage[Drill]):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.made = MadePuzzles(context)
        self.own = OwnPuzzles(context)
        titles = {name: tr(kind.title) for name, kind in KINDS.items()} | {MISTAKES: self.own.title()}
        self.kind_buttons = {
            name: widgets.toggle(title, action=partial(self.choose, name)) for name, title in titles.items()
        }
        self.hint_button = widgets.button(tr("Hint"), partial(self.commanded.emit, "hint"))
        self.solution_button = widgets.button(tr("Solution"), partial(self.commanded.emit, "ai"))
        self._help = widgets.holder(widgets.across(self.hint_button, self.solution_button))
        kinds = QGridLayout()
        kinds.setSpacing(6)
        for index, button in enumerate(self.kind_buttons.values()):
            kinds.addWidget(button, *divmod(index, 2))
        self.setLayout(widgets.down(kinds, self.made, self.own, self._help, None, spacing=12))
        self.choose(self.made.kind)
        self.made.changed.connect(self.changed)
        self.own.changed.connect(self.changed)

    @property
    def part(self) -> DrillPage[Any]:
        return self.own if self.kind == MISTAKES else self.made

    def choose(self, kind: str) -> None:
        self.kind = kind
        for name, button in self.kind_buttons.items():
            button.setChecked(name == kind)
        self.made.setVisible(kind != MISTAKES)
        self.own.setVisible(kind == MISTAKES)
        if kind == MISTAKES:
            self.own.look_for_mistakes()
        else:
            self.made.choose(kind)
        self.changed.emit()

    def refresh(self) -> None:
        self.part.refresh()
        drill = self.part.drill
        keys = self._context.settings.keys
        self._help.setVisible(drill is not None)
        self.hint_button.setEnabled(bool(drill and drill.verdict.status != Status.DONE))
        self.hint_button.setText(tr("Hint ({key})", key=key_cap(keys, "hint")))
        self.solution_button.setText(tr("Solution ({key})", key=key_cap(keys, "ai")))
