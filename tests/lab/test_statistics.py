"""The expected values are SciPy 1.17's: gammaincinv, stdtr and stdtrit."""

import pytest

from tetris_lab.measure.statistics import critical_t, gamma_quantile, t_tail


@pytest.mark.parametrize(
    ("shape", "low", "high"),
    [
        (1, 0.02531780798, 3.688879454),
        (2.5, 0.4156058067, 6.416250997),
        (100, 81.36399125, 120.5289478),
        (1e7, 9993802.997, 10006198.9),
    ],
)
def test_gamma_quantiles(shape, low, high):
    assert gamma_quantile(shape, 0.025) == pytest.approx(low, rel=1e-6)
    assert gamma_quantile(shape, 0.975) == pytest.approx(high, rel=1e-6)


@pytest.mark.parametrize(
    ("t", "freedom", "tail"),
    [
        (0, 5, 0.5),
        (0.1, 1, 0.4682744826),
        (2, 1, 0.1475836177),
        (2, 3, 0.06966298428),
        (2.5, 99, 0.007031298461),
        (30, 199, 4.47146438e-76),
        (2, 10**7, 0.02275014545),
    ],
)
def test_tails_of_t(t, freedom, tail):
    assert t_tail(t, freedom) == pytest.approx(tail, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("tail", "freedom", "t"),
    [
        (0.025, 1, 12.70620474),
        (0.025, 2, 4.30265273),
        (0.025, 23, 2.06865761),
        (0.025, 10**7, 1.959964222),
        (0.0005, 1, 636.6192488),
        (0.0005, 99, 3.391528833),
    ],
)
def test_critical_values_of_t(tail, freedom, t):
    assert critical_t(tail, freedom) == pytest.approx(t, rel=1e-6)
