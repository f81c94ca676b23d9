"""The page of puzzles. It chooses the kind; the engine's puzzles and the user's mistakes each have a part."""

from functools import partial

from PyQt5.QtWidgets import QGridLayout

from tetris_core.translation import tr, translatable
from tetris_drills.drill import DrillVerdict, Status, TargetOutline
from tetris_drills.puzzles import KINDS
from tetris_ui.board.scene import Scene
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.bindings import key_cap
from tetris_ui.screens.train.page import DrillPage
from tetris_ui.screens.train.puzzles_made import MadePuzzles
from tetris_ui.screens.train.puzzles_own import OwnPuzzles

MISTAKES = "mistakes"
_TITLES = {name: kind.title for name, kind in KINDS.items()} | {MISTAKES: translatable("My mistakes")}


class PuzzlesPage(DrillPage):
    solution_title = translatable("solution")

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.kind = next(iter(KINDS))
        self.made = MadePuzzles(context)
        self.own = OwnPuzzles(context)
        self.kind_buttons = {
            name: widgets.toggle(tr(title), action=partial(self.choose, name))
            for name, title in _TITLES.items()
        }
        self.hint_button = widgets.button(tr("Hint"), self.hint)
        self.solution_button = widgets.button(tr("Solution"), self.show_solution)
        self._help = widgets.holder(widgets.across(self.hint_button, self.solution_button))
        kinds = QGridLayout()
        kinds.setSpacing(6)
        for index, button in enumerate(self.kind_buttons.values()):
            kinds.addWidget(button, *divmod(index, 2))
        self.setLayout(widgets.down(kinds, self.made, self.own, self._help, None, spacing=12))
        self.choose(self.kind)
        self.made.changed.connect(self.changed)
        self.own.changed.connect(self.changed)

    @property
    def part(self) -> DrillPage:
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
            self.made.choose(kind, self.made.level)
        self.changed.emit()

    def title(self) -> str:
        return tr(_TITLES[self.kind])

    def verdict_text(self, verdict: DrillVerdict) -> str:
        return self.part.verdict_text(verdict)

    def outlines(self) -> tuple[TargetOutline, ...]:
        return self.part.outlines()

    def figures(self) -> tuple[tuple[str, str], ...]:
        return self.part.figures()

    def adjusted(self, scene: Scene) -> Scene:
        return self.part.adjusted(scene)

    def next_exercise(self) -> None:
        self.part.next_exercise()

    def hint(self) -> None:
        self.part.hint()
        self.changed.emit()

    def show_solution(self) -> None:
        self.part.show_solution()
        self.changed.emit()

    def refresh(self) -> None:
        self.part.refresh()
        self.drill = self.part.drill
        self.banner = self.part.banner
        keys = self._context.settings.keys
        self._help.setVisible(self.drill is not None)
        self.hint_button.setEnabled(bool(self.drill and self.drill.verdict.status != Status.DONE))
        self.hint_button.setText(tr("Hint ({key})", key=key_cap(keys, "hint")))
        self.solution_button.setText(tr("Solution ({key})", key=key_cap(keys, "ai")))

    def shut_down(self) -> None:
        self.made.shut_down()
        self.own.shut_down()
