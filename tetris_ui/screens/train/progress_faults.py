"""The section of Progress that names the faults which recur, and offers a drill of each."""

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QWidget

from tetris_core.translation import join_phrases, join_sentences, tr, tr_count
from tetris_lab.coach.fault_kinds import kind_advice
from tetris_lab.coach.goals import GOALS
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.profile.faults import FEWEST_PIECES
from tetris_ui.screens.train.progress_chart import ProgressChart
from tetris_ui.screens.train.progress_section import ProgressSection
from tetris_ui.screens.train.recurring_faults import MOST_NAMED, RecurringFault, in_seconds, recurring_faults

_WORDS_HEIGHT = 64  # the same for each fault, so that their charts line up


class FaultColumn(QWidget):
    drill_asked = pyqtSignal(object)  # a FaultKind

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.fault: RecurringFault | None = None
        self.chart = ProgressChart(context)
        self.cost = widgets.label(style="lead", wrap=True)
        self.words = widgets.label(wrap=True)
        self.words.setMinimumHeight(_WORDS_HEIGHT)
        self.drill_button = widgets.button(tr("Drill"), self._ask_for_a_drill, style="primary")
        self.setLayout(widgets.down(self.chart, self.cost, self.words, self.drill_button, stretch=(1,)))

    def show_fault(self, fault: RecurringFault, positions: int) -> None:
        self.fault = fault
        self.chart.show_series(fault.series)
        self.cost.setText(tr("Costs {cost} in 100 pieces", cost=fault.series.measure.text(fault.cost)))
        how_often = tr(
            "{times:,} times, in {games} of the last {recent} games.",
            times=fault.times,
            games=fault.games,
            recent=fault.recent,
        )
        self.words.setText(join_sentences((how_often, kind_advice(fault.kind))))
        self.drill_button.setEnabled(bool(positions))
        self.drill_button.setText(
            tr_count("Drill {count} position of yours", "Drill {count} positions of yours", positions)
            if positions
            else tr("No position is left to drill")
        )

    def _ask_for_a_drill(self) -> None:
        assert self.fault is not None
        self.drill_asked.emit(self.fault.kind)


class FaultsSection(ProgressSection):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._user_data = context.user_data
        self._counter = context.fault_counter
        self.columns = [FaultColumn(context) for _ in range(MOST_NAMED)]
        self.none = widgets.label(
            tr("No costly fault has come up in two of these games yet."),
            "title",
            align=Qt.AlignmentFlag.AlignCenter,
        )
        self._key = widgets.label(style="muted", wrap=True)
        columns = widgets.across(*self.columns, self.none, spacing=12, stretch=(1,) * (MOST_NAMED + 1))
        self.setLayout(widgets.down(columns, self._key, stretch=(1,)))

    def read(self) -> tuple[dict[str, str], str | None]:
        """Games are compared only with those that were judged for the same goal."""
        played = [game.goal for game in self._user_data.faults.all()]
        titles = {name: tr("Judged for {goal}", goal=tr(goal.title)) for name, goal in GOALS.items()}
        return {name: titles[name] for name in titles if name in played}, next(reversed(played), None)

    def chart(self, choice: str) -> str:
        games = [game for game in self._user_data.faults.all() if game.goal == choice]
        faults = recurring_faults(games)
        mistakes = [entry.mistake for entry in self._user_data.mistakes.all()]
        for column, fault in zip(self.columns, faults, strict=False):
            column.show_fault(fault, sum(fault.kind in mistake.kinds for mistake in mistakes))
        for place, column in enumerate(self.columns):
            column.setVisible(place < len(faults))
        self.none.setVisible(not faults)
        dots = tr("A dot is what the fault cost in 100 pieces of one game, oldest first.")
        unit = "" if in_seconds(games) else tr("A cost of 1 is about that of one hole.")
        self._key.setText(
            join_sentences((dots if faults else "", unit if faults else "", self._counter.trouble))
        )
        counted = tr_count("{count:,} game", "{count:,} games", len(games))
        return join_phrases(filter(None, (counted, self._waiting_text())))

    def empty_texts(self) -> tuple[str, str]:
        advice = tr(
            "Each game of {pieces} pieces or more that you play without help is reviewed while no game is"
            " running. To count a game from elsewhere, open it in Review and say that it is yours.",
            pieces=FEWEST_PIECES,
        )
        return self._waiting_text() or tr("No games yet"), join_sentences((advice, self._counter.trouble))

    def _waiting_text(self) -> str:
        count = len(self._counter.waiting)
        return tr("{count:,} still to be reviewed", count=count) if count else ""
