"""The dialogs that name what was drawn, and keep it for Train as an opener or a puzzle."""

from tetris_core.errors import InputError
from tetris_core.game.movement import Step
from tetris_core.game.well import without_full_rows
from tetris_core.rules import require_standard_width
from tetris_core.rules.pieces import Piece
from tetris_core.translation import tr, tr_count
from tetris_drills.drawn_puzzles import GOALS, MOST_PIECES, DrawnPuzzle, reached_by, with_pieces_for
from tetris_lab.formats.convert import as_pages
from tetris_lab.formats.fumen import Page, encode_fumen
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.inputs import Source, read_own_opener
from tetris_ui.panels.dialog import Dialog
from tetris_ui.profile.drawn_puzzles import LONGEST_NAME
from tetris_ui.screens.position.sandbox import Sandbox

_MOST_ASKED = 999  # lines, or rows of attack


class _NamingDialog(Dialog):
    def __init__(self, context: AppContext, title: str) -> None:
        super().__init__(context, title)
        self.name = widgets.text_box(tr("Name"), longest=LONGEST_NAME)
        self.about = widgets.label(style="muted", wrap=True)

    def typed_name(self) -> str:
        if name := " ".join(self.name.text().split()):
            return name
        raise InputError(tr("Give it a name."))


class OpenerDialog(_NamingDialog):
    def __init__(self, context: AppContext, sandbox: Sandbox) -> None:
        position = sandbox.position
        replay = sandbox.replay()
        require_standard_width(position.rules, tr("An opener"))
        has_cleared = any(move.lines for move in replay.moves)  # the board then no longer shows it all
        if not (has_cleared or set(position.cells) & set(Piece)):
            raise InputError(tr("Draw or play the opener's pieces first: grey cells are only its start."))
        super().__init__(context, tr("Save as an opener"))
        self._fumen = encode_fumen(as_pages(replay) if has_cleared else [Page(position.cells)])
        self.about.setText(
            tr("Train will ask for the pieces that you have played since the last edit, with their T-spins.")
            if has_cleared
            else tr("Train will ask for the coloured pieces. Grey cells are there from the start.")
        )
        self.lay_out(widgets.form(self.name), self.about, accept=tr("Save"))

    def apply(self) -> None:
        name = self.typed_name()
        saved = self.context.drawing_saved
        # A source's own name is only what follows any slash.
        self.context.read(
            Source(name, self._fumen), read_own_opener, lambda own: saved.emit(own._replace(name=name))
        )


class PuzzleDialog(_NamingDialog):
    """The puzzle starts at the last edit. What has been played since then is its solution."""

    def __init__(self, context: AppContext, sandbox: Sandbox, perfect_clear: tuple[Step, ...]) -> None:
        """`perfect_clear` empties the board on show, or has no moves."""
        drawn = sandbox.last_drawn.checked()
        played = [move.step for move in sandbox.replay().moves]
        steps = played or perfect_clear
        if len(steps) > MOST_PIECES or len(drawn.queue) > MOST_PIECES:
            raise InputError(tr("a puzzle can have at most {limit} pieces", limit=MOST_PIECES))
        if not (played or any(without_full_rows(drawn.cells)) or drawn.is_typed):
            raise InputError(tr("Draw a board or type a queue first."))
        super().__init__(context, tr("Save as a puzzle"))
        self._solution = tuple(step.placement for step in steps)
        self._start = with_pieces_for(drawn.to_play(), len(drawn.queue), self._solution)
        self._reached = reached_by(self._start, self._solution)
        goals = {name: tr(goal.title) for name, goal in GOALS.items() if goal.suits(self._start.rules)}
        first = next((name for name in goals if self._reached[name]), "lines")
        self.goal = widgets.choice(tr("Goal"), goals, first)
        self.amount = widgets.whole_box(tr("At least"), 1, _MOST_ASKED, 1)
        supply = min(MOST_PIECES, len(self._start.queue) + bool(self._start.hold))
        self.pieces = widgets.whole_box(tr("Pieces"), 1, supply, len(steps) or supply)
        self.task = widgets.label(style="lead", wrap=True)
        self.task.setFixedHeight(40)  # two lines, as has `about`
        self.about.setFixedHeight(50)
        fields = widgets.form(self.name, self.goal, self.amount, self.pieces)
        self.lay_out(fields, self.task, self.about, accept=tr("Save"))
        self.goal.currentIndexChanged.connect(self._take_goal)
        self.amount.valueChanged.connect(self._describe)
        self.pieces.valueChanged.connect(self._describe)
        self._take_goal()

    def apply(self) -> None:
        puzzle = self._puzzle()._replace(name=self.typed_name())
        if reason := puzzle.why_impossible():
            raise InputError(reason)
        self.context.drawing_saved.emit(self.context.user_data.drawn_puzzles.add(puzzle))

    def _puzzle(self) -> DrawnPuzzle:
        goal = self.goal.currentData()
        puzzle = DrawnPuzzle("", self._start, goal, self.amount.value(), self.pieces.value())
        return puzzle.solved_by(self._solution)

    def _take_goal(self) -> None:
        goal = self.goal.currentData()
        self.amount.setMaximum(GOALS[goal].most or _MOST_ASKED)
        self.amount.setValue(self._reached[goal] or GOALS[goal].usual)
        self.amount.setEnabled(self.amount.maximum() > 1)
        self._describe()

    def _describe(self) -> None:
        puzzle = self._puzzle()
        self.task.setText(puzzle.task)
        if puzzle.solution:
            words = tr_count(
                "A solution of {count} piece is saved with it, for hints.",
                "A solution of {count} pieces is saved with it, for hints.",
                len(puzzle.solution),
            )
        else:
            words = tr("No solution is known, so it has no hints. To give it one, play that before you save.")
        self.about.setText(words)
