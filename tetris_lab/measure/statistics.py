"""95% intervals for game lengths, which are close to geometric and so far from normal."""

import math
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_lab.measure.game_log import Column

Sample = NDArray[Any] | Column  # a number for each game

_TAIL = 0.025
_PRIOR_GAMES = 20
_ANGLES = (np.arange(4096) + 0.5) * (math.pi / 2 / 4096)  # the midpoints of a quarter turn's parts
_T_UNIT = 1e-9  # the precision of a critical t


def gamma_quantile(shape: float, share: float) -> float:
    """The value under which lies this share of a gamma distribution, of shape 1 or more and scale 1."""
    edges, below = _log_gamma_table(shape)
    return shape * math.exp(np.interp(share * below[-1], below, edges) / math.sqrt(shape))


@lru_cache(maxsize=1)  # an interval asks for both of its ends
def _log_gamma_table(shape: float) -> tuple[NDArray[Any], NDArray[Any]]:
    """A grid, and the weight of the distribution below each of its points."""
    # The density of log(value / shape) is a bell about 1 / √shape wide, so one grid suits every shape.
    edges, step = np.linspace(-25, 10, 35_001, retstep=True)
    logs = (edges - step / 2) / math.sqrt(shape)
    return edges, np.cumsum(np.exp(shape * (logs - np.expm1(logs))))


def t_tail(t: float, freedom: int) -> float:
    """The chance that Student's t is above `t`, which is not negative. It is Craig's integral for that."""
    return float(np.exp(-freedom / 2 * np.log1p((t / np.sin(_ANGLES)) ** 2 / freedom)).mean()) / 2


@cache
def critical_t(tail: float, freedom: int) -> float:
    """The inverse of `t_tail`, by bisection."""
    return _T_UNIT * bisect(range(1 << 62), -tail, key=lambda units: -t_tail(_T_UNIT * units, freedom))


def _mean_of(formula: Callable[..., NDArray[Any]], *samples: Sample) -> float:
    """The mean of a formula over the games. It goes block by block, so that no sample is unpacked whole."""
    blocks = (sample.blocks() if isinstance(sample, Column) else [sample] for sample in samples)
    terms = (formula(*(each.astype(float) for each in block)) for block in zip(*blocks, strict=True))
    return math.fsum(each.sum() for each in terms) / len(samples[0])


def mean(values: Sample) -> float:
    return _mean_of(lambda block: block, values)


def median(values: Iterable[int]) -> float:
    """Found by counting each value, which takes less memory than sorting them all."""
    distinct, counts = zip(*sorted(Counter(values).items()), strict=True)
    ends = list(accumulate(counts))
    middles = ((ends[-1] - 1) // 2, ends[-1] // 2)
    return float(sum(distinct[bisect(ends, middle)] for middle in middles) / 2)


def t_interval(values: Sample) -> tuple[float, float]:
    """Student's interval for the mean of two values or more."""
    centre = mean(values)
    margin = critical_t(_TAIL, len(values) - 1) * _standard_error(lambda block: block - centre, values)
    return centre - margin, centre + margin


def _standard_error(deviation: Callable[..., NDArray[Any]], *samples: Sample) -> float:
    """Of a mean, given each game's deviation from it."""
    return math.sqrt(_mean_of(lambda *blocks: deviation(*blocks) ** 2, *samples) / (len(samples[0]) - 1))


class Estimate(NamedTuple):
    value: float | None  # None if there is only a lower bound
    low: float
    high: float | None


def mean_interval(values: Sample, geometric: bool) -> tuple[float, float]:
    """A gamma interval with the sample's own spread, which is exact for exponential lengths.

    A few games say little about the spread, so for games that end in death it leans on the geometric one.
    """
    count = len(values)
    centre = mean(values)
    if centre == 0:
        return 0.0, 0.0
    prior = _PRIOR_GAMES if geometric or count == 1 else 0
    spread = (count * _mean_of(lambda block: (block / centre - 1) ** 2, values) + prior) / (count - 1 + prior)
    if spread == 0:
        return centre, centre
    shape = count / spread
    high, low = (centre * shape / gamma_quantile(shape, tail) for tail in (_TAIL, 1 - _TAIL))
    return low, high


def per_death(total: int, deaths: int) -> Estimate:
    """Lines per death, treating deaths as rare events. With none, a one-sided 95% lower bound."""
    if not deaths:
        return Estimate(None, total / -math.log(2 * _TAIL), None)
    most = gamma_quantile(deaths + 1, 1 - _TAIL)
    fewest = gamma_quantile(deaths, _TAIL)
    return Estimate(total / deaths, total / most, total / fewest)


def ratio_interval(amounts: Sample, sizes: Sample) -> tuple[float, float] | None:
    """For sum(amounts) / sum(sizes), with games as the independent units."""
    count = len(amounts)
    if count < 2 or not (mean_size := mean(sizes)):
        return None
    ratio = mean(amounts) / mean_size
    error = _standard_error(lambda amount, size: amount - ratio * size, amounts, sizes) / mean_size
    margin = critical_t(_TAIL, count - 1) * error
    return ratio - margin, ratio + margin


def jackknife_interval(
    rows: NDArray[np.float64], statistic: Callable[[NDArray[np.float64]], float]
) -> tuple[float, float]:
    """For a positive statistic of the rows' mean. Its errors are factors, so it is taken on the log scale."""
    count = len(rows)
    value = statistic(rows.mean(axis=0))
    without_each = np.array([statistic(rest) for rest in (rows.sum(axis=0) - rows) / (count - 1)])
    if not without_each.all():
        return 0.0, value * count
    error = math.sqrt((count - 1) * float(np.log(without_each).var()))
    factor = math.exp(critical_t(_TAIL, count - 1) * error)
    return value / factor, value * factor


class Difference(NamedTuple):
    mean: float
    low: float
    high: float
    p_value: float


def paired_difference(first: Sample, second: Sample, comparisons: int) -> Difference:
    """A paired t test of games on the same seeds, with Bonferroni's correction for several comparisons."""
    count = len(first)
    gap = _mean_of(np.subtract, first, second)
    error = _standard_error(lambda one, other: one - other - gap, first, second)
    if error:
        p_value = 2 * t_tail(abs(gap) / error, count - 1)
    else:  # equal gaps have no spread to test against; all that they show is the same sign each time
        p_value = 2.0 ** (1 - count) if gap else 1.0
    margin = critical_t(_TAIL / comparisons, count - 1) * error
    return Difference(gap, gap - margin, gap + margin, min(1.0, p_value * comparisons))
