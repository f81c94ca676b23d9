"""What the coach has to say about a game, and about the move on show."""

from typing import Any

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QListWidget, QListWidgetItem, QProgressBar, QWidget

from tetris_core.reasons import move_in_brief
from tetris_lab.coach.export import leanings_in_words
from tetris_lab.coach.review import Review, Verdict
from tetris_lab.replay import Replay
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.screens.review.timeline import grade_colour

_WORST = 8


class ReviewPanel(QWidget):
    jump_asked = pyqtSignal(int)

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.goals = {
            goal: widgets.toggle(goal.capitalize(), f"Judge each move for this goal: {goal}")
            for goal in ("survive", "attack")
        }
        self.progress = widgets.named(QProgressBar(), "Progress")
        self.progress.setTextVisible(False)
        self.grade, self.reason = widgets.label(style="lead"), widgets.label(wrap=True)
        self.reason.setFixedHeight(52)
        self.retry = widgets.button("Try again", tip="Play this piece again, and have it graded")
        self.reveal = widgets.button("Show answer", tip="Draw the AI's move beside yours")
        self.next_fault = widgets.button("Next", tip="The next move that lost something", name="Next fault")
        self.worst: Any = widgets.named(QListWidget(), "The worst moves")
        self.worst.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.worst.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.summary, self._worst_title = widgets.label(wrap=True), widgets.label("WORST MOVES", "heading")
        self.beside = widgets.check_box("Show the AI's game beside it", tip="The AI plays the same pieces")
        story = widgets.scrolling(
            widgets.down(
                self._worst_title,
                self.worst,
                widgets.label("THE GAME", "heading"),
                self.summary,
                None,
                spacing=4,
            )
        )
        judge = widgets.across(widgets.label("Judge for", "muted"), *self.goals.values())
        self.setLayout(
            widgets.down(
                judge,
                self.progress,
                self.grade,
                self.reason,
                widgets.across(self.retry, self.reveal, self.next_fault),
                story,
                self.beside,
            )
        )
        for signal in (self.worst.itemClicked, self.worst.currentItemChanged):
            signal.connect(self._chosen)

    def _chosen(self, item: QListWidgetItem | None) -> None:
        if item:
            self.jump_asked.emit(item.data(Qt.ItemDataRole.UserRole))

    def show_progress(self, share: float | None) -> None:
        self.progress.setVisible(share is not None)
        self.progress.setValue(round(100 * (share or 0)))

    def show_game(self, replay: Replay | None, review: Review | None) -> None:
        self.worst.clear()
        self.beside.setEnabled(bool(review))
        parts = (
            [
                f"Player: {replay.player or 'unknown'}"[:200],
                *(comment[:200] for comment in replay.comments[:5]),
            ]
            if replay
            else []
        )
        if review:
            for index in review.worst(_WORST):
                verdict = review.verdicts[index]
                item = QListWidgetItem(
                    f"Piece {index + 1:,}: {verdict.grade}, {move_in_brief(verdict.played)}", self.worst
                )
                item.setData(Qt.ItemDataRole.UserRole, index)
            results = review.results()
            parts = [
                review.post_mortem.text if review.post_mortem else "",
                " · ".join(f"{count:,}\u00a0{grade}" for grade, count in review.counts.items()),
                "\n".join(
                    f"{who}: {_totals(results[key], review.replay)}"
                    for who, key in (("This game", "player"), ("The AI", "ai"))
                ),
                leanings_in_words(review),
                *parts,
            ]
        self.summary.setText("\n\n".join(filter(None, parts)))
        self.worst.setFixedHeight(self.worst.sizeHintForRow(0) * min(4, self.worst.count()))
        self.next_fault.setEnabled(self.worst.count() > 0)
        for part in (self.worst, self._worst_title):
            part.setVisible(self.worst.count() > 0)

    def show_words(self, headline: str, words: str, ink: str = "") -> None:
        self.grade.setText(headline)
        if self.grade.styleSheet() != (style := f"color: {ink or self._context.theme.text}"):
            self.grade.setStyleSheet(style)
        self.reason.setText(words)
        self.retry.setEnabled(bool(ink))
        self.reveal.setEnabled(False)

    def show_verdict(self, verdict: Verdict, revealed: bool, retried: bool) -> None:
        words = "Nothing was better."
        if not revealed:
            words = "There was a better move. Try to find it before you look."
        elif verdict.reason:
            better = "Better" if verdict.flagged else "A little better"
            words = f"It {verdict.reason}. {better}: {move_in_brief(verdict.best)}."
        grade = f"Your try: {verdict.grade}" if retried else verdict.grade.capitalize()
        headline = f"{grade} · {move_in_brief(verdict.played)}"
        self.show_words(headline, words, grade_colour(self._context.theme, verdict.grade))
        self.reveal.setEnabled(not revealed)


def _totals(result: dict[str, Any], replay: Replay) -> str:
    attack = f", attack {result['attack']:,}" * bool(replay.start.rules.traits.attack)
    return f"{result['lines']:,} lines, {result['score']:,} points{attack}"
