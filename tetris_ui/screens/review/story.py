"""The game as a whole: its lessons, its totals and its faults."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from PyQt5.QtCore import QSize, Qt
from PyQt5.QtGui import QFont
from PyQt5.QtWidgets import QLabel, QListWidget, QScrollArea, QTabWidget

from tetris_core.explain.names import move_in_brief
from tetris_core.translation import join_phrases, tr, tr_count
from tetris_lab.coach.export import leanings_in_words
from tetris_lab.coach.fault_kinds import kind_count_text
from tetris_lab.coach.lessons import Fault, Lesson, costliest_first
from tetris_lab.coach.overview import (
    figures_text,
    match_figures,
    race_text,
    rules_title,
    tetris_figures,
    winner_of,
)
from tetris_lab.coach.review import Review, grade_count_text
from tetris_lab.replay.record import Replay
from tetris_ui.common import widgets
from tetris_ui.screens.review.recorded_names import shown_comment, shown_player

_MOST_LISTED = 200
_LESSON_GAP = 12  # pixels
_SAMPLE = 20  # letters
_LONGEST_TEXT = 200
_SOUND_GRADES = 2  # best and good, which come first

Entry = tuple[int, str, Fault | None]  # the index of a move, what is said of it, and the fault that it shows
Jump = Callable[[int, Fault | None], None]


class _MoveList(QListWidget):
    def __init__(self, name: str, jump: Jump) -> None:
        super().__init__()
        widgets.named(self, name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWordWrap(True)
        self.setVerticalScrollMode(QListWidget.ScrollPerPixel)
        self.setMinimumHeight(20)
        self._targets: list[tuple[int, Fault | None]] = []
        for signal in (self.itemClicked, self.currentItemChanged):
            signal.connect(lambda item: jump(*self._targets[self.row(item)]) if item else None)

    def show_entries(self, entries: Iterable[Entry]) -> None:
        self.clear()
        self._targets.clear()
        for index, text, fault in entries:
            self._targets.append((index, fault))
            self.addItem(text)

    def show_lessons(self, lessons: Iterable[Lesson]) -> None:
        """Show each as a title in bold with its text below. Both lead to its costliest fault."""
        self.show_entries(
            (lesson.faults[0].at, text, lesson.faults[0])
            for lesson in lessons
            for text in (lesson.title, lesson.text)
        )
        bold = QFont(self.font())
        bold.setBold(True)
        for row in range(0, self.count(), 2):
            title: Any = self.item(row)
            title.setFont(bold)
            title.setSizeHint(QSize(0, self.fontMetrics().height() + _LESSON_GAP))
            title.setTextAlignment(Qt.AlignmentFlag.AlignBottom)


class _WholeLines(QScrollArea):
    """Scrolls a text, and ends between two of its lines."""

    def __init__(self, text: QLabel) -> None:
        super().__init__()
        self._text = text
        self.setWidget(text)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumHeight(20)

    def resizeEvent(self, event: Any) -> None:
        metrics = self._text.fontMetrics()
        first_line = self._text.text().partition("\n")[0][:_SAMPLE]  # its script may bring a taller font
        line = metrics.size(0, f"{first_line}\n{first_line}").height() - metrics.size(0, first_line).height()
        self.setViewportMargins(0, 0, 0, self.contentsRect().height() % line)
        bar: Any = self.verticalScrollBar()
        bar.setSingleStep(line)
        super().resizeEvent(event)


class Story(QTabWidget):
    """The game's lessons, its summary and its faults, as tabs. A list that would be empty has none."""

    def __init__(self, jump: Jump) -> None:
        super().__init__()
        widgets.tabs(tr("The whole game"), self)
        bar: Any = self.tabBar()
        bar.setObjectName("pages")  # narrow tabs, so that all three fit beside a scroll bar
        self.lessons = _MoveList(tr("Lessons"), jump)
        self.summary = widgets.label(wrap=True)
        self.faults = _MoveList(tr("Faults"), jump)
        self.headline = widgets.label(style="lead", wrap=True)
        self.headline.setContentsMargins(0, 8, 0, 0)
        self.addTab(self.lessons, tr("Lessons"))
        self.addTab(widgets.holder(widgets.down(self.headline, _WholeLines(self.summary))), tr("The game"))
        self.addTab(self.faults, tr("Faults"))

    def show_game(self, replay: Replay | None, review: Review | None, own: bool) -> None:
        widgets.tell(self.headline, _headline(review) if review else "")
        parts = [_overview(replay, own)] if replay else []
        parts += _paragraphs(review) if review else []
        if replay:
            parts.append(tr("Player: {player}", player=shown_player(replay.player, own))[:_LONGEST_TEXT])
            parts += [shown_comment(comment)[:_LONGEST_TEXT] for comment in replay.comments[:5]]
        self.summary.setText("\n\n".join(filter(None, parts)))
        self.lessons.show_lessons(review.lessons if review else ())
        self.faults.show_entries(_fault_entries(review) if review else ())
        for moves in (self.lessons, self.faults):
            self.setTabVisible(self.indexOf(moves), moves.count() > 0)
        graded = not review or review.hole_cost is not None
        self.setTabText(self.indexOf(self.faults), tr("Faults") if graded else tr("Differences"))
        self.setCurrentIndex(0 if self.lessons.count() else 1)


def _fault_entries(review: Review) -> Iterator[Entry]:
    """Yield the faults, the costliest first; or where a judge that gives no grades differs."""
    if review.hole_cost is None:
        for index in review.worst(_MOST_LISTED):
            verdict = review.verdicts[index]
            move = move_in_brief(verdict.played)
            yield (
                index,
                tr("Piece {number:,}: {grade}, {move}", number=index + 1, grade=verdict.title, move=move),
                None,
            )
    for fault in costliest_first(review.faults)[:_MOST_LISTED]:
        yield fault.at, fault.heading, fault


def _headline(review: Review) -> str:
    if review.goal is None or not review.verdicts:  # a user's player gives no grades
        return ""
    return tr(
        "Best or good: {sound:,} of {count:,} (goal: {goal})",
        sound=sum(list(review.counts.values())[:_SOUND_GRADES]),
        count=len(review.verdicts),
        goal=tr(review.goal.title),
    )


def _overview(replay: Replay, own: bool) -> str:
    """A round's figures for each player, its rules and its winner; or a race's time; or the NES's figures."""
    if counted := tetris_figures(replay):
        return "\n".join(filter(None, (counted.text, race_text(replay), replay.gaps_text())))
    if not replay.start.rules.game_mode.has_opponent:
        return race_text(replay)

    def name(player: str) -> str:
        return shown_player(player, own)[:_LONGEST_TEXT]

    lines = [f"{name(player)}\n{figures_text(figures)}" for player, figures in match_figures(replay)]
    outcome = [tr("{name} rules", name=rules_title(replay))]
    if winner := winner_of(replay):
        outcome.append(tr("won by {player}", player=name(winner)))
    return "\n".join([*lines, " · ".join(outcome)])


def _paragraphs(review: Review) -> list[str]:
    results = review.results()
    grades = [grade_count_text(grade, count) for grade, count in review.counts.items()]
    missed = tr_count(
        "{count:,} perfect clear was missed.",
        "{count:,} perfect clears were missed.",
        len(review.missed_clears),
    )
    counts = (
        " · ".join(grades[:_SOUND_GRADES]),
        " · ".join(grades[_SOUND_GRADES:]),
        " · ".join(kind_count_text(kind, count) for kind, count in review.kinds.items()),
        missed if review.missed_clears else "",
        review.finesse.text if review.finesse else "",
    )
    own = tr("This game: {totals}", totals=_totals(results["player"], review.replay))
    totals = _totals(results["ai"], review.replay)
    if review.replay.start.rules.game_mode.has_opponent:
        rival = tr("The judge on the same pieces, but with no garbage sent to it: {totals}", totals=totals)
    else:
        rival = tr("The judge on the same pieces: {totals}", totals=totals)
    return [
        "\n".join(filter(None, counts)),
        review.time_text,
        review.hands.text if review.hands else "",
        *review.failures,
        review.post_mortem.text if review.post_mortem else "",
        f"{own}\n{rival}",
        leanings_in_words(review),
    ]


def _totals(result: dict[str, Any], replay: Replay) -> str:
    totals = [
        tr_count("{count:,} line", "{count:,} lines", result["lines"]),
        tr_count("{count:,} piece", "{count:,} pieces", result["pieces"]),
        tr_count("{count:,} point", "{count:,} points", result["score"]),
    ]
    if replay.start.rules.rule_set.attack:
        totals.append(tr("attack {rows:,}", rows=result["attack"]))
    return join_phrases(totals)
