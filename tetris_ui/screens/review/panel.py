"""What the coach has to say about the move on show, and what can be done with it."""

from PyQt5.QtWidgets import QProgressBar, QWidget

from tetris_core.translation import tr
from tetris_ui.common import widgets
from tetris_ui.common.text_block import TextBlock
from tetris_ui.context.app_context import AppContext
from tetris_ui.screens.review.moment import Moment
from tetris_ui.screens.review.timeline import grade_colour


class ReviewPanel(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.progress = widgets.named(QProgressBar(), tr("Progress"))
        self.progress.setTextVisible(False)
        self.grade = TextBlock(20, 14, "lead")
        self.reason = TextBlock(70, 13)
        self.retry = widgets.button(tr("Try again"), tip=tr("Play this piece again, and have it graded"))
        self.reveal = widgets.button(
            tr("Show answer"), tip=tr("Draw the best move beside the one played (A)")
        )
        self.next_fault = widgets.button(
            tr("Next fault"), tip=tr("The next inaccuracy, mistake or blunder (N)")
        )
        self.search = widgets.button(tr("Open the search"), tip=tr("Every move that the judge weighed here"))
        self.edit = widgets.button(tr("Edit position (E)"), tip=tr("Open this position in the Position view"))
        self.setLayout(
            widgets.down(
                self.progress,
                self.grade,
                self.reason,
                widgets.across(self.retry, self.reveal, self.next_fault),
                widgets.across(self.search, self.edit),
                spacing=6,
            )
        )

    def show_progress(self, share: float | None) -> None:
        self.progress.setVisible(share is not None)
        self.progress.setValue(round(100 * (share or 0)))

    def show_words(self, headline: str, words: str, ink: str = "") -> None:
        self.grade.setText(headline)
        if self.grade.styleSheet() != (style := f"color: {ink or self._context.theme.text}"):
            self.grade.setStyleSheet(style)
        self.reason.setText(words)
        self.retry.setEnabled(bool(ink))
        self.search.setEnabled(bool(ink))
        self.reveal.setEnabled(False)

    def show_moment(self, moment: Moment, more_to_show: bool) -> None:
        self.show_words(
            moment.headline, moment.words, grade_colour(self._context.theme, moment.verdict.grade)
        )
        self.reveal.setEnabled(more_to_show)
