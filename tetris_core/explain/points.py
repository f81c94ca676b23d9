"""A forecast's numbers as they are written: whole points, and a chance as a percentage."""

import math

from tetris_core.candidate import Candidate
from tetris_core.strategy.network_kinds import TOP_OUT_CHANCE
from tetris_core.translation import tr_count

_LEAST_CHANCE = 1e-6
_MOST_DIGITS = 3


def whole_text(points: float) -> str:
    return f"{points:z,.0f}".replace("-", "−")


def points_text(points: float) -> str:
    """Such as "1,250 points". The sign is left to the words around it."""
    return tr_count("{count:,} point", "{count:,} points", round(abs(points)))


def difference_text(points: float) -> str:
    return f"+{whole_text(points)}" if round(points) > 0 else whole_text(points)


def chance_text(chance: float, digits: int = 2) -> str:
    """A percentage with this many significant digits."""
    if chance < _LEAST_CHANCE:
        return f"<{chance_text(_LEAST_CHANCE, 1)}" if chance > 0 else "0%"
    percent = float(f"{100 * min(chance, 1.0):.{digits}g}")
    return f"{percent:.{max(0, digits - 1 - math.floor(math.log10(percent)))}f}%"


def chance_texts(first: float, second: float) -> tuple[str, str]:
    """Two chances, with one more digit if that tells them apart."""
    for digits in (2, _MOST_DIGITS):
        one, other = chance_text(first, digits), chance_text(second, digits)
        if one != other:
            return one, other
    return chance_text(first), chance_text(second)


def top_out_chance(move: Candidate) -> float:
    """The chance of a move whose score is a forecast, over its whole plan."""
    return next(term.value for term in move.terms if term.name == TOP_OUT_CHANCE)
