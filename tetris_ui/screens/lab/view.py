"""The Lab view: bench, compare, sweep, tune and the arena. It charts a run as it goes, and keeps it."""

import codecs
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from tetris_core.strategy.reading import is_player_file, load_strategy
from tetris_core.system.files import make_folder, write_atomically
from tetris_core.translation import tr, translatable
from tetris_lab.cli.output import csv_text
from tetris_lab.measure import charts
from tetris_lab.measure.charts import Series
from tetris_play.agents.config import BOT_PREFIX, make_player
from tetris_ui.common import widgets
from tetris_ui.common.drawing import LEFT, RIGHT
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.file_dialogs import PICTURES
from tetris_ui.panels.strategy_panel import choose_strategy
from tetris_ui.profile.lab_runs import LabRun
from tetris_ui.profile.store import data_folder
from tetris_ui.screens.lab.chart import LiveCharts, save_charts
from tetris_ui.screens.lab.form import JOBS, LabForm
from tetris_ui.screens.lab.job import LabJob, shell_command
from tetris_ui.screens.lab.report import Report, Result, player_title, report_of, result_so_far

_SVG = translatable("Drawings (*.svg)")
_CSV = translatable("Tables (*.csv)")
_ROW_HEIGHT = 22
_MOST_ROWS = 9  # on show at once
_REDRAW_MS = 100  # generations can come faster than they are drawn


class LabView(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._kept = context.user_data.lab_runs
        self._scratch = tempfile.TemporaryDirectory(prefix="tetris-ai-")
        self._run: LabRun | None = None  # on show, or under way
        self._report = Report()
        self._values: dict[str, Any] = {}
        self._stages: list[Result] = []
        self._curves: dict[int, Series] = {}
        self._redraw = widgets.one_shot(self, _REDRAW_MS, self._show_stages)
        self.job = LabJob(self)
        self.form = LabForm(context)
        self.runs = widgets.choice(tr("Runs"), ())
        run_list: Any = self.runs.view()
        run_list.setUniformItemSizes(True)  # or Qt measures each of thousands
        self.remove = widgets.button(tr("Remove"), self._remove)
        self.chart = LiveCharts(context, tr("Chart"))
        self.table = _Table()
        self.run = widgets.button(tr("Run"), self._run_or_cancel, style="primary")
        self.use = widgets.button(tr("Let the AI play the result"), self._use)
        self.status = widgets.label(style="lead", wrap=True)
        self.outcome = widgets.label(wrap=True)
        for label in (self.status, self.outcome):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.progress = widgets.progress_bar()
        self.progress.setRange(0, 1000)
        self.exports = {
            "png": widgets.button(tr("Save PNG…"), partial(self._save_chart, PICTURES, "png")),
            "svg": widgets.button(tr("Save SVG…"), partial(self._save_chart, _SVG, "svg")),
            "table": widgets.button(tr("Save table…"), lambda: self._save_csv("table", self._report.table)),
            "details": widgets.button(
                tr("Save all rows…"),
                lambda: self._save_csv("rows", self._report.details),
                tr("A row for each game, or for each generation"),
            ),
            "command": widgets.button(tr("Copy command"), self._copy_command),
        }
        results = widgets.down(
            widgets.across(widgets.label(tr("Runs")), self.runs, self.remove, stretch=(0, 1)),
            self.chart,
            self.progress,
            self.status,
            self.outcome,
            self.table,
            widgets.across(*self.exports.values(), spacing=4),
            margin=14,
        )
        card = widgets.card(self.form, self.run, self.use)
        self.setLayout(
            widgets.across(widgets.holder(results, "card"), card, margin=10, spacing=10, stretch=(1,))
        )
        self.job.reported.connect(self._reported)
        self.job.ended.connect(self._ended)
        self.runs.currentIndexChanged.connect(self._show_chosen_run)
        self._list_runs()
        self._show_chosen_run()

    def shut_down(self) -> None:
        self.job.close()
        self._scratch.cleanup()

    def _list_runs(self, index: int = 0) -> None:
        self.runs.blockSignals(True)
        self.runs.clear()
        for run in self._kept.listed():
            self.runs.addItem(f"{run.time}  ·  {tr(JOBS[run.job][0])}  ·  {run.subject}", run.file)
        self.runs.setCurrentIndex(min(index, self.runs.count() - 1))
        self.runs.blockSignals(False)

    def _show_chosen_run(self) -> None:
        file = self.runs.currentData()
        found = self._kept.read(file, lambda run: (run, report_of(run.job, run.result))) if file else None
        self._run, report = found or (None, Report(headline=tr("Choose a job, and run it.")))
        if not found:
            self._list_runs(-1)
        self._show(report)

    def _remove(self) -> None:
        with self._context.reporting():
            folder = self._kept.remove(self.runs.currentData())
            self._context.notice.inform(tr("The run is removed. Its file is now in {folder}.", folder=folder))
        self._list_runs(self.runs.currentIndex())
        self._show_chosen_run()

    def _run_or_cancel(self) -> None:
        if self.job.running:
            self.job.cancel()
            return
        with self._context.reporting():
            arguments, players = self.form.command()
            for bot in (player for player in players if player.startswith(BOT_PREFIX)):
                self._context.players.add(make_player(bot))
            files = []
            if self.form.job == "tune":
                out = make_folder(data_folder() / "strategies") / time.strftime("tuned-%Y%m%d-%H%M%S.toml")
                files = [f"--out={out}", f"--checkpoint={Path(self._scratch.name) / str(time.time_ns())}"]
            self._run = LabRun(cast(Any, self.form.job), arguments, players, {}, [])
            self._values = self.form.values()
            self._stages = []
            self._curves = {}
            self._list_runs(-1)
            self.progress.setValue(0)
            self._show(Report(headline=tr("Starting…")), running=True)
            self.job.start([*arguments, *files])

    def _show(self, report: Report, running: bool = False) -> None:
        self._report = report
        self.chart.show_charts(report.charts)
        self.table.show_rows(report.table)
        self.status.setText(report.headline)
        notes = self._run.notes if self._run else []
        self.outcome.setText("\n".join(filter(None, [*report.sentences, *notes, report.conditions])))
        self.progress.setVisible(running)
        self.run.setText(tr("Cancel") if running else tr("Run"))
        self.runs.setEnabled(not running)
        is_kept = self.runs.currentIndex() >= 0
        for button in (self.remove, *self.exports.values()):
            button.setEnabled(is_kept)
        self.exports["details"].setEnabled(is_kept and bool(report.details))
        self.use.setEnabled(is_kept and bool(self._winner()))

    def _reported(self, event: dict[str, Any]) -> None:
        run = self._run
        assert run
        if "note" in event:
            run.notes.append(self.form.in_own_words(event["note"]))
            self.outcome.setText("\n".join(run.notes))
        if "fraction" in event:
            self.status.setText(event["text"])
            self.progress.setValue(round(1000 * event["fraction"]))
        if "result" in event:
            place = self._place_of(event["result"].get("strategy"))
            self._stages[place : place + 1] = [event["result"]]
            if not self._redraw.isActive():
                self._redraw.start()
        if run.job in ("bench", "compare") and event.get("survival"):
            title = event["title"]
            self._curves[self._place_of(title)] = Series(player_title(title), *event["survival"])
            self.chart.show_charts([charts.survival_chart(())._replace(series=list(self._curves.values()))])

    def _place_of(self, name: str | None) -> int:
        """Where a stage goes. The players of a comparison take turns, and each keeps its place."""
        assert self._run
        names = [stage["strategy"] for stage in self._stages] if self._run.job == "compare" else []
        return names.index(name) if name in names else len(self._stages)

    def _show_stages(self) -> None:
        assert self._run
        job = self._run.job
        report = report_of(job, result_so_far(job, self._values, self._stages))
        self._curves |= dict(enumerate(report.charts[0].series))
        self.chart.show_charts(report.charts)
        self.table.show_rows(report.table)

    def _ended(self, result: Result | None, error: str) -> None:
        run = self._run
        assert run
        self._redraw.stop()
        run.notes += [self.form.in_own_words(error)] if error else []
        if not (result or self._stages):
            self._show(Report(headline=tr("It failed") if error else tr("Cancelled")))
            return
        run.result = result or result_so_far(run.job, self._values, self._stages)
        if run.job == "arena":
            run.result["history"] = [stage["pairs"][0] for stage in self._stages]
        report = report_of(run.job, run.result)
        file = self._kept.add(run, report.title)
        self._list_runs([each.file for each in self._kept.listed()].index(file))
        self._show(report)

    def _winner(self) -> tuple[str, Result] | None:
        """Return the player that the run found best, and the summary of its games, if it can be played."""
        assert self._run
        result = self._run.result
        players = self._run.players
        if "fresh" in result:
            return result["out"], result["fresh"]
        if "best_weight" in result:
            return players[0], next(
                each for each in result["points"] if each["weight"] == result["best_weight"]
            )
        if not ("best" in result or self._run.job == "bench"):
            return None
        best = result.get("best", 0)
        return players[best], result.get("results", [result])[best]

    def _use(self) -> None:
        winner = self._winner()
        assert self._run
        assert winner
        player, summary = winner
        is_code = is_player_file(player) or player.startswith(BOT_PREFIX)
        named = self._context.players.configs
        with self._context.reporting():
            if is_code and self._context.players.key_of(make_player(player)) not in named:
                refusal = translatable("A kept run starts no program. To let {name} play, choose it first.")
                self._context.notice.warn(tr(refusal, name=player))
                return
            if "weight" in summary:
                swept = load_strategy(player).with_weights(**{self._run.result["feature"]: summary["weight"]})
                named_swept = replace(swept, name=f"{swept.name}, {summary['strategy']}", description="")
                choose_strategy(self._context, named_swept, summary["depth"])
            else:
                choose_strategy(self._context, player, summary["depth"])
            self._context.watching_asked.emit()

    def _save_chart(self, kind: str, suffix: str) -> None:
        report = self._report
        save = partial(save_charts, charts=report.charts, title=report.title, subtitle=report.conditions)
        self._context.files.ask_to_save(tr("Save the chart"), kind, f"chart.{suffix}", save)

    def _save_csv(self, name: str, rows: Sequence[Sequence[Any]]) -> None:
        def save(path: Path) -> None:
            # Without the mark, Excel reads the file in the system's own encoding, and garbles Chinese.
            write_atomically(path, codecs.BOM_UTF8 + csv_text(rows[0], rows[1:]).encode(errors="replace"))

        self._context.files.ask_to_save(tr("Save the table"), _CSV, f"{name}.csv", save)

    def _copy_command(self) -> None:
        assert self._run
        self._context.copy(
            shell_command(self._run.arguments), tr("Copied the command that repeats this run.")
        )


class _Table(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Results"))
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        columns: Any = self.horizontalHeader()
        columns.setFixedHeight(_ROW_HEIGHT)
        columns.setSectionResizeMode(QHeaderView.ResizeToContents)  # also after the theme is applied
        rows: Any = self.verticalHeader()
        rows.hide()
        rows.setMinimumSectionSize(_ROW_HEIGHT)
        rows.setDefaultSectionSize(_ROW_HEIGHT)

    def show_rows(self, table: Sequence[Sequence[Any]]) -> None:
        self.setVisible(bool(table))
        if not table:
            return
        self.setColumnCount(len(table[0]))
        self.setRowCount(len(table) - 1)
        for row, values in enumerate(table, -1):
            for column, value in enumerate(values):
                item = QTableWidgetItem(_cell_text(value))
                item.setTextAlignment(RIGHT if column else LEFT)
                if row < 0:
                    self.setHorizontalHeaderItem(column, item)
                else:
                    self.setItem(row, column, item)
        self.setFixedHeight(_ROW_HEIGHT * (1 + min(self.rowCount(), _MOST_ROWS)) + 10)


def _cell_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:,.2f}"
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
