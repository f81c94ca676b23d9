"""Charts as data. The lab draws them into files, and the window draws the same ones live."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tetris_core.game.outcomes import COLUMN, Outcomes
from tetris_core.text.fonts import CHINESE, CHINESE_FONTS, NO_CHINESE_FONT
from tetris_core.translation import ENGLISH, language, tr, translatable, use_language
from tetris_lab.measure.wording import is_for_score

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")


OBJECTIVE_TITLES = {
    "lines": translatable("Lines"),
    "score": translatable("Score"),
    "attack": translatable("Attack"),
    "pace": translatable("Rows per 100 pieces"),
}


class Series(NamedTuple):
    name: str
    x: Sequence[float]
    y: Sequence[float]
    intervals: Sequence[Sequence[float]] = ()


class Chart(NamedTuple):
    x_label: str
    y_label: str
    series: Sequence[Series]


def survival_of(parts: Sequence[Outcomes]) -> tuple[list[int], list[float]]:
    outcomes = np.concatenate(parts)
    return survival_curve(outcomes[:, COLUMN.lines].tolist(), outcomes[:, COLUMN.died].tolist())


def survival_curve(
    lines: Iterable[int], died: Iterable[int], points: int = 200
) -> tuple[list[int], list[float]]:
    """Kaplan and Meier's estimate of the share of games still alive, which allows for capped games.

    The share holds until a game dies, so the points are the corners of a staircase.
    """
    # Games of one length go together: first those that died, and then the capped ones.
    groups = Counter(zip(lines, died, strict=True))
    order = sorted(groups, key=lambda group: (group[0], -group[1]))
    lengths, is_death = np.array(order).T
    sizes = np.array([groups[group] for group in order])
    ended = np.cumsum(sizes)
    alive = np.cumprod(1 - is_death * sizes / (ended[-1] - ended + sizes))
    shown = np.unique(np.searchsorted(ended, np.linspace(1, ended[-1], points).astype(int)))
    corners_x = np.repeat([0, *lengths[shown]], 2)[1:]
    corners_y = np.repeat([1.0, *alive[shown]], 2)[:-1]
    return corners_x.tolist(), corners_y.tolist()


def survival_chart(summaries: Sequence[dict[str, Any]]) -> Chart:
    curves = [
        Series(each["strategy"], *survival_curve(each["lines"], each["per_game"]["died"]))
        for each in summaries
    ]
    return Chart(tr("Lines cleared"), tr("Share of games still alive"), curves)


def sweep_chart(feature: str, points: Sequence[dict[str, Any]]) -> Chart:
    for_score = any(map(is_for_score, points))
    keys = ("mean_score", "score_ci95") if for_score else ("mean_lines", "ci95")
    weights, means, intervals = ([point[key] for point in points] for key in ("weight", *keys))
    return Chart(
        tr("Weight of {feature}", feature=feature),
        tr("Mean score, with 95% intervals") if for_score else tr("Mean lines, with 95% intervals"),
        [Series("", weights, means, intervals)],
    )


def match_chart(history: Sequence[dict[str, Any]]) -> Chart:
    """One pair of the arena, as its games come in."""
    games = [pair["wins"] + pair["losses"] + pair["draws"] for pair in history]
    scores = [100 * pair["score"] for pair in history]
    intervals = [[100 * bound for bound in pair["ci95"]] for pair in history]
    return Chart(
        tr("Games"),
        tr("Score in percent, with 95% intervals"),
        [Series(history[0]["first"], games, scores, intervals)],
    )


def tuning_chart(objective: str, history: Sequence[dict[str, Any]]) -> Chart:
    generations = [each["generation"] for each in history]
    names = {"best": tr("Best candidate"), "mean": tr("Mean of the generation")}
    return Chart(
        tr("Generation"),
        tr(OBJECTIVE_TITLES[objective]),
        [Series(name, generations, [each[key] for each in history]) for key, name in names.items()],
    )


def training_chart(curve: Sequence[dict[str, Any]]) -> Chart:
    steps = [point["steps"] for point in curve]
    intervals = []
    if "attack_per_piece" in curve[0]:
        key, label = "attack_per_piece", tr("Attack a piece, in training")
    elif "pieces_per_row" in curve[0]:
        key, label = "pieces_per_row", tr("Pieces a row, in training")
    elif "mean_score" in curve[0]:
        key, label = "mean_score", tr("Points a game at 30 Hz, in training")
    else:
        key, label = "lines_per_death", tr("Lines per death, with 95% intervals")
        intervals = [(point["ci95"][0], point["ci95"][1] or point["ci95"][0]) for point in curve]
    values = [point[key] for point in curve]
    return Chart(tr("Boards learned from"), label, [Series("", steps, values, intervals)])


def _chinese_fonts() -> list[str]:
    from matplotlib import font_manager

    installed = font_manager.get_font_names()
    return [name for name in CHINESE_FONTS if name in installed]


def settle_language() -> str:
    """Turn to English and return a warning, if a chart's file would need a Chinese font and there is none."""
    if language() != CHINESE or _chinese_fonts():
        return ""
    from matplotlib import font_manager

    # matplotlib keeps its list of fonts between runs, so it misses one that was installed since.
    font_manager.fontManager.ttflist = font_manager.FontManager().ttflist
    if _chinese_fonts():
        return ""
    use_language(ENGLISH)
    return NO_CHINESE_FONT


def chart_picture(chart: Chart, suffix: str) -> bytes:
    """Return the chart as a file of the format that `suffix` names, such as ".png"."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    picture = io.BytesIO()
    # In any language, since a user's own strategy may have a Chinese name.
    with rc_context({"font.family": ["sans-serif", *_chinese_fonts()]}):
        figure = Figure((7, 3.8), dpi=110, layout="constrained")
        _draw(chart, figure.subplots())
        figure.savefig(picture, format=suffix[1:].lower())
    return picture.getvalue()


def _draw(chart: Chart, axes: Any) -> None:
    for number, series in enumerate(chart.series):
        colour = COLOURS[number % len(COLOURS)]
        marker = "o" if series.intervals else ""
        axes.plot(series.x, series.y, color=colour, marker=marker, markersize=3)
        if series.intervals:
            low, high = zip(*series.intervals, strict=True)
            axes.fill_between(series.x, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.set_xlabel(chart.x_label, parse_math=False)
    axes.set_ylabel(chart.y_label)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    if any(names := [series.name for series in chart.series]):
        for text in axes.legend(axes.lines, names, frameon=False).get_texts():
            text.set_parse_math(False)
