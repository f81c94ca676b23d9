"""The tables of bench, compare and sweep."""

from collections.abc import Iterator, Sequence
from typing import Any

from tetris_lab.cli.output import print_table
from tetris_lab.measure.bench import Summary
from tetris_lab.measure.number_text import number, with_interval

SUMMARY_COLUMNS = (
    "strategy",
    "games",
    "mean_lines",
    "ci95_low",
    "ci95_high",
    "median_lines",
    "deaths",
    "capped",
)
GAME_COLUMNS = ("strategy", "game", "lines", "pieces", "score", "attack", "died")


def summary_row(summary: Summary) -> list[Any]:
    bounds = dict(zip(("ci95_low", "ci95_high"), summary["ci95"], strict=True))
    return [(summary | bounds)[column] for column in SUMMARY_COLUMNS]


def game_rows(summary: Summary) -> Iterator[tuple[Any, ...]]:
    games = zip(summary["lines"], *(summary["per_game"][name] for name in GAME_COLUMNS[3:]), strict=True)
    return ((summary["strategy"], number, *game) for number, game in enumerate(games))


def _lines_per_death(summary: Summary) -> str:
    interval = summary["lines_per_death_ci95"]
    if summary["deaths"]:
        return with_interval(summary["lines_per_death"], interval)
    return f"at least {number(interval[0])} (nothing died)"


def _attack(summary: Summary) -> str:
    interval = summary["attack_per_piece_ci95"]
    return f"{summary['attack_per_piece']:.3f}" + (
        f" ({interval[0]:.3f} to {interval[1]:.3f})" if interval else ""
    )


def print_summary(summary: Summary) -> None:
    cut_short = "stopped" if summary["interrupted"] else "capped"
    endings = {"died": summary["deaths"], "finished": summary["finished"], cut_short: summary["capped"]}
    rows = [
        (
            "Player",
            summary["strategy"]
            + "".join(f", {key} {summary[key]}" for key in ("depth", "beam") if summary[key]),
        ),
        ("Game", "{rules} {mode}, height {height}, {source} pieces, seed {seed}".format(**summary)),
        ("Games", f"{summary['games']:,}: " + ", ".join(f"{n:,} {how}" for how, n in endings.items() if n)),
        ("Mean lines (95%)", with_interval(summary["mean_lines"], summary["ci95"])),
        ("Median lines", number(summary["median_lines"])),
    ]
    if summary["capped"]:
        rows.append(("Lines per death (95%)", _lines_per_death(summary)))
    if "attack_per_piece" in summary:
        rows.append(("Attack per piece (95%)", _attack(summary)))
    rows += [
        ("Clears", ", ".join(f"{count:,} {name}" for name, count in summary["clears"].items())),
        ("Speed", f"{summary['pieces_per_second']:,.0f} pieces a second ({summary['pieces']:,} pieces)"),
    ]
    print_table(None, rows)


def print_summaries(summaries: Sequence[Summary]) -> None:
    columns: dict[str, Any] = {
        "Strategy": lambda each: each["strategy"],
        "Games": lambda each: f"{each['games']:,}",
        "Mean lines (95%)": lambda each: with_interval(each["mean_lines"], each["ci95"]),
        "Median": lambda each: number(each["median_lines"]),
        "Mean score": lambda each: number(each["mean_score"]),
    }
    if any(each["capped"] for each in summaries):
        columns |= {"Capped": lambda each: each["capped"], "Lines per death (95%)": _lines_per_death}
    if "attack_per_piece" in summaries[0]:
        columns["Attack per piece (95%)"] = _attack
    columns["Pieces a second"] = lambda each: f"{each['pieces_per_second']:,.0f}"
    print_table(list(columns), [[cell(each) for cell in columns.values()] for each in summaries])


def print_comparison(result: Summary) -> None:
    print_summaries(result["results"])
    print()
    print_table(
        ["Verdict", f"Difference in {result['objective']} (95%)", "p"],
        [
            (gap["verdict"], with_interval(gap["difference"], gap["ci95"]), f"{gap['p_value']:.2g}")
            for gap in result["differences"]
        ],
    )
