"""Trains the network by self-play. docs/learning.md explains the method."""

from typing import Any

import numpy as np

from tetris_core.game.pieces import WIDTH, Piece
from tetris_core.rules import MAX_HEIGHT, MIN_HEIGHT
from tetris_core.strategy.network import FIRST_UNITS, INPUTS
from tetris_kernels.evaluate.batch import Batch, lock_batch, measure_columns
from tetris_kernels.evaluate.network import (
    GROUPS,
    LEAK,
    NetworkBuffers,
    first_layer,
    forward,
    list_inputs,
    other_layers,
)
from tetris_kernels.evaluate.score import Ply
from tetris_kernels.games.game import next_state, random_below
from tetris_kernels.jit.decorators import inline, kernel, routine
from tetris_kernels.jit.exponents import exp, log
from tetris_kernels.jit.simd import (
    LANES,
    ONES,
    Lanes,
    Singles,
    lane_numbers,
    load,
    single_sum,
    singles,
    square_root,
    store,
    where,
)
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.moves import list_drops
from tetris_kernels.movegen.position import Position, batch_of, batches, copy_position, play, stack_height

GAMES = 512  # played in turn, so that samples in a row have nothing in common
MEMORIES = 1 << 15
UPDATES_PER_STEP = 3  # remembered boards learned from at each step
# The first games have garbage rising in a tall well, and those up to the second number have any height.
_RISING_GAMES = 56
_VARIED_GAMES = 128
_GARBAGE_EVERY = 8
_RISING_DISCOUNT = 0.96  # death is always near there, so a nearer horizon tells more
_TILT = 0.7  # 0 deals pieces fairly, and 1 as they come in a game that is about to end
_EXPLORING = 0.15  # the share of moves
_DENSE_RATE = 0.15  # of the later layers, whose every weight moves at every update
_PIECES = len(Piece)
_SAFEST = -60.0


class Learner(Record):
    """The network in training, its games, and its replay memory."""

    network: NetworkBuffers
    batch: Batch
    drops: Any = array(Ply, _PIECES + 1)  # of each piece on the board in hand, with their risks as scores
    squares: NetworkBuffers  # a running mean of each weight's squared gradient
    boards: Any = array(Position, GAMES)
    heights: Any = array(np.int64, GAMES)  # 0: the game has yet to start
    remembered: Any = array(np.uint16, MEMORIES, INPUTS)
    targets: Any = array(np.float32, MEMORIES)
    best_risks: Any = array(np.float64, _PIECES + 1)
    gradients: Any = array(np.float32, FIRST_UNITS)
    rng: int
    steps: int
    squared_error: float

    height: int
    discount: float
    rate: float


@inline
def _below(learner: Learner, bound: int) -> int:
    learner.rng = next_state(learner.rng)
    return random_below(learner.rng, bound)


@inline
def _uniform(learner: Learner) -> float:
    return (_below(learner, 1 << 30) + 0.5) / (1 << 30)


@inline
def _with_garbage(learner: Learner, columns: Lanes) -> Lanes:
    return (columns << 1) | where(lane_numbers() == _below(learner, WIDTH), 0, 1)


@routine
def _restart(learner: Learner, game: int) -> None:
    """Some games have another height, and half of those start on garbage, which teaches digging."""
    columns = where(lane_numbers() < WIDTH, 0, ONES)
    height = learner.height
    if game < _RISING_GAMES:
        height = MAX_HEIGHT - _below(learner, 5) - _below(learner, 6)
    elif game < _VARIED_GAMES:
        height = MIN_HEIGHT + _below(learner, MAX_HEIGHT + 1 - MIN_HEIGHT)
        for _ in range(_below(learner, 2) * _below(learner, height - 2)):
            columns = _with_garbage(learner, columns)
    store(learner.boards[game].columns, 0, columns)
    learner.heights[game] = height


@routine
def _target_of(learner: Learner, position: Position) -> float:
    """Evaluate every placement of every piece. Returns the target: the log of the discounted mean risk."""
    total = 0.0
    topped_out = stack_height(position) > learner.batch.height
    for piece in range(1, _PIECES + 1):
        ply = learner.drops[piece]
        best = 0.0
        copy_position(position, ply.position)
        list_drops(position, ply.legal, piece, 0 if topped_out else learner.batch.height)
        for index in range(batches(ply.legal)):
            lock_batch(learner.batch, position, batch_of(ply.legal, index))
            learner.batch.live = min(LANES, ply.legal.count - index * LANES)
            forward(learner.network, learner.batch)
            store(ply.scores, index, load(learner.network.risks, 0))
        for index in range(ply.legal.count):
            best = min(best, ply.scores[index])
        learner.best_risks[piece] = max(best, _SAFEST)
        total += exp(learner.best_risks[piece])
    return log((_RISING_DISCOUNT if learner.batch.rising else learner.discount) * total / _PIECES)


@routine
def _remember(learner: Learner, position: Position) -> None:
    """The board and its mirror image, which is as risky."""
    for x in range(WIDTH):
        both = where(lane_numbers() == 0, position.columns[x], position.columns[WIDTH - 1 - x])
        store(learner.batch.columns, x + 1, both)
    measure_columns(learner.batch)
    list_inputs(learner.network, learner.batch)
    for lane in range(2):
        memory = (2 * learner.steps + lane) % MEMORIES
        for index in range(INPUTS):
            learner.remembered[memory, index] = learner.network.inputs[index, lane]


@inline
def _rmsprop_step(mean_square: Singles, gradient: Singles, rate: float) -> tuple[Singles, Singles]:
    """RMSprop: the new mean square of the gradient, and how far the weights move."""
    mean_square = mean_square * 0.999 + (gradient * gradient * 0.001 + 1e-11)
    return mean_square, gradient * rate / square_root(mean_square)


@inline
def _through_leaky_relu(units: Singles, gradient: Singles) -> Singles:
    return where(units > 0.0, gradient, gradient * LEAK)


@routine
def _backpropagate(network: NetworkBuffers, learner: Learner, memory: int) -> None:
    """Backpropagation on one remembered board."""
    for index in range(INPUTS):
        network.inputs[index, 0] = learner.remembered[memory, index]
    first_layer(network, 0)
    error = other_layers(network, 0) - learner.targets[memory]
    learner.squared_error += error * error
    error = max(-1.0, min(1.0, error))
    units = network.units[0]
    squares = learner.squares
    dense_rate = learner.rate * _DENSE_RATE

    low = _through_leaky_relu(load(units, GROUPS), load(network.output, GROUPS) * error)
    high = _through_leaky_relu(load(units, GROUPS + 1), load(network.output, GROUPS + 1) * error)
    for unit in range(FIRST_UNITS):
        onward = single_sum(load(network.second, 2 * unit) * low + load(network.second, 2 * unit + 1) * high)
        learner.gradients[unit] = onward + error * network.output[unit]

    for at in range(GROUPS + 3):
        gradient = (load(units, at) if at < GROUPS + 2 else singles(1.0)) * error
        square, change = _rmsprop_step(load(squares.output, at), gradient, dense_rate)
        store(squares.output, at, square)
        store(network.output, at, load(network.output, at) - change)
    for at in range(2 * FIRST_UNITS + 2):
        gradient = (high if at & 1 else low) * (units[at // 2] if at < 2 * FIRST_UNITS else 1.0)
        square, change = _rmsprop_step(load(squares.second, at), gradient, dense_rate)
        store(squares.second, at, square)
        store(network.second, at, load(network.second, at) - change)
    for index in range(INPUTS):
        for group in range(GROUPS):
            at = network.inputs[index, 0] * GROUPS + group
            gradient = _through_leaky_relu(load(units, group), load(learner.gradients, group))
            square, change = _rmsprop_step(load(squares.first, at), gradient, learner.rate)
            store(squares.first, at, square)
            store(network.first, at, load(network.first, at) - change)


@routine
def _play_toward_danger(learner: Learner, game: int) -> None:
    """Deal pieces in proportion to their risk: the boards on the way to a death are those that matter."""
    total = 0.0
    piece = 0
    for each in range(1, _PIECES + 1):
        chance = exp(_TILT * learner.best_risks[each])
        total += chance
        if _uniform(learner) * total <= chance:
            piece = each
    ply = learner.drops[piece]
    best = 0
    lowest = 1e9
    if not ply.legal.count or _below(learner, 1000) == 0:
        _restart(learner, game)
        return
    noise = 0.0
    if _uniform(learner) < _EXPLORING:  # mostly a near rival of the best move; now and then any
        noise = 1.0 if _below(learner, 16) else 20.0
    for index in range(ply.legal.count):
        risk = ply.scores[index] + noise * _uniform(learner)
        if risk < lowest:
            best = index
            lowest = risk
    play(ply.position, ply.legal.moves[best], learner.boards[game])


@kernel
def train_steps(learner: Learner, steps: int) -> None:
    for _ in range(steps):
        game = learner.steps % GAMES
        if not learner.heights[game]:
            _restart(learner, game)
        learner.batch.height = learner.heights[game]
        position = learner.boards[game]
        learner.batch.rising = game < _RISING_GAMES
        _remember(learner, position)
        if learner.batch.rising and _below(learner, _GARBAGE_EVERY) == 0:
            store(position.columns, 0, _with_garbage(learner, load(position.columns, 0)))
        memory = 2 * learner.steps % MEMORIES
        learner.targets[memory] = learner.targets[memory + 1] = _target_of(learner, position)
        _play_toward_danger(learner, game)
        learner.steps += 1
        for _ in range(UPDATES_PER_STEP):
            _backpropagate(learner.network, learner, _below(learner, min(2 * learner.steps, MEMORIES)))
