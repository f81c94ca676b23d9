"""What the training of every network shares: a replay memory, and backpropagation from it.

At each step, self-play stores one board and its mirror image, with a target for each output.
"""

import math
from typing import Any

import numpy as np

from tetris_core.rules.pieces import STANDARD_WIDTH
from tetris_core.strategy.network_kinds import MOST_INPUTS, MOST_OUTPUTS, MOST_UNITS
from tetris_kernels.evaluate.batch import Batch, measure_columns
from tetris_kernels.evaluate.network import (
    LEAK,
    SECOND_GROUPS,
    NetworkBuffers,
    first_layer,
    output_layer,
    pair_weights,
    round_weights,
    second_layer,
    sum_bound,
)
from tetris_kernels.evaluate.score import Ply
from tetris_kernels.games.game import next_state, random_below
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import (
    LANES,
    Singles,
    lane_numbers,
    load,
    maximum,
    minimum,
    single_sum,
    singles,
    square_root,
    store,
    where,
)
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.position import Position

MEMORIES = 1 << 13  # with a larger replay memory, values spread several times more slowly
DENSE_RATE = 0.15  # of the later layers, whose every weight moves at every update
_BOUND_RATE = 20.0
_BOUND_MARGIN = 0.25  # wider is safer, and narrower skips more
_TOO_LOW_WEIGHT = 0.02
_PULL = 0.002


class Learner(Record):
    squares: NetworkBuffers  # a running mean of each weight's squared gradient
    remembered: Any = array(np.uint16, MEMORIES, MOST_INPUTS)
    targets: Any = array(np.float32, MOST_OUTPUTS, MEMORIES)
    errors: Any = array(np.float64, MOST_OUTPUTS)
    gradients: Any = array(np.float32, MOST_UNITS)
    rng: int
    steps: int
    squared_error: float  # of the first output

    inputs: int
    outputs: int
    groups: int  # of 16 units, in the first layer
    bounded: bool
    rounded_layers: int
    updates: int  # remembered boards learned from at each step
    largest_error: float  # a larger one counts as this
    rate: float
    widest_sum: float  # a first-layer unit's sum is pulled back once it is further from 0


@inline
def below(learner: Learner, bound: int) -> int:
    learner.rng = next_state(learner.rng)
    return random_below(learner.rng, bound)


@inline
def uniform(learner: Learner) -> float:
    return (below(learner, 1 << 30) + 0.5) / (1 << 30)


@inline
def noisy_move(learner: Learner, ply: Ply, sign: int, noise: float) -> int:
    """Return the move with the highest score, or the lowest if `sign` is -1, once noise is added to each."""
    move = 0
    best = -math.inf
    for index in range(ply.legal.count):
        score = sign * (ply.scores[index] + noise * uniform(learner))
        if score > best:
            move = ply.legal.moves[index]
            best = score
    return move


@inline
def load_with_mirror(batch: Batch, position: Position) -> None:
    """Put the board in the batch's first lane, and its mirror image in the second."""
    for x in range(STANDARD_WIDTH):
        both = where(lane_numbers() == 0, position.columns[x], position.columns[STANDARD_WIDTH - 1 - x])
        store(batch.columns, x + 1, both)
    measure_columns(batch)


@inline
def remember_inputs(learner: Learner, network: NetworkBuffers) -> None:
    """Store the inputs of the first two lanes, this step's board and its mirror image, for replay."""
    for lane in range(2):
        memory = (2 * learner.steps + lane) % MEMORIES
        for index in range(learner.inputs):
            learner.remembered[memory, index] = network.inputs[index, lane]


@inline
def remember_target(learner: Learner, output: int, target: float) -> None:
    for lane in range(2):
        learner.targets[output, (2 * learner.steps + lane) % MEMORIES] = target


@inline
def rmsprop_step(mean_square: Singles, gradient: Singles, rate: float) -> tuple[Singles, Singles]:
    """RMSprop: the new mean square of the gradient, and how far the weights move."""
    mean_square = mean_square * 0.999 + (gradient * gradient * 0.001 + 1e-11)
    return mean_square, gradient * rate / square_root(mean_square)


@inline
def through_leaky_relu(units: Singles, gradient: Singles) -> Singles:
    return where(units > 0.0, gradient, gradient * LEAK)


@inline
def _pull_back(units: Singles, widest_sum: float) -> Singles:
    """The gradient of a penalty on far sums. Left alone they drift, until 16 bits no longer hold them."""
    sums = where(units > 0.0, units, units * (1 / LEAK))
    return (sums - maximum(minimum(sums, widest_sum), -widest_sum)) * _PULL


@inline
def _fit_bound(learner: Learner, network: NetworkBuffers, output: float) -> None:
    """Move the lazy bound toward the output by expectile regression: too high costs more than too low."""
    excess = sum_bound(network, 0, learner.inputs) - (output - _BOUND_MARGIN)
    change = max(-1.0, min(1.0, excess)) * (1.0 if excess > 0 else _TOO_LOW_WEIGHT)
    rate = min(learner.rate * _BOUND_RATE, 1 / learner.inputs)  # more would overshoot
    for index in range(learner.inputs):
        network.bound[network.inputs[index, 0]] -= change * rate


@inline
def _measure_errors(learner: Learner, network: NetworkBuffers, memory: int) -> None:
    for index in range(learner.inputs):
        network.inputs[index, 0] = learner.remembered[memory, index]
    first_layer(network, network.first, 1, 0, learner.inputs, learner.groups)
    second_layer(network, 0, learner.groups)
    for output in range(learner.outputs):
        predicted = output_layer(network, 0, output, learner.groups)
        error = predicted - learner.targets[output, memory]
        if learner.bounded:
            _fit_bound(learner, network, predicted)
        if not output:
            learner.squared_error += error * error
        learner.errors[output] = max(-learner.largest_error, min(learner.largest_error, error))


@inline
def update_hidden_layers(learner: Learner, network: NetworkBuffers, low: Singles, high: Singles) -> None:
    """Move both layers: the second by these gradients of its sums, and the first by `learner.gradients`."""
    units = network.units[0]
    squares = learner.squares
    dense_rate = learner.rate * DENSE_RATE
    groups = learner.groups
    width = groups * LANES
    for at in range(2 * width + 2):
        gradient = (high if at & 1 else low) * (units[at // 2] if at < 2 * width else 1.0)
        square, change = rmsprop_step(load(squares.second, at), gradient, dense_rate)
        store(squares.second, at, square)
        store(network.second, at, load(network.second, at) - change)
    for group in range(groups):
        gradient = through_leaky_relu(load(units, group), load(learner.gradients, group))
        store(learner.gradients, group, gradient + _pull_back(load(units, group), learner.widest_sum))
    for index in range(learner.inputs):
        for group in range(groups):
            at = network.inputs[index, 0] * groups + group
            gradient = load(learner.gradients, group)
            square, change = rmsprop_step(load(squares.first, at), gradient, learner.rate)
            store(squares.first, at, square)
            store(network.first, at, load(network.first, at) - change)
            round_weights(network, at)


@routine
def _backpropagate(learner: Learner, network: NetworkBuffers, memory: int) -> None:
    """Update every layer by the error on one remembered board."""
    _measure_errors(learner, network, memory)
    units = network.units[0]
    squares = learner.squares
    dense_rate = learner.rate * DENSE_RATE
    groups = learner.groups
    width = groups * LANES
    output_groups = groups + SECOND_GROUPS + 1

    low = high = singles(0.0)
    for output in range(learner.outputs):
        low += load(network.output, output * output_groups + groups) * learner.errors[output]
        high += load(network.output, output * output_groups + groups + 1) * learner.errors[output]
    low = through_leaky_relu(load(units, groups), low)
    high = through_leaky_relu(load(units, groups + 1), high)
    for unit in range(width):
        onward = single_sum(load(network.second, 2 * unit) * low + load(network.second, 2 * unit + 1) * high)
        for output in range(learner.outputs):
            onward += learner.errors[output] * network.output[output * output_groups * LANES + unit]
        learner.gradients[unit] = onward

    for output in range(learner.outputs):
        for group in range(output_groups):
            at = output * output_groups + group
            gradient = (load(units, group) if group < groups + 2 else singles(1.0)) * learner.errors[output]
            square, change = rmsprop_step(load(squares.output, at), gradient, dense_rate)
            store(squares.output, at, square)
            store(network.output, at, load(network.output, at) - change)
    update_hidden_layers(learner, network, low, high)


@inline
def finish_step(learner: Learner, network: NetworkBuffers) -> None:
    learner.steps += 1
    for _ in range(learner.updates):
        _backpropagate(learner, network, below(learner, min(2 * learner.steps, MEMORIES)))
    if learner.rounded_layers == 2:
        pair_weights(network, learner.groups)
