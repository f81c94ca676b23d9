"""The numba types that annotations stand for. Vectors are a new type, with Python's operators."""

import functools
import inspect
import operator
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, get_origin

import numba
import numpy as np
from llvmlite import ir
from numba.core import types, typing
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, models, register_model

from tetris_kernels.jit.structs import SCALARS, ArrayType, Same, VectorType
from tetris_kernels.jit.vector_code import LANES, WORD_VECTOR, broadcast, every, is_word, shift


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(name=f"{element}x{LANES}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager[vector.element].get_value_type(), LANES))


WORDS = Vector(types.uint32)
_NARROW = Vector(types.uint16)
_REALS = Vector(types.float64)
_type_of = functools.cache(numba.from_dtype)  # converting a large record is slow


def numba_type(annotation: Any) -> Any:
    if get_origin(annotation) is Annotated:
        return numba_type(annotation.__metadata__[0])
    if get_origin(annotation) is tuple:
        return types.Tuple([numba_type(each) for each in annotation.__args__])
    if annotation is None:
        return types.none
    if isinstance(annotation, VectorType):
        return Vector(_type_of(np.dtype(annotation.element)))
    if isinstance(annotation, ArrayType):
        return types.Array(_type_of(annotation.element), annotation.dimensions, "C")
    return _type_of(np.dtype(SCALARS.get(annotation) or annotation.dtype))


def signature_of(function: Callable[..., Any], given: Any = None) -> Any:
    """Return a function's signature. A TypeVar stands for the type of the first `given` argument.

    A result that is `Same` is left as None, for numba to work out.
    """

    def resolve(annotation: Any, place: int = 0) -> Any:
        if annotation is Same:
            return given[place]
        if isinstance(annotation, TypeVar):
            return types.int64 if isinstance(given[0], types.Integer) else given[0]
        return numba_type(annotation)

    declared = inspect.get_annotations(function)
    result = declared.pop("return")
    arguments = [resolve(annotation, place) for place, annotation in enumerate(declared.values())]
    return typing.signature(None if result is Same else resolve(result), *arguments)


def as_vector(context: Any, builder: Any, value: Any, given: Any, wanted: Vector) -> Any:
    if isinstance(given, Vector):
        return value
    return broadcast(builder, context.cast(builder, value, given, wanted.element))


def _define_operator(operations: tuple[Any, ...], emit: Callable[..., Any], compares: bool = False) -> None:
    def kind_of(operands: Any) -> Any:
        return next((each for each in operands if isinstance(each, Vector)), None)

    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, operands: Any, keywords: Any) -> Any:
            kind = kind_of(operands)
            if kind and all(each == kind or isinstance(each, types.Number) for each in operands):
                return (WORDS if compares and isinstance(kind.element, types.Float) else kind)(*operands)
            return None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = kind_of(signature.args)
        operands = zip(values, signature.args, strict=True)
        return emit(builder, *(as_vector(context, builder, value, given, kind) for value, given in operands))

    for operation in operations:
        infer_global(operation)(Template)
        for operands in ((Vector,), (Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
            lower_builtin(operation, *operands)(lower)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name if is_word(a) else "f" + name)(a, b)


def _comparison(symbol: str) -> Callable[..., Any]:
    def compare(builder: Any, a: Any, b: Any) -> Any:
        if is_word(a):
            return builder.sext(builder.icmp_signed(symbol, a, b), a.type)
        return builder.sext(builder.fcmp_ordered(symbol, a, b), WORD_VECTOR)

    return compare


for _name, _emit in {
    **{name: _arithmetic(name) for name in ("add", "sub", "mul")},
    "and": _arithmetic("and_"),
    "or": _arithmetic("or_"),
    "xor": _arithmetic("xor"),
    "lshift": shift("shl"),
    "rshift": shift("lshr"),
}.items():
    _define_operator((getattr(operator, f"__{_name}__"), getattr(operator, f"__i{_name}__")), _emit)
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define_operator((getattr(operator, _name),), _comparison(_symbol), compares=True)
_define_operator((operator.truediv,), lambda builder, a, b: builder.fdiv(a, b))
_define_operator((operator.invert,), lambda builder, a: builder.xor(a, every(a, -1)))


# For the results of a switch; kernels must say `to_reals` and `fitted`.
@lower_cast(WORDS, _REALS)  # type: ignore[untyped-decorator]
@lower_cast(WORDS, _NARROW)  # type: ignore[untyped-decorator]
def _convert_words(context: Any, builder: Any, given: Any, wanted: Any, value: Any) -> Any:
    convert = builder.sitofp if wanted == _REALS else builder.trunc
    return convert(value, context.get_value_type(wanted))
