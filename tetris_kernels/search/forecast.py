"""The search of the NES network: expectimax in which each piece is played by hands that must first commit.

The network forecasts a board for every next piece at once, so one level already plays with a preview. Deeper
levels replace forecasts one at a time: a lock that the hands would choose, or nearly, is searched on, until
all that they choose has been. Values are in points of the game that it learned; see strategy/stakes.py.
"""

import numpy as np

from tetris_core.rules.pieces import Piece
from tetris_core.rules.scoring import NES_POINTS
from tetris_core.strategy.stakes import LAST_STAGE, POINTS_FACTORS
from tetris_kernels.evaluate.batch import Batch, column, lock_batch
from tetris_kernels.evaluate.budget import is_spent
from tetris_kernels.evaluate.nes_network import POINTS_UNIT, list_nes_inputs, run_nes_layers
from tetris_kernels.jit.bits import tally, tally_sum
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import (
    LANES,
    Lanes,
    Reals,
    lane_numbers,
    load,
    lowest_word,
    real_sum,
    reals,
    store,
    to_doubles,
    where,
    words,
)
from tetris_kernels.movegen.constants import HAS_FRAMES, WIDTH
from tetris_kernels.movegen.encoding import QUEUE_BITS, front_of, rotation_of, x_of
from tetris_kernels.movegen.moves import free_spawn
from tetris_kernels.movegen.position import Position, batch_of, batches, play
from tetris_kernels.movegen.taps import Pace, list_tapped, trace_move
from tetris_kernels.search.buffers import ForecastNode, Forecasts, Search, begin_plan
from tetris_kernels.search.choices import (
    choose_option,
    mean_worth,
    see_next_piece,
    trace_options,
    weigh_next_pieces,
)

PIECES = len(Piece)
_POINTS = np.array(NES_POINTS.clears[0], float)
_FEW_LOCKS = 10  # with more, those that roof over two more holes than need be are not worth a look
# How wrong a forecast may be: by these points before the level multiplies them, and this share of its chance.
_POINTS_DOUBT = 40.0
_CHANCE_DOUBT = 0.2
_DOUBTING_ROUNDS = 4


@inline
def set_situation(search: Search, pace: Pace, position: Position) -> None:
    forecasts = search.forecasts
    forecasts.stage_offset = pace.situations[position.lines, 0] - position.lines
    forecasts.taps = pace.situations[position.lines, 1]
    forecasts.reaction = pace.situations[position.lines, 2]


@inline
def _to_come(search: Search, stage: int) -> float:
    forecasts = search.forecasts
    return float(search.evaluator.networks.nes.to_come[forecasts.taps, min(forecasts.reaction, 1), stage])


@inline
def _roofs(batch: Batch) -> Lanes:
    """Count the holes that have a filled cell just above."""
    roofs = words(0)
    for x in range(WIDTH):
        roofs += tally(load(batch.holes, x) & (column(batch, x) >> 1))
    return tally_sum(roofs)


@inline
def _drop_hopeless(search: Search, level: int) -> None:
    ply = search.plies[level]
    roofs = search.forecasts.nodes[level].roofs
    fewest = 1 << 20
    for index in range(batches(ply.legal)):
        lock_batch(search.evaluator.batch, ply.position, batch_of(ply.legal, index))
        store(roofs, index, _roofs(search.evaluator.batch))
        fewest = min(fewest, lowest_word(load(roofs, index)))
    kept = 0
    for lock in range(ply.legal.count):
        ply.legal.moves[kept] = ply.legal.moves[lock]
        kept += roofs[lock] <= fewest + 1
    ply.legal.count = kept


@inline
def _back_up(
    search: Search, node: ForecastNode, lock: int, points: Reals, chance: Reals
) -> tuple[Reals, Reals]:
    """A lock's forecast, from that of its board. A top-out loses the stake, so it is refunded the par."""
    stage = node.stage + node.lines[lock]
    par = node.stake - _to_come(search, stage)
    discount = search.evaluator.networks.nes.discount
    scored = _POINTS[node.lines[lock]] * POINTS_FACTORS[stage]
    return (points + chance * par) * discount + (scored - par), chance * discount


@routine
def _forecast_locks(search: Search, pace: Pace, level: int) -> None:
    """Ask the network about the board that each listed lock leaves."""
    if not HAS_FRAMES:
        return
    ply = search.plies[level]
    forecasts = search.forecasts
    node = forecasts.nodes[level]
    batch = search.evaluator.batch
    network = search.evaluator.networks.nes
    is_piece = lane_numbers() < PIECES
    search.evaluator.budget.nodes += ply.legal.count
    for index in range(batches(ply.legal)):
        lock_batch(batch, ply.position, batch_of(ply.legal, index))
        store(node.lines, index, load(batch.lines, 0))
        list_nes_inputs(network, batch, load(batch.lines, 0) + node.stage, forecasts.taps, forecasts.reaction)
        for lock in range(index * LANES, min(ply.legal.count, (index + 1) * LANES)):
            points = chance = reals(0.0)
            stage = node.stage + node.lines[lock]
            is_over = 0 < pace.line_goal <= ply.position.lines + node.lines[lock]
            if stage < LAST_STAGE:
                outputs, chances = run_nes_layers(network, lock - index * LANES)
                points = where(is_piece, to_doubles(outputs) * (POINTS_UNIT * POINTS_FACTORS[stage]), 0.0)
                if is_over:
                    # The network knows of no earlier end, so its board counts, as those of the other locks
                    # do. But this last clear takes the place of a tetris.
                    points -= (_POINTS[-1] - _POINTS[node.lines[lock]]) * POINTS_FACTORS[stage]
                else:
                    chance = where(is_piece, to_doubles(chances), 0.0)
            points, chance = _back_up(search, node, lock, points, chance)
            store(node.points, lock, points)
            store(node.chances, lock, chance)
            store(node.depths, lock, words(1 << 20 if is_over else 1))
            store(node.replies, lock, words(0))


@inline
def _doubt(forecasts: Forecasts, node: ForecastNode, chance: Reals) -> Reals:
    fixed = _POINTS_DOUBT * POINTS_FACTORS[node.stage] * forecasts.points_weight
    return chance * (_CHANCE_DOUBT * node.stake * -forecasts.chance_weight) + fixed


@routine
def _rate_locks(search: Search, level: int, doubted_below: int) -> None:
    """Work out each lock's worth. Where it has been searched less deep than that, assume the best."""
    if not HAS_FRAMES:
        return
    forecasts = search.forecasts
    node = forecasts.nodes[level]
    for lock in range(search.plies[level].legal.count):
        chance = load(node.chances, lock)
        worth = load(node.points, lock) * forecasts.points_weight + chance * (
            node.stake * forecasts.chance_weight
        )
        if doubted_below:
            worth += where(load(node.depths, lock) < doubted_below, _doubt(forecasts, node, chance), 0.0)
        store(node.choices.worths, lock, worth)


@inline
def open_node(search: Search, pace: Pace, level: int, only_move: int, prunes: bool) -> bool:
    """List the locks of a level's piece, and forecast each. False if it has none."""
    ply = search.plies[level]
    position = ply.position
    node = search.forecasts.nodes[level]
    node.stage = position.lines + search.forecasts.stage_offset
    node.stake = _to_come(search, node.stage)
    node.choices.options = 0
    ply.legal.count = 0
    start = position.start or free_spawn(position, front_of(position.queue), search.movegen.height)
    if not start:
        return False
    node.start = start
    if only_move:
        ply.legal.moves[0] = only_move
        ply.legal.count = 1
    else:
        list_tapped(search.movegen.taps, pace, position, ply.legal, start)
    if prunes and ply.legal.count > _FEW_LOCKS:
        _drop_hopeless(search, level)
    _forecast_locks(search, pace, level)
    weigh_next_pieces(node.choices, search.evaluator.randomizer, position.bag)
    _rate_locks(search, level, 0)
    return bool(ply.legal.count)


@inline
def _find_likely_options(search: Search, pace: Pace, level: int) -> None:
    """Offer the options that lie between the locks that are best for some next piece. Others seldom win."""
    ply = search.plies[level]
    node = search.forecasts.nodes[level]
    taps = search.movegen.taps
    see_next_piece(node.choices, ply.legal)
    if not pace.reaction:
        return
    choose_option(node.choices, ply.legal)
    leftmost, rightmost, rotations = WIDTH, 0, 0
    for piece in range(PIECES):
        move = ply.legal.moves[node.choices.picks[piece]]
        leftmost = min(leftmost, x_of(move))
        rightmost = max(rightmost, x_of(move))
        rotations |= 1 << rotation_of(move)
    trace_move(taps, pace, ply.position, node.start, 0, pace.reaction)
    options = 0
    for option in range(taps.options.count):
        place = taps.options.moves[option]
        if leftmost <= x_of(place) <= rightmost and (rotations >> rotation_of(place)) & 1:
            options |= 1 << option
    trace_options(node.choices, taps, pace, ply.position, ply.legal, options)


@routine
def _search_after(search: Search, pace: Pace, level: int, lock: int, lane: int, depth: int) -> None:
    """Replace the forecast of one lock and one next piece by a search, which places `depth` pieces in all."""
    if not HAS_FRAMES:
        return
    ply = search.plies[level]
    node = search.forecasts.nodes[level]
    after = search.plies[level + 1].position
    play(ply.position, ply.legal.moves[lock], after)
    after.queue = lane + 1
    if not ply.position.queue >> QUEUE_BITS:
        after.bag = search.evaluator.randomizer.next_bags[after.bag, lane + 1]
    mean_points, mean_chance = forecast_piece(search, pace, level + 1, depth - 1)
    points, chance = _back_up(search, node, lock, reals(mean_points), reals(mean_chance))
    here = lane_numbers() == lane
    store(node.points, lock, where(here, points, load(node.points, lock)))
    store(node.chances, lock, where(here, chance, load(node.chances, lock)))
    node.depths[lock, lane] = depth
    replies = search.plies[level + 1].legal
    node.replies[lock, lane] = (
        replies.moves[search.forecasts.nodes[level + 1].choices.first_plan] if replies.count else 0
    )


@routine
def deepen_node(search: Search, pace: Pace, level: int, depth: int) -> None:
    """Search on until every lock that the hands choose has this depth. At first, doubt favours the others."""
    if not HAS_FRAMES:
        return
    node = search.forecasts.nodes[level]
    choices = node.choices
    rounds = 0
    is_settled = False
    while not (is_settled or is_spent(search.evaluator.budget)):
        _rate_locks(search, level, depth if rounds < _DOUBTING_ROUNDS else 0)
        choose_option(choices, search.plies[level].legal)
        rounds += 1
        is_settled = True
        for lane in range(PIECES):
            if choices.weights[lane] and node.depths[choices.picks[lane], lane] < depth:
                _search_after(search, pace, level, choices.picks[lane], lane, depth)
                is_settled = False
    _rate_locks(search, level, 0)


@inline
def forecast_piece(search: Search, pace: Pace, level: int, depth: int) -> tuple[float, float]:
    """The points over par and the chance of topping out, as the hands play a level's piece from its spawn."""
    _search_piece(search, pace, level, depth)
    node = search.forecasts.nodes[level]
    return node.mean_points, node.mean_chance


@routine
def _search_piece(search: Search, pace: Pace, level: int, depth: int) -> None:
    if not HAS_FRAMES:
        return
    node = search.forecasts.nodes[level]
    choices = node.choices
    node.mean_points = 0.0
    node.mean_chance = 1.0
    if not open_node(search, pace, level, 0, True):
        return
    if search.forecasts.has_preview:
        _find_likely_options(search, pace, level)
    for deeper in range(2, depth + 1):
        deepen_node(search, pace, level, deeper)
    choose_option(choices, search.plies[level].legal)
    points = chance = 0.0
    for lane in range(PIECES):
        points += choices.weights[lane] * node.points[choices.picks[lane], lane]
        chance += choices.weights[lane] * node.chances[choices.picks[lane], lane]
    node.mean_points = points / real_sum(load(choices.weights, 0))
    node.mean_chance = chance / real_sum(load(choices.weights, 0))


@inline
def _is_obvious(search: Search) -> bool:
    """Whether the root's best lock leads every other by more than both could be wrong."""
    node = search.forecasts.nodes[0]
    locks = search.plies[0].legal
    choose_option(node.choices, locks)
    best = node.choices.first_plan
    doubt = real_sum(_doubt(search.forecasts, node, load(node.chances, best)) * load(node.choices.weights, 0))
    least = mean_worth(node.choices, best) - 2 * doubt
    rivals = 0
    for lock in range(locks.count):
        rivals += mean_worth(node.choices, lock) >= least
    return rivals == 1 and not search.root.only_move


@routine
def forecast_root(search: Search) -> int:
    """Score each lock of the root, for the next piece or else on average. Returns the best."""
    if not HAS_FRAMES:
        return 0
    pace = search.movegen.pace
    ply = search.plies[0]
    node = search.forecasts.nodes[0]
    root = search.root
    set_situation(search, pace, ply.position)
    root.escaping = False
    root.count = 0
    if not open_node(search, pace, 0, root.only_move, False):
        return 0
    lane = front_of(ply.position.queue >> QUEUE_BITS) - 1
    if lane >= 0:
        store(node.choices.weights, 0, where(lane_numbers() == lane, 1.0, reals(0.0)))
    for depth in range(2, search.depth + 1):
        if depth == 2 and lane >= 0:  # so that every lock has its reply
            for lock in range(ply.legal.count):
                if node.depths[lock, lane] < depth:
                    _search_after(search, pace, 0, lock, lane, depth)
            _rate_locks(search, 0, 0)
        elif not _is_obvious(search):
            deepen_node(search, pace, 0, depth)
    root.count = ply.legal.count
    for lock in range(root.count):
        begin_plan(search, lock)
        root.plan_scores[lock] = mean_worth(node.choices, lock) / real_sum(load(node.choices.weights, 0))
        root.plan_moves[lock, 1] = node.replies[lock, lane] if lane >= 0 else 0
    choose_option(node.choices, ply.legal)
    return int(ply.legal.moves[node.choices.first_plan])
