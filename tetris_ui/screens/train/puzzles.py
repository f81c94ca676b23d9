"""The page of puzzles. It chooses the kind, and shows the part that has it with the keys of any hint."""

from functools import partial
from typing import Any

from tetris_core.translation import tr
from tetris_drills.drill import Drill, Status
from tetris_drills.puzzles import KINDS
from tetris_lab.coach.fault_kinds import FaultKind
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.bindings import key_cap
from tetris_ui.panels.key_row import KeyRow
from tetris_ui.profile.drill_results import CLEAR_RUN, DRAWN, MISTAKES
from tetris_ui.screens.train.clear_run import ClearRun
from tetris_ui.screens.train.page import DrillPage
from tetris_ui.screens.train.puzzles_drawn import DrawnPuzzlePage
from tetris_ui.screens.train.puzzles_made import MadePuzzles
from tetris_ui.screens.train.puzzles_mistakes import MistakePuzzles


class PuzzlesPage(DrillPage[Drill]):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.made = MadePuzzles(context)
        self.run = ClearRun(context)
        self.own = MistakePuzzles(context)
        self.drawn = DrawnPuzzlePage(context)
        # All but `made`, which has several kinds.
        self._parts: dict[str, DrillPage[Any]] = {CLEAR_RUN: self.run, MISTAKES: self.own, DRAWN: self.drawn}
        titles = {name: tr(kind.title) for name, kind in KINDS.items()}
        titles |= {name: part.title() for name, part in self._parts.items()}
        self.kinds = widgets.choice(tr("Kind of puzzle"), titles)
        self.keys = KeyRow(context)
        self.hint_button = widgets.button(tr("Hint"), partial(self.commanded.emit, "hint"))
        self.solution_button = widgets.button(tr("Solution"), partial(self.commanded.emit, "ai"))
        buttons = widgets.across(self.hint_button, self.solution_button)
        self._help = widgets.holder(widgets.down(buttons, self.keys))
        parts = (self.made, *self._parts.values())
        self.setLayout(widgets.down(self.kinds, *parts, self._help, None, spacing=12))
        self.choose(self.made.kind)
        self.kinds.activated.connect(lambda: self.choose(self.kinds.currentData()))
        for part in parts:
            part.changed.connect(self.changed)

    @property
    def part(self) -> DrillPage[Any]:
        return self._parts.get(self.kind, self.made)

    def drill_fault(self, fault: FaultKind) -> None:
        """Offer only the user's own positions with this kind of fault."""
        self.choose(MISTAKES, fault)

    def choose(self, kind: str, fault: FaultKind | None = None) -> None:
        self.kind = kind
        self.kinds.setCurrentIndex(self.kinds.findData(kind))
        for part in (self.made, *self._parts.values()):
            part.setVisible(part is self.part)
        if self.part is self.own:
            self.own.offer(fault)
        elif self.part is self.made:
            self.made.choose(kind)
        elif self.part is self.drawn:
            self.drawn.choose(self.drawn.choice.currentData())
        self.changed.emit()

    def show_drawn(self, name: str) -> None:
        self.choose(DRAWN)
        self.drawn.choose(name)

    def shut_down(self) -> None:
        self.drawn.shut_down()

    def refresh(self) -> None:
        self.part.refresh()
        drill = self.part.drill
        keys = self._context.settings.keys
        self._help.setVisible(drill is not None)
        if drill:
            self.keys.show_presses(drill.advised_presses, drill.model.rules)
        self.hint_button.setEnabled(bool(drill and drill.verdict.status != Status.DONE))
        self.hint_button.setText(tr("Hint ({key})", key=key_cap(keys, "hint")))
        self.solution_button.setText(tr("Solution ({key})", key=key_cap(keys, "ai")))
