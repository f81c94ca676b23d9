"""Scoring moves, 16 at a time: lock them, clear their lines, and weigh the features."""

from typing import Any

import numpy as np

from tetris_core.rules.options import MAX_HEIGHT
from tetris_kernels.evaluate.attack_network import predict_attack
from tetris_kernels.evaluate.batch import (
    Batch,
    Boards,
    fits_narrow,
    lock_batch,
    lock_boards,
    spread_stack,
    widen_boards,
    widen_setups,
)
from tetris_kernels.evaluate.board_features import highest_column
from tetris_kernels.evaluate.bonuses import Bonuses, RandomizerTables
from tetris_kernels.evaluate.budget import Budget, is_stopped
from tetris_kernels.evaluate.dispatch import common_feature, rare_feature
from tetris_kernels.evaluate.garbage import advance
from tetris_kernels.evaluate.network import Networks
from tetris_kernels.evaluate.risk_network import begin_lazy
from tetris_kernels.evaluate.setups import find_narrow_setups, find_setups
from tetris_kernels.evaluate.t_slots import Probe
from tetris_kernels.feature_table import BY_SLOT, MAX_FEATURES, PLUGIN_SLOTS
from tetris_kernels.jit.bits import clear_lowest
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import (
    LANES,
    Lanes,
    Reals,
    add_product,
    any_lane,
    call_feature,
    highest,
    lane_numbers,
    load,
    lowest_bit,
    lowest_word,
    maximum,
    minimum,
    reals,
    store,
    store_bytes,
    to_reals,
    where,
    widen,
    words,
)
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.constants import WIDTH
from tetris_kernels.movegen.encoding import front_of, y_of
from tetris_kernels.movegen.moves import free_spawn, locks_out
from tetris_kernels.movegen.position import (
    MAX_MOVES,
    MoveList,
    Position,
    batch_of,
    batches,
    ceiling,
    stack_height,
)
from tetris_kernels.movegen.tables import LOWEST_SPAWN_ROW

# Weights are scaled to whole numbers below 2e9, so that sums of floats are exact and ties are real ties.
DEATH_PENALTY = 2e14  # for each placement that a plan falls short by
# A float this large has no fraction, so a sum that starts from it rounds each term to a whole number.
_ROUNDER = 1.5 * 2**52
_LARGEST_SHARE = DEATH_PENALTY / 8  # of a plug-in
_NO_MOVE = 0x7FFFFFFF
_COMMON_SLOTS = sum(1 << slot for slot, feature in enumerate(BY_SLOT) if feature.common)
_MOVE_SLOTS = sum(1 << slot for slot, feature in enumerate(BY_SLOT) if feature.of_move)
UNITS = np.array([feature.unit for feature in BY_SLOT])
_FIRST_PLUGIN = PLUGIN_SLOTS.start


class PluginSlots(Record):
    """Users' own features."""

    addresses: Any = array(np.int64, MAX_FEATURES)  # by slot
    columns: Any = array(np.uint32, LANES)  # the board that one is being shown
    cells: Any = array(np.int8, MAX_HEIGHT * WIDTH + LANES)
    running: int  # the slot of the one that is being called, or 0
    calls: int
    failed: int  # the slot of the last one that gave no usable value


@routine
def call_plugin(plugins: PluginSlots, batch: Batch, budget: Budget, slot: int, largest: float) -> None:
    """Fill the slot's values by calling a user's feature, a C function of the cells, for each board.

    A value that is not below `largest` stops the search, and leaves its board in place.
    """
    assert plugins.addresses[slot], "this slot holds no plug-in"
    for lane in range(batch.live):
        value = 0.0
        if not is_stopped(budget):
            for x in range(WIDTH):
                plugins.columns[x] = batch.columns[x + 1, lane]
            for line in range(batch.height):  # each line writes over the spare bytes of the one before
                y = batch.height - 1 - line
                store_bytes(plugins.cells, line * WIDTH, (load(plugins.columns, 0) >> y) & 1)
            plugins.running = slot
            plugins.calls += 1
            value = call_feature(plugins.addresses[slot], plugins.cells, batch.height)
            plugins.running = 0
            if not abs(value) < largest:
                plugins.failed = slot
                budget.plugin_failed = True
                value = 0.0
        batch.values[slot, lane] = value


class Ply(Record):
    """A position and its moves, with their scores."""

    position: Position
    legal: MoveList
    rewards: Any = array(np.float64, MAX_MOVES)  # the weighted move features
    board_scores: Any = array(np.float64, MAX_MOVES)  # the weighted features of the board that is left
    scores: Any = array(np.float64, MAX_MOVES)  # both, less any penalty for dying
    choice: int  # the best move, once it has been looked for


class Pool(Record):
    """Moves from several positions, which wait to share a batch."""

    ply: Ply  # the moves and their scores. Its position stays empty
    stacks: Any = array(np.uint16, WIDTH + 1, LANES)  # the one that each move locks on
    owners: Any = array(np.int64, LANES)  # the caller's number for each move's position


class Evaluator(Record):
    """A strategy's weights, what its features must know of the rules, and room to work in."""

    batch: Batch
    pool: Pool
    budget: Budget
    weights: Any = array(np.float64, MAX_FEATURES)  # by slot
    count_weights: Any = array(np.int64, MAX_FEATURES)  # the same, for one `unit` of a common feature
    slots: Any = array(np.int64, MAX_FEATURES)  # those in use, in rising order: so move features come first
    features: int  # how many are in use
    move_features: int
    common_slots: int  # a bit for each common feature in use
    rare_slots: int  # and for each of the others, which read the wide boards
    seeks_least_risk: bool  # and nothing else
    reads_position: bool  # whether a common feature asks about more than the stack and the move
    finds_setups: bool
    predicts_attack: bool
    digs: bool  # whether a feature asks which rows are garbage
    can_lock_out: bool  # else a move that sticks out of the well is not legal at all
    bonuses: Bonuses
    randomizer: RandomizerTables
    probe: Probe
    plugins: PluginSlots
    networks: Networks


@inline
def _is_common(slot: int) -> bool:
    return ((_COMMON_SLOTS >> slot) & 1) != 0


@routine
def _fill_rare_features(evaluator: Evaluator, position: Position) -> None:
    """Measure the features that are not common. They stand apart so that the scoring loop stays small."""
    batch = evaluator.batch
    if evaluator.predicts_attack:
        predict_attack(evaluator.networks, batch, position, evaluator.bonuses)
    offered = (batch, position, evaluator.bonuses, evaluator.probe, evaluator.networks)
    for order in range(evaluator.features):
        slot = evaluator.slots[order]
        if slot >= _FIRST_PLUGIN:
            largest = _LARGEST_SHARE / abs(evaluator.weights[slot])
            call_plugin(evaluator.plugins, batch, evaluator.budget, slot, largest)
        elif not _is_common(slot):
            store(batch.values, slot, rare_feature(slot, offered))


@routine
def shortfall(evaluator: Evaluator, position: Position, move: int, left: int) -> float:
    """The placements that a plan must expect to lose by this move. It has `left` to go, with this one."""
    height = evaluator.batch.height
    if not evaluator.can_lock_out:
        return 0.0
    if locks_out(move, ceiling(position, height)):
        return left + 1.0
    after = evaluator.probe.after
    advance(evaluator.bonuses, position, move, after)
    if after.queue:
        return left * (free_spawn(after, front_of(after.queue), height) == 0)
    randomizer = evaluator.randomizer
    blocked = 0  # the weight of the pieces that can come next, and would have no room to spawn
    for nth in range(randomizer.piece_counts[after.bag]):
        if not free_spawn(after, randomizer.pieces[after.bag, nth], height):
            blocked += randomizer.weights[after.bag, nth]
    return left * (blocked / randomizer.ticket_counts[after.bag])


@inline
def _measure(boards: Boards, evaluator: Evaluator, position: Position) -> bool:
    """Count the common features. Return whether some board or piece is so high that its move may die."""
    offered = (boards, position, evaluator.bonuses)
    slots = evaluator.common_slots
    while slots:
        slot = lowest_bit(slots)
        slots = clear_lowest(slots)
        store(evaluator.batch.counts, slot, common_feature(slot, offered))
    if not evaluator.can_lock_out:
        return False
    safe = boards.height + LOWEST_SPAWN_ROW - position.risen - position.incoming
    if position.garbage_to_come:
        safe -= max(0, evaluator.bonuses.refill_rows - position.garbage_rows - position.risen)
    return any_lane(highest_column(boards) > safe) or any_lane(y_of(load(boards.moves, 0)) >= safe)


@routine
def _measure_wide(evaluator: Evaluator, position: Position, moves: Lanes) -> bool:
    batch = evaluator.batch
    lock_batch(batch, position, moves)
    if evaluator.finds_setups:
        find_setups(batch)
    return _measure(batch, evaluator, position)


@inline
def _measure_narrow(evaluator: Evaluator, position: Position, moves: Lanes) -> bool:
    boards = evaluator.batch.narrow
    lock_boards(boards, moves)
    if evaluator.finds_setups:
        find_narrow_setups(boards)
    if evaluator.rare_slots:
        widen_boards(evaluator.batch)
        if evaluator.finds_setups:
            widen_setups(evaluator.batch)
    return _measure(boards, evaluator, position)


@inline
def _add_features(evaluator: Evaluator, total: Reals, wanted: int) -> Reals:
    """Add the weighted features of the wanted slots to a total that started from _ROUNDER."""
    common = evaluator.common_slots & wanted
    while common:
        slot = lowest_bit(common)
        common = clear_lowest(common)
        total = add_product(total, load(evaluator.batch.counts, slot), evaluator.count_weights[slot])
    rare = evaluator.rare_slots & wanted
    while rare:
        slot = lowest_bit(rare)
        rare = clear_lowest(rare)
        total += load(evaluator.batch.values, slot) * evaluator.weights[slot]
    return total


@routine
def score_batches(evaluator: Evaluator, ply: Ply, first: int, stop: int, left: int) -> float:
    """Score some batches of the ply's moves on `batch.narrow.stacks`, and return the highest score."""
    batch = evaluator.batch
    batch.narrow.height = batch.height
    batch.left = left
    peak = stack_height(ply.position)
    best = reals(-_ROUNDER)
    for index in range(first, stop):
        moves = batch_of(ply.legal, index)
        batch.live = min(LANES, ply.legal.count - index * LANES)
        if fits_narrow(peak, moves):
            may_die = _measure_narrow(evaluator, ply.position, moves)
        else:
            may_die = _measure_wide(evaluator, ply.position, moves)
        if may_die:  # the least risk may then not be the best move
            evaluator.networks.risk.lazy = False
        if evaluator.rare_slots:
            _fill_rare_features(evaluator, ply.position)

        rewards = _add_features(evaluator, reals(_ROUNDER), _MOVE_SLOTS)
        total = _add_features(evaluator, rewards, ~_MOVE_SLOTS)
        store(ply.rewards, index, rewards - _ROUNDER)
        store(ply.board_scores, index, total - rewards)
        store(ply.scores, index, where(lane_numbers() < batch.live, total, 0.0) - _ROUNDER)
        if may_die:
            for at in range(index * LANES, index * LANES + batch.live):
                lost = shortfall(evaluator, ply.position, ply.legal.moves[at], left)
                ply.scores[at] -= lost * DEATH_PENALTY
        best = maximum(best, load(ply.scores, index))
    return highest(best)


@routine
def score_batch(evaluator: Evaluator, ply: Ply, index: int, left: int) -> None:
    """Score 16 of the moves as `score_moves` does, and leave all their features in `batch.values`."""
    spread_stack(evaluator.batch.narrow, ply.position)
    score_batches(evaluator, ply, index, index + 1, left)
    for order in range(evaluator.features):
        slot = evaluator.slots[order]
        if _is_common(slot):
            counts = widen(load(evaluator.batch.counts, slot))
            store(evaluator.batch.values, slot, to_reals(counts) * UNITS[slot])


@routine
def score_moves(evaluator: Evaluator, ply: Ply, left: int) -> float:
    """Score each of the ply's moves as if the plan ended with it, and return the highest score.

    The plan has `left` placements to go, with this one.
    """
    evaluator.budget.nodes += ply.legal.count
    spread_stack(evaluator.batch.narrow, ply.position)
    return score_batches(evaluator, ply, 0, batches(ply.legal), left)


@inline
def score_best(evaluator: Evaluator, ply: Ply) -> float:
    """`score_moves` for a plan's last placement. The moves that are not the best may be scored too high."""
    if not evaluator.seeks_least_risk:
        return score_moves(evaluator, ply, 1)
    begin_lazy(evaluator.networks.risk)
    best = score_moves(evaluator, ply, 1)
    evaluator.networks.risk.lazy = False
    return best


@inline
def move_with_score(ply: Ply, score: float) -> int:
    """Of the moves with this score, the one that wins the tie."""
    best = words(_NO_MOVE)
    for index in range(batches(ply.legal)):
        moves = load(ply.legal.moves, index)  # those that pad a batch score less than any move
        best = minimum(best, where(load(ply.scores, index) == score, moves, _NO_MOVE))
    return lowest_word(best)
