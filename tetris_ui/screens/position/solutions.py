"""The perfect clears of the typed queue."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QMenu, QPushButton, QWidget

from tetris_core.errors import InputError
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.well import EMPTY
from tetris_core.plain.perfect_clears import Solution, Tile, Tiling
from tetris_core.strategy.limits import DEFAULT_STRATEGY
from tetris_core.system.files import write_atomically
from tetris_core.translation import tr, tr_count
from tetris_lab.formats.fumen import MAX_PAGES
from tetris_lab.perfect.report import solution_fumen, solutions_fumen
from tetris_play.agents.config import AgentConfig, make_player
from tetris_play.agents.perfect_clears import PerfectClearRequest, checked_heights, may_clear, playable_pieces
from tetris_ui.common import widgets
from tetris_ui.common.drawing import LEFT
from tetris_ui.common.text_block import TextBlock
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.file_dialogs import FUMENS
from tetris_ui.jobs.worker import JobClient
from tetris_ui.panels.plans import Playout
from tetris_ui.screens.position.gallery import Gallery

_MOST_SOLUTIONS = MAX_PAGES  # so that one fumen can hold them all
_PIECES_FOR_THE_MARK = 11  # four lines, and one piece for hold; the mark is looked for at every stroke


class ClearOptions(NamedTuple):
    lines: int | None = None  # None: any number
    hold: bool = True


def solver_config(context: AppContext) -> AgentConfig:
    """Return a stock player to solve with: the adviser may be a bot, or need a process of its own."""
    return make_player(DEFAULT_STRATEGY, compiled=context.settings.player.compiled, stock=True)


def export_button(menu: QMenu) -> QPushButton:
    button = widgets.button(
        tr("Export"), tip=tr("Copy or save the solutions as a code (fumen)"), style="menu"
    )
    button.setMenu(menu)
    return button


def ask_to_save(context: AppContext, fumen: str) -> None:
    data = f"{fumen}\n".encode()
    context.files.ask_to_save(
        tr("Save the solutions"), FUMENS, "solutions.txt", lambda path: write_atomically(path, data)
    )


class SolutionsPanel(QWidget):
    changed = pyqtSignal()  # `chosen` is another

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._client = JobClient(self, context.kernel_loader)
        self._encoder = context.new_task(context.reporting)
        self._cells = EMPTY
        self._preferred: Tiling = frozenset()
        self.chosen: Playout | None = None
        self.status = TextBlock(34, 13, align=LEFT)
        self.gallery = Gallery(context)
        menu = QMenu(self)
        menu.addAction(tr("Copy this solution"), self.copy_chosen)
        menu.addAction(tr("Copy all the solutions"), self.copy_all)
        menu.addAction(tr("Save all the solutions…"), lambda: self._encode_all(partial(ask_to_save, context)))
        self.export = export_button(menu)
        self.setLayout(widgets.down(widgets.across(self.status, self.export), self.gallery, spacing=2))
        self.gallery.chosen.connect(self._show_chosen)
        self._client.failed.connect(self.say)

    def look_for_one(self, seen: Snapshot) -> None:
        """Look for one solution, for the mark beside the board."""
        self.say("")
        seen = seen._replace(queue=seen.queue[:_PIECES_FOR_THE_MARK])
        if may_clear(seen):
            self._ask(PerfectClearRequest(seen, limit=1))

    def prefer(self, tiles: tuple[Tile, ...]) -> None:
        """From now on, list this solution first if the queue has it."""
        self._preferred = frozenset(tiles)

    def list_all(self, seen: Snapshot, cells: bytes, options: ClearOptions) -> None:
        self._cells = cells
        if self.isHidden():
            self.say("")
            return
        try:
            checked_heights(seen.stack, playable_pieces(seen, options.hold), options.lines, seen.rules)
        except InputError as error:
            self.say(tr("None: {reason}.", reason=error))
            return
        self.say(tr("Solving…"))
        self._ask(
            PerfectClearRequest(seen, options.lines, _MOST_SOLUTIONS + 1, options.hold, self._preferred)
        )

    def say(self, words: str) -> None:
        """Show these words in the place of any solutions."""
        self._client.cancel()
        self.gallery.show_solutions(None, [])
        self.status.setText(words)

    def copy_chosen(self) -> None:
        if self.chosen:
            fumen = solution_fumen(self._cells, self.gallery.rows[self.gallery.row])
            self._context.copy(fumen, tr("Copied the solution, a page a piece."))

    def copy_all(self) -> None:
        self._encode_all(partial(self._context.copy, confirmation=tr("Copied the solutions, a page each.")))

    def _ask(self, request: PerfectClearRequest) -> None:
        self._client.ask(solver_config(self._context), request, partial(self._solved, request.snapshot))

    def _solved(self, seen: Snapshot, solutions: list[Solution]) -> None:
        self.gallery.show_solutions(seen, solutions[:_MOST_SOLUTIONS])
        if len(solutions) > _MOST_SOLUTIONS:
            words = tr("The first {count:,} solutions; there are more.", count=_MOST_SOLUTIONS)
        elif solutions:
            words = tr_count(
                "This queue has {count:,} solution.", "This queue has {count:,} solutions.", len(solutions)
            )
        else:
            words = tr("This queue has no perfect clear.")
        self.status.setText(words)

    def _show_chosen(self) -> None:
        row = self.gallery.row
        self.chosen = self.gallery.playout_at(row) if row >= 0 else None
        self.export.setVisible(self.chosen is not None)
        self.changed.emit()

    def _encode_all(self, use: Callable[[str], None]) -> None:
        encode = partial(solutions_fumen, self._cells, self.gallery.rows)
        self._encoder.run(tr("Making the fumen…"), encode, use, try_here=False)
