"""The section of Progress that charts first tries, a kind of drill at a time."""

from tetris_core.translation import tr, translatable
from tetris_drills.puzzles import KINDS, LEVELS
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.profile import drill_results
from tetris_ui.screens.train.progress_chart import ProgressChart
from tetris_ui.screens.train.progress_measures import LEAST_FOR_A_TREND, Measure, ProgressSeries
from tetris_ui.screens.train.progress_section import ProgressSection

_FIRST_TRIES = Measure(translatable("Right at the first try"), "{:.0%}".format, False)


class DrillSeries(ProgressSeries):
    @property
    def empty_text(self) -> str:
        return tr("There are too few tries for a dot yet.")

    @property
    def trend_text(self) -> str:
        return super().trend_text if self.window else tr("A trend needs {dots} dots.", dots=LEAST_FOR_A_TREND)


def _drill_titles() -> dict[str, str]:
    puzzles = {
        drill_results.puzzle_name(name, level): f"{tr(kind.title)} · {tr(level_title)}"
        for name, kind in KINDS.items()
        for level, level_title in LEVELS.items()
    }
    return {
        drill_results.OPENERS: tr("Openers"),
        **puzzles,
        drill_results.CLEAR_RUN: tr("Run of perfect clears"),
        drill_results.MISTAKES: tr("My mistakes"),
        drill_results.DRAWN: tr("My puzzles"),
        drill_results.KEYS: tr("Fewest keys"),
    }


class DrillsSection(ProgressSection):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._results = context.user_data.drills
        self.first_tries = ProgressChart(context)
        self._key = widgets.label(style="muted", wrap=True)
        self.setLayout(widgets.down(self.first_tries, self._key, stretch=(1,)))

    def read(self) -> tuple[dict[str, str], str | None]:
        played = [record.name for record in self._results.all()]
        titles = {name: title for name, title in _drill_titles().items() if name in played}
        return titles | {name: name for name in played if name not in titles}, next(reversed(played), None)

    def chart(self, choice: str) -> str:
        record = next(record for record in self._results.all() if record.name == choice)
        full = [batch for batch in record.batches if batch.tried >= record.batch_size]
        shares = tuple(batch.right / batch.tried for batch in full)
        self.first_tries.show_series(DrillSeries(_FIRST_TRIES, shares, tuple(batch.date for batch in full)))
        self._key.setText(
            tr(
                "A dot is {tries} tries, oldest first. A hint or a look at the solution is a miss.",
                tries=record.batch_size,
            )
        )
        return tr(
            "{right:,} of {tried:,} at the first try · streak {streak:,} · best streak {best:,}",
            right=record.right,
            tried=record.tried,
            streak=record.streak,
            best=record.best_streak,
        )

    def empty_texts(self) -> tuple[str, str]:
        return tr("No drills yet"), tr(
            "Try an opener, a puzzle or the fewest keys. Each kind is charted here, with its own streak."
        )
