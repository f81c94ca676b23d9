"""The features of digging, and the network that predicts the pieces that the garbage will still take.

It predicts only how far they differ from par, which keeps its output small however long the race is.
"""

from tetris_core.strategy.network_kinds import DIG, DIG_PAR, MANY_TO_COME
from tetris_kernels.evaluate.batch import Batch
from tetris_kernels.evaluate.bonuses import Bonuses
from tetris_kernels.evaluate.dig_inputs import DIG_INPUTS, list_dig_inputs
from tetris_kernels.evaluate.network import NetworkBuffers, Networks, forward
from tetris_kernels.evaluate.network_inputs import pieces_after
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import (
    Lanes,
    Reals,
    count_bits,
    lane_mask,
    load,
    maximum,
    minimum,
    popcount,
    to_reals,
    where,
    words,
)
from tetris_kernels.movegen.position import Position

PIECES_UNIT = 10.0  # so that the output stays near 1
_OUTPUTS = DIG.outputs
_ROUNDED = DIG.rounded_layers > 0


@inline
def find_garbage(position: Position) -> None:
    """Where a game does not say which rows are garbage, take those from the floor up that lack one cell."""
    if not position.garbage_rows:
        columns = load(position.columns, 0)
        while count_bits(lane_mask(~columns & (1 << position.garbage_rows))) == 1:
            position.garbage_rows += 1


@inline
def _garbage_rows(batch: Batch, position: Position) -> Lanes:
    dug = popcount(load(batch.cleared, 0) & ((1 << position.garbage_rows) - 1))
    return position.garbage_rows - dug


@inline
def pieces_used(position: Position, bonuses: Bonuses) -> Lanes:
    finished = bonuses.ends_when_dug and not (position.garbage_rows or position.garbage_to_come)
    return words(0 if finished else 1)


@inline
def garbage_left(batch: Batch, position: Position) -> Lanes:
    return _garbage_rows(batch, position) + position.garbage_to_come


@inline
def lift_of(bonuses: Bonuses, garbage: Lanes, to_come: int) -> Lanes:
    """The rows that would rise after a piece that clears nothing."""
    return minimum(maximum(bonuses.refill_rows - garbage, 0), to_come)


@routine
def forward_dig(network: NetworkBuffers, boards: int) -> None:
    forward(network, boards, DIG_INPUTS, _OUTPUTS, _ROUNDED)


@inline
def extra_pieces(batch: Batch, position: Position, bonuses: Bonuses, networks: Networks) -> Reals:
    hold, bag = pieces_after(batch, position)
    garbage = _garbage_rows(batch, position)
    # A game that digging does not end is played as a race whose end is out of sight.
    to_come = position.garbage_to_come if bonuses.ends_when_dug else MANY_TO_COME
    list_dig_inputs(networks.dig, batch, hold, bag, garbage, to_come, lift_of(bonuses, garbage, to_come))
    forward_dig(networks.dig, batch.live)
    left = garbage + to_come
    one_more_piece = 1.0 - to_reals(left) * DIG_PAR  # an unfinished race takes at least that
    return where(left, maximum(load(networks.dig.results, 0) * PIECES_UNIT, one_more_piece), 0.0)
