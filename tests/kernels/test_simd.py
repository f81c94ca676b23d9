"""Each instruction and operator against NumPy. One kernel does them all, since each would cost a compile."""

import ctypes
from typing import Annotated, Any

import numpy as np

from tetris_core.game.prng import GOLDEN_GAMMA, MASK_64, random_below
from tetris_kernels.jit import bits, simd
from tetris_kernels.jit.decorators import Declared, inline, kernel
from tetris_kernels.jit.structs import array_type

Words = Annotated[Any, array_type(np.uint32, 2)]
Halves = Annotated[Any, array_type(np.uint16, 2)]
Doubles = Annotated[Any, array_type(np.float64, 2)]
Floats = Annotated[Any, array_type(np.float32, 2)]
Shorts = Annotated[Any, array_type(np.int16, 2)]
Bytes = Annotated[Any, array_type(np.int8)]
Numbers = Annotated[Any, array_type(np.int64)]

EDGES = np.array([0, 1, 31, 32, 33, 2**31 - 1, 2**31, 2**32 - 1], np.uint32)


def word_instructions(given: Words, out: Words, numbers: Numbers, narrow: Bytes, step: int) -> None:
    a = simd.load(given, 0)
    b = simd.load(given, 1)
    results = (
        *(a + b, a - b, a * b, a & b, a | b, a ^ b, ~a, a << b, a >> b, a + step, step - a),
        *(a < b, a <= b, a > b, a >= b, a == b, a != b),
        *(simd.words(step), simd.lane_numbers(), simd.where(b, a, 7), simd.maximum(a, b), simd.minimum(a, b)),
        *(simd.absolute(a), simd.popcount(a), simd.leading_zeros(a)),
    )
    for index in range(len(results)):
        simd.store(out, index, results[index])
    numbers[0] = simd.lane_mask(b)
    numbers[1] = simd.lowest_word(a)
    numbers[2] = simd.word_sum(a)
    numbers[3] = simd.count_bits(numbers[6])
    numbers[4] = simd.lowest_bit(numbers[6])
    numbers[5] = simd.mix(numbers[6])
    numbers[6] = simd.bits_needed(numbers[1])
    simd.store_bytes(narrow, 3, a)


def float_instructions(
    given: Doubles, words: Words, out: Doubles, singles: Floats, address: int, cells: Bytes
) -> tuple[float, float, float]:
    a = simd.load(given, 0)
    b = simd.load(given, 1)
    results = (
        *(a + b, a - b, a * b, a / b, simd.maximum(a, b), simd.minimum(a, b), simd.square_root(a * a)),
        *(simd.reals(0.1), simd.to_reals(simd.load(words, 0)), simd.where(a < b, a, 2.0)),
    )
    for index in range(len(results)):
        simd.store(out, index, results[index])
    c = simd.load(singles, 0)
    simd.store(singles, 1, simd.square_root(c * c) + simd.singles(0.1))
    whole = simd.to_shorts(simd.singles(-300.0))
    simd.store(singles, 2, simd.to_singles(whole + whole))
    return simd.highest(a), simd.single_sum(c), simd.call_feature(address, cells, 5)


@inline
def on_columns(columns: simd.Same, places: simd.Same) -> simd.Same:
    return (
        *(simd.popcount(columns), bits.tally_sum(bits.tally(columns) + bits.tally(~places))),
        *(bits.fill_down(columns), bits.bit_length(columns), bits.low_bit(places)),
        bits.trailing_ones(columns),
        *(columns << places, simd.where(places > 3, simd.absolute(places), columns)),
    )


def column_instructions(
    given: Words, out: Words, halves: Halves, totals: Doubles, weight: int
) -> tuple[int, bool, bool]:
    columns = simd.load(given, 0)
    places = simd.load(given, 1)
    wide = on_columns(columns, places)
    narrow = on_columns(simd.fitted(columns, halves), simd.fitted(places, halves))
    for index in range(len(wide)):
        simd.store(out, index, wide[index])
        simd.store(out, len(wide) + index, simd.widen(narrow[index]))
    simd.store(totals, 0, simd.add_product(simd.load(totals, 0), simd.fitted(columns, halves), weight))
    return simd.common_bits(columns), simd.any_lane(columns == 1), simd.any_lane(narrow[3] == 1)


def test_the_instructions_on_columns_of_both_widths():
    compiled = kernel(column_instructions)
    rng = np.random.default_rng(3)
    for heights in (*rng.integers(bits.NARROW_ROWS + 1, size=(20, 16)), np.arange(16), np.full(16, 9)):
        columns = (rng.integers(2**16, size=16) | 2**15) >> (16 - heights)
        columns = np.where(rng.random(16) < 0.3, (1 << heights) - 1, columns)
        places = rng.integers(-16, 20, size=16)
        weight = int(rng.integers(-2 * 10**9, 2 * 10**9))
        out = np.zeros((16, 16), np.uint32)
        totals = np.full((1, 16), 1.5 * 2**52)
        given = np.array([columns, places]).astype(np.uint32)
        answers = compiled(given, out, np.zeros((1, 16), np.uint16), totals, weight)

        assert answers == (np.bitwise_and.reduce(columns), 1 in heights, 1 in heights)
        assert (totals[0] - 1.5 * 2**52).tolist() == (columns * weight).tolist()
        for results, width in zip(np.split(out, 2), (32, 16), strict=True):
            lanes = zip(columns.tolist(), places.tolist(), results.T.tolist(), strict=True)
            for column, place, found in lanes:
                assert found == [
                    *(column.bit_count(), column.bit_count() + (~place % 2**width).bit_count()),
                    *(2 ** column.bit_length() - 1, column.bit_length(), 2**place if 0 <= place < 8 else 0),
                    f"0{column:b}"[::-1].index("0"),
                    *((column << place) % 2**width if place >= 0 else 0, place if place > 3 else column),
                ]


def test_the_instructions_on_words():
    compiled = kernel(word_instructions)
    rng = np.random.default_rng(1)
    for step in range(-17, 18):
        given = rng.integers(2**32, size=(2, 16), dtype=np.uint32)
        given = np.where(rng.random((2, 16)) < 0.5, rng.choice(EDGES, (2, 16)), given)
        state = int(rng.integers(2**63)) << 1
        word = (state + GOLDEN_GAMMA) & MASK_64
        out = np.zeros((25, 16), np.uint32)
        numbers = np.full(7, word, np.uint64).view(np.int64)
        narrow = np.zeros(20, np.int8)
        compiled(given, out, numbers, narrow, step)

        a, b = given.astype(np.int64)
        signed_a, signed_b = given.view(np.int32).astype(np.int64)
        comparisons = (np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal)
        expected = [
            *(a + b, a - b, a * b, a & b, a | b, a ^ b, ~a),
            *(np.where(b < 32, a << (b % 32), 0), np.where(b < 32, a >> (b % 32), 0), a + step, step - a),
            *(-1 * compare(signed_a, signed_b) for compare in comparisons),
            *(np.full(16, step), np.arange(16), np.where(b, a, 7)),
            *(np.maximum(signed_a, signed_b), np.minimum(signed_a, signed_b), np.abs(signed_a)),
            np.unpackbits(given[0].view(np.uint8)).reshape(16, 32).sum(axis=1, dtype=np.int64),
            32 - np.frexp(a)[1],
        ]
        np.testing.assert_array_equal(out, np.array(expected).astype(np.uint32))
        assert numbers[:3].tolist() == [((b != 0) << np.arange(16)).sum(), a.min(), a.sum() % 2**32]
        assert numbers[3:5].tolist() == [word.bit_count(), (word & -word).bit_length() - 1]
        assert (int(numbers[5]) & MASK_64) >> 32 == random_below(state, 2**32)[1]
        assert numbers[6] == int(a.min()).bit_length()
        assert narrow.tolist() == [0, 0, 0, *a.astype(np.int8), 0]


def test_the_instructions_on_floats():
    compiled = kernel(float_instructions)
    rng = np.random.default_rng(2)
    cells = np.arange(10, dtype=np.int8)
    callback = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.POINTER(ctypes.c_int8), ctypes.c_int64)(
        lambda cells, height: cells[height] + 0.5
    )
    address = ctypes.cast(callback, ctypes.c_void_p).value
    for _ in range(20):
        a, b = given = rng.normal(size=(2, 16))
        words = rng.integers(2**32, size=(1, 16), dtype=np.uint32)
        singles = rng.normal(size=(3, 16)).astype(np.float32)
        out = np.zeros((10, 16))
        highest, total, called = compiled(given, words, out, singles, address, cells)

        expected = [
            *(a + b, a - b, a * b, a / b, np.maximum(a, b), np.minimum(a, b), np.sqrt(a * a)),
            *(np.full(16, 0.1), words[0].view(np.int32), np.where(a < b, a, 2.0)),
        ]
        np.testing.assert_array_equal(out, expected)
        np.testing.assert_array_equal(singles[1], np.sqrt(singles[0] * singles[0]) + np.float32(0.1))
        assert (singles[2] == -600).all()
        halves = singles[0]
        while len(halves) > 1:  # the order of the additions is a promise
            halves = np.add(*np.split(halves, 2))
        assert highest == a.max()
        assert total == halves[0]
        assert called == 5.5


def short_instructions(shorts: Shorts, pairs: Words, pair: int, sums: Words) -> None:
    simd.store(sums, 0, simd.weigh_pair(simd.load(pairs, 0), shorts, pair))
    simd.store(shorts, 1, simd.divide_down(simd.load(shorts, 0), 3))
    simd.store(shorts, 2, simd.zeros_like(shorts))


def test_the_instructions_for_signed_shorts():
    compiled = kernel(short_instructions)
    rng = np.random.default_rng(1)
    for pair in range(8):
        shorts = rng.integers(-32767, 32768, (3, 16), np.int16)
        weights = rng.integers(-32767, 32768, (16, 2), np.int16)
        sums = np.zeros((1, 16), np.uint32)
        compiled(shorts, weights.view(np.uint32).reshape(1, 16), pair, sums)
        assert np.array_equal(
            sums.view(np.int32)[0], weights.astype(int) @ shorts[0, 2 * pair : 2 * pair + 2]
        )
        assert np.array_equal(shorts[1], shorts[0] // 8)
        assert not shorts[2].any()


def lane_instructions(singles: Floats, out: Doubles) -> float:
    doubles = simd.to_doubles(simd.load(singles, 0))
    simd.store(out, 0, doubles)
    simd.store(out, 1, simd.upper_half(doubles))
    return simd.real_sum(doubles)


def test_widening_and_summing_floats():
    singles = np.random.default_rng(4).integers(-999, 999, size=(1, 16)).astype(np.float32) / 8
    out = np.zeros((2, 16))
    assert kernel(lane_instructions)(singles, out) == singles.sum()
    assert out.tolist() == [singles[0].tolist(), 2 * singles[0, 8:].tolist()]


def test_no_instruction_is_left_out():
    tested = (
        word_instructions,
        float_instructions,
        column_instructions,
        short_instructions,
        lane_instructions,
        on_columns.__wrapped__,
    )
    declared = {
        name: value for name, value in (vars(simd) | vars(bits)).items() if isinstance(value, Declared)
    }
    defined = {name for name, value in declared.items() if "builder" in value.__annotations__}
    assert "load" in defined
    assert defined <= {name for function in tested for name in function.__code__.co_names}


def test_signed_sums_wrap_even_where_the_compiler_can_see_that_they_overflow():
    @kernel
    def wraps(number: int) -> bool:
        return number + 1 < number

    assert wraps(2**63 - 1)
    assert not wraps(5)
