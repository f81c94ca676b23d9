"""What kernels can do with a record as a whole."""

import ctypes
from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir

from tetris_kernels.jit.decorators import instruction
from tetris_kernels.jit.structs import Record

Kind = TypeVar("Kind", bound=Record)


def swapper(kind: type[Kind]) -> Callable[[Kind, Kind], None]:
    """A function that swaps two small records, each as one vector."""
    vector = ir.VectorType(ir.IntType(64), kind.dtype.itemsize // 8)

    def swap(builder: Any, one: Any, other: Any) -> None:
        places = [builder.bitcast(record, vector.as_pointer()) for record in (one, other)]
        contents = [builder.load(place, align=8) for place in places]
        for place, content in zip(places, reversed(contents), strict=True):
            builder.store(content, place, align=8)

    swap.__annotations__.update(one=kind, other=kind)
    return instruction(swap)


def address_of(record: Record) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(record.data))


def finder(kind: type[Kind]) -> Callable[[int], Kind]:
    """A function from an address to the record there, which Python must keep alive."""

    def find(builder: Any, address: int) -> Any:
        return builder.inttoptr(address, ir.ArrayType(ir.IntType(8), kind.dtype.itemsize).as_pointer())

    find.__annotations__["return"] = kind
    return instruction(find)
