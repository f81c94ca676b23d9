"""What the coach has to say about the move on show, and what can be done with it."""

from collections.abc import Callable
from functools import partial

from PyQt5.QtWidgets import QWidget

from tetris_core.candidate import Candidate
from tetris_core.rules import Rules
from tetris_core.rules.frames import TIMELINES
from tetris_core.translation import join_sentences, tr
from tetris_lab.coach.goals import GOALS, GoalChoice, goals_offered
from tetris_lab.coach.hands import AssumedHands, GivenHands
from tetris_lab.coach.review import Review
from tetris_lab.replay.record import Replay
from tetris_ui.common import widgets
from tetris_ui.common.drawing import LEFT
from tetris_ui.common.text_block import TextBlock
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.key_row import KeyRow
from tetris_ui.screens.review.judged_move import JudgedMove
from tetris_ui.screens.review.timeline import grade_colour

_LABEL_WIDTH = 70
_REACTIONS = (0, 12, 15, 18, 21, 24, 30, 45, 60)  # frames


class GoalBar(QWidget):
    """Which goal judges the game, and why that one; or which of the user's players does."""

    def __init__(self, choose: Callable[[str], None], choose_player: Callable[[str], None]) -> None:
        super().__init__()
        self.buttons = {
            name: widgets.toggle(tr(goal.title), tr(goal.description), action=partial(choose, name))
            for name, goal in GOALS.items()
        }
        self.why = TextBlock(46, 12, "muted")
        self._row = widgets.across(widgets.label(tr("Judge for"), "muted"), *self.buttons.values())
        self.players = widgets.choice(tr("The judge"), ())
        self.players.activated.connect(lambda: choose_player(self.players.currentData()))
        judges = widgets.across(widgets.label(tr("Judge"), "muted"), self.players, stretch=(0, 1))
        self.setLayout(widgets.down(self._row, judges, self.why, spacing=4))
        self.hide()

    def show_players(self, titles: dict[str, str], chosen: str) -> None:
        self.players.clear()
        for key, title in ({"": tr("The goal's own judge")} | titles).items():
            self.players.addItem(title, key)
        self.players.setCurrentIndex(self.players.findData(chosen))
        if chosen:
            self.why.setText(
                tr("This judge says what it would play. Its scores have no unit, so it gives no grades.")
            )

    def show_choice(self, rules: Rules, choice: GoalChoice, in_use: bool) -> None:
        for button in self.buttons.values():
            button.hide()
        for goal in goals_offered(rules):
            button = self.buttons[goal.name]
            self._row.removeWidget(button)
            self._row.addWidget(button)
            button.setChecked(in_use and goal == choice.goal)
            button.show()
        self.why.setText(join_sentences((tr(choice.goal.description), choice.why)))
        self.show()


class HandsBar(QWidget):
    """The tap speed and the reaction time that a game of NES Tetris is judged by."""

    def __init__(self, choose: Callable[[GivenHands], None]) -> None:
        super().__init__()
        speeds = {hz: tr("{hz} Hz", hz=hz) for hz in TIMELINES}
        reactions = {frames: tr("{frames} frames", frames=frames) for frames in _REACTIONS}
        self.tap_hz = widgets.choice(tr("The player's tap speed"), {None: ""} | speeds)
        self.reaction = widgets.choice(tr("The player's reaction time"), {None: ""} | reactions)
        for box in (self.tap_hz, self.reaction):
            box.setToolTip(box.accessibleName())
            box.activated.connect(
                lambda: choose(GivenHands(self.tap_hz.currentData(), self.reaction.currentData()))
            )
        label = widgets.label(tr("Hands"), "muted")
        self.setLayout(widgets.across(label, self.tap_hz, self.reaction, stretch=(0, 1, 1)))
        self.hide()

    def show_hands(self, given: GivenHands, assumed: AssumedHands | None) -> None:
        """The first choice of each list leaves it to the review, and names what that assumed."""
        values = assumed[:2] if assumed else (-1, -1)
        for box, own, value in zip((self.tap_hz, self.reaction), given, values, strict=True):
            found = box.findData(value) if own is None else 0
            box.setItemText(0, tr("{value} (auto)", value=box.itemText(found)) if found > 0 else tr("Auto"))
            box.setCurrentIndex(0 if own is None else box.findData(own))


class FinesseNote(QWidget):
    """The keys that were pressed for one piece; below, the answer's, or the fewest that would have done."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.count = TextBlock(20, 12, "muted", align=LEFT)
        self.advice = TextBlock(20, 12, "warning", align=LEFT)
        self.pressed = KeyRow(context)
        self.fewest = KeyRow(context)
        widgets.named(self.pressed, tr("The keys that were pressed"))
        rows = []
        for label, keys in ((self.count, self.pressed), (self.advice, self.fewest)):
            label.setFixedWidth(_LABEL_WIDTH)
            rows.append(widgets.holder(widgets.across(keys, label, stretch=(1,))))
        self.pressed_row = rows[0]
        self.notation = TextBlock(30, 11, "muted", align=LEFT)
        self.setLayout(widgets.down(*rows, self.notation, spacing=3))

    def show_piece(
        self, replay: Replay | None, review: Review | None, index: int, answer: Candidate | None
    ) -> None:
        presses = replay.moves[index].presses if replay and index < len(replay.moves) else None
        fault = None
        if replay and review and review.finesse:
            fault = next((each for each in review.finesse.faults if each.at == index), None)
        self.count.setText("" if presses is None else tr("{count} pressed", count=len(presses)))
        self.pressed.show_presses(presses or ())
        self.notation.setText(_notation(answer))
        self.notation.setVisible(bool(replay and replay.start.rules.rule_set.frames))
        if answer:
            self.advice.setText(tr("the answer"))
            self.fewest.show_move(answer)
        else:
            self.advice.setText(tr("{count} would do", count=len(fault.fewest)) if fault else "")
            self.fewest.show_presses(fault.fewest if fault else ())


def _notation(answer: Candidate | None) -> str:
    """Say how to read an answer's taps."""
    if not (answer and answer.taps):
        return ""
    return tr(
        "+ is keys together, ×2 is twice. “frame 15” waits until then; in brackets, the frames allowed."
    )


class ReviewPanel(QWidget):
    """The verdict on one move. The view places `next_fault`, `search` and `edit`."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.progress = widgets.progress_bar()
        self.grade = TextBlock(20, 14, "lead")
        self.reason = TextBlock(84, 13)
        self.retry = widgets.button(tr("Try again"), tip=tr("Play this piece again, and have it graded"))
        self.reveal = widgets.button(
            tr("Show answer"), tip=tr("Draw the best move beside the one played (A)")
        )
        self.next_fault = widgets.button(
            tr("Next fault"), tip=tr("The next bad move, missed chance or stall (N)"), style="primary"
        )
        self.search = widgets.button(tr("Open the search"), tip=tr("Every move that the judge weighed here"))
        self.edit = widgets.button(
            tr("Play from here (E)"),
            tip=tr("Paint and play on in Position, with the same queue and pending garbage"),
        )
        learning = widgets.across(self.retry, self.reveal)
        self.setLayout(widgets.down(self.progress, self.grade, self.reason, learning, spacing=6))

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

    def show_judged_move(self, judged: JudgedMove, more_to_show: bool) -> None:
        theme = self._context.theme
        is_graded = judged.chosen is None or judged.chosen.has_better_move
        ink = grade_colour(theme, judged.verdict.grade) if is_graded else theme.warning
        self.show_words(judged.headline, judged.words, ink)
        self.reveal.setEnabled(more_to_show)
