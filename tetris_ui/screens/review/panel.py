"""What the coach has to say about a game, and about the move on show."""

from typing import Any

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QListWidget, QListWidgetItem, QProgressBar, QWidget

from tetris_core.explain.names import move_in_brief
from tetris_core.translation import tr, tr_count
from tetris_lab.coach.export import leanings_in_words
from tetris_lab.coach.review import Review, Verdict, grade_text
from tetris_lab.replay import Replay
from tetris_ui.common import widgets
from tetris_ui.common.goals import GOAL_TEXTS
from tetris_ui.context.app_context import AppContext
from tetris_ui.screens.review.timeline import grade_colour

_WORST = 8


class ReviewPanel(QWidget):
    jump_asked = pyqtSignal(int)

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.goals = {
            goal: widgets.toggle(tr(text.title), tr(text.judging_tip))
            for goal, text in GOAL_TEXTS.items()
            if text.judging_tip
        }
        self.progress = widgets.named(QProgressBar(), tr("Progress"))
        self.progress.setTextVisible(False)
        self.grade = widgets.label(style="lead")
        self.reason = widgets.label(wrap=True)
        self.reason.setFixedHeight(70)
        self.retry = widgets.button(tr("Try again"), tip=tr("Play this piece again, and have it graded"))
        self.reveal = widgets.button(tr("Show answer"), tip=tr("Draw the best move beside the one played"))
        self.next_fault = widgets.button(
            tr("Next"), tip=tr("The next move that lost something"), name=tr("Next fault")
        )
        self.search = widgets.button(tr("Open the search"), tip=tr("Every move that the judge weighed here"))
        self.worst: Any = widgets.named(QListWidget(), tr("The worst moves"))
        self.worst.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.worst.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.summary = widgets.label(wrap=True)
        self._worst_title = widgets.label(tr("WORST MOVES"), "heading")
        self.beside = widgets.check_box(
            tr("Show the AI's game beside it"), tip=tr("The AI plays the same pieces")
        )
        story = widgets.scrolling(
            widgets.down(
                self._worst_title,
                self.worst,
                widgets.label(tr("THE GAME"), "heading"),
                self.summary,
                None,
                spacing=4,
            )
        )
        judge = widgets.across(widgets.label(tr("Judge for"), "muted"), *self.goals.values())
        self.setLayout(
            widgets.down(
                judge,
                self.progress,
                self.grade,
                self.reason,
                widgets.across(self.retry, self.reveal, self.next_fault),
                self.search,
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
        parts = []
        if review:
            self._list_worst(review)
            parts += _story(review)
        if replay:
            parts.append(tr("Player: {player}", player=replay.player or tr("unknown"))[:200])
            parts += [comment[:200] for comment in replay.comments[:5]]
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
        self.search.setEnabled(bool(ink))
        self.reveal.setEnabled(False)

    def show_verdict(self, verdict: Verdict, revealed: bool, retried: bool) -> None:
        words = (
            _advice(verdict) if revealed else tr("There was a better move. Try to find it before you look.")
        )
        grade = grade_text(verdict.grade)
        title = tr("Your try: {grade}", grade=grade) if retried else grade.capitalize()
        headline = f"{title} · {move_in_brief(verdict.played)}"
        self.show_words(headline, words, grade_colour(self._context.theme, verdict.grade))
        self.reveal.setEnabled(not revealed)

    def _list_worst(self, review: Review) -> None:
        for index in review.worst(_WORST):
            verdict = review.verdicts[index]
            text = tr(
                "Piece {number:,}: {grade}, {move}",
                number=index + 1,
                grade=grade_text(verdict.grade),
                move=move_in_brief(verdict.played),
            )
            QListWidgetItem(text, self.worst).setData(Qt.ItemDataRole.UserRole, index)


def _advice(verdict: Verdict) -> str:
    if not verdict.reason:
        return tr("Nothing was better.")
    better = move_in_brief(verdict.best)
    if verdict.flagged:
        return tr("It {reason}. Better: {move}.", reason=verdict.reason, move=better)
    return tr("It {reason}. A little better: {move}.", reason=verdict.reason, move=better)


def _story(review: Review) -> list[str]:
    results = review.results()
    own = tr("This game: {totals}", totals=_totals(results["player"], review.replay))
    rival = tr("The judge on the same pieces: {totals}", totals=_totals(results["ai"], review.replay))
    return [
        review.post_mortem.text if review.post_mortem else "",
        " · ".join(f"{count:,}\u00a0{grade_text(grade)}" for grade, count in review.counts.items()),
        f"{own}\n{rival}",
        leanings_in_words(review),
    ]


def _totals(result: dict[str, Any], replay: Replay) -> str:
    totals = [
        tr_count("{count:,} line", "{count:,} lines", result["lines"]),
        tr_count("{count:,} point", "{count:,} points", result["score"]),
    ]
    if replay.start.rules.traits.attack:
        totals.append(tr("attack {rows:,}", rows=result["attack"]))
    return ", ".join(totals)
