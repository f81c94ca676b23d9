"""The Perfect clears tab: what a pattern of queues can do above, and the typed queue's solutions below."""

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QWidget

from tetris_core.errors import whole_number
from tetris_core.plain.perfect_clears import MAX_LINES
from tetris_core.translation import tr, tr_count
from tetris_lab.formats.fumen import Page
from tetris_lab.perfect.finder_options import read_options, with_piece_locked
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.screens.position.pattern import PatternPanel, Question
from tetris_ui.screens.position.solutions import ClearOptions, SolutionsPanel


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
        # The controls come first, so that nothing which comes and goes can move them.
        self._parts = widgets.down(options, self.pattern, self.solutions, spacing=6, stretch=(0, 1, 1))
        self.setLayout(self._parts)
        self.lines.activated.connect(self.options_changed)
        self.use_hold.toggled.connect(self.options_changed)
        self.pattern.path_chosen.connect(self.solutions.prefer)
        self.pattern.question.currentIndexChanged.connect(self._follow_question)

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

    def _follow_question(self) -> None:
        """Give the pattern's boards room. For a drawing, a queue's solution would only hide it."""
        question = self.pattern.question.currentData()
        self.lines.setEnabled(question.is_about_clears)
        self.solutions.setVisible(question.is_about_clears)
        self._parts.setStretchFactor(self.solutions, int(question == Question.CHANCE))
        self.options_changed.emit()
