"""bench, compare and sweep."""

import sys
from dataclasses import replace
from typing import Annotated

from tetris_core.errors import InputError
from tetris_core.strategy.limits import DEFAULT_STRATEGY
from tetris_core.translation import tr
from tetris_lab.cli import output, progress, reports
from tetris_lab.cli.options import GAME, RUN, SEARCH, STRATEGY_OPTIONS, Flags, takes
from tetris_lab.cli.parser import INTERRUPTED, Argument, Option, Section
from tetris_lab.cli.saving import check_outputs
from tetris_lab.cli.settings import (
    objective_from,
    player_from,
    require_weights,
    spec_from,
    specs_from,
)
from tetris_lab.measure import charts
from tetris_lab.measure.bench import play_specs
from tetris_lab.measure.compare import check_comparison, comparison, sweep_report, sweep_values
from tetris_lab.measure.estimate import check_estimable, estimate_lines
from tetris_lab.measure.rounds import play_in_rounds
from tetris_lab.measure.workers import Workers


def end_if_cut_short(workers: Workers) -> None:
    """End with an error or as interrupted, if the run was. Call it once the partial result is printed."""
    if workers.loss:
        raise InputError(
            tr(
                "{loss}. The result is of the games that had ended, which tend to be the short ones.",
                loss=workers.loss,
            )
        )
    if workers.interrupted:
        sys.exit(INTERRUPTED)


@takes("strategy", *SEARCH, *STRATEGY_OPTIONS, "node_budget", "bot", "think_ms", *GAME, "games", *RUN)
def bench(
    flags: Flags,
    estimate: Annotated[
        bool,
        Option(
            "--estimate",
            help="Also estimate the mean lines of games too long to play out.",
            section=Section.ESTIMATES,
        ),
    ] = False,
    ensembles: Annotated[
        int, Option(help="For --estimate. Four times as many halve its interval.", section=Section.ESTIMATES)
    ] = 24,
) -> None:
    spec = spec_from(flags)
    check_outputs(flags)
    if estimate:
        check_estimable(spec, ensembles)
    with progress.working(flags, spec.rules, [spec.player]) as (workers, listener):
        (summary,) = play_specs([spec], flags.games, workers, listener)
        if estimate:
            summary |= estimate_lines(spec, ensembles, workers, listener)
    chart = charts.survival_chart([summary]) if flags.plot else None
    if output.deliver(flags, summary, reports.GAME_COLUMNS, reports.game_rows(summary), chart):
        reports.print_summary(summary)
    end_if_cut_short(workers)


@takes("objective", *SEARCH, *STRATEGY_OPTIONS, "node_budget", "think_ms", *GAME, "games", *RUN)
def compare(
    flags: Flags,
    strategies: Annotated[
        list[str],
        Argument(
            help="Two or more of: a strategy, NAME@DEPTH, FILE.py, random, bot:COMMAND. "
            "stock:NAME plays without your code's edits."
        ),
    ],
) -> None:
    specs = specs_from(flags, [player_from(flags, text) for text in strategies])
    check_outputs(flags, players=strategies)
    objective = objective_from(flags, specs[0])
    check_comparison(specs, flags.games, objective)
    with progress.working(flags, specs[0].rules, [spec.player for spec in specs]) as (workers, listener):
        results = play_in_rounds(specs, flags.games, workers, listener)
    result = comparison(results, objective) | {"interrupted": workers.interrupted}
    shown = reports.named_with_depths(results)
    chart = charts.survival_chart(shown) if flags.plot else None
    if output.deliver(flags, result, *reports.summary_table("strategy", results), chart):
        reports.print_comparison(comparison(shown, objective))
    end_if_cut_short(workers)


@takes(*SEARCH, *STRATEGY_OPTIONS, *GAME, "games", *RUN)
def sweep(
    flags: Flags,
    feature: Annotated[str, Argument(help="The feature whose weight varies.")],
    start: Annotated[float, Option("--from", help="The first weight. A penalty is negative.")],
    stop: Annotated[float, Option("--to", help="The last weight.")],
    step: Annotated[float, Option(help="The distance between weights.")] = 1.0,
    strategy: Annotated[str, Option(help="A bundled strategy, or a strategy file.")] = DEFAULT_STRATEGY,
) -> None:
    flags = replace(flags, strategy=strategy)
    spec = spec_from(flags)
    require_weights(spec, "sweep")
    check_outputs(flags)
    values = sweep_values(feature, start, stop, step)
    specs = [spec.with_weights({feature: value}, name=f"{feature} = {value:g}") for value in values]
    with progress.working(flags, spec.rules, [each.player for each in specs]) as (workers, listener):
        points = play_specs(specs, flags.games, workers, listener, [{"weight": value} for value in values])
    result = sweep_report(spec, feature, points)
    if output.deliver(
        flags, result, *reports.summary_table("weight", points), charts.sweep_chart(feature, points)
    ):
        reports.print_summaries(points)
    end_if_cut_short(workers)
