"""Vectors of 16 numbers for kernels, with Python's operators and a few instructions.

A lane usually stands for one placement, so one line of a kernel works on 16 placements at once. These
are LLVM's own vectors, with the same results on every CPU. `Lanes` have 32 bits each, and fill one AVX-512
register, two of AVX2 or four of NEON. `Narrow` lanes have 16 bits, and need half as many.
A scalar operand is copied to every lane. A comparison gives all ones where it holds, and 0 elsewhere.
"""

import inspect
import operator
from collections.abc import Callable
from typing import Annotated, Any, Concatenate, ParamSpec, TypeAlias, TypeVar, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model

from tetris_core.game.prng import MIX_1, MIX_2
from tetris_kernels.cache import CHECKED
from tetris_kernels.jit.structs import Same as Same
from tetris_kernels.jit.structs import numba_type
from tetris_kernels.jit.target import AVX2, SSE, instruction_set

LANES = 16
ONES = 0xFFFFFFFF

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class _Vector(types.Type):
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(name=f"{element}x{LANES}")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager[vector.element].get_value_type(), LANES))


_WORDS = _Vector(types.uint32)
_NARROW = _Vector(types.uint16)
_REALS = _Vector(types.float64)
Lanes: TypeAlias = Annotated[Any, _WORDS]
Narrow: TypeAlias = Annotated[Any, _NARROW]
Reals: TypeAlias = Annotated[Any, _REALS]
Singles: TypeAlias = Annotated[Any, _Vector(types.float32)]
Shorts: TypeAlias = Annotated[Any, _Vector(types.int16)]
Memory: TypeAlias = Annotated[Any, "memory"]  # in an instruction: an array

_I32 = ir.IntType(32)
_I64 = ir.IntType(64)
_WORD_VECTOR = ir.VectorType(_I32, LANES)
_SHORT_PAIRS = ir.VectorType(ir.IntType(16), 2 * LANES)
_WORD_PAIRS = ir.VectorType(_I32, 2 * LANES)


def _constant(*words: int) -> Any:
    return ir.Constant(_WORD_VECTOR, list(words) * (LANES // len(words)))


def _every(vector: Any, number: int) -> Any:
    """A constant of the same kind as this vector."""
    return ir.Constant(vector.type, [number] * LANES)


def _bits(vector: Any) -> int:
    return int(vector.type.element.width)


def _as_vector(context: Any, builder: Any, value: Any, given: Any, wanted: _Vector) -> Any:
    if isinstance(given, _Vector):
        return value
    empty = ir.Constant(context.get_value_type(wanted), None)
    first = builder.insert_element(empty, context.cast(builder, value, given, wanted.element), _I32(0))
    return builder.shuffle_vector(first, empty, _constant(0))


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Call an LLVM intrinsic; `{}` in its name stands for the vector type."""
    vector = next(v.type for v in values if isinstance(v.type, ir.VectorType))
    kind = ir.FunctionType(result, [value.type for value in values])
    full_name = "llvm." + name.format(f"v{vector.count}{vector.element.intrinsic_name}")
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), values)


def _is_word(value: Any) -> bool:
    return isinstance(value.type.element, ir.IntType)


def _define_operator(operations: tuple[Any, ...], emit: Callable[..., Any], compares: bool = False) -> None:
    def kind_of(operands: Any) -> Any:
        return next((each for each in operands if isinstance(each, _Vector)), None)

    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, operands: Any, keywords: Any) -> Any:
            kind = kind_of(operands)
            if kind and all(each == kind or isinstance(each, types.Number) for each in operands):
                return (_WORDS if compares and isinstance(kind.element, types.Float) else kind)(*operands)
            return None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = kind_of(signature.args)
        return emit(
            builder,
            *(_as_vector(context, builder, *p, kind) for p in zip(values, signature.args, strict=True)),
        )

    for operation in operations:
        infer_global(operation)(Template)
        for operands in ((_Vector,), (_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)):
            lower_builtin(operation, *operands)(lower)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name if _is_word(a) else "f" + name)(a, b)


def _shift(name: str) -> Callable[..., Any]:
    """A shift by a lane's width or more gives 0, as does one by a negative amount."""
    return lambda builder, a, b: builder.select(
        builder.icmp_unsigned("<", b, _every(b, _bits(b))), getattr(builder, name)(a, b), _every(a, 0)
    )


def _comparison(symbol: str) -> Callable[..., Any]:
    def compare(builder: Any, a: Any, b: Any) -> Any:
        if _is_word(a):
            return builder.sext(builder.icmp_signed(symbol, a, b), a.type)
        return builder.sext(builder.fcmp_ordered(symbol, a, b), _WORD_VECTOR)

    return compare


for _name, _emit in {
    **{name: _arithmetic(name) for name in ("add", "sub", "mul")},
    "and": _arithmetic("and_"),
    "or": _arithmetic("or_"),
    "xor": _arithmetic("xor"),
    "lshift": _shift("shl"),
    "rshift": _shift("lshr"),
}.items():
    _define_operator((getattr(operator, f"__{_name}__"), getattr(operator, f"__i{_name}__")), _emit)
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define_operator((getattr(operator, _name),), _comparison(_symbol), compares=True)
_define_operator((operator.truediv,), lambda builder, a, b: builder.fdiv(a, b))
_define_operator((operator.invert,), lambda builder, a: builder.xor(a, _every(a, -1)))


class _Array:
    """What an instruction is given for a `Memory` parameter."""

    def __init__(self, context: Any, fields: Any) -> None:
        self.data = fields.data
        self._size = fields.nitems
        self._convention = context.call_conv

    def check_span(self, builder: Any, start: Any) -> None:
        """In the checked mode, raise unless the array holds 16 numbers from `start` on."""
        if CHECKED:
            last_start = builder.sub(self._size, start.type(LANES))
            below = builder.icmp_signed("<", start, start.type(0))
            with builder.if_then(
                builder.or_(below, builder.icmp_signed(">", start, last_start)), likely=False
            ):
                self._convention.return_user_exc(builder, IndexError, ("a vector is out of bounds",))


def instruction(emit: Callable[Concatenate[Any, Arguments], Result]) -> Callable[Arguments, Result]:
    """Make a kernel function of one that writes LLVM code with the builder that it is given first."""
    declared = inspect.get_annotations(emit)
    result, _, *parameters = declared.pop("return"), *declared.values()

    def define(_typing_context: Any, *given: Any) -> Any:
        kinds = [_Vector(t.dtype) if isinstance(t, types.Array) else t for t in given]
        same = next((kind for kind in reversed(kinds) if isinstance(kind, _Vector)), _WORDS)

        def resolve(annotation: Any) -> Any:
            return same if annotation is Same else numba_type(annotation)

        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            operands = []
            for value, kind, annotation in zip(values, signature.args, parameters, strict=True):
                if annotation is Memory:
                    operands.append(_Array(context, context.make_array(kind)(context, builder, value)))
                elif isinstance(wanted := resolve(annotation), _Vector):
                    operands.append(_as_vector(context, builder, value, kind, wanted))
                else:
                    operands.append(context.cast(builder, value, kind, wanted))
            return cast(Any, emit)(builder, *operands) or context.get_dummy_value()

        return resolve(result)(*given), lower

    cast(Any, define).__signature__ = inspect.signature(emit)
    define.__name__ = define.__qualname__ = emit.__name__
    return cast(Callable[Arguments, Result], intrinsic(define))


def _vector_pointer(builder: Any, memory: Any, index: Any) -> Any:
    return builder.gep(
        builder.bitcast(memory, ir.VectorType(memory.type.pointee, LANES).as_pointer()), [index]
    )


@instruction
def load(builder: Any, memory: Memory, index: int) -> Same:
    """Group number `index` of 16 numbers in an array of any shape."""
    memory.check_span(builder, builder.mul(index, _I64(LANES)))
    return builder.load(_vector_pointer(builder, memory.data, index), align=4)


@instruction
def store(builder: Any, memory: Memory, index: int, value: Same) -> None:
    memory.check_span(builder, builder.mul(index, _I64(LANES)))
    builder.store(value, _vector_pointer(builder, memory.data, index), align=4)


@instruction
def words(builder: Any, value: Lanes) -> Lanes:
    return value


@instruction
def widen(builder: Any, value: Same) -> Lanes:
    return builder.zext(value, _WORD_VECTOR)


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
    return builder.sitofp(value, ir.VectorType(ir.FloatType(), LANES)) if _is_word(value) else value


@instruction
def to_doubles(builder: Any, value: Singles) -> Reals:
    return builder.fpext(value, ir.VectorType(ir.DoubleType(), LANES))


@instruction
def upper_half(builder: Any, value: Same) -> Same:
    """The last eight lanes, in both halves."""
    return builder.shuffle_vector(value, value, _constant(*range(LANES // 2, LANES)))


@instruction
def to_shorts(builder: Any, value: Singles) -> Shorts:
    """Convert numbers that are whole and fit 16 bits."""
    return builder.fptosi(value, ir.VectorType(ir.IntType(16), LANES))


# For the results of a switch; kernels must say `to_reals` and `fitted`.
@lower_cast(_WORDS, _REALS)  # type: ignore[untyped-decorator]
@lower_cast(_WORDS, _NARROW)  # type: ignore[untyped-decorator]
def _convert_words(context: Any, builder: Any, given: Any, wanted: Any, value: Any) -> Any:
    convert = builder.sitofp if wanted == _REALS else builder.trunc
    return convert(value, context.get_value_type(wanted))


@instruction
def lane_numbers(builder: Any) -> Lanes:
    return _constant(*range(LANES))


@instruction
def where(builder: Any, condition: Lanes, chosen: Same, otherwise: Same) -> Same:
    return builder.select(builder.icmp_signed("!=", condition, _every(condition, 0)), chosen, otherwise)


@instruction
def maximum(builder: Any, a: Same, b: Same) -> Same:
    return builder.select((builder.icmp_signed if _is_word(a) else builder.fcmp_ordered)(">", a, b), a, b)


@instruction
def minimum(builder: Any, a: Same, b: Same) -> Same:
    return builder.select((builder.icmp_signed if _is_word(a) else builder.fcmp_ordered)("<", a, b), a, b)


@instruction
def absolute(builder: Any, value: Same) -> Same:
    return _call(builder, "abs.{}", value.type, value, cgutils.false_bit)


@instruction
def add_product(builder: Any, total: Reals, counts: Narrow, weight: int) -> Reals:
    """total + counts * weight, for a weight of 32 bits and a total that stays between 2**52 and 2**53.

    There a float's last bit is worth 1, so whole numbers can be added to its bits with no conversion.
    """
    longs = ir.VectorType(_I64, LANES)
    empty = ir.Constant(longs, None)
    weights = builder.shuffle_vector(builder.insert_element(empty, weight, _I32(0)), empty, _constant(0))
    low_halves = builder.sext(builder.trunc(weights, _WORD_VECTOR), longs)
    product = builder.mul(builder.zext(counts, longs), low_halves)
    return builder.bitcast(builder.add(builder.bitcast(total, longs), product), total.type)


@instruction
def square_root(builder: Any, value: Same) -> Same:
    return _call(builder, "sqrt.{}", value.type, value)


def _count_in_bytes(builder: Any, value: Any) -> Any:
    in_bytes = builder.bitcast(value, ir.VectorType(ir.IntType(8), LANES * _bits(value) // 8))
    return builder.bitcast(_call(builder, "ctpop.{}", in_bytes.type, in_bytes), value.type)


@instruction
def popcount(builder: Any, value: Same) -> Same:
    if instruction_set() != AVX2:
        return _call(builder, "ctpop.{}", value.type, value)
    # A product with a 1 in each byte adds all the bytes up in the highest.
    sums = builder.mul(_count_in_bytes(builder, value), _every(value, (1 << _bits(value)) // 255))
    return builder.lshr(sums, _every(value, _bits(value) - 8))


def _count_leading_zeros(builder: Any, value: Any) -> Any:
    if instruction_set() not in (AVX2, SSE):
        return _call(builder, "ctlz.{}", value.type, value, cgutils.false_bit)
    # A float's exponent is the place of the highest bit. With the next bit cleared, it cannot round up.
    sparse = builder.and_(value, builder.xor(builder.lshr(value, _constant(1)), _constant(-1)))
    as_float = builder.bitcast(builder.sitofp(sparse, ir.VectorType(ir.FloatType(), LANES)), value.type)
    zeros = builder.sub(_constant(127 + 31), builder.lshr(as_float, _constant(23)))
    at_most_all = _call(builder, "smin.{}", value.type, zeros, _constant(32))
    return _call(builder, "smax.{}", value.type, at_most_all, _constant(0))  # bit 31 was read as a sign


@instruction
def leading_zeros(builder: Any, value: Lanes) -> Lanes:
    return _count_leading_zeros(builder, value)


@instruction
def lane_mask(builder: Any, value: Lanes) -> int:
    """A bit for each lane that is not 0."""
    bits = builder.bitcast(builder.icmp_signed("!=", value, _every(value, 0)), ir.IntType(LANES))
    return cast(int, builder.zext(bits, _I64))


@instruction
def any_lane(builder: Any, value: Same) -> bool:
    """Whether some lane is not 0. That is quicker to find than which."""
    kind = ir.VectorType(_I64, LANES * _bits(value) // 64)
    merged = _call(builder, "vector.reduce.or.{}", _I64, builder.bitcast(value, kind))
    return cast(bool, builder.icmp_unsigned("!=", merged, _I64(0)))


def _fold(builder: Any, value: Any, combine: Callable[[Any, Any], Any]) -> Any:
    """Combine all lanes in a fixed order, so that a sum of floats is the same on every CPU."""
    for half in (8, 4, 2, 1):
        value = combine(value, builder.shuffle_vector(value, value, _constant(*range(half, 2 * half))))
    return builder.extract_element(value, _I32(0))


@instruction
def highest(builder: Any, value: Reals) -> float:
    return cast(
        float, _fold(builder, value, lambda a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
    )


@instruction
def lowest_word(builder: Any, value: Lanes) -> int:
    return cast(int, builder.zext(_call(builder, "vector.reduce.umin.{}", _I32, value), _I64))


@instruction
def common_bits(builder: Any, value: Lanes) -> int:
    """Return the bits that every lane has."""
    return cast(int, builder.zext(_call(builder, "vector.reduce.and.{}", _I32, value), _I64))


@instruction
def word_sum(builder: Any, value: Lanes) -> int:
    return cast(int, builder.zext(_fold(builder, value, builder.add), _I64))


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
    return cast(int, builder.cttz(value, cgutils.false_bit))


@instruction
def bits_needed(builder: Any, value: int) -> int:
    """As `int.bit_length`."""
    return cast(int, builder.sub(_I64(64), builder.ctlz(value, cgutils.false_bit)))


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
    units.check_span(builder, builder.and_(builder.add(pair, pair), _I64(-LANES)))
    both = builder.load(builder.gep(builder.bitcast(units.data, _I32.as_pointer()), [pair]), align=2)
    copies = builder.shuffle_vector(builder.insert_element(weights, both, _I32(0)), weights, _constant(0))
    factors = (builder.sext(builder.bitcast(each, _SHORT_PAIRS), _WORD_PAIRS) for each in (weights, copies))
    products = builder.mul(*factors)
    halves = (
        builder.shuffle_vector(products, products, _constant(*range(at, 2 * LANES, 2))) for at in (0, 1)
    )
    return builder.add(*halves)
