"""The tables of bench, compare and sweep."""

from collections.abc import Iterator, Sequence
from typing import Any

from tetris_core.text.seeds import decimal_seed
from tetris_core.translation import join_phrases, tr, translatable
from tetris_lab.cli.table import print_table
from tetris_lab.measure.bench import Summary
from tetris_lab.measure.charts import OBJECTIVE_TITLES
from tetris_lab.measure.wording import (
    hands_text,
    is_for_score,
    leader_first,
    number,
    reached_text,
    verdict_text,
    with_interval,
)

SUMMARY_COLUMNS = ("games", "mean_lines", "ci95_low", "ci95_high", "median_lines", "deaths", "capped")
_SCORE_COLUMNS = ("mean_score", "score_ci95_low", "score_ci95_high", "tetris_rate")
GAME_COLUMNS = ("strategy", "game", "lines", "pieces", "score", "attack", "died")
_CLEAR_TEXTS = {
    "singles": translatable("{count:,} singles"),
    "doubles": translatable("{count:,} doubles"),
    "triples": translatable("{count:,} triples"),
    "tetrises": translatable("{count:,} tetrises"),
    "spins": translatable("{count:,} spins"),
}


def summary_table(first: str, summaries: Sequence[Summary]) -> tuple[Sequence[str], list[list[Any]]]:
    """Return the columns and rows of a CSV file. `first` is the key that tells the summaries apart."""
    columns = (first, *SUMMARY_COLUMNS, *(_SCORE_COLUMNS if is_for_score(summaries[0]) else ()))
    bounds = ("ci95_low", "ci95_high", "score_ci95_low", "score_ci95_high")
    flat = (each | dict(zip(bounds, (*each["ci95"], *each["score_ci95"]), strict=True)) for each in summaries)
    return columns, [[each[column] for column in columns] for each in flat]


def game_rows(summary: Summary) -> Iterator[tuple[Any, ...]]:
    games = zip(summary["lines"], *(summary["per_game"][name] for name in GAME_COLUMNS[3:]), strict=True)
    return ((summary["strategy"], number, *game) for number, game in enumerate(games))


def _lines_per_death(summary: Summary) -> str:
    interval = summary["lines_per_death_ci95"]
    if summary["deaths"] == summary["games"]:  # a second interval for the same figure would only confuse
        return tr("the mean, as all died")
    if summary["deaths"]:
        return with_interval(summary["lines_per_death"], interval)
    return tr("at least {lines} (nothing died)", lines=number(interval[0]))


def _estimated_lines(summary: Summary) -> str:
    if summary["estimated_lines"] is None:
        return tr("none: too few ensembles met a death")
    return with_interval(summary["estimated_lines"], summary["estimated_ci95"])


def _score(summary: Summary) -> str:
    return with_interval(summary["mean_score"], summary["score_ci95"])


def _tetris_rate(summary: Summary) -> str:
    return with_interval(summary["tetris_rate"], summary["tetris_rate_ci95"], "{:.1%}".format)


def _attack(summary: Summary) -> str:
    return with_interval(summary["attack_per_piece"], summary["attack_per_piece_ci95"], "{:.3f}".format)


def _pieces_per_100_lines(summary: Summary) -> str:
    if (pieces := summary["pieces_per_100_lines"]) is None:
        return tr("no race was finished")
    return with_interval(pieces, summary["pieces_per_100_lines_ci95"], "{:,.1f}".format)


def _player(summary: Summary) -> str:
    if summary["beam"]:
        return tr("{strategy}, depth {depth}, beam {beam}", **summary)
    return tr("{strategy}, depth {depth}", **summary) if summary["depth"] else str(summary["strategy"])


def _games(summary: Summary) -> str:
    cut_short = (
        translatable("{count:,} stopped") if summary["interrupted"] else translatable("{count:,} capped")
    )
    counts = {
        translatable("{count:,} died"): summary["deaths"],
        translatable("{count:,} finished"): summary["finished"],
        cut_short: summary["capped"],
    }
    endings = join_phrases(tr(message, count=count) for message, count in counts.items() if count)
    return f"{summary['games']:,}: {endings}"


def print_summary(summary: Summary) -> None:
    rows = [
        (tr("Player"), _player(summary)),
        (
            tr("Game"),
            tr(
                "{rules} {mode}, width {width}, height {height}, {source} pieces, seed {seed}",
                **summary | {"seed": decimal_seed(summary["seed"], summary["source"])},
            ),
        ),
    ]
    if "tap_hz" in summary:
        rows.append((tr("Hands"), hands_text(summary)))
    rows.append((tr("Games"), _games(summary)))
    if is_for_score(summary):
        rows.append((tr("Mean score (95%)"), _score(summary)))
        rows.append((tr("Tetris rate (95%)"), _tetris_rate(summary)))
        if reached := reached_text(summary):
            rows.append((tr("Games that reached"), reached))
    rows += [
        (tr("Mean lines (95%)"), with_interval(summary["mean_lines"], summary["ci95"])),
        (tr("Median lines"), number(summary["median_lines"])),
    ]
    if summary["capped"]:
        rows.append((tr("Lines per death (95%)"), _lines_per_death(summary)))
    if "estimated_lines" in summary:
        rows.append((tr("Estimated lines (95%)"), _estimated_lines(summary)))
    if "attack_per_piece" in summary:
        rows.append((tr("Attack per piece (95%)"), _attack(summary)))
    if "pieces_per_100_lines" in summary:
        rows.append((tr("Pieces per 100 rows (95%)"), _pieces_per_100_lines(summary)))
    clears = (tr(_CLEAR_TEXTS[name], count=count) for name, count in summary["clears"].items())
    rows += [
        (tr("Clears"), join_phrases(clears)),
        (tr("Speed"), tr("{pieces_per_second:,.0f} pieces a second ({pieces:,} pieces)", **summary)),
    ]
    print_table(None, rows)


def print_summaries(summaries: Sequence[Summary]) -> None:
    columns: dict[str, Any] = {
        translatable("Strategy"): lambda each: each["strategy"],
        translatable("Games"): lambda each: f"{each['games']:,}",
    }
    if is_for_score(summaries[0]):
        columns |= {
            translatable("Mean score (95%)"): _score,
            translatable("Tetris rate"): lambda each: f"{each['tetris_rate']:.1%}",
            translatable("Mean lines"): lambda each: number(each["mean_lines"]),
            translatable("Died"): lambda each: f"{each['deaths']:,}",
        }
    else:
        columns |= {
            translatable("Mean lines (95%)"): lambda each: with_interval(each["mean_lines"], each["ci95"]),
            translatable("Median"): lambda each: number(each["median_lines"]),
            translatable("Mean score"): lambda each: number(each["mean_score"]),
        }
    if any(each["capped"] for each in summaries):
        columns |= {
            translatable("Capped"): lambda each: each["capped"],
            translatable("Lines per death (95%)"): _lines_per_death,
        }
    if "attack_per_piece" in summaries[0]:
        columns[translatable("Attack per piece (95%)")] = _attack
    if "pieces_per_100_lines" in summaries[0]:
        columns[translatable("Pieces per 100 rows (95%)")] = _pieces_per_100_lines
    columns[translatable("Pieces a second")] = lambda each: f"{each['pieces_per_second']:,.0f}"
    print_table(
        [tr(title) for title in columns], [[cell(each) for cell in columns.values()] for each in summaries]
    )


def named_with_depths(results: Sequence[Summary]) -> list[Summary]:
    """Name each strategy NAME@DEPTH, unless all share a depth. JSON and CSV have a field for it."""
    if len({each["depth"] for each in results}) == 1:
        return list(results)
    return [
        each | {"strategy": f"{each['strategy']}@{each['depth']}"}
        if each["depth"] and f"@{each['depth']}" not in each["strategy"]
        else each
        for each in results
    ]


def print_comparison(result: Summary) -> None:
    print_summaries(result["results"])
    print()
    objective = tr(OBJECTIVE_TITLES[result["objective"]]).lower()
    rows = [
        (
            verdict_text(gap["finding"], gap["first"], gap["second"]),
            with_interval(gap["lead"], gap["lead_ci95"]),
            f"{gap['p_value']:.2g}",
        )
        for gap in map(leader_first, result["differences"])
    ]
    print_table((tr("Verdict"), tr("Difference in {objective} (95%)", objective=objective), "p"), rows)
