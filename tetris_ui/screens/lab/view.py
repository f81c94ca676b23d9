"""The Lab view: bench, compare, sweep, tune and the arena, with a chart that grows as they run."""

import math
import tempfile
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PyQt5.QtCore import QRectF
from PyQt5.QtGui import QPainter
from PyQt5.QtWidgets import QWidget

from tetris_core.strategy.reading import load_strategy
from tetris_core.strategy.value import Strategy
from tetris_core.system.files import make_folder
from tetris_core.translation import join_clauses, tr
from tetris_lab.arena import wording
from tetris_lab.measure import charts
from tetris_lab.measure.charts import Chart, Series
from tetris_lab.measure.wording import number, verdict_text
from tetris_play.agents.titles import strategy_title
from tetris_ui.common import widgets
from tetris_ui.common.drawing import CENTRE, Point, write
from tetris_ui.common.plot import Axis, Plot, Shape, Trace
from tetris_ui.common.theme import Theme
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.canvas import Canvas
from tetris_ui.panels.strategy_panel import choose_strategy
from tetris_ui.profile.store import data_folder
from tetris_ui.screens.lab.form import LabForm, command_for
from tetris_ui.screens.lab.job import LabJob


class LabView(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.job = LabJob(self)
        self.form = LabForm()
        self.chart = LiveChart(context, tr("Chart"))
        self._scratch = tempfile.TemporaryDirectory(prefix="tetris-ai-")
        self._command = ""
        self._values: dict[str, Any] = {}
        self._stages: list[dict[str, Any]] = []
        self._curves: dict[int, Series] = {}
        self._winner: Strategy | None = None
        self._notes: list[str] = []
        self.run = widgets.button(tr("Run"), self._run_or_cancel, style="primary")
        self.use = widgets.button(tr("Let the AI play the result"), self._use)
        self.status = widgets.label(tr("Choose a job, and run it."), "lead", wrap=True)
        self.outcome = widgets.label(wrap=True)
        self.outcome.setMinimumHeight(72)
        self.progress = widgets.progress_bar()
        self.progress.setRange(0, 1000)
        results = widgets.holder(
            widgets.down(self.chart, self.progress, self.status, self.outcome, margin=14), "card"
        )
        card = widgets.card(self.form, self.run, self.use)
        self.setLayout(widgets.across(results, card, margin=10, spacing=10, stretch=(1,)))
        self.use.setEnabled(False)
        self.job.reported.connect(self._reported)
        self.job.ended.connect(self._ended)

    def shut_down(self) -> None:
        self.job.close()
        self._scratch.cleanup()

    def _run_or_cancel(self) -> None:
        if self.job.running:
            self.job.cancel()
            return
        with self._context.reporting():
            current = Path(self._scratch.name) / "current.toml"
            self._context.settings.player.strategy.save(current)
            self._command = self.form.job
            self._values = self.form.values(current)
            if self._command == "tune":
                folder = make_folder(data_folder() / "strategies")
                self._values["out"] = folder / time.strftime("tuned-%Y%m%d-%H%M%S.toml")
                self._values["checkpoint"] = Path(self._scratch.name) / f"{time.time_ns()}.checkpoint"
            self._stages = []
            self._curves = {}
            self._notes = []
            self.chart.show_chart(Chart("", "", ()))
            self._show(tr("Starting…"), [], running=True)
            self.job.start(command_for(self._command, self._values))

    def _show(self, status: str, lines: list[str], running: bool) -> None:
        self.status.setText(status)
        self.outcome.setText("\n".join([*lines, *self._notes]))
        self.run.setText(tr("Cancel") if running else tr("Run"))
        if running:
            self._winner = None
        self.use.setEnabled(self._winner is not None)

    def _reported(self, event: dict[str, Any]) -> None:
        if "note" in event:
            self._notes.append(event["note"])
        if "text" in event:
            self._show(event["text"], [], running=True)
            self.progress.setValue(round(1000 * event["fraction"]))
        if "result" in event:
            self._stages.append(event["result"])
            if self._command == "tune":
                self.chart.show_chart(charts.tuning_chart(self._values["objective"], self._stages))
            elif self._command == "sweep":
                self.chart.show_chart(charts.sweep_chart(self._values["feature"], self._stages))
            elif self._command == "arena":
                self.chart.show_chart(charts.match_chart([stage["pairs"][0] for stage in self._stages]))
        elif event.get("survival") and self._command in ("bench", "compare"):
            self._curves[len(self._stages)] = Series(event["title"], *event["survival"])
            self.chart.show_chart(charts.survival_chart(())._replace(series=list(self._curves.values())))

    def _ended(self, result: dict[str, Any] | None, error: str) -> None:
        self.progress.setValue(1000 if result else 0)
        if result is None:
            self._show(tr("It failed") if error else tr("Cancelled"), [error], running=False)
            return
        if self._command == "arena":
            self._reported({"result": result})
            self._show(wording.verdict(result["pairs"][0]), _match_in_words(result), running=False)
            return
        headline = tr("Done")
        summaries: list[dict[str, Any]] = []
        with self._context.reporting():
            headline, summaries = self._conclude(result)
        self._show(headline, [_in_words(summary) for summary in summaries], running=False)

    def _conclude(self, result: dict[str, Any]) -> tuple[str, list[dict[str, Any]]]:
        """Note the winner that the lab names, and return a headline with the summaries behind it."""
        values = self._values
        if self._command == "tune":
            self._winner = load_strategy(values["out"])
            self._notes.append(tr("Saved as {out}", out=values["out"]))
            return tr("The winner, on fresh seeds"), [result["fresh"]]
        if self._command == "sweep":
            best = next(point for point in result["points"] if point["weight"] == result["best_weight"])
            tuned = load_strategy(values["strategy"]).with_weights(**{values["feature"]: best["weight"]})
            self._winner = replace(tuned, name=f"{tuned.name}, {best['strategy']}", description="")
            return tr("Best of these: {strategy}", strategy=best["strategy"]), [best]
        summaries = result.get("results", [result])
        self.chart.show_chart(charts.survival_chart(summaries))
        self._winner = load_strategy(values[("strategy", "rival")[result.get("best", 0)]])
        if result.get("differences"):
            (gap,) = result["differences"]
            return verdict_text(gap["finding"], gap["first"], gap["second"]), summaries
        return (tr("Stopped early") if summaries[-1]["interrupted"] else tr("Done")), summaries

    def _use(self) -> None:
        if self._winner:
            choose_strategy(self._context, self._winner, self._values["depth"])
            self._context.watching_asked.emit()


def _match_in_words(report: dict[str, Any]) -> list[str]:
    (pair,) = report["pairs"]
    result = tr(
        "{first} won {wins:,}, lost {losses:,} and drew {draws:,}: a score of {score}",
        **pair | {"score": wording.score_text(pair)},
    )
    figures = [
        tr(
            "{name}: Elo {elo}, {attack_per_piece:.2f} attack a piece, {cpu_ms_per_move:.1f} ms a move",
            **player | {"elo": wording.elo_text(player)},
        )
        for player in report["players"]
    ]
    return [result, *figures, *wording.caveats(report)]


def _in_words(summary: dict[str, Any]) -> str:
    low, high = summary["ci95"]
    clauses = [
        tr(
            "{strategy}: a mean of {mean} lines over {games:,} games (95% interval: {low} to {high})",
            strategy=strategy_title(summary["strategy"]),
            mean=number(summary["mean_lines"]),
            games=summary["games"],
            low=number(low),
            high=number(high),
        )
    ]
    if summary["capped"]:
        clauses.append(tr("{capped:,} of the games cut short", capped=summary["capped"]))
    if "attack_per_piece" in summary:
        clauses.append(tr("{attack:.2f} attack a piece", attack=summary["attack_per_piece"]))
    return join_clauses(clauses)


def plot_of(chart: Chart, theme: Theme) -> Plot:
    traces = []
    for series, ink in zip(chart.series, (theme.accent, theme.warning, theme.runner_up), strict=False):
        points = _known(series.x, series.y)
        traces.append(Trace(Shape.LINE, points, ink, name=series.name))
        if series.intervals:
            lows, highs = (_known(series.x, bounds) for bounds in zip(*series.intervals, strict=True))
            traces.append(Trace(Shape.AREA, lows + highs[::-1], ink, alpha=0.18))
        if series.intervals or len(points) == 1:
            traces.append(Trace(Shape.DOTS, points, ink, 6))
    return Plot([trace for trace in traces if trace.points], Axis(chart.x_label), Axis(chart.y_label))


def _known(xs: Iterable[float], ys: Iterable[float | None]) -> list[Point]:
    """The points that have a value. An interval of too few games has no upper end."""
    return [(x, y) for x, y in zip(xs, ys, strict=True) if y is not None and math.isfinite(y)]


class LiveChart(Canvas):
    chart = Chart("", "", ())

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        self.update()

    def paint(self, painter: QPainter, theme: Theme) -> None:
        area = QRectF(self.rect())
        plot = plot_of(self.chart, theme)
        if plot.traces:
            plot.paint(painter, area, theme)
        else:
            write(painter, area, tr("The chart grows here as the job runs"), 13, theme.muted, CENTRE)
