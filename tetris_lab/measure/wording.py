"""Measured numbers, and what a comparison shows, as text."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tetris_core.translation import join_phrases, tr, translatable

_TOO_MANY_DIGITS = 1e10
_VERDICTS = {  # by the `finding` of a comparison
    "first_better": translatable("{first} is better than {second}: the difference is real"),
    "second_better": translatable("{second} is better than {first}: the difference is real"),
    "neither_died": translatable("neither {first} nor {second} died, so lines cannot tell them apart"),
    "no_difference_shown": translatable("no real difference shown between {first} and {second}"),
}


def number(value: float) -> str:
    if abs(value) >= _TOO_MANY_DIGITS:
        return f"{value:.2e}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.1f}"


def with_interval(
    value: float, interval: Sequence[float] | None, text: Callable[[float], str] = number
) -> str:
    if not interval:
        return text(value)
    return tr("{value} ({low} to {high})", value=text(value), low=text(interval[0]), high=text(interval[1]))


def verdict_text(finding: str, first: str, second: str) -> str:
    return tr(_VERDICTS[finding], first=first, second=second)


def leader_first(gap: dict[str, Any]) -> dict[str, Any]:
    """A comparison's pair, in the order that makes its lead no negative number."""
    if gap["lead"] >= 0:
        return gap
    low, high = gap["lead_ci95"]
    return gap | {
        "first": gap["second"],
        "second": gap["first"],
        "lead": -gap["lead"],
        "lead_ci95": [-high, -low],
    }


def is_for_score(summary: Mapping[str, Any]) -> bool:
    """Whether a summary's main figure is the score, and not the lines."""
    return "tetris_rate" in summary


def hands_text(settings: Mapping[str, Any]) -> str:
    """The start level and the hands of a run under rules with frames."""
    return tr(
        "from level {start_level}, {tap_hz} taps a second, {reaction_frames} frames to react", **settings
    )


def reached_text(summary: Mapping[str, Any]) -> str:
    """How far the games of a run for score got."""
    shares = [
        tr("level {level}: {share:.1%}", level=level, share=share)
        for level, share in summary["reached_levels"].items()
    ]
    if summary["reached_cap"] is not None:
        shares.append(tr("{line_cap:,} lines: {reached_cap:.1%}", **summary))
    return join_phrases(shares)
