"""Instructions for a network whose weights and units are signed whole numbers of 16 bits."""

from typing import Any

from tetris_kernels.availability import needing_numba
from tetris_kernels.jit.simd import LANES, Lanes, Memory, Shorts, _constant, instruction

with needing_numba():
    from llvmlite import ir

_SHORT_PAIRS = ir.VectorType(ir.IntType(16), 2 * LANES)
_WORD_PAIRS = ir.VectorType(ir.IntType(32), 2 * LANES)


@instruction
def divide_down(builder: Any, value: Shorts, bits: Shorts) -> Shorts:
    """Divide by 2 ** bits, and round down. Unlike `>>`, it keeps the sign."""
    return builder.ashr(value, bits)


@instruction
def weigh_pair(builder: Any, weights: Lanes, units: Memory, pair: int) -> Lanes:
    """Each lane holds two weights. Multiply them by this pair of the units, and add the two products.

    x86 does all that in one instruction, which LLVM recognises.
    """
    word = ir.IntType(32)
    units.check_span(builder, builder.and_(builder.add(pair, pair), ir.IntType(64)(-LANES)))
    both = builder.load(builder.gep(builder.bitcast(units.data, word.as_pointer()), [pair]), align=2)
    copies = builder.shuffle_vector(builder.insert_element(weights, both, word(0)), weights, _constant(0))
    factors = (builder.sext(builder.bitcast(each, _SHORT_PAIRS), _WORD_PAIRS) for each in (weights, copies))
    products = builder.mul(*factors)
    halves = (
        builder.shuffle_vector(products, products, _constant(*range(at, 2 * LANES, 2))) for at in (0, 1)
    )
    return builder.add(*halves)
