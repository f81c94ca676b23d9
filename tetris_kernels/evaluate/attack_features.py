"""Features for play under modern rules, for the 16 moves of a batch at once.

A slot is found by its shape alone, with a bit at the row of the T's centre.
"""

from tetris_core.game.pieces import WIDTH
from tetris_kernels.evaluate.board_features import column, highest_column, lowest_column
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import (
    ONES,
    Lanes,
    lane_mask,
    leading_zeros,
    load,
    lowest_bit,
    maximum,
    minimum,
    popcount,
    store,
    where,
    words,
)
from tetris_kernels.movegen.tables import (
    CLEAR_ATTACK,
    COMBO_ATTACK,
    FULL,
    HOLD_FLAG,
    PERFECT_ATTACK,
    PIECE_SHIFT,
    SPIN_SHIFT,
    T_PIECE,
)
from tetris_kernels.search.buffers import Batch, Position

# The rows of `batch.setups`.
NOTCHES, DOUBLE_SLOTS, DOUBLE_ROWS, TRIPLE_BASES, TRIPLE_SLOTS, TRIPLE_ROWS, TETRIS_ROWS = range(7)


@inline
def spins(batch: Batch) -> Lanes:
    return (load(batch.moves, 0) >> SPIN_SHIFT) & 3


@inline
def difficult(batch: Batch) -> Lanes:
    cleared = load(batch.cleared, 0)
    return (popcount(cleared) == 4) | ((cleared != 0) & (spins(batch) != 0))


@inline
def attack(batch: Batch, position: Position) -> Lanes:
    clearing = lane_mask(load(batch.cleared, 0))
    empty = lane_mask(highest_column(batch) == 0)
    chained = lane_mask(difficult(batch)) if position.back_to_back else 0
    store(batch.markers, 0, words(0))
    store(batch.markers, 1, popcount(load(batch.cleared, 0)))
    while clearing:
        lane = lowest_bit(clearing)
        clearing &= clearing - 1
        sent = CLEAR_ATTACK[(batch.moves[lane] >> SPIN_SHIFT) & 3, batch.markers[1, lane]] + (
            (chained >> lane) & 1
        )
        sent += COMBO_ATTACK[min(position.combo, len(COMBO_ATTACK) - 1)]
        batch.markers[0, lane] = PERFECT_ATTACK if (empty >> lane) & 1 else sent
    return load(batch.markers, 0)


@inline
def burned_lines(batch: Batch) -> Lanes:
    return popcount(load(batch.cleared, 0)) & ~difficult(batch)


@inline
def wasted_t(batch: Batch) -> Lanes:
    well_spent = (spins(batch) == FULL) & (popcount(load(batch.cleared, 0)) >= 2)
    return (((load(batch.moves, 0) >> PIECE_SHIFT) & 7) == T_PIECE) & ~well_spent & 1


@inline
def back_to_back(batch: Batch, position: Position) -> Lanes:
    return where(load(batch.cleared, 0), difficult(batch) & 1, position.back_to_back)


@inline
def t_in_hold(batch: Batch, position: Position) -> Lanes:
    return (where(load(batch.moves, 0) & HOLD_FLAG, position.queue & 7, position.hold) == T_PIECE) & 1


@inline
def _sky(batch: Batch, x: int) -> Lanes:
    """The cells above the column's top. A wall has none."""
    return ~(ONES >> leading_zeros(column(batch, x)))


@inline
def _count_slots(batch: Batch, kind: int, slots: Lanes) -> None:
    store(batch.setups, kind, load(batch.setups, kind) + popcount(slots))


@routine
def find_setups(batch: Batch) -> None:
    # Count each row's gaps in binary, with a word for each digit.
    ones = words(0)
    twos = words(0)
    more = words(0)
    for x in range(WIDTH):
        carry = ones & ~column(batch, x)
        ones, twos, more = ones ^ ~column(batch, x), twos ^ carry, more | (twos & carry)
    one_gap = ones & ~twos & ~more
    two_gaps = twos & ~ones & ~more
    three_gaps = ones & twos & ~more
    for kind in range(TETRIS_ROWS):
        store(batch.setups, kind, words(0))

    for x in range(1, WIDTH - 1):  # a T that points down, with its stem in column x
        left = column(batch, x - 1)
        right = column(batch, x + 1)
        cup = (_sky(batch, x) << 1) & ~left & ~right & (left << 1) & (right << 1)
        slots = cup & (((left >> 1) & _sky(batch, x + 1)) | ((right >> 1) & _sky(batch, x - 1)))
        _count_slots(batch, NOTCHES, cup & _sky(batch, x - 1) & _sky(batch, x + 1) & (one_gap << 1))
        _count_slots(batch, DOUBLE_SLOTS, slots)
        _count_slots(batch, DOUBLE_ROWS, ((slots >> 1) & one_gap) | (slots & three_gaps))

    for side in range(-1, 2, 2):  # an upright T in column x, with its stem to one side
        for x in range(1 - side, WIDTH - 1 - side):
            shaft = column(batch, x)
            stem = column(batch, x + side)
            back = column(batch, x - side)
            bases = ~((shaft << 1) | shaft | (shaft >> 1) | (shaft >> 2) | stem) & (stem << 1) & (stem >> 1)
            bases &= ((_sky(batch, x + side) & _sky(batch, x + 2 * side)) >> 2) & back & (back >> 1)
            slots = bases & (shaft >> 3) & (back >> 2)
            _count_slots(batch, TRIPLE_BASES, bases & _sky(batch, x))
            _count_slots(batch, TRIPLE_SLOTS, slots)
            _count_slots(batch, TRIPLE_ROWS, (((slots >> 1) | (slots << 1)) & one_gap) | (slots & two_gaps))

    ready = one_gap >> lowest_column(batch)
    store(batch.setups, TETRIS_ROWS, minimum(popcount(ready & ~(ready + 1)), 4))


@inline
def danger(batch: Batch) -> Lanes:
    excess = maximum(highest_column(batch) - batch.height // 2, 0)
    return excess * excess
