"""What a pattern of queues can do on the board: its chance of a clear, its solutions, covers and setups."""

import re
from enum import Enum
from functools import partial
from typing import Any, NamedTuple

from PyQt5.QtCore import QSize, Qt, pyqtSignal
from PyQt5.QtWidgets import QListView, QListWidget, QListWidgetItem, QMenu, QWidget

from tetris_core.errors import InputError, warnings_to
from tetris_core.game import bitboard
from tetris_core.game.well import EMPTY, stack_of, without_full_rows
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece, parse_queue
from tetris_core.translation import join_sentences, tr, tr_count, translatable
from tetris_lab.formats.convert import BoardSetup
from tetris_lab.formats.fumen import Page
from tetris_lab.perfect.coverage import Path
from tetris_lab.perfect.coverage_report import path_fumen
from tetris_lab.perfect.finder_options import pattern_in, with_piece_locked
from tetris_lab.perfect.request import CoverageRequest, Findings, cover_search, paths_search, setup_search
from tetris_play.agents.perfect_clears import PatternRequest, PatternResult
from tetris_ui.common import widgets
from tetris_ui.common.text_block import TextBlock
from tetris_ui.context.app_context import AppContext
from tetris_ui.jobs.worker import JobClient
from tetris_ui.screens.position.gallery import PathGallery
from tetris_ui.screens.position.solutions import ClearOptions, ask_to_save, export_button, solver_config

_MOST_LISTED = 2000
_QUEUE_PADDING = QSize(16, 6)
_AFTER_A_PIECE = re.compile(r"(?<=[IOTSZJL]) (?=\d)")  # a line must not break within "T 14%"


class Question(Enum):
    """Each has its name, and the words that stand in the place of its answer."""

    CHANCE = (
        translatable("Chance"),
        translatable(
            "A pattern stands for many queues. See how many can clear this board, with an empty hold."
        ),
    )
    PATHS = (
        translatable("Solutions"),
        translatable("List the pattern's perfect clears, a smallest set of them, and the pieces to save."),
    )
    COVER = (
        translatable("Cover"),
        translatable("See how often the pattern builds the coloured pieces. Grey cells are the board."),
    )
    COVER_COPIED = (
        translatable("Cover of copied fumens"),
        translatable("Copy one or more fumens, and see how often the pattern builds each."),
    )
    SETUP = (
        translatable("Setup"),
        translatable("List the ways for the pattern to fill the coloured cells. Grey cells are the board."),
    )
    SETUP_WITH_MARGIN = (
        translatable("Setup with a margin"),
        translatable("List the ways to fill the coloured cells. Those in O's colour may stay empty."),
    )

    @property
    def is_about_clears(self) -> bool:
        return self in (Question.CHANCE, Question.PATHS)


class PatternBoard(NamedTuple):
    """All that a pattern's result depends on, but for the pattern."""

    drawn: bytes  # the page's own piece has locked, and full rows are still there
    rules: Rules
    options: ClearOptions

    @property
    def cells(self) -> bytes:
        """The board that perfect clears are played on."""
        return without_full_rows(self.drawn)


class PatternPanel(QWidget):
    queue_chosen = pyqtSignal(object)  # a BoardSetup with one of the pattern's queues
    path_chosen = pyqtSignal(object)  # the tiles of a solution, just before a queue that builds it
    previewed = pyqtSignal()  # `preview` is another

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._client = JobClient(self, context.kernel_loader)
        self._page = Page(EMPTY)
        self._board: PatternBoard | None = None
        self.preview: Path | None = None  # the chosen setup or cover, which is shown over the drawing
        self._running: PatternRequest | CoverageRequest | None = None
        self.question = widgets.choice(tr("What to find"), {each: tr(each.value[0]) for each in Question})
        self.pattern = widgets.text_box(tr("Pattern"), tr("such as *p7 or T,*p4"))
        syntax = tr(
            "Parts joined by commas. T is that piece, * any piece, [SZ] one of these, [^T] any but T,"
            " and *p4 four different pieces in any order. Join several patterns with semicolons,"
            " or give the path of a file of them."
        )
        self.pattern.setToolTip(widgets.definition(tr("Pattern"), syntax))
        self.run = widgets.button(tr("Solve"), self._run_or_cancel)
        self.progress = widgets.progress_bar()
        self.outcome = TextBlock(60, 13)
        self.failing: Any = widgets.named(QListWidget(), tr("The queues that fail"))
        self.failing.setFlow(QListView.LeftToRight)
        self.failing.setWrapping(True)
        self.failing.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.failing.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.failing.setMinimumHeight(42)
        self.paths = PathGallery(context)
        self._exports = self._export_menu()
        self.export = export_button(self._exports)
        asking = (
            widgets.across(self.question, self.export, stretch=(1,)),
            widgets.across(self.pattern, self.run, stretch=(1,)),
        )
        self.setLayout(
            widgets.down(*asking, self.progress, self.outcome, self.failing, self.paths, spacing=4)
        )
        self.question.currentIndexChanged.connect(self._explain)
        self.pattern.returnPressed.connect(self.solve)
        self.failing.itemClicked.connect(self._load_queue)
        self.failing.currentItemChanged.connect(self._load_queue)
        self.paths.chosen.connect(self._load_path)
        self._client.failed.connect(self._refuse)
        context.kernel_loader.settled.connect(self._ask)  # the plain solver may have stood in
        self._explain()

    def use_board(self, page: Page, rules: Rules, options: ClearOptions) -> None:
        self._page = page
        board = PatternBoard(with_piece_locked(page), rules, options)
        if board != self._board:
            self._board = board
            self._explain()

    def solve(self) -> None:
        self._stop(tr("Solving…"))
        try:
            if len(self.pattern.text()) == self.pattern.maxLength():
                raise InputError(tr("the pattern is too long for this box; give the path of a file"))
            with warnings_to(self._context.notice.warn):
                self._running = self._request(pattern_in(self.pattern.text()))
        except InputError as error:
            self._refuse(str(error))
        self._ask()

    def copy_chosen(self) -> None:
        assert self.paths.findings and self._board
        path = self.paths.rows[max(0, self.paths.row)]
        fumen = path_fumen(self.paths.findings.coverage, path, self._board.rules)
        self._context.copy(fumen, tr("Copied the solution, a page a piece."))

    def copy_minimal(self) -> None:
        assert self.paths.findings
        self._context.copy(self.paths.findings.minimal_fumen, tr("Copied the solutions, a page each."))

    def copy_all(self) -> None:
        assert self.paths.findings
        self._context.copy(self.paths.findings.fumen, tr("Copied the solutions, a page each."))

    def _save_all(self) -> None:
        assert self.paths.findings
        ask_to_save(self._context, self.paths.findings.fumen)

    def _export_menu(self) -> QMenu:
        menu = QMenu(self)
        menu.addAction(tr("Copy this solution"), self.copy_chosen)
        self._copy_minimal: Any = menu.addAction(tr("Copy the set that is marked *"), self.copy_minimal)
        menu.addAction(tr("Copy all the solutions"), self.copy_all)
        menu.addAction(tr("Save all the solutions…"), self._save_all)
        return menu

    def _request(self, pattern: str) -> PatternRequest | CoverageRequest:
        assert self._board is not None
        drawn, rules, (lines, hold) = self._board
        question = self.question.currentData()
        full = bitboard.full_rows(stack_of(self._page.cells), rules.width)
        if full and question.is_about_clears:
            raise InputError(
                tr("Row {row} is full and would have cleared: empty one of its cells.", row=full[0] + 1)
            )
        if question == Question.CHANCE:
            return PatternRequest(stack_of(self._board.cells), pattern, rules, lines, hold)
        searches = {
            Question.PATHS: partial(paths_search, self._board.cells, lines),
            Question.COVER: partial(cover_search, drawn),
            Question.SETUP: partial(setup_search, drawn, []),
            Question.SETUP_WITH_MARGIN: partial(setup_search, drawn, [Piece.O]),
        }
        search = searches.get(question) or partial(cover_search, self._context.clipboard.text())
        return CoverageRequest(search, pattern, rules, hold)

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
            request: Any = self._running
            self._client.ask(solver_config(self._context), request, self._answered)

    def _explain(self) -> None:
        self._stop(tr(self.question.currentData().value[1]))

    def _refuse(self, reason: str) -> None:
        self._stop(tr("Cannot solve this: {reason}", reason=reason))

    def _stop(self, words: str, findings: Findings | None = None) -> None:
        self._client.cancel()
        self._running = None
        self.run.setText(tr("Solve"))
        self.progress.hide()
        self.outcome.setText(words)
        self.failing.clear()
        self.paths.show_findings(findings)
        self.failing.setVisible(self.question.currentData() == Question.CHANCE)
        self.paths.setVisible(self.question.currentData() != Question.CHANCE)
        self.export.setEnabled(bool(findings and findings.places))
        for action in self._exports.actions():
            action.setEnabled(self.export.isEnabled())
        self._copy_minimal.setEnabled(bool(findings and findings.minimal))
        self._load_path()

    def _answered(self, result: PatternResult | Findings | float) -> None:
        if isinstance(result, Findings):
            self._stop(_AFTER_A_PIECE.sub("\u00a0", result.summary), result)
        elif isinstance(result, float):
            self.progress.setValue(round(100 * result))
            solving = tr("Solving: about {share:.0%} done", share=result)
            self.outcome.setText(solving if result < 1 else tr("Looking for a smallest set"))
        elif result.final:
            self._show_chance(result)
        else:
            self.progress.setValue(round(100 * result.progress))
            self.outcome.setText(
                tr("Solving {count:,} queues: {done:.0%} done.", count=result.queues, done=result.progress)
            )

    def _show_chance(self, result: PatternResult) -> None:
        outcome = _outcome_of(result)
        if move := self._page.move:
            outcome = join_sentences((tr("The page's {piece} locks first.", piece=move.piece.name), outcome))
        self._stop(outcome)
        if queues := result.failing(_MOST_LISTED):
            text_size = self.failing.fontMetrics().size(0, "O" * len(queues[0]))
            self.failing.setGridSize(text_size + _QUEUE_PADDING)
            self.failing.addItems(queues)

    def _load_queue(self, item: QListWidgetItem | None) -> None:
        if item:
            self._load(parse_queue(item.text()))

    def _load_path(self) -> None:
        """Show the chosen result. A perfect clear gets a queue that builds it, to be stepped through."""
        before, self.preview = self.preview, None
        if self.paths.findings and self.paths.row >= 0:
            coverage = self.paths.findings.coverage
            path = coverage.paths[self.paths.rows[self.paths.row]]
            if self.question.currentData() == Question.PATHS:
                self.path_chosen.emit(path.tiles)
                self._load(coverage.queues.first(path.cover))
            else:
                self.preview = path
        if self.preview is not before:
            self.previewed.emit()

    def _load(self, queue: tuple[Piece, ...]) -> None:
        assert self._board
        self._board = self._board._replace(drawn=self._board.cells)  # so the answer stays
        self.queue_chosen.emit(BoardSetup(self._board.cells, queue))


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
