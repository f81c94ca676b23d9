"""Declares each kind of our functions to numba: how a call of it is typed, and what code the call becomes."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from llvmlite import ir
from numba.core import cgutils, registry, types
from numba.core.typing.templates import AbstractTemplate
from numba.extending import lower_builtin

from tetris_kernels.cache import CHECKED
from tetris_kernels.jit.compiling.lowering import Lowered
from tetris_kernels.jit.compiling.numba_types import WORDS, Vector, as_vector, numba_type, signature_of
from tetris_kernels.jit.structs import Memory, Same
from tetris_kernels.jit.symbols import LOAD, NotLoadedError
from tetris_kernels.jit.vector_code import LANES, call_function, unpack

_inline_functions: list[Lowered] = []  # numba holds them only weakly


def _declare(name: str, signature_for: Callable[..., Any], lower: Callable[..., Any]) -> Any:
    """Return the type of a function whose calls `signature_for` types, and `lower` writes the code of."""

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(lower)

        def generic(self, given: Any, keywords: Any) -> Any:
            return signature_for(*given)

    Template.__name__ = name
    lower_builtin(lower, types.VarArg(types.Any))(lower)
    registry.cpu_target.target_context.refresh()
    return types.Function(Template)


def declare_inline(function: Callable[..., Any]) -> Any:
    _inline_functions.append(Lowered(function, inlined=True))
    return types.Dispatcher(_inline_functions[-1])


def declare_unit(function: Callable[..., Any], name: str) -> Any:
    """A call jumps through the unit's cell, and first has Python fill the cell if that is empty."""
    declared = signature_of(function)

    def lower(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        convention = context.call_conv
        kind = convention.get_function_type(declared.return_type, declared.args).as_pointer()
        cell = builder.module.globals.get(name) or ir.GlobalVariable(builder.module, kind, name)
        with builder.if_then(cgutils.is_null(builder, builder.load(cell)), likely=False):
            call_function(builder, LOAD, ir.VoidType(), builder.bitcast(cell, cgutils.voidptr_t))
            with builder.if_then(cgutils.is_null(builder, builder.load(cell))):
                convention.return_user_exc(builder, NotLoadedError)
        status, result = convention.call_function(
            builder, builder.load(cell), declared.return_type, declared.args, values
        )
        with builder.if_then(status.is_error, likely=False):
            convention.return_status_propagate(builder, status)
        return result

    return _declare(name, lambda *_given: declared, lower)


class _Array:
    """What an instruction is given for a `Memory` parameter."""

    def __init__(self, context: Any, fields: Any) -> None:
        self.data = fields.data
        self._size = fields.nitems
        self._convention = context.call_conv

    def check_span(self, builder: Any, start: Any) -> None:
        """In the checked mode, raise unless the array holds 16 numbers from `start` on."""
        if CHECKED:
            below = builder.icmp_signed("<", start, start.type(0))
            above = builder.icmp_signed(">", start, builder.sub(self._size, start.type(LANES)))
            with builder.if_then(builder.or_(below, above), likely=False):
                self._convention.return_user_exc(builder, IndexError, ("a vector is out of bounds",))


def declare_instruction(emit: Callable[..., Any]) -> Any:
    declared = inspect.get_annotations(emit)
    result, _, *parameters = declared.pop("return"), *declared.values()

    def resolve(annotation: Any, given: Any) -> Any:
        if annotation is not Same:
            return numba_type(annotation)
        kinds = [Vector(kind.dtype) if isinstance(kind, types.Array) else kind for kind in given]
        return next((kind for kind in reversed(kinds) if isinstance(kind, Vector)), WORDS)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = []
        for value, kind, annotation in zip(values, signature.args, parameters, strict=True):
            if annotation is Memory:
                operands.append(_Array(context, context.make_array(kind)(context, builder, value)))
            elif isinstance(wanted := resolve(annotation, signature.args), Vector):
                operands.append(as_vector(context, builder, value, kind, wanted))
            else:
                operands.append(context.cast(builder, value, kind, wanted))
        return emit(builder, *operands) or context.get_dummy_value()

    return _declare(emit.__name__, lambda *given: resolve(result, given)(*given), lower)


def declare_unrolled(name: str, emit: Callable[..., Any], returns_one: bool) -> Any:
    """It returns one grid or four, of the size of those in its last argument."""

    def signature_for(*given: Any) -> Any:
        grid = given[-1].dtype if isinstance(given[-1], types.UniTuple) else given[-1]
        return (grid if returns_one else types.UniTuple(grid, 4))(*given)

    return _declare(name, signature_for, lambda _context, builder, _signature, values: emit(builder, values))


def declare_switch(cases: Mapping[int, Any], returns: Any) -> Any:
    result_type = numba_type(returns)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        offered = signature.args[1]
        by_type = dict(zip(offered, unpack(builder, values[1]), strict=True))
        result = cgutils.alloca_once(builder, context.get_value_type(result_type))
        unknown = builder.append_basic_block("unknown")
        end = builder.append_basic_block("end")
        jump = builder.switch(values[0], unknown)
        for case, function in cases.items():
            callee = function._numba_type_
            called = callee.get_call_type(context.typing_context, signature_of(function, offered).args, {})
            block = builder.append_basic_block(f"case{case}")
            jump.add_case(case, block)
            builder.position_at_end(block)
            value = context.get_function(callee, called)(builder, [by_type[kind] for kind in called.args])
            builder.store(context.cast(builder, value, called.return_type, result_type), result)
            builder.branch(end)
        builder.position_at_end(unknown)
        context.call_conv.return_user_exc(builder, LookupError, ("no case has this number",))
        builder.position_at_end(end)
        return builder.load(result)

    return _declare("switch", lambda _number, offered: result_type(types.int64, offered), lower)
