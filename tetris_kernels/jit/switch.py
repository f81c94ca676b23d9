"""A table of compiled functions, called by number, at the cost of one jump."""

from collections.abc import Callable, Mapping
from typing import Any, cast

from numba.core import cgutils, types
from numba.extending import intrinsic

from tetris_kernels.jit.decorators import signature_of
from tetris_kernels.jit.structs import numba_type


def switch(cases: Mapping[int, Callable[..., Any]], returns: Any) -> Callable[[int, tuple[Any, ...]], Any]:
    """A function for kernels, of a number and a tuple of values, that calls the case with that number.

    A case is passed those of the values whose types it declares, and its result is converted to `returns`.
    A TypeVar stands for the type of the first value.
    A number without a case raises a LookupError.
    """
    result_type = numba_type(returns)

    def define(typing_context: Any, number: Any, offered: Any) -> Any:
        calls = {}
        for case, function in cases.items():
            callee = typing_context.resolve_value_type(function)
            declared = signature_of(function, offered).args
            calls[case] = (callee, callee.get_call_type(typing_context, declared, {}))

        def lower(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            by_type = dict(zip(offered, cgutils.unpack_tuple(builder, values[1]), strict=True))
            result = cgutils.alloca_once(builder, context.get_value_type(result_type))
            unknown = builder.append_basic_block("unknown")
            end = builder.append_basic_block("end")
            jump = builder.switch(values[0], unknown)
            for case, (callee, called) in calls.items():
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

        return result_type(types.int64, offered), lower

    return cast(Callable[[int, tuple[Any, ...]], Any], intrinsic(define))
