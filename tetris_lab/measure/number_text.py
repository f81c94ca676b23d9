"""Measured numbers as text."""

from collections.abc import Sequence


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.1f}"


def with_interval(value: float, interval: Sequence[float]) -> str:
    return f"{number(value)} ({number(interval[0])} to {number(interval[1])})"
