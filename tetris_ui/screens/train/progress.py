"""The page that charts the user's results, a mode at a time."""

from typing import Any

from PyQt5.QtCore import Qt

from tetris_core.rules.modes import MODES
from tetris_core.translation import join_sentences, tr, tr_count
from tetris_drills.drill import Drill
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.choices import category_titles
from tetris_ui.profile.history import LEAST_PIECES, GameResult
from tetris_ui.profile.scores import rules_text
from tetris_ui.screens.train.page import DrillPage
from tetris_ui.screens.train.progress_chart import ProgressChart
from tetris_ui.screens.train.progress_measures import HABITS, ProgressSeries, result_measure


class ProgressPage(DrillPage[Drill]):
    has_board = False

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._games: list[GameResult] = []
        self._kinds: list[tuple[str, str]] = []  # the mode and the rules of each row of `mode`
        self.mode = widgets.choice(tr("Mode"), ())
        self.mode.setMinimumContentsLength(26)
        self.category = widgets.choice(tr("Who played"), category_titles())
        self.category.setMinimumContentsLength(12)
        self.summary = widgets.label(style="muted")
        self.result = ProgressChart(context)
        self.habits = [ProgressChart(context) for _ in HABITS]
        self.nothing = widgets.label(style="title", align=Qt.AlignmentFlag.AlignHCenter)
        self._lay_out()
        self.mode.activated.connect(self._show_charts)
        self.category.activated.connect(self._offer_modes)

    def showEvent(self, event: Any) -> None:
        self._games = self._context.user_data.history.all()
        self._offer_modes()

    def _lay_out(self) -> None:
        dots = tr("A dot is a game, oldest first. The line is their running mean.")
        left_out = tr(
            "The lower charts leave out lost or unfinished games of under {pieces} pieces.",
            pieces=LEAST_PIECES,
        )
        key = widgets.label(join_sentences((dots, left_out)), "muted", True)
        charts = widgets.down(self.result, widgets.across(*self.habits, spacing=8), key, stretch=(3, 2))
        self._charts = widgets.holder(charts)
        advice = widgets.label(
            tr(
                "Finish a race, or place {pieces} pieces in any mode but Practice, and it is charted here "
                "with your speed and your extra keys. Games with hints and games of the AI are kept apart.",
                pieces=LEAST_PIECES,
            ),
            wrap=True,
            align=Qt.AlignmentFlag.AlignHCenter,
        )
        advice.setFixedWidth(420)
        self._empty = widgets.holder(
            widgets.down(None, self.nothing, widgets.across(None, advice, None), None), "card"
        )
        choices = widgets.across(self.category, self.mode, self.summary, None, spacing=10)
        self.setLayout(widgets.down(choices, self._charts, self._empty, stretch=(0, 1, 1)))

    def _offer_modes(self) -> None:
        """List the modes that have games. Choose the latest with a result: a race given up has none."""
        category = self.category.currentData()
        games = [game for game in self._games if game.category == category]
        played = [(game.mode, game.rules) for game in games]
        with_result = [(game.mode, game.rules) for game in games if game.counts]
        self._kinds = sorted(set(played), key=lambda kind: (list(MODES).index(kind[0]), kind[1]))
        self.mode.clear()
        for mode, rules in self._kinds:
            self.mode.addItem(tr("{mode} · {rules}", mode=tr(MODES[mode].title), rules=rules_text(rules)))
        self.nothing.setText(tr("No such game yet") if self._games else tr("No games yet"))
        self._empty.setVisible(not played)
        for part in (self.mode, self.summary, self._charts):
            part.setVisible(bool(played))
        if played:
            self.mode.setCurrentIndex(self._kinds.index((with_result or played)[-1]))
            self._show_charts()

    def _show_charts(self) -> None:
        mode, rules = self._kinds[self.mode.currentIndex()]
        table = (mode, rules, self.category.currentData())
        games = [game for game in self._games if game.table == table]
        self.summary.setText(_summary(games))
        self.result.show_series(ProgressSeries.of(result_measure(MODES[mode]), games))
        for chart, measure in zip(self.habits, HABITS, strict=True):
            chart.show_series(ProgressSeries.of(measure, games))


def _summary(games: list[GameResult]) -> str:
    mode = games[0].game_mode
    finished = sum(game.finished for game in games)
    if mode.has_opponent:
        return tr_count(
            "{count:,} round, {won:,} won", "{count:,} rounds, {won:,} won", len(games), won=finished
        )
    if mode.is_race or mode.time_limit_ms:
        return tr_count(
            "{count:,} game, {finished:,} finished",
            "{count:,} games, {finished:,} finished",
            len(games),
            finished=finished,
        )
    return tr_count("{count:,} game", "{count:,} games", len(games))
