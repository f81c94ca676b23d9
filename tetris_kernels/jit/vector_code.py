"""Small pieces of LLVM code, which the instructions and the operators of vectors are written with."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir

LANES = 16
I32 = ir.IntType(32)
I64 = ir.IntType(64)
FALSE = ir.IntType(1)(0)
WORD_VECTOR = ir.VectorType(I32, LANES)


def constant(*words: int) -> Any:
    """Return a vector of these words, repeated."""
    return ir.Constant(WORD_VECTOR, list(words) * (LANES // len(words)))


def every(vector: Any, number: int) -> Any:
    """Return a constant of the same kind as this vector."""
    return ir.Constant(vector.type, [number] * LANES)


def broadcast(builder: Any, value: Any) -> Any:
    """Return a vector with this number in every lane."""
    empty = ir.Constant(ir.VectorType(value.type, LANES), None)
    return builder.shuffle_vector(builder.insert_element(empty, value, I32(0)), empty, constant(0))


def lane_bits(vector: Any) -> int:
    return int(vector.type.element.width)


def is_word(vector: Any) -> bool:
    return isinstance(vector.type.element, ir.IntType)


def unpack(builder: Any, values: Any) -> list[Any]:
    """Return the members of a tuple."""
    return [builder.extract_value(values, index) for index in range(len(values.type.elements))]


def call_function(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Call a function from outside the module, which is declared at its first call."""
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(builder.module.globals.get(name) or ir.Function(builder.module, kind, name), values)


def call_intrinsic(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Call one of LLVM's own functions; `{}` in its name stands for the vector type."""
    vector = next(value.type for value in values if isinstance(value.type, ir.VectorType))
    full_name = "llvm." + name.format(f"v{vector.count}{vector.element.intrinsic_name}")
    return call_function(builder, full_name, result, *values)


def shift(name: str) -> Callable[..., Any]:
    """Return a shift that gives 0 for a lane's width or more, and for a negative amount."""
    return lambda builder, a, b: builder.select(
        builder.icmp_unsigned("<", b, every(b, lane_bits(b))), getattr(builder, name)(a, b), every(a, 0)
    )
