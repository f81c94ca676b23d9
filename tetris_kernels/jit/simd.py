"""Vectors of 16 numbers for kernels, with Python's operators and a few instructions.

A lane usually stands for one placement, so one line of a kernel works on 16 placements at once. These
are LLVM's own vectors, with the same results on every CPU. `Lanes` have 32 bits each, and fill one AVX-512
register, two of AVX2 or four of NEON. `Narrow` lanes have 16 bits, and need half as many.
A scalar operand is copied to every lane. A comparison gives all ones where it holds, and 0 elsewhere.
"""

from collections.abc import Callable
from typing import Annotated, Any, TypeAlias, cast

import numpy as np
from llvmlite import ir

from tetris_core.game.prng import MIX_1, MIX_2
from tetris_kernels.jit.decorators import instruction
from tetris_kernels.jit.structs import Memory, VectorType
from tetris_kernels.jit.structs import Same as Same
from tetris_kernels.jit.target import AVX2, SSE, instruction_set
from tetris_kernels.jit.vector_code import (
    FALSE,
    I32,
    I64,
    WORD_VECTOR,
    broadcast,
    call_intrinsic,
    constant,
    every,
    is_word,
    lane_bits,
)
from tetris_kernels.jit.vector_code import LANES as LANES

ONES = 0xFFFFFFFF

Lanes: TypeAlias = Annotated[Any, VectorType(np.uint32)]
Narrow: TypeAlias = Annotated[Any, VectorType(np.uint16)]
Reals: TypeAlias = Annotated[Any, VectorType(np.float64)]
Singles: TypeAlias = Annotated[Any, VectorType(np.float32)]
Shorts: TypeAlias = Annotated[Any, VectorType(np.int16)]

_SHORT_PAIRS = ir.VectorType(ir.IntType(16), 2 * LANES)
_WORD_PAIRS = ir.VectorType(I32, 2 * LANES)


def _vector_pointer(builder: Any, memory: Any, index: Any) -> Any:
    return builder.gep(
        builder.bitcast(memory, ir.VectorType(memory.type.pointee, LANES).as_pointer()), [index]
    )


@instruction
def load(builder: Any, memory: Memory, index: int) -> Same:
    """Group number `index` of 16 numbers in an array of any shape."""
    memory.check_span(builder, builder.mul(index, I64(LANES)))
    return builder.load(_vector_pointer(builder, memory.data, index), align=4)


@instruction
def store(builder: Any, memory: Memory, index: int, value: Same) -> None:
    memory.check_span(builder, builder.mul(index, I64(LANES)))
    builder.store(value, _vector_pointer(builder, memory.data, index), align=4)


@instruction
def words(builder: Any, value: Lanes) -> Lanes:
    return value


@instruction
def widen(builder: Any, value: Same) -> Lanes:
    return builder.zext(value, WORD_VECTOR)


@instruction
def fitted(builder: Any, value: Lanes, memory: Memory) -> Same:
    """The value in lanes as wide as the array's numbers."""
    return builder.trunc(value, ir.VectorType(memory.data.type.pointee, LANES))


@instruction
def zeros_like(builder: Any, memory: Memory) -> Same:
    """Return zeros of the same kind as the array's numbers."""
    return ir.Constant(ir.VectorType(memory.data.type.pointee, LANES), None)


@instruction
def reals(builder: Any, value: Reals) -> Reals:
    return value


@instruction
def singles(builder: Any, value: Singles) -> Singles:
    return value


@instruction
def to_reals(builder: Any, value: Lanes) -> Reals:
    return builder.sitofp(value, ir.VectorType(ir.DoubleType(), LANES))


@instruction
def to_singles(builder: Any, value: Same) -> Singles:
    return builder.sitofp(value, ir.VectorType(ir.FloatType(), LANES)) if is_word(value) else value


@instruction
def to_doubles(builder: Any, value: Singles) -> Reals:
    return builder.fpext(value, ir.VectorType(ir.DoubleType(), LANES))


@instruction
def upper_half(builder: Any, value: Same) -> Same:
    """The last eight lanes, in both halves."""
    return builder.shuffle_vector(value, value, constant(*range(LANES // 2, LANES)))


@instruction
def to_shorts(builder: Any, value: Singles) -> Shorts:
    """Convert numbers that are whole and fit 16 bits."""
    return builder.fptosi(value, ir.VectorType(ir.IntType(16), LANES))


@instruction
def lane_numbers(builder: Any) -> Lanes:
    return constant(*range(LANES))


@instruction
def where(builder: Any, condition: Lanes, chosen: Same, otherwise: Same) -> Same:
    return builder.select(builder.icmp_signed("!=", condition, every(condition, 0)), chosen, otherwise)


@instruction
def maximum(builder: Any, a: Same, b: Same) -> Same:
    return builder.select((builder.icmp_signed if is_word(a) else builder.fcmp_ordered)(">", a, b), a, b)


@instruction
def minimum(builder: Any, a: Same, b: Same) -> Same:
    return builder.select((builder.icmp_signed if is_word(a) else builder.fcmp_ordered)("<", a, b), a, b)


@instruction
def absolute(builder: Any, value: Same) -> Same:
    return call_intrinsic(builder, "abs.{}", value.type, value, FALSE)


@instruction
def add_product(builder: Any, total: Reals, counts: Narrow, weight: int) -> Reals:
    """total + counts * weight, for a weight of 32 bits and a total that stays between 2**52 and 2**53.

    There a float's last bit is worth 1, so whole numbers can be added to its bits with no conversion.
    """
    longs = ir.VectorType(I64, LANES)
    weights = broadcast(builder, weight)
    low_halves = builder.sext(builder.trunc(weights, WORD_VECTOR), longs)
    product = builder.mul(builder.zext(counts, longs), low_halves)
    return builder.bitcast(builder.add(builder.bitcast(total, longs), product), total.type)


@instruction
def square_root(builder: Any, value: Same) -> Same:
    return call_intrinsic(builder, "sqrt.{}", value.type, value)


def _count_in_bytes(builder: Any, value: Any) -> Any:
    in_bytes = builder.bitcast(value, ir.VectorType(ir.IntType(8), LANES * lane_bits(value) // 8))
    return builder.bitcast(call_intrinsic(builder, "ctpop.{}", in_bytes.type, in_bytes), value.type)


@instruction
def popcount(builder: Any, value: Same) -> Same:
    if instruction_set() != AVX2:
        return call_intrinsic(builder, "ctpop.{}", value.type, value)
    # A product with a 1 in each byte adds all the bytes up in the highest.
    sums = builder.mul(_count_in_bytes(builder, value), every(value, (1 << lane_bits(value)) // 255))
    return builder.lshr(sums, every(value, lane_bits(value) - 8))


def _count_leading_zeros(builder: Any, value: Any) -> Any:
    if instruction_set() not in (AVX2, SSE):
        return call_intrinsic(builder, "ctlz.{}", value.type, value, FALSE)
    # A float's exponent is the place of the highest bit. With the next bit cleared, it cannot round up.
    sparse = builder.and_(value, builder.xor(builder.lshr(value, constant(1)), constant(-1)))
    as_float = builder.bitcast(builder.sitofp(sparse, ir.VectorType(ir.FloatType(), LANES)), value.type)
    zeros = builder.sub(constant(127 + 31), builder.lshr(as_float, constant(23)))
    at_most_all = call_intrinsic(builder, "smin.{}", value.type, zeros, constant(32))
    return call_intrinsic(
        builder, "smax.{}", value.type, at_most_all, constant(0)
    )  # bit 31 was read as a sign


@instruction
def leading_zeros(builder: Any, value: Lanes) -> Lanes:
    return _count_leading_zeros(builder, value)


@instruction
def lane_mask(builder: Any, value: Lanes) -> int:
    """A bit for each lane that is not 0."""
    bits = builder.bitcast(builder.icmp_signed("!=", value, every(value, 0)), ir.IntType(LANES))
    return cast(int, builder.zext(bits, I64))


@instruction
def any_lane(builder: Any, value: Same) -> bool:
    """Whether some lane is not 0. That is quicker to find than which."""
    kind = ir.VectorType(I64, LANES * lane_bits(value) // 64)
    merged = call_intrinsic(builder, "vector.reduce.or.{}", I64, builder.bitcast(value, kind))
    return cast(bool, builder.icmp_unsigned("!=", merged, I64(0)))


def _fold(builder: Any, value: Any, combine: Callable[[Any, Any], Any]) -> Any:
    """Combine all lanes in a fixed order, so that a sum of floats is the same on every CPU."""
    for half in (8, 4, 2, 1):
        value = combine(value, builder.shuffle_vector(value, value, constant(*range(half, 2 * half))))
    return builder.extract_element(value, I32(0))


@instruction
def highest(builder: Any, value: Reals) -> float:
    return cast(
        float, _fold(builder, value, lambda a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
    )


@instruction
def lowest_word(builder: Any, value: Lanes) -> int:
    return cast(int, builder.zext(call_intrinsic(builder, "vector.reduce.umin.{}", I32, value), I64))


@instruction
def common_bits(builder: Any, value: Lanes) -> int:
    """Return the bits that every lane has."""
    return cast(int, builder.zext(call_intrinsic(builder, "vector.reduce.and.{}", I32, value), I64))


@instruction
def word_sum(builder: Any, value: Lanes) -> int:
    return cast(int, builder.zext(_fold(builder, value, builder.add), I64))


@instruction
def single_sum(builder: Any, value: Singles) -> float:
    return cast(float, builder.fpext(_fold(builder, value, builder.fadd), ir.DoubleType()))


@instruction
def real_sum(builder: Any, value: Reals) -> float:
    return cast(float, _fold(builder, value, builder.fadd))


@instruction
def store_bytes(builder: Any, memory: Memory, offset: int, value: Lanes) -> None:
    """Store the low byte of each lane."""
    memory.check_span(builder, offset)
    narrow = ir.VectorType(ir.IntType(8), LANES)
    target = builder.bitcast(builder.gep(memory.data, [offset]), narrow.as_pointer())
    builder.store(builder.trunc(value, narrow), target, align=1)


@instruction
def call_feature(builder: Any, address: int, cells: Memory, height: int) -> float:
    kind = ir.FunctionType(ir.DoubleType(), [cells.data.type, cast(Any, height).type])
    return cast(float, builder.call(builder.inttoptr(address, kind.as_pointer()), [cells.data, height]))


@instruction
def count_bits(builder: Any, value: int) -> int:
    return cast(int, builder.ctpop(value))


@instruction
def lowest_bit(builder: Any, value: int) -> int:
    return cast(int, builder.cttz(value, FALSE))


@instruction
def bits_needed(builder: Any, value: int) -> int:
    """As `int.bit_length`."""
    return cast(int, builder.sub(I64(64), builder.ctlz(value, FALSE)))


@instruction
def mix(builder: Any, value: int) -> int:
    """SplitMix64's output function, on the 64 bits of a signed word."""
    for shift, factor in ((30, MIX_1), (27, MIX_2), (31, 1)):
        word = cast(Any, value).type
        value = builder.mul(builder.xor(value, builder.lshr(value, word(shift))), word(factor))
    return value


@instruction
def divide_down(builder: Any, value: Shorts, bits: Shorts) -> Shorts:
    """Divide by 2 ** bits, and round down. Unlike `>>`, it keeps the sign."""
    return builder.ashr(value, bits)


@instruction
def weigh_pair(builder: Any, weights: Lanes, units: Memory, pair: int) -> Lanes:
    """Each lane holds two weights. Multiply them by this pair of the units, and add the two products.

    x86 does all that in one instruction, which LLVM recognises.
    """
    units.check_span(builder, builder.and_(builder.add(pair, pair), I64(-LANES)))
    both = builder.load(builder.gep(builder.bitcast(units.data, I32.as_pointer()), [pair]), align=2)
    copies = broadcast(builder, both)
    factors = (builder.sext(builder.bitcast(each, _SHORT_PAIRS), _WORD_PAIRS) for each in (weights, copies))
    products = builder.mul(*factors)
    halves = (builder.shuffle_vector(products, products, constant(*range(at, 2 * LANES, 2))) for at in (0, 1))
    return builder.add(*halves)
