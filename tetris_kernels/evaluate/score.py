"""Scoring moves, 16 at a time: lock them, clear their lines, and weigh the features."""

from collections import namedtuple
from typing import Any

from tetris_core.game.pieces import WIDTH
from tetris_kernels.evaluate import attack_features as attack
from tetris_kernels.evaluate import board_features as board
from tetris_kernels.evaluate.network import forward
from tetris_kernels.evaluate.plugin_call import call_plugin
from tetris_kernels.feature_table import SLOTS
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import (
    LANES,
    ONES,
    Lanes,
    Reals,
    count_bits,
    highest,
    lane_mask,
    lane_numbers,
    load,
    lowest_word,
    maximum,
    minimum,
    popcount,
    reals,
    square_root,
    store,
    to_reals,
    where,
    words,
)
from tetris_kernels.movegen.moves import (
    at_spawn,
    batch_of,
    overlaps,
    piece_height,
    play,
    without_lowest_row,
)
from tetris_kernels.movegen.tables import NTH_PIECE, SHAPE_BITS, X_SHIFT, Y_SHIFT
from tetris_kernels.search.buffers import DEATH_PENALTY, Batch, Ply, Position, Search

SLOT: Any = namedtuple("SLOT", SLOTS)(**SLOTS)

# A float this large has no fraction, so a sum that starts from it rounds each term to a whole number.
_ROUNDER = 1.5 * 2**52
_NO_MOVE = 0x7FFFFFFF


@inline
def lock_batch(batch: Batch, position: Position, moves: Lanes) -> None:
    # Slide each shape to its place, at four bits a column: one word for columns 0 to 7, one for the rest.
    shape = moves & SHAPE_BITS
    offset = (moves >> (X_SHIFT - 2)) & 60
    y = (moves >> Y_SHIFT) & 31
    left = shape << offset
    right = (shape << 8) >> (40 - offset)
    full = words(ONES)
    for x in range(WIDTH):
        column = ((((left if x < 8 else right) >> ((4 * x) & 31)) & 15) << y) | position.columns[x]
        store(batch.columns, x + 1, column)
        full &= column
    store(batch.moves, 0, moves)
    store(batch.cleared, 0, full)
    while lane_mask(full):
        for x in range(WIDTH):
            store(batch.columns, x + 1, without_lowest_row(load(batch.columns, x + 1), full))
        full = (full & (full - 1)) >> 1
    board.measure_columns(batch)


@routine
def _rarer_feature(search: Search, position: Position, slot: int) -> None:
    """Fill the slot's values. These stand apart so that the common features' code stays small."""
    batch = search.batch
    if slot > SLOT.risk:
        call_plugin(search, slot)
        return
    if slot == SLOT.risk:
        forward(search.network, batch)
        store(batch.values, slot, load(search.network.risks, 0))
        return
    if slot == SLOT.attack:
        count = attack.attack(batch, position) if search.modern else words(0)
    elif slot == SLOT.burned_lines:
        count = attack.burned_lines(batch)
    elif slot == SLOT.wasted_t:
        count = attack.wasted_t(batch)
    elif slot == SLOT.back_to_back:
        count = attack.back_to_back(batch, position) if search.modern else words(0)
    elif slot == SLOT.t_in_hold:
        count = attack.t_in_hold(batch, position)
    elif slot == SLOT.danger:
        count = attack.danger(batch)
    elif slot == SLOT.t_slots:
        count = board.t_slots(search)
    else:
        count = load(batch.setups, slot - SLOT.t_notches)
    store(batch.values, slot, to_reals(count))


@inline
def _feature(search: Search, position: Position, slot: int) -> Reals:
    batch = search.batch
    moves = load(batch.moves, 0)
    cleared = load(batch.cleared, 0)
    if slot == SLOT.landing_height:
        return to_reals(((moves >> (Y_SHIFT - 1)) & 62) + piece_height(moves) - 1) * 0.5
    if slot == SLOT.height_penalty:
        peak = to_reals(board.highest_column(batch))
        return peak * square_root(peak)
    if slot == SLOT.lines:
        count = popcount(cleared)
    elif slot == SLOT.eroded_cells:  # the multiplication copies the cleared rows to each column of the shape
        count = popcount(cleared) * popcount(
            (((cleared >> ((moves >> Y_SHIFT) & 31)) & 15) * 0x1111) & moves & SHAPE_BITS
        )
    elif slot == SLOT.row_transitions:
        count = board.row_transitions(batch)
    elif slot == SLOT.column_transitions:
        count = board.column_transitions(batch)
    elif slot == SLOT.holes:
        count = board.holes(batch)
    elif slot == SLOT.wells:
        count = board.wells(batch)
    elif slot == SLOT.hole_depth:
        count = board.hole_depth(batch)
    elif slot == SLOT.rows_with_holes:
        count = popcount(board.hole_rows(batch))
    elif slot == SLOT.diversity:
        count = popcount(board.small_steps(batch))
    elif slot == SLOT.height_range:
        count = board.highest_column(batch) - board.lowest_column(batch)
    elif slot == SLOT.inner_row_transitions:
        count = board.inner_row_transitions(batch)
    elif slot == SLOT.inner_column_transitions:
        count = board.inner_column_transitions(batch)
    elif slot == SLOT.aggregate_height:
        count = board.aggregate_height(batch)
    elif slot == SLOT.bumpiness:
        count = board.bumpiness(batch)
    else:
        _rarer_feature(search, position, slot)
        return load(batch.values, slot)
    return to_reals(count)


@routine
def _block_out_chance(search: Search, position: Position, move: int) -> float:
    """The chance that the piece after this move has no room to spawn."""
    after = search.probed
    play(position, move, after)
    bag = 1 << ((after.queue & 7) - 1) if after.queue else after.bag
    blocked = 0
    for nth in range(count_bits(bag)):
        blocked += overlaps(after, at_spawn(NTH_PIECE[bag, nth], search.height))
    return blocked / count_bits(bag)


@routine
def score_batch(search: Search, ply: Ply, index: int, left: int) -> None:
    """Score 16 moves as if the plan ended with them. It has `left` placements to go, these included."""
    batch = search.batch
    moves = batch_of(ply, index)
    lock_batch(batch, ply.position, moves)
    batch.live = min(LANES, ply.count - index * LANES)
    if search.finds_setups:
        attack.find_setups(batch)
    total = reals(_ROUNDER)
    store(ply.rewards, index, reals(0.0))
    for order in range(search.features):
        slot = search.slots[order]
        value = _feature(search, ply.position, slot)
        store(batch.values, slot, value)
        total += value * search.weights[slot]
        if order + 1 == search.move_features:
            store(ply.rewards, index, total - _ROUNDER)
    store(ply.board_scores, index, total - _ROUNDER - load(ply.rewards, index))
    store(ply.scores, index, where(lane_numbers() < batch.live, total, 0.0) - _ROUNDER)
    if search.srs and lane_mask(
        (board.highest_column(batch) > search.height) | (((moves >> Y_SHIFT) & 31) >= search.height)
    ):
        for lane in range(batch.live):
            move = batch.moves[lane]
            locks_out = ((move >> Y_SHIFT) & 31) >= search.height
            short_by = left + 1.0 if locks_out else left * _block_out_chance(search, ply.position, move)
            ply.scores[index * LANES + lane] -= short_by * DEATH_PENALTY


@inline
def batches(ply: Ply) -> int:
    return (ply.count + LANES - 1) // LANES


@inline
def score_moves(search: Search, ply: Ply, left: int) -> float:
    """Score all the ply's moves, and return the highest score."""
    best = reals(-_ROUNDER)
    for index in range(batches(ply)):
        score_batch(search, ply, index, left)
        best = maximum(best, load(ply.scores, index))
    search.nodes += ply.count
    return highest(best)


@inline
def move_with_score(ply: Ply, score: float) -> int:
    """Of the moves with this score, the one that wins the tie."""
    best = words(_NO_MOVE)
    for index in range(batches(ply)):
        best = minimum(best, where(load(ply.scores, index) == score, batch_of(ply, index), _NO_MOVE))
    return lowest_word(best)
