"""Measured numbers as text."""

from collections.abc import Sequence

from tetris_core.translation import tr


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.1f}"


def with_interval(value: float, interval: Sequence[float]) -> str:
    return tr(
        "{value} ({low} to {high})", value=number(value), low=number(interval[0]), high=number(interval[1])
    )
