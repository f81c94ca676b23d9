"""A position, and how a move changes it."""

from typing import Any

import numpy as np

from tetris_kernels.jit.bits import clear_lowest
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import (
    LANES,
    ONES,
    Lanes,
    Same,
    any_lane,
    bits_needed,
    common_bits,
    count_bits,
    lane_mask,
    lane_numbers,
    leading_zeros,
    load,
    popcount,
    store,
    where,
    word_sum,
    words,
)
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.constants import HAS_FRAMES, LONGEST_BACK_TO_BACK, PERFECT_CLEAR_CHAINS, WIDTH
from tetris_kernels.movegen.encoding import HOLD_FLAG, QUEUE_BITS, SHAPE_BITS, front_of, spin_of, x_of, y_of
from tetris_kernels.movegen.tables import MOST_DROPS

MAX_MOVES = 2 * MOST_DROPS * 16  # two pieces, every way across, and a resting place in every second row
TALLEST_PIECE = 4
NES_HEIGHT = 20  # a game of frames has no other


class Position(Record):
    columns: Any = array(np.uint32, LANES)  # bit y is the cell (x, y); the words past the well are walls
    queue: int
    hold: int
    hold_spent: int
    bag: int
    combo: int
    back_to_back: int  # it stops at LONGEST_BACK_TO_BACK, so that positions that play alike are equal
    start: int  # where the current piece is, as a move; 0 if it has yet to spawn
    incoming: int  # rows of garbage that wait to rise
    risen: int  # rows that rose during the plan. Their holes are unknown, so they only lower the ceiling
    garbage_rows: int  # the lowest rows of the board that are garbage
    garbage_to_come: int  # rows of a cheese race whose holes are unknown, with those that have `risen`
    lines: (
        int  # cleared so far, up to MAX_LINE_CAP at the root. This and the next two are for a game of frames
    )
    frame: int  # at which the piece is at `start`, by gravity's timer
    reaction: int  # the frames from then until the hands may use the next piece; 0 if they get just one move


class MoveList(Record):
    moves: Any = array(np.uint32, MAX_MOVES)
    count: int
    heights: Any = array(np.uint16, LANES)  # of the columns, while drops are listed


@inline
def batches(listed: MoveList) -> int:
    return (listed.count + LANES - 1) // LANES


@inline
def batch_of(listed: MoveList, batch: int) -> Lanes:
    """16 of the moves. The first move stands in for any past the last, so no lane is idle."""
    return where(lane_numbers() < listed.count - batch * LANES, load(listed.moves, batch), listed.moves[0])


@inline
def stack_height(position: Position) -> int:
    filled = 0
    for x in range(WIDTH):
        filled |= position.columns[x]
    return bits_needed(filled)


@inline
def ceiling(position: Position, height: int) -> int:
    return max(0, height - position.risen)


@inline
def count_holes(position: Position) -> int:
    columns = load(position.columns, 0)
    return word_sum(32 - leading_zeros(columns) - popcount(columns))


@inline
def is_empty(position: Position) -> bool:
    return not (position.risen or lane_mask(load(position.columns, 0)) & ((1 << WIDTH) - 1))


@inline
def reset_position(position: Position) -> None:
    """Empty the board, the queue and the hold, and zero the counts. The bag is left to the caller."""
    store(position.columns, 0, where(lane_numbers() < WIDTH, 0, ONES))
    position.queue = position.hold = position.hold_spent = position.start = 0
    position.combo = position.back_to_back = 0
    position.incoming = position.risen = position.garbage_rows = position.garbage_to_come = 0
    position.lines = position.frame = position.reaction = 0


@inline
def push_row(position: Position, hole: int) -> None:
    """Raise the stack on a row of garbage."""
    store(position.columns, 0, (load(position.columns, 0) << 1) | where(lane_numbers() == hole, 0, 1))
    position.garbage_rows += 1


@inline
def piece_column(moves: Lanes, x: Lanes) -> Lanes:
    """The cells that each move puts in column x. Left of the piece the shift is negative, which gives 0."""
    return (((moves & SHAPE_BITS) >> ((x << 2) - (x_of(moves) << 2))) & 15) << (y_of(moves))


@inline
def piece_rows(moves: Same) -> Same:
    """A bit for each row that the piece has a cell in, counted from its lowest."""
    return (moves | (moves >> 4) | (moves >> 8)) & 15


@inline
def piece_height(moves: Same) -> Same:
    rows = piece_rows(moves)
    return 1 - (rows > 1) - (rows > 3) - (rows > 7)  # a comparison that holds is -1


@inline
def overlaps(position: Position, move: int) -> bool:
    return any_lane(piece_column(words(move), lane_numbers()) & load(position.columns, 0))


@inline
def without_lowest_row(column: Same, rows: Same) -> Same:
    below = (rows - 1) & ~rows  # the borrow sets just the bits under the lowest row; all, if there is none
    return (column & below) | ((column >> 1) & ~below)


@inline
def queue_after(position: Position, move: int) -> int:
    takes_two = move & HOLD_FLAG and not position.hold
    return position.queue >> (2 * QUEUE_BITS if takes_two else QUEUE_BITS)


@routine
def play(before: Position, move: int, after: Position) -> int:
    """Lock a move and clear its lines. `after` may be `before`. Returns a bit for each row cleared."""
    columns = load(before.columns, 0) | piece_column(words(move), lane_numbers())
    if HAS_FRAMES:
        columns = where(lane_numbers() < WIDTH, columns & ((1 << NES_HEIGHT) - 1), columns)
    cleared = common_bits(columns) & (15 << y_of(move))
    rows = cleared
    while rows:
        columns = where(lane_numbers() < WIDTH, without_lowest_row(columns, words(rows)), columns)
        rows = clear_lowest(rows) >> 1
    if HAS_FRAMES:
        # A clear of the top row discards the bottom one too.
        columns = where(lane_numbers() < WIDTH, columns >> (cleared >> (NES_HEIGHT - 1)), columns)
        after.lines = before.lines + count_bits(cleared)
        after.frame = after.reaction = 0
    store(after.columns, 0, columns)

    hold = front_of(before.queue) if move & HOLD_FLAG else before.hold
    after.queue = queue_after(before, move)
    after.hold = hold
    after.hold_spent = 0
    after.bag = before.bag
    after.start = 0
    after.incoming = before.incoming
    after.risen = before.risen
    after.garbage_rows = before.garbage_rows - count_bits(cleared & ((1 << before.garbage_rows) - 1))
    after.garbage_to_come = before.garbage_to_come
    after.combo = before.combo + 1 if cleared else 0
    chains = count_bits(cleared) == 4 or spin_of(move) != 0 or (PERFECT_CLEAR_CHAINS and is_empty(after))
    chain = min(before.back_to_back + 1, LONGEST_BACK_TO_BACK) if chains else 0
    after.back_to_back = chain if cleared else before.back_to_back
    return cleared


@inline
def copy_position(source: Position, target: Position) -> None:
    store(target.columns, 0, load(source.columns, 0))
    target.queue = source.queue
    target.hold = source.hold
    target.hold_spent = source.hold_spent
    target.bag = source.bag
    target.combo = source.combo
    target.back_to_back = source.back_to_back
    target.start = source.start
    target.incoming = source.incoming
    target.risen = source.risen
    target.garbage_rows = source.garbage_rows
    target.garbage_to_come = source.garbage_to_come
    if HAS_FRAMES:
        target.lines = source.lines
        target.frame = source.frame
        target.reaction = source.reaction
