"""Features for play under modern rules, for the 16 moves of a batch at once.

A slot is found by its shape alone, with a bit at the row of the T's centre.
"""

from tetris_core.game.pieces import WIDTH
from tetris_kernels.evaluate.batch import Batch, column
from tetris_kernels.evaluate.board_features import highest_column, lowest_column
from tetris_kernels.evaluate.bonuses import Bonuses, attack_sent
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import (
    ONES,
    Lanes,
    count_bits,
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
from tetris_kernels.movegen.encoding import FULL, HOLD_FLAG, T_PIECE, front_of, piece_of, spin_of
from tetris_kernels.movegen.position import Position

# The rows of `batch.setups`.
NOTCHES, DOUBLE_SLOTS, DOUBLE_ROWS, TRIPLE_BASES, TRIPLE_SLOTS, TRIPLE_ROWS, TETRIS_ROWS = range(7)


@inline
def spins(batch: Batch) -> Lanes:
    return spin_of(load(batch.moves, 0))


@inline
def difficult(batch: Batch) -> Lanes:
    cleared = load(batch.cleared, 0)
    return (popcount(cleared) == 4) | ((cleared != 0) & (spins(batch) != 0))


@inline
def attack(batch: Batch, position: Position, bonuses: Bonuses) -> Lanes:
    clearing = lane_mask(load(batch.cleared, 0))
    emptying = 0 if position.risen else lane_mask(highest_column(batch) == 0)
    chaining = lane_mask(difficult(batch)) if position.back_to_back else 0
    store(batch.markers, 0, words(0))
    while clearing:
        lane = lowest_bit(clearing)
        clearing &= clearing - 1
        chained = ((chaining >> lane) & 1) != 0
        perfect = ((emptying >> lane) & 1) != 0
        batch.markers[0, lane] = attack_sent(
            bonuses,
            count_bits(batch.cleared[lane]),
            spin_of(batch.moves[lane]),
            position.combo,
            chained,
            perfect,
        )
    return load(batch.markers, 0)


@inline
def burned_lines(batch: Batch) -> Lanes:
    return popcount(load(batch.cleared, 0)) & ~difficult(batch)


@inline
def wasted_t(batch: Batch) -> Lanes:
    well_spent = (spins(batch) == FULL) & (popcount(load(batch.cleared, 0)) >= 2)
    return (piece_of(load(batch.moves, 0)) == T_PIECE) & ~well_spent & 1


@inline
def back_to_back(batch: Batch, position: Position, bonuses: Bonuses) -> Lanes:
    if not bonuses.counted:
        return words(0)
    return where(load(batch.cleared, 0), difficult(batch) & 1, position.back_to_back)


@inline
def t_in_hold(batch: Batch, position: Position) -> Lanes:
    return (where(load(batch.moves, 0) & HOLD_FLAG, front_of(position.queue), position.hold) == T_PIECE) & 1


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
        more |= twos & carry
        twos ^= carry
        ones ^= ~column(batch, x)
    one_gap = ones & ~twos & ~more
    two_gaps = twos & ~ones & ~more
    three_gaps = ones & twos & ~more
    store(batch.gaps, 0, one_gap)
    store(batch.gaps, 1, two_gaps)
    store(batch.gaps, 2, three_gaps)
    for kind in range(TETRIS_ROWS):
        store(batch.setups, kind, words(0))

    for x in range(1, WIDTH - 1):  # a T that points down, with its stem in column x
        left = column(batch, x - 1)
        right = column(batch, x + 1)
        cup = (_sky(batch, x) << 1) & ~left & ~right & (left << 1) & (right << 1)
        slots = cup & (((left >> 1) & _sky(batch, x + 1)) | ((right >> 1) & _sky(batch, x - 1)))
        if not lane_mask(cup):
            continue
        _count_slots(batch, NOTCHES, cup & _sky(batch, x - 1) & _sky(batch, x + 1) & (one_gap << 1))
        _count_slots(batch, DOUBLE_SLOTS, slots)
        _count_slots(batch, DOUBLE_ROWS, ((slots >> 1) & one_gap) | (slots & three_gaps))

    for side in range(-1, 2, 2):  # an upright T in column x, with its stem to one side
        for x in range(1 - side, WIDTH - 1 - side):
            shaft = column(batch, x)
            stem = column(batch, x + side)
            back = column(batch, x - side)
            bases = ~((shaft << 1) | shaft | (shaft >> 1) | (shaft >> 2) | stem) & (stem << 1) & (stem >> 1)
            bases &= back & (back >> 1)
            if not lane_mask(bases):
                continue
            bases &= (_sky(batch, x + side) & _sky(batch, x + 2 * side)) >> 2
            slots = bases & (shaft >> 3) & (back >> 2)
            _count_slots(batch, TRIPLE_BASES, bases & _sky(batch, x))
            _count_slots(batch, TRIPLE_SLOTS, slots)
            _count_slots(batch, TRIPLE_ROWS, (((slots >> 1) | (slots << 1)) & one_gap) | (slots & two_gaps))

    ready = one_gap >> lowest_column(batch)
    store(batch.setups, TETRIS_ROWS, minimum(popcount(ready & ~(ready + 1)), 4))


@inline
def t_notches(batch: Batch) -> Lanes:
    return load(batch.setups, NOTCHES)


@inline
def double_slots(batch: Batch) -> Lanes:
    return load(batch.setups, DOUBLE_SLOTS)


@inline
def double_rows(batch: Batch) -> Lanes:
    return load(batch.setups, DOUBLE_ROWS)


@inline
def triple_bases(batch: Batch) -> Lanes:
    return load(batch.setups, TRIPLE_BASES)


@inline
def triple_slots(batch: Batch) -> Lanes:
    return load(batch.setups, TRIPLE_SLOTS)


@inline
def triple_rows(batch: Batch) -> Lanes:
    return load(batch.setups, TRIPLE_ROWS)


@inline
def tetris_rows(batch: Batch) -> Lanes:
    return load(batch.setups, TETRIS_ROWS)


@inline
def danger(batch: Batch) -> Lanes:
    excess = maximum(highest_column(batch) - batch.height // 2, 0)
    return excess * excess
