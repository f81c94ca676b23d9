"""Measured numbers, and what a comparison shows, as text."""

from collections.abc import Callable, Sequence

from tetris_core.translation import tr, translatable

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
