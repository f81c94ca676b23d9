"""The section of Progress that charts the results of games, a mode at a time."""

from tetris_core.rules.modes import MODES
from tetris_core.translation import join_sentences, tr, tr_count
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.profile.history import LEAST_PIECES, GameResult
from tetris_ui.profile.scores import rules_text
from tetris_ui.screens.train.progress_chart import ProgressChart
from tetris_ui.screens.train.progress_measures import HABITS, ProgressSeries, result_measure
from tetris_ui.screens.train.progress_section import ProgressSection

Kind = tuple[str, str]  # a mode and its rules


class GamesSection(ProgressSection):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._history = context.user_data.history
        self.category = "played"
        self.result = ProgressChart(context)
        self.habits = [ProgressChart(context) for _ in HABITS]
        dots = tr("A dot is a game, oldest first. The line is their running mean.")
        left_out = tr(
            "The lower charts leave out lost or unfinished games of under {pieces} pieces.",
            pieces=LEAST_PIECES,
        )
        key = widgets.label(join_sentences((dots, left_out)), "muted", True)
        self.setLayout(
            widgets.down(self.result, widgets.across(*self.habits, spacing=8), key, stretch=(3, 2))
        )

    def read(self) -> tuple[dict[Kind, str], Kind | None]:
        """Begin with the latest mode that has a result: a race that was given up has none."""
        games = [game for game in self._history.all() if game.category == self.category]
        played = [(game.mode, game.rules) for game in games]
        with_result = [(game.mode, game.rules) for game in games if game.counts]
        titles = {
            (mode, rules): tr("{mode} · {rules}", mode=tr(MODES[mode].title), rules=rules_text(rules))
            for mode, rules in sorted(set(played), key=lambda kind: (list(MODES).index(kind[0]), kind[1]))
        }
        return titles, next(reversed(with_result or played), None)

    def chart(self, choice: Kind) -> str:
        games = [game for game in self._history.all() if game.table == (*choice, self.category)]
        self.result.show_series(ProgressSeries.of(result_measure(MODES[choice[0]]), games))
        for chart, measure in zip(self.habits, HABITS, strict=True):
            chart.show_series(ProgressSeries.of(measure, games))
        return _summary(games)

    def empty_texts(self) -> tuple[str, str]:
        return tr("No such game yet") if self._history.all() else tr("No games yet"), tr(
            "Finish a race, or place {pieces} pieces in any mode but Practice, and it is charted here "
            "with your speed and your extra keys. Games with hints and games of the AI are kept apart.",
            pieces=LEAST_PIECES,
        )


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
