"""bench, compare and sweep."""

import re
from dataclasses import replace
from typing import Annotated

import typer

from tetris_lab.cli import options as flag

INTERRUPTED = 130


def bench(
    context: typer.Context,
    strategy: flag.Strategy = "dellacherie",
    depth: flag.Depth = None,
    rules: flag.Rules = "research",
    mode: flag.Mode = None,
    source: flag.Source = None,
    height: flag.Height = None,
    previews: flag.Previews = None,
    half_turns: flag.HalfTurns = False,
    garbage_every: flag.GarbageEvery = None,
    straight_only: flag.StraightOnly = False,
    escape: flag.Escape = None,
    drift: flag.Drift = None,
    games: flag.Games = 100,
    seed: flag.Seed = 0,
    max_pieces: flag.MaxPieces = None,
    jobs: flag.Jobs = None,
    scheduler: flag.Scheduler = None,
    json: flag.Json = False,
    csv: flag.Csv = None,
    plot: flag.Plot = None,
    events: flag.Events = False,
) -> None:
    """Play many games with one strategy, and report how it did."""
    from tetris_lab.cli.matches import check_outputs, match_from

    match = match_from(context.params, strategy)
    check_outputs(context.params)
    from tetris_lab import charts
    from tetris_lab.bench import play_matches
    from tetris_lab.cli import output, progress, reports
    from tetris_lab.workers import open_workers

    with progress.watching(events) as watcher, open_workers(jobs, scheduler) as workers:
        (summary,) = play_matches([match], games, workers, watcher)
    if json:
        output.print_json(summary)
    if not output.write_csv(csv, reports.GAME_COLUMNS, reports.game_rows(summary)) and not json:
        reports.print_summary(summary)
    if plot:
        charts.save(charts.survival_chart([summary]), plot)
    raise typer.Exit(INTERRUPTED * workers.interrupted)


def compare(
    context: typer.Context,
    strategies: Annotated[list[str], typer.Argument(help="Two or more. NAME@3 plays NAME at depth 3.")],
    objective: flag.Objective = "lines",
    depth: flag.Depth = None,
    rules: flag.Rules = "research",
    mode: flag.Mode = None,
    source: flag.Source = None,
    height: flag.Height = None,
    previews: flag.Previews = None,
    half_turns: flag.HalfTurns = False,
    garbage_every: flag.GarbageEvery = None,
    straight_only: flag.StraightOnly = False,
    games: flag.Games = 100,
    seed: flag.Seed = 0,
    max_pieces: flag.MaxPieces = None,
    jobs: flag.Jobs = None,
    scheduler: flag.Scheduler = None,
    json: flag.Json = False,
    csv: flag.Csv = None,
    plot: flag.Plot = None,
    events: flag.Events = False,
) -> None:
    """Play strategies on the same seeds, and say whether they really differ."""
    from tetris_lab.cli.matches import check_outputs, match_from

    matches = []
    for text in strategies:
        own_depth = re.fullmatch(r"(.+)@(\d{1,3})", text)
        matches.append(
            match_from(context.params, *((own_depth[1], int(own_depth[2])) if own_depth else (text,)))
        )
    if len({match.strategy.name for match in matches}) < len(
        matches
    ):  # then only what was typed tells them apart
        matches = [
            replace(m, strategy=replace(m.strategy, name=t)) for m, t in zip(matches, strategies, strict=True)
        ]
    check_outputs(context.params)
    from tetris_lab import charts
    from tetris_lab import compare as lab
    from tetris_lab.cli import output, progress, reports
    from tetris_lab.workers import open_workers

    lab.check_comparison(matches, games, objective)
    with progress.watching(events) as watcher, open_workers(jobs, scheduler) as workers:
        result = lab.compare(matches, games, objective, workers, watcher)
    if json:
        output.print_json(result)
    if (
        not output.write_csv(csv, reports.SUMMARY_COLUMNS, map(reports.summary_row, result["results"]))
        and not json
    ):
        reports.print_summaries(result["results"])
        print()
        output.print_table(
            ["Verdict", f"Difference in {objective} (95%)", "p"],
            [
                (
                    gap["verdict"],
                    output.with_interval(gap["difference"], gap["ci95"]),
                    f"{gap['p_value']:.2g}",
                )
                for gap in result["differences"]
            ],
        )
    if plot:
        charts.save(charts.survival_chart(result["results"]), plot)
    raise typer.Exit(INTERRUPTED * workers.interrupted)


def sweep(
    context: typer.Context,
    feature: Annotated[str, typer.Argument(help="The feature whose weight varies.")],
    start: Annotated[float, typer.Option("--from", help="The first weight. A penalty is negative.")],
    stop: Annotated[float, typer.Option("--to", help="The last weight.")],
    step: Annotated[float, typer.Option(help="The distance between weights.")] = 1.0,
    strategy: flag.Strategy = "dellacherie",
    depth: flag.Depth = None,
    rules: flag.Rules = "research",
    mode: flag.Mode = None,
    source: flag.Source = None,
    height: flag.Height = None,
    previews: flag.Previews = None,
    half_turns: flag.HalfTurns = False,
    garbage_every: flag.GarbageEvery = None,
    straight_only: flag.StraightOnly = False,
    games: flag.Games = 100,
    seed: flag.Seed = 0,
    max_pieces: flag.MaxPieces = None,
    jobs: flag.Jobs = None,
    scheduler: flag.Scheduler = None,
    json: flag.Json = False,
    csv: flag.Csv = None,
    plot: flag.Plot = None,
    events: flag.Events = False,
) -> None:
    """Vary one weight over a range, and show what it does to the lines cleared."""
    from tetris_lab.cli.matches import check_outputs, match_from

    match = match_from(context.params, strategy)
    check_outputs(context.params)
    from tetris_lab import charts
    from tetris_lab import compare as lab
    from tetris_lab.cli import output, progress, reports
    from tetris_lab.workers import open_workers

    values = lab.sweep_values(feature, start, stop, step)
    with progress.watching(events) as watcher, open_workers(jobs, scheduler) as workers:
        result = lab.sweep(match, feature, values, games, workers, watcher)
    if json:
        output.print_json(result)
    rows = [[point["weight"], *reports.summary_row(point)[1:]] for point in result["points"]]
    if not output.write_csv(csv, ("weight", *reports.SUMMARY_COLUMNS[1:]), rows) and not json:
        reports.print_summaries(result["points"])
    if plot:
        charts.save(charts.sweep_chart(feature, result["points"]), plot)
    raise typer.Exit(INTERRUPTED * workers.interrupted)
