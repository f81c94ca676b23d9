"""Records: C structs declared by annotations, and the numba type that an annotation stands for."""

import functools
import inspect
import math
import operator
import struct
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, TypeAlias, cast, get_origin

import numba
import numpy as np
from numba.core import types

_ALIGNMENT = 64  # of a vector, and of a cache line
_SCALARS = {int: np.int64, float: np.float64, bool: np.bool_}
_PACKING = {int: "q", float: "d", bool: "?"}

# A vector of the call's own kind. In an instruction, that is the kind of its last vector or array.
# An inline function is compiled for each kind that it is given, and returns the kind that it makes.
Same: TypeAlias = Annotated[Any, "same"]


def array(element: Any, *shape: int) -> Any:
    """Declare an array field of a Record."""
    return np.dtype((element.dtype if issubclass(element, Record) else element, shape))


def aligned_zeros(dtype: Any, *shape: int) -> Any:
    size = np.dtype(dtype).itemsize * math.prod(shape)
    memory = np.zeros(size + _ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % _ALIGNMENT
    return memory[start : start + size].view(dtype).reshape(shape)


def _scalar_field(kind: type, offset: int) -> property:
    packing = struct.Struct(_PACKING[kind])
    return property(
        lambda record: packing.unpack_from(record.data, offset)[0],
        lambda record, value: packing.pack_into(record.data, offset, value),
    )


class Record:
    """Kernels take one by pointer, so a call copies nothing. Python sees the same memory, zeroed at first."""

    dtype: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        names = []
        formats = []
        offsets = []
        size = 0
        for name, annotation in inspect.get_annotations(cls).items():
            field = np.dtype(vars(cls).get(name) or _SCALARS.get(annotation) or annotation.dtype)
            size += -size % (_ALIGNMENT if field.itemsize >= _ALIGNMENT else 8)
            if annotation in _SCALARS:
                setattr(cls, name, _scalar_field(annotation, size))
            names.append(name)
            formats.append(field)
            offsets.append(size)
            size += field.itemsize
        size += -size % (_ALIGNMENT if size >= _ALIGNMENT else 8)
        cls.dtype = np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})

    def __init__(self, memory: Any = None) -> None:
        memory = aligned_zeros(self.dtype, 1) if memory is None else memory
        self.data = memory.view(np.uint8).data  # numba finds the struct through this name
        for name, annotation in inspect.get_annotations(type(self)).items():
            if annotation not in _SCALARS:
                setattr(self, name, memory[name][0] if annotation is Any else annotation(memory[name]))


def writer(kind: type[Record]) -> Callable[..., None]:
    """A function that sets every field of a record at once, by keyword. An array is given as bytes."""
    annotations = inspect.get_annotations(kind)
    layout = "="
    for name, (field, offset, *_) in (kind.dtype.fields or {}).items():
        layout += f"{offset - struct.calcsize(layout)}x"
        layout += _PACKING.get(annotations[name], f"{field.itemsize}s")
    pack_into = struct.Struct(layout).pack_into
    in_order = operator.itemgetter(*annotations)
    return lambda record, **fields: pack_into(record.data, 0, *in_order(fields))


@functools.cache
def _type_of(dtype: np.dtype[Any]) -> Any:
    """Converting a large record is slow, and most kernels take the same few."""
    return numba.from_dtype(dtype)


def numba_type(annotation: Any) -> Any:
    if get_origin(annotation) is Annotated:
        return annotation.__metadata__[0]
    if get_origin(annotation) is tuple:
        return cast(Any, types).Tuple([numba_type(each) for each in annotation.__args__])
    if annotation is None:
        return types.none
    return _type_of(np.dtype(_SCALARS.get(annotation) or annotation.dtype))


def array_type(element: Any, dimensions: int = 1) -> Any:
    """The type of a contiguous array argument, for use in `Annotated`."""
    dtype = element.dtype if issubclass(element, Record) else np.dtype(element)
    return types.Array(_type_of(dtype), dimensions, "C")
