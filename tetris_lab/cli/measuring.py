"""bench, compare and sweep."""

from typing import TYPE_CHECKING, Annotated

import typer

from tetris_core.errors import InputError
from tetris_core.translation import tr
from tetris_lab.cli.options import GAME, RUN, SEARCH, STRATEGY_OPTIONS, Flags, takes

if TYPE_CHECKING:
    from tetris_lab.measure.workers import Workers

INTERRUPTED = 130


def end_if_cut_short(workers: "Workers") -> None:
    """Once the partial result has been given."""
    if workers.loss:
        raise InputError(
            tr(
                "{loss}. The result is of the games that had ended, which tend to be the short ones.",
                loss=workers.loss,
            )
        )
    if workers.interrupted:
        raise typer.Exit(INTERRUPTED)


@takes("strategy", *SEARCH, *STRATEGY_OPTIONS, "node_budget", "bot", "think_ms", *GAME, "games", *RUN)
def bench(
    flags: Flags,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Also estimate the mean lines of games too long to play out.")
    ] = False,
    ensembles: Annotated[
        int, typer.Option(help="For --estimate. Four times as many halve its interval.")
    ] = 24,
) -> None:
    """Play many games with one strategy, and report how it did."""
    from tetris_lab.cli.saving import check_outputs
    from tetris_lab.cli.settings import spec_from

    spec = spec_from(flags)
    check_outputs(flags)
    from tetris_lab.cli import output, progress, reports
    from tetris_lab.measure import charts
    from tetris_lab.measure.bench import play_specs
    from tetris_lab.measure.estimate import check_estimable, estimate_lines

    if estimate:
        check_estimable(spec, ensembles)
    with progress.working(flags) as (workers, listener):
        (summary,) = play_specs([spec], flags.games, workers, listener)
        if estimate:
            summary |= estimate_lines(spec, ensembles, workers, listener)
    if output.deliver(
        flags, summary, reports.GAME_COLUMNS, reports.game_rows(summary), charts.survival_chart([summary])
    ):
        reports.print_summary(summary)
    end_if_cut_short(workers)


@takes("objective", *SEARCH, *STRATEGY_OPTIONS, "node_budget", *GAME, "games", *RUN)
def compare(
    flags: Flags,
    strategies: Annotated[
        list[str],
        typer.Argument(
            help="Two or more. NAME@3 plays at depth 3, and stock:NAME without your code's edits."
        ),
    ],
) -> None:
    """Play strategies on the same seeds, and say whether they really differ."""
    from tetris_lab.cli.saving import check_outputs
    from tetris_lab.cli.settings import objective_from, spec_from, split_depth

    specs = [spec_from(flags, *split_depth(text)) for text in strategies]
    names_clash = len({spec.name for spec in specs}) < len(specs)
    if names_clash:
        specs = [spec.with_strategy(name=text) for spec, text in zip(specs, strategies, strict=True)]
    check_outputs(flags, players=strategies)
    from tetris_lab.cli import output, progress, reports
    from tetris_lab.measure import charts
    from tetris_lab.measure import compare as lab

    objective = objective_from(flags, specs[0])
    lab.check_comparison(specs, flags.games, objective)
    with progress.working(flags) as (workers, listener):
        result = lab.compare(specs, flags.games, objective, workers, listener)
    rows = map(reports.summary_row, result["results"])
    chart = charts.survival_chart(result["results"])
    if output.deliver(flags, result, reports.SUMMARY_COLUMNS, rows, chart):
        reports.print_comparison(result)
    end_if_cut_short(workers)


@takes("strategy", *SEARCH, *STRATEGY_OPTIONS, *GAME, "games", *RUN)
def sweep(
    flags: Flags,
    feature: Annotated[str, typer.Argument(help="The feature whose weight varies.")],
    start: Annotated[float, typer.Option("--from", help="The first weight. A penalty is negative.")],
    stop: Annotated[float, typer.Option("--to", help="The last weight.")],
    step: Annotated[float, typer.Option(help="The distance between weights.")] = 1.0,
) -> None:
    """Vary one weight over a range, and show what it does to the lines cleared."""
    from tetris_lab.cli.saving import check_outputs
    from tetris_lab.cli.settings import spec_from

    spec = spec_from(flags)
    check_outputs(flags)
    from tetris_lab.cli import output, progress, reports
    from tetris_lab.measure import charts
    from tetris_lab.measure import compare as lab

    values = lab.sweep_values(feature, start, stop, step)
    with progress.working(flags) as (workers, listener):
        result = lab.sweep(spec, feature, values, flags.games, workers, listener)
    rows = [[point["weight"], *reports.summary_row(point)[1:]] for point in result["points"]]
    columns = ("weight", *reports.SUMMARY_COLUMNS[1:])
    if output.deliver(flags, result, columns, rows, charts.sweep_chart(feature, result["points"])):
        reports.print_summaries(result["points"])
    end_if_cut_short(workers)
