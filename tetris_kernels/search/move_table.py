"""The moves of one position with all their features, for a player that a user wrote."""

from typing import Annotated, Any, TypeAlias

import numpy as np

from tetris_kernels.evaluate.score import score_batch
from tetris_kernels.jit.decorators import inline, kernel
from tetris_kernels.jit.simd import LANES
from tetris_kernels.jit.structs import array_type
from tetris_kernels.movegen.moves import list_moves
from tetris_kernels.movegen.position import MoveList, batches
from tetris_kernels.search.buffers import Search

Values: TypeAlias = Annotated[Any, array_type(np.float64, 2)]


@inline
def _sort_moves(listed: MoveList) -> None:
    """An insertion sort. As numbers, the moves are then in the order that breaks ties."""
    for end in range(1, listed.count):
        move = listed.moves[end]
        place = end
        while place and listed.moves[place - 1] > move:
            listed.moves[place] = listed.moves[place - 1]
            place -= 1
        listed.moves[place] = move


@kernel
def fill_move_table(search: Search, table: Values) -> int:
    """List the root's moves, and return their count. `table` gets a row for each feature's slot."""
    ply = search.plies[0]
    evaluator = search.evaluator
    list_moves(search.movegen, ply.position, ply.legal)
    _sort_moves(ply.legal)
    for batch in range(batches(ply.legal)):
        score_batch(evaluator, ply, batch, 1)
        for order in range(evaluator.features):
            slot = evaluator.slots[order]
            for lane in range(evaluator.batch.live):
                table[slot, batch * LANES + lane] = evaluator.batch.values[slot, lane]
    return ply.legal.count
