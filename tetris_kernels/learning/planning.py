"""What the games share whose targets come from a beam: dealing, searching, and choosing how to go on."""

import numpy as np

from tetris_core.rules.pieces import STANDARD_WIDTH, Piece
from tetris_core.rules.randomizers import ALL_PIECES, bag_of, bag_pieces
from tetris_kernels.evaluate.batch import Batch, measure_columns
from tetris_kernels.evaluate.garbage import advance
from tetris_kernels.evaluate.network_inputs import bag_before
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import ONES, Lanes, lane_numbers, store, where
from tetris_kernels.learning.learner import Learner, below, uniform
from tetris_kernels.movegen.encoding import QUEUE_BITS
from tetris_kernels.movegen.position import Position, copy_position
from tetris_kernels.search.beam import extend_beam, narrow_beam, open_beam
from tetris_kernels.search.buffers import WORST, Search
from tetris_kernels.search.root import open_root

GAMES = 256  # played in turn, so that samples in a row have nothing in common

_MIRRORED = {Piece.S: Piece.Z, Piece.Z: Piece.S, Piece.J: Piece.L, Piece.L: Piece.J}
_MIRROR_PIECE = np.array([0, *(_MIRRORED.get(piece, piece) for piece in Piece)])
_MIRROR_BAG = np.array([bag_of(*_MIRROR_PIECE[list(bag_pieces(bag))]) for bag in range(ALL_PIECES + 1)])


@inline
def _deal(learner: Learner, search: Search, position: Position) -> int:
    randomizer = search.evaluator.randomizer
    piece = randomizer.tickets[position.bag, below(learner, randomizer.ticket_counts[position.bag])]
    position.bag = randomizer.next_bags[position.bag, piece]
    return piece


@inline
def restart(learner: Learner, search: Search, position: Position) -> None:
    store(position.columns, 0, where(lane_numbers() < STANDARD_WIDTH, 0, ONES))
    position.bag = ALL_PIECES
    position.hold = _deal(learner, search, position)
    position.combo = position.back_to_back = 0
    position.incoming = position.risen = 0
    position.garbage_rows = position.garbage_to_come = 0


@inline
def load_with_mirror(batch: Batch, position: Position) -> tuple[Lanes, Lanes]:
    """Put the board in the first lane and its mirror image in the second. Returns their holds and bags."""
    first = lane_numbers() == 0
    for x in range(STANDARD_WIDTH):
        store(
            batch.columns, x + 1, where(first, position.columns[x], position.columns[STANDARD_WIDTH - 1 - x])
        )
    measure_columns(batch)
    hold = where(first, position.hold, _MIRROR_PIECE[position.hold])
    return hold, where(first, position.bag, _MIRROR_BAG[position.bag])


@routine
def search_plans(learner: Learner, search: Search, position: Position) -> bool:
    """Deal some pieces, and leave the best plans for them in the beam. False if none lives."""
    root = search.plies[0].position
    copy_position(position, root)
    for place in range(search.depth - 1):
        root.queue |= _deal(learner, search, root) << (QUEUE_BITS * place)
    if not open_root(search, 0, 0):
        return False
    open_beam(search)
    for level in range(search.depth - 1):
        extend_beam(search, search, level, 0, 1)
        narrow_beam(search, level)
    return search.beam.count > 0


@routine
def follow_a_plan(learner: Learner, search: Search, position: Position, scale: float) -> None:
    """Mostly the best. But a search must also know the boards that it should turn down."""
    pieces = search.depth - 1
    choice = below(learner, 6)
    if choice:
        rank = below(learner, search.beam.count) if choice == 1 else 0
        copy_position(search.beam.plans[pieces & 1, rank].position, position)
        return
    root = search.plies[0]
    noise = scale * (3.0 if below(learner, 8) else 10.0)
    move = 0
    best = WORST
    for index in range(root.legal.count):
        score = root.scores[index] + noise * uniform(learner)
        if score > best:
            move = root.legal.moves[index]
            best = score
    advance(search.evaluator.bonuses, root.position, move, position)
    position.bag = bag_before(position.queue, position.bag)
    position.queue = 0
