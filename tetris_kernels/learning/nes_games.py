"""The games that the NES network learns from. docs/learning.md explains the method."""

from typing import Any

import numpy as np

from tetris_core.rules.pieces import Piece
from tetris_core.rules.randomizers import ALL_PIECES
from tetris_core.rules.scoring import NES_POINTS
from tetris_core.strategy.network_kinds import NES, SECOND_UNITS
from tetris_core.strategy.stakes import (
    FIRST_STAGES,
    LAST_STAGE,
    POINTS_FACTORS,
    RATES_SHAPE,
    REACTIONS,
    SPEED_OF_STAGE,
    TAP_SPEEDS,
)
from tetris_kernels.evaluate.batch import measure_columns
from tetris_kernels.evaluate.nes_network import LEAST_CHANCE, NES_INPUTS, POINTS_UNIT, list_nes_inputs
from tetris_kernels.evaluate.network import (
    NetworkBuffers,
    first_layer,
    pair_outputs,
    pair_weights,
    second_layer,
)
from tetris_kernels.jit.decorators import inline, kernel, routine
from tetris_kernels.jit.exponents import log
from tetris_kernels.jit.simd import (
    LANES,
    count_bits,
    lane_numbers,
    load,
    maximum,
    minimum,
    single_sum,
    singles,
    store,
    where,
    words,
)
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.learning.learner import (
    DENSE_RATE,
    MEMORIES,
    Learner,
    below,
    rmsprop_step,
    through_leaky_relu,
    uniform,
    update_hidden_layers,
)
from tetris_kernels.movegen.constants import WIDTH
from tetris_kernels.movegen.position import Position, copy_position, play, reset_position
from tetris_kernels.movegen.taps import Pace
from tetris_kernels.search.buffers import Search
from tetris_kernels.search.forecast import forecast_piece, set_situation

GAMES = 1024  # played in turn, so that samples in a row have nothing in common
STYLES = 4  # by turns a game is honest, explores, and twice also leans toward danger
LINES, POINTS, DEATHS = range(3)

_PIECES = len(Piece)
_CHANCE_LANE = LANES // 2  # the first output that is a chance
_UNITS = NES.units
_GROUPS = _UNITS // LANES
_ALL_UNITS = _UNITS + SECOND_UNITS
_POINTS = np.array(NES_POINTS.clears[0], float)
_FIRST_STAGES = np.array(FIRST_STAGES)
_RUN_UP = (
    12  # lines of the speed before its own that a game may start with, and of the next that it goes on for
)
_EXPLORING = 0.08  # the share of moves
_MEAN_GAME = 1000  # pieces, unless it dies


class NesGames(Record):
    """Each game keeps to one tap speed and one speed of gravity, so that each of those gets its share."""

    positions: Any = array(Position, GAMES)  # one without a piece has yet to start
    plans: Any = array(np.int64, GAMES, 3)  # its tap speed, whether its hands need to react, and its speed
    reactions: Any = array(np.int64, GAMES)
    paces: Any = array(Pace, len(TAP_SPEEDS), len(REACTIONS))
    tally: Any = array(np.float64, *RATES_SHAPE[:-1], 3)  # of the honest games, by LINES, POINTS and DEATHS
    targets: Any = array(np.float32, MEMORIES, LANES)
    depth: int


@inline
def _pick_stage(learner: Learner, games: NesGames, game: int) -> None:
    speed = games.plans[game, 2]
    first = max(0, _FIRST_STAGES[speed] - _RUN_UP)
    stage = first + below(learner, _FIRST_STAGES[speed + 1] - first)
    games.positions[game].lines = first if below(learner, 4) == 0 else stage
    games.reactions[game] = games.plans[game, 1] * (1 + below(learner, len(REACTIONS) - 1))
    if games.plans[game, 1] and below(learner, 2):  # the commonest two
        games.reactions[game] = 2 + below(learner, 2)


@inline
def _restart(learner: Learner, games: NesGames, search: Search, game: int) -> None:
    position = games.positions[game]
    reset_position(position)
    position.queue = 1 + below(learner, _PIECES)
    position.bag = search.evaluator.randomizer.next_bags[ALL_PIECES, position.queue]
    _pick_stage(learner, games, game)


@routine
def _remember(learner: Learner, games: NesGames, search: Search, pace: Pace, position: Position) -> None:
    """Store the board, with a target for each piece. The search is left at the position's own piece."""
    network = search.evaluator.networks.nes
    batch = search.evaluator.batch
    memory = learner.steps % MEMORIES
    for x in range(WIDTH):
        store(batch.columns, x + 1, words(position.columns[x]))
    measure_columns(batch)
    list_nes_inputs(network, batch, words(position.lines), search.forecasts.taps, search.forecasts.reaction)
    for index in range(NES_INPUTS):
        learner.remembered[memory, index] = network.inputs[index, 0]
    root = search.plies[0].position
    copy_position(position, root)
    for later in range(_PIECES):
        lane = (position.queue + later) % _PIECES
        root.queue = lane + 1
        root.bag = search.evaluator.randomizer.next_bags[ALL_PIECES, root.queue]
        points, chance = forecast_piece(search, pace, 0, games.depth)
        games.targets[memory, lane] = points / (POINTS_UNIT * POINTS_FACTORS[position.lines])
        games.targets[memory, _CHANCE_LANE + lane] = log(chance + LEAST_CHANCE)


@inline
def _deal(learner: Learner, search: Search, leans: bool) -> int:
    """The next piece's lane. A game that leans gets a risky one more often, and so sees more danger."""
    node = search.forecasts.nodes[0]
    total = 0.0
    dealt = 0
    for lane in range(_PIECES):
        weight = node.choices.weights[lane]
        if leans:
            weight *= np.sqrt(np.sqrt(node.chances[node.choices.picks[lane], lane] + LEAST_CHANCE))
        total += weight
        if uniform(learner) * total <= weight:
            dealt = lane
    return dealt


@inline
def _explore(learner: Learner, search: Search, lane: int) -> int:
    """A lock that is not the best: mostly one of the next few, and now and then any."""
    worths = search.forecasts.nodes[0].choices.worths
    count = search.plies[0].legal.count
    rank = 1
    while below(learner, 2):
        rank += 1
    for lock in range(count if below(learner, 8) else 0):
        better = 0
        for other in range(count):
            better += worths[other, lane] > worths[lock, lane]
        if better == rank:
            return lock
    return below(learner, count)


@routine
def _play_on(learner: Learner, games: NesGames, search: Search, game: int) -> None:
    position = games.positions[game]
    locks = search.plies[0].legal
    style = game % STYLES
    speed = SPEED_OF_STAGE[position.lines]
    tally = games.tally[games.plans[game, 0], games.plans[game, 1], speed]
    counts = style == 0 and speed == games.plans[game, 2]
    if not locks.count:
        tally[DEATHS] += counts
        _restart(learner, games, search, game)
        return
    lane = _deal(learner, search, style > 1)
    lock = search.forecasts.nodes[0].choices.picks[lane]
    if style and uniform(learner) < _EXPLORING:
        lock = _explore(learner, search, lane)
    lines = count_bits(play(position, locks.moves[lock], position))
    tally[LINES] += counts * lines
    tally[POINTS] += counts * _POINTS[lines]
    position.queue = lane + 1
    position.bag = search.evaluator.randomizer.next_bags[ALL_PIECES, position.queue]
    if below(learner, _MEAN_GAME) == 0:
        _restart(learner, games, search, game)
    elif position.lines >= min(LAST_STAGE, _FIRST_STAGES[games.plans[game, 2] + 1] + _RUN_UP // 2):
        _pick_stage(learner, games, game)


@routine
def _backpropagate(learner: Learner, games: NesGames, network: NetworkBuffers, memory: int) -> None:
    """Update every layer by the errors on one remembered board. The outputs are a vector's lanes."""
    for index in range(NES_INPUTS):
        network.inputs[index, 0] = learner.remembered[memory, index]
    first_layer(network, network.first, 1, 0, NES_INPUTS, _GROUPS)
    second_layer(network, 0, _GROUPS)
    units = network.units[0]
    even = load(network.output, _ALL_UNITS)
    odd = singles(0.0)
    for unit in range(0, _ALL_UNITS, 2):
        even += load(network.output, unit) * units[unit]
        odd += load(network.output, unit + 1) * units[unit + 1]
    is_output = (lane_numbers() & (_CHANCE_LANE - 1)) < _PIECES
    errors = where(is_output, even + odd - load(games.targets, memory), 0.0)
    learner.squared_error += single_sum(errors * errors) / (2 * _PIECES)
    errors = maximum(minimum(errors, learner.largest_error), -learner.largest_error)

    second_gradients = network.units[1]  # that lane is idle
    for unit in range(SECOND_UNITS):
        second_gradients[unit] = single_sum(load(network.output, _UNITS + unit) * errors)
    low = through_leaky_relu(load(units, _GROUPS), load(second_gradients, 0))
    high = through_leaky_relu(load(units, _GROUPS + 1), load(second_gradients, 1))
    for unit in range(_GROUPS * LANES):
        onward = load(network.second, 2 * unit) * low + load(network.second, 2 * unit + 1) * high
        learner.gradients[unit] = single_sum(onward + load(network.output, unit) * errors)
    for unit in range(_ALL_UNITS + 1):
        gradient = errors * (units[unit] if unit < _ALL_UNITS else 1.0)
        square, change = rmsprop_step(load(learner.squares.output, unit), gradient, learner.rate * DENSE_RATE)
        store(learner.squares.output, unit, square)
        store(network.output, unit, load(network.output, unit) - change)
    update_hidden_layers(learner, network, low, high)


@kernel
def train_nes(learner: Learner, games: NesGames, search: Search, steps: int) -> None:
    network = search.evaluator.networks.nes
    for _ in range(steps):
        game = learner.steps % GAMES
        position = games.positions[game]
        if not position.queue:
            _restart(learner, games, search, game)
        pace = games.paces[games.plans[game, 0], games.reactions[game]]
        set_situation(search, pace, position)
        _remember(learner, games, search, pace, position)
        _play_on(learner, games, search, game)
        learner.steps += 1
        for _ in range(learner.updates):
            _backpropagate(learner, games, network, below(learner, min(learner.steps, MEMORIES)))
        pair_weights(network, _GROUPS)
        pair_outputs(network, _GROUPS)
