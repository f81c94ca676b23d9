"""The network that predicts the log of the discounted chance of topping out from a board.

A board's risk is the larger of the layers' output and a cheap linear bound, which is trained to lie just
below it. That allows lazy evaluation with exactly the same choice: a board whose bound is already above
the least risk so far cannot be the best, so its layers are skipped. Four boards in five are.
"""

import math

from tetris_core.strategy.network_kinds import GRID, RISK, SECOND_GRID
from tetris_kernels.evaluate.batch import Batch
from tetris_kernels.evaluate.format_1_network import predict_format_1_risks
from tetris_kernels.evaluate.network import LEAK_BITS, NetworkBuffers, Networks, leaky_relu, sum_bound
from tetris_kernels.evaluate.risk_inputs import RISK_INPUTS, list_risk_inputs
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.shorts import divide_down, weigh_pair
from tetris_kernels.jit.simd import (
    LANES,
    Reals,
    load,
    maximum,
    single_sum,
    singles,
    store,
    to_shorts,
    to_singles,
    words,
)

_UNITS = RISK.units
_GROUPS = _UNITS // LANES
# No less than the network itself gives for a row. Else a tower pays, by raising the ceiling.
_SAFETY_OF_A_ROW = 1.5
_NO_TIE = 1e-6  # scores are rounded, so a risk that is higher by less might still tie


@inline
def _first_layer(network: NetworkBuffers, lane: int) -> None:
    """Sum the rows that the board turns on. A row is eight vectors, and their sums stay in registers."""
    rounded = network.rounded
    a = b = c = d = e = f = g = h = to_shorts(singles(0.0))
    for index in range(RISK_INPUTS):
        at = network.inputs[index, lane] * _GROUPS
        a += load(rounded, at)
        b += load(rounded, at + 1)
        c += load(rounded, at + 2)
        d += load(rounded, at + 3)
        e += load(rounded, at + 4)
        f += load(rounded, at + 5)
        g += load(rounded, at + 6)
        h += load(rounded, at + 7)
    for group, sums in enumerate((a, b, c, d, e, f, g, h)):
        store(network.rounded_units, group, maximum(sums, divide_down(sums, LEAK_BITS)))


@routine
def _run_layers(network: NetworkBuffers, lane: int) -> float:
    """In whole numbers of 16 bits, so that a vector instruction does twice the work."""
    _first_layer(network, lane)
    units = network.rounded_units
    low = high = words(0)
    for pair in range(_UNITS // 2):
        low += weigh_pair(load(network.paired, 2 * pair), units, pair)
        high += weigh_pair(load(network.paired, 2 * pair + 1), units, pair)
    total = singles(0.0)
    for group in range(_GROUPS):
        total += to_singles(load(units, group)) * load(network.output, group)
    total = total * (1 / GRID) + load(network.output, _GROUPS + 2)
    for group, sums in enumerate((low, high)):
        second = to_singles(sums) * (1 / (GRID * SECOND_GRID)) + load(network.second, 2 * _UNITS + group)
        total += leaky_relu(second) * load(network.output, _GROUPS + group)
    return single_sum(total)


@inline
def _spared(network: NetworkBuffers, lane: int) -> float:
    return float(network.spare_rows[lane] * _SAFETY_OF_A_ROW)


@inline
def begin_lazy(network: NetworkBuffers) -> None:
    """Until `lazy` is cleared, a result that cannot be the least may be left at its bound."""
    network.lazy = True
    network.least = math.inf


@inline
def _refine(network: NetworkBuffers, lane: int) -> None:
    """Raise the lane's result from its bound to its risk, if that can matter."""
    risks = network.results[0]
    if not network.lazy or risks[lane] < network.least + _NO_TIE:
        risks[lane] = max(risks[lane], _run_layers(network, lane) - _spared(network, lane))
        network.least = min(network.least, risks[lane])


@routine
def predict_risks(network: NetworkBuffers, batch: Batch) -> None:
    if network.is_format_1:
        predict_format_1_risks(network, batch)
        return
    list_risk_inputs(network, batch)
    bounds = network.results[0]
    for lane in range(batch.live):
        bounds[lane] = sum_bound(network, lane, RISK_INPUTS) - _spared(network, lane)
    favourite = 0
    for lane in range(batch.live):
        favourite = lane if bounds[lane] < bounds[favourite] else favourite
    _refine(network, favourite)  # first, since it rules out most of the others
    for lane in range(batch.live):
        if lane != favourite:
            _refine(network, lane)


@inline
def risk(batch: Batch, networks: Networks) -> Reals:
    predict_risks(networks.risk, batch)
    return load(networks.risk.results, 0)
