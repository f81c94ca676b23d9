"""Counts the set-ups for T-spins and tetrises, on the 16 boards of a batch at once.

A slot is found by its shape alone, with a bit at the row of the T's centre. The top of a neighbouring column
fixes that row, so a column has one slot of a kind at most, and no bits need counting.
A row that a slot would clear has no other gaps, so the slots of all columns share one word to count those.
"""

from tetris_kernels.evaluate.batch import Batch, Boards, NarrowBoards, column
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import ONES, Same, fitted, load, minimum, popcount, store, zeros_like
from tetris_kernels.movegen.constants import WIDTH

# The rows of `setups`, and of `gaps`.
NOTCHES, DOUBLE_SLOTS, DOUBLE_ROWS, TRIPLE_BASES, TRIPLE_SLOTS, TRIPLE_ROWS, TETRIS_ROWS = range(7)
ONE_GAP, TWO_GAPS, THREE_GAPS = range(3)


@inline
def _sky(boards: Boards, x: int) -> Same:
    """The cells above the column's top."""
    return ~(column(boards, x) | load(boards.holes, x))


@inline
def count_gaps(boards: Boards) -> Same:
    """Fill `boards.gaps`, and return each row's count of gaps as four binary digits, with a word for each.

    This is a bit-sliced counter: XOR adds a column to every row's count at once, and AND finds the carries.
    """
    ones = twos = fours = eights = many = zeros_like(boards.columns)
    for x in range(WIDTH):
        empty = ~column(boards, x)
        carry = ones & empty
        many |= twos & carry
        eights |= fours & twos & carry
        fours ^= twos & carry
        twos ^= carry
        ones ^= empty
    store(boards.gaps, ONE_GAP, ones & ~twos & ~many)
    store(boards.gaps, TWO_GAPS, twos & ~ones & ~many)
    store(boards.gaps, THREE_GAPS, ones & twos & ~many)
    return ones, twos, fours, eights


@inline
def _find_doubles(boards: Boards) -> None:
    """Count the shapes for a T that points down, with its stem in column x."""
    notches = zeros_like(boards.columns)
    slots = zeros_like(boards.columns)
    slot_count = zeros_like(boards.columns)
    for x in range(1, WIDTH - 1):
        left = column(boards, x - 1)
        right = column(boards, x + 1)
        left_sky = _sky(boards, x - 1)
        right_sky = _sky(boards, x + 1)
        cup = ((left & _sky(boards, x) & right) << 1) & ~(left | right)
        slot = cup & (((left >> 1) & right_sky) | ((right >> 1) & left_sky))
        notches |= cup & left_sky & right_sky
        slots |= slot
        slot_count -= slot != 0  # a comparison that holds is -1
    one_gap = load(boards.gaps, ONE_GAP)
    ready_rows = ((slots >> 1) & one_gap) | (slots & load(boards.gaps, THREE_GAPS))
    store(boards.setups, NOTCHES, popcount(notches & (one_gap << 1)))
    store(boards.setups, DOUBLE_SLOTS, slot_count)
    store(boards.setups, DOUBLE_ROWS, popcount(ready_rows))


@inline
def _triple_on_side(boards: Boards, x: int, side: int) -> Same:
    """Where the columns beside x suit an upright T with its stem to this side; and where its back is high."""
    stem = column(boards, x + side)
    back = column(boards, x - side)
    way_in = (_sky(boards, x + side) & _sky(boards, x + 2 * side)) >> 2
    base = ~stem & (stem << 1) & (stem >> 1) & back & (back >> 1) & way_in
    return base, base & (back >> 2)


@inline
def _find_triples(boards: Boards) -> None:
    """Count the shapes for an upright T in column x."""
    nowhere = zeros_like(boards.columns)
    slots = nowhere
    base_count = nowhere
    slot_count = nowhere
    for x in range(WIDTH):
        left_base, left_slot = _triple_on_side(boards, x, -1) if x >= 2 else (nowhere, nowhere)
        right_base, right_slot = _triple_on_side(boards, x, 1) if x < WIDTH - 2 else (nowhere, nowhere)
        shaft = column(boards, x)
        room = ~((shaft << 1) | shaft | (shaft >> 1) | (shaft >> 2))
        slot = (left_slot | right_slot) & room & (shaft >> 3)
        slots |= slot
        base_count -= ((left_base | right_base) & room & _sky(boards, x)) != 0
        slot_count -= slot != 0
    outer_rows = ((slots >> 1) | (slots << 1)) & load(boards.gaps, ONE_GAP)
    store(boards.setups, TRIPLE_BASES, base_count)
    store(boards.setups, TRIPLE_SLOTS, slot_count)
    store(boards.setups, TRIPLE_ROWS, popcount(outer_rows | (slots & load(boards.gaps, TWO_GAPS))))


@inline
def _find_tetris_rows(boards: Boards) -> None:
    """Count the rows that are ready for an I. Adding 1 to a word clears the run of ones at its foot."""
    buried = fitted(ONES, boards.columns)  # the rows under the top of the lowest column
    for x in range(WIDTH):
        buried &= ~_sky(boards, x)
    run = buried | load(boards.gaps, ONE_GAP)
    store(boards.setups, TETRIS_ROWS, minimum(popcount(run & ~(run + 1) & ~buried), 4))


@inline
def _find_all(boards: Boards) -> None:
    count_gaps(boards)
    _find_doubles(boards)
    _find_triples(boards)
    _find_tetris_rows(boards)


@routine
def find_setups(batch: Batch) -> None:
    _find_all(batch)


@routine
def find_narrow_setups(boards: NarrowBoards) -> None:
    _find_all(boards)
