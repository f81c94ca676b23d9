"""The network that predicts the log of the discounted chance of topping out from a board.

It plays in whole numbers of 16 bits, so that a vector instruction does twice the work.
"""

from tetris_core.strategy.network_kinds import CROWDED, GRID, RISK, SECOND_GRID
from tetris_kernels.evaluate.batch import Batch
from tetris_kernels.evaluate.format_1_network import predict_format_1_risks
from tetris_kernels.evaluate.network import LEAK_BITS, USUAL_GROUPS, NetworkBuffers, Networks, leaky_relu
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
_PAIRS = LANES // 2  # of units, in a group


@inline
def _groups_for(batch: Batch, lane: int) -> int:
    return _GROUPS if batch.cells[lane] >= CROWDED else USUAL_GROUPS


@inline
def _first_layer(network: NetworkBuffers, lane: int, groups: int) -> None:
    """Sum the rows that the board turns on, four vectors at a time."""
    for part in range(groups // USUAL_GROUPS):
        rounded = network.rounded[part]
        a = b = c = d = to_shorts(singles(0.0))
        for index in range(RISK_INPUTS):
            at = network.inputs[index, lane] * USUAL_GROUPS
            a += load(rounded, at)
            b += load(rounded, at + 1)
            c += load(rounded, at + 2)
            d += load(rounded, at + 3)
        for nth, sums in enumerate((a, b, c, d)):
            group = part * USUAL_GROUPS + nth
            store(network.rounded_units[lane], group, maximum(sums, divide_down(sums, LEAK_BITS)))


@inline
def _later_layers(network: NetworkBuffers, lane: int, groups: int) -> float:
    units = network.rounded_units[lane]
    low = high = words(0)
    total = singles(0.0)
    for group in range(groups):
        for nth in range(_PAIRS):
            pair = group * _PAIRS + nth
            low += weigh_pair(load(network.paired, 2 * pair), units, pair)
            high += weigh_pair(load(network.paired, 2 * pair + 1), units, pair)
        total += to_singles(load(units, group)) * load(network.output, group)
    total = total * (1 / GRID) + load(network.output, _GROUPS + 2)
    for group, sums in enumerate((low, high)):
        second = to_singles(sums) * (1 / (GRID * SECOND_GRID)) + load(network.second, 2 * _UNITS + group)
        total += leaky_relu(second) * load(network.output, _GROUPS + group)
    return single_sum(total)


@routine
def predict_risks(network: NetworkBuffers, batch: Batch) -> None:
    if network.is_format_1:
        predict_format_1_risks(network, batch)
        return
    list_risk_inputs(network, batch)
    for lane in range(batch.live):
        _first_layer(network, lane, _groups_for(batch, lane))
    for lane in range(batch.live):
        network.results[0, lane] = _later_layers(network, lane, _groups_for(batch, lane))


@inline
def risk(batch: Batch, networks: Networks) -> Reals:
    predict_risks(networks.risk, batch)
    return load(networks.risk.results, 0)
