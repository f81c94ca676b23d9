"""The puzzles that the user has drawn in the Position view."""

from tetris_core.errors import IllegalMoveError
from tetris_core.translation import tr, translatable
from tetris_drills.drawn_puzzles import DrawnDrill
from tetris_drills.drill import Status
from tetris_drills.line_drill import Help
from tetris_ui.board.scene import Scene
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.profile.drill_results import DRAWN
from tetris_ui.screens.train.advice import help_text
from tetris_ui.screens.train.page import DrillPage
from tetris_ui.screens.train.remove_dialog import ask_to_remove

_WRONG_TEXTS = {
    "no_pieces_left": translatable("That was the last piece, and the goal is not reached."),
    "no_room": translatable("The piece has no room."),
}


class DrawnPuzzlePage(DrillPage[DrawnDrill]):
    solution_title = translatable("solution")
    why_not_counted = translatable("seen before")

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._puzzles = context.user_data.drawn_puzzles
        self._untried: DrawnDrill | None = None  # the drill that is its puzzle's first try
        self.choice = widgets.choice(tr("Puzzle"), ())
        self.remove_button = widgets.button(
            tr("Remove"), self._ask_to_remove, tr("Take this puzzle off the list")
        )
        self.task = widgets.label(style="lead", wrap=True)
        self.about = widgets.label(style="muted", wrap=True)
        self._row = widgets.holder(widgets.across(self.choice, self.remove_button, stretch=(1,)))
        self.setLayout(widgets.down(self._row, widgets.down(self.task, self.about, spacing=4), spacing=12))
        self.choice.activated.connect(lambda: self.choose(self.choice.currentData()))

    def choose(self, name: str | None = None) -> None:
        """Set the puzzle of this name, or else the first. Another window may have changed the list."""
        self._note_try()
        names = self._puzzles.names()
        self.choice.clear()
        for each in names:
            self.choice.addItem(each, each)
        self.choice.setCurrentIndex(max(0, self.choice.findData(name)))
        puzzle = self._puzzles.named(self.choice.currentData())
        self.drill = None
        if puzzle:
            try:
                DrawnDrill(puzzle).play_through(puzzle.solution, verify=True)
            except IllegalMoveError as error:
                trouble = tr(
                    "The solution of {name} cannot be played: {reason}", name=puzzle.name, reason=error
                )
                self._context.notice.warn(trouble)
                puzzle = puzzle._replace(solution=())
            self.drill = DrawnDrill(puzzle)
            self.drill.is_try = not self._puzzles.is_tried(puzzle.name)
            self._untried = self.drill if self.drill.is_try else None
        self.changed.emit()

    @property
    def results_name(self) -> str:
        return DRAWN

    @property
    def follows_rules(self) -> bool:
        return False  # a puzzle keeps those that it was drawn under

    def title(self) -> str:
        return tr("My puzzles")

    def next_exercise(self) -> None:
        self.choose(self.choice.itemData(self.choice.currentIndex() + 1))

    def shut_down(self) -> None:
        self._note_try()

    def refresh(self) -> None:
        self._note_try()
        self._row.setVisible(self.drill is not None)
        self.banner = "" if self.drill else tr("No puzzles of your own")
        self.task.setText(self.drill.puzzle.task if self.drill else self.banner)
        if not self.drill:
            about = tr("Draw one in Position, and choose Save → As a puzzle.")
        else:
            about = (
                "" if self.drill.puzzle.solution else tr("It was saved with no solution, so it has no hints.")
            )
        widgets.tell(self.about, about)

    def verdict_text(self, drill: DrawnDrill) -> str:
        if drill.verdict.status == Status.WRONG:
            return tr(_WRONG_TEXTS[drill.verdict.reason])
        if drill.verdict.status == Status.DONE:
            is_shown = drill.help == Help.SOLUTION
            return tr("That is one solution. Retry to play it yourself.") if is_shown else tr("Solved.")
        return help_text(drill, self._context.settings.keys)

    def figures(self, drill: DrawnDrill) -> tuple[tuple[str, str], ...]:
        return ((tr("Pieces left"), str(drill.pieces_left)), *super().figures(drill))

    def adjusted(self, drill: DrawnDrill, scene: Scene) -> Scene:
        """Hide the pieces that come after the puzzle's."""
        if drill.verdict.status != Status.GOING:
            return scene._replace(active=None, ghost=None, previews=())
        return scene._replace(previews=scene.previews[: max(0, drill.queue_left - 1)])

    def _note_try(self) -> None:
        """Once a puzzle has had an outcome, no repeat of it counts, in this run or a later one."""
        if self._untried and self._untried.counted:
            self._puzzles.note_try(self._untried.puzzle.name)
            self._untried = None

    def _ask_to_remove(self) -> None:
        ask_to_remove(self._context, self.choice.currentText(), self._remove)

    def _remove(self) -> None:
        following = self.choice.itemData(self.choice.currentIndex() + 1)
        self._puzzles.remove(self.choice.currentData())
        self.choose(following)
