"""The Perfect clears tab: the typed queue's solutions above, and the chances of a pattern of queues below."""

from typing import Any, NamedTuple

from PyQt5.QtCore import QSize, Qt, pyqtSignal
from PyQt5.QtWidgets import QListView, QListWidget, QListWidgetItem, QWidget

from tetris_core.errors import InputError, warnings_to, whole_number
from tetris_core.game import bitboard
from tetris_core.game.well import EMPTY, stack_of, without_full_rows
from tetris_core.plain.perfect_clears import MAX_LINES
from tetris_core.rules import Rules
from tetris_core.rules.pieces import parse_queue
from tetris_core.translation import join_sentences, tr, tr_count
from tetris_lab.formats.convert import BoardSetup
from tetris_lab.formats.fumen import Page
from tetris_lab.perfect.finder_options import pattern_in, read_options, with_piece_locked
from tetris_play.agents.perfect_clears import PatternRequest, PatternResult
from tetris_ui.common import widgets
from tetris_ui.common.text_block import TextBlock
from tetris_ui.context.app_context import AppContext
from tetris_ui.jobs.worker import JobClient
from tetris_ui.screens.position.solutions import ClearOptions, SolutionsPanel, solver_config

_MOST_LISTED = 2000
_QUEUE_PADDING = QSize(16, 6)


class PatternBoard(NamedTuple):
    """All that a pattern's result depends on, but for the pattern."""

    cells: bytes  # that the queues are played on: the page's own piece has locked
    rules: Rules
    options: ClearOptions


class PatternPanel(QWidget):
    queue_chosen = pyqtSignal(object)  # a BoardSetup with a queue that fails

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._client = JobClient(self, context.kernel_loader)
        self._page = Page(EMPTY)
        self._board: PatternBoard | None = None
        self._running: PatternRequest | None = None
        self.pattern = widgets.text_box(tr("Pattern"), tr("such as *p7 or T,*p4"))
        syntax = tr(
            "Parts joined by commas. T is that piece, * any piece, [SZ] one of these, [^T] any but T,"
            " and *p4 four different pieces in any order. Join several patterns with semicolons,"
            " or give the path of a file of them."
        )
        self.pattern.setToolTip(widgets.definition(tr("Pattern"), syntax))
        self.run = widgets.button(tr("Solve"), self._run_or_cancel)
        self.progress = widgets.progress_bar()
        self.outcome = TextBlock(52, 13)
        self.failing: Any = widgets.named(QListWidget(), tr("The queues that fail"))
        self.failing.setFlow(QListView.LeftToRight)
        self.failing.setWrapping(True)
        self.failing.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.failing.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.failing.setMinimumHeight(42)
        asking = widgets.across(widgets.label(tr("Pattern")), self.pattern, self.run)
        self.setLayout(widgets.down(asking, self.progress, self.outcome, self.failing, spacing=4))
        self.pattern.returnPressed.connect(self.solve)
        self.failing.itemClicked.connect(self._chosen)
        self.failing.currentItemChanged.connect(self._chosen)
        self._client.failed.connect(self._stop)
        context.kernel_loader.settled.connect(self._ask)  # the plain solver may have stood in

    def use_board(self, page: Page, rules: Rules, options: ClearOptions) -> None:
        self._page = page
        board = PatternBoard(without_full_rows(with_piece_locked(page)), rules, options)
        if board != self._board:
            self._board = board
            self._stop(
                tr("A pattern stands for many queues. See how many can clear this board, with an empty hold.")
            )

    def solve(self) -> None:
        assert self._board is not None
        cells, rules, options = self._board
        self._stop(tr("Solving…"))
        try:
            if full := bitboard.full_rows(stack_of(self._page.cells), rules.width):
                raise InputError(
                    tr("Row {row} is full and would have cleared: empty one of its cells.", row=full[0] + 1)
                )
            if len(self.pattern.text()) == self.pattern.maxLength():
                raise InputError(tr("the pattern is too long for this box; give the path of a file"))
            with warnings_to(self._context.notice.warn):
                pattern = pattern_in(self.pattern.text())
            self._running = PatternRequest(stack_of(cells), pattern, rules, options.lines, options.hold)
        except InputError as error:
            self._stop(tr("Cannot solve this: {reason}", reason=error))
        self._ask()

    def _run_or_cancel(self) -> None:
        if self._running:
            self._stop(tr("Cancelled"))
        else:
            self.solve()

    def _ask(self) -> None:
        if self._running:
            self.run.setText(tr("Cancel"))
            self.progress.setValue(0)
            self.progress.show()
            self._client.ask(solver_config(self._context), self._running, self._answered)

    def _stop(self, words: str) -> None:
        self._client.cancel()
        self._running = None
        self.run.setText(tr("Solve"))
        self.progress.hide()
        self.outcome.setText(words)
        self.failing.clear()

    def _answered(self, result: PatternResult) -> None:
        if not result.final:
            self.progress.setValue(round(100 * result.progress))
            self.outcome.setText(
                tr("Solving {count:,} queues: {done:.0%} done.", count=result.queues, done=result.progress)
            )
            return
        outcome = _outcome_of(result)
        if move := self._page.move:
            outcome = join_sentences((tr("The page's {piece} locks first.", piece=move.piece.name), outcome))
        self._stop(outcome)
        if queues := result.failing(_MOST_LISTED):
            text_size = self.failing.fontMetrics().size(0, "O" * len(queues[0]))
            self.failing.setGridSize(text_size + _QUEUE_PADDING)
            self.failing.addItems(queues)

    def _chosen(self, item: QListWidgetItem | None) -> None:
        if item and self._board:
            self.queue_chosen.emit(BoardSetup(self._board.cells, parse_queue(item.text())))


def _outcome_of(result: PatternResult) -> str:
    share = tr_count(
        "{share:.2%} can be solved: {solved:,} of {count:,} queue.",
        "{share:.2%} can be solved: {solved:,} of {count:,} queues.",
        result.queues,
        share=result.share,
        solved=result.solved,
    )
    failures = result.queues - result.solved
    if failures > _MOST_LISTED:
        listing = tr("The first {count:,} that fail follow. Click one to load it.", count=_MOST_LISTED)
    elif failures:
        listing = tr_count(
            "This {count:,} fails. Click it to load it.",
            "These {count:,} fail. Click one to load it.",
            failures,
        )
    else:
        return share
    return f"{share}\n{listing}"


class ClearsTab(QWidget):
    options_changed = pyqtSignal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._has_page_options = False
        heights = {
            lines: tr_count("{count} line", "{count} lines", lines) for lines in range(1, MAX_LINES + 1)
        }
        self.lines = widgets.choice(tr("Lines to clear"), {0: tr("Any number of lines")} | heights)
        self.use_hold = widgets.check_box(tr("Use hold"), checked=True)
        self.solutions = SolutionsPanel(context)
        self.pattern = PatternPanel(context)
        options = widgets.across(self.lines, self.use_hold, spacing=12, stretch=(1,))
        self.setLayout(widgets.down(options, self.solutions, self.pattern, spacing=6, stretch=(0, 1, 1)))
        self.lines.activated.connect(self.options_changed)
        self.use_hold.toggled.connect(self.options_changed)

    @property
    def options(self) -> ClearOptions:
        return ClearOptions(self.lines.currentData() or None, self.use_hold.isChecked())

    def use_options_of(self, page: Page) -> None:
        """Take solution-finder's options from the page's comment, in the place of an earlier page's."""
        options = read_options(page.comment)
        if options.pattern is not None:
            self.pattern.pattern.setText(options.pattern)
        had_options = self._has_page_options
        self._has_page_options = options.height is not None or not options.hold
        if had_options or self._has_page_options:
            widgets.set_checked(self.use_hold, options.hold)
            self.lines.setCurrentIndex(0)
        lines = options.lines_on(page.cells if options.pattern is None else with_piece_locked(page))
        if lines is not None:
            self.lines.setCurrentIndex(whole_number("-c", lines, 1, MAX_LINES))
