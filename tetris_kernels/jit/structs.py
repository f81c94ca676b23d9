"""Records: C structs declared by annotations, and the other types that a kernel's annotations name."""

import inspect
import math
import operator
import struct
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

_ALIGNMENT = 64  # of a vector, and of a cache line
SCALARS = {int: np.int64, float: np.float64, bool: np.bool_}
_PACKING = {int: "q", float: "d", bool: "?"}

# A vector of the call's own kind. In an instruction, that is the kind of its last vector or array.
# An inline function is compiled for each kind that it is given, and returns the kind that it makes.
Same: TypeAlias = Annotated[Any, "same"]
Memory: TypeAlias = Annotated[Any, "memory"]  # in an instruction: an array


class VectorType(NamedTuple):
    element: type


class ArrayType(NamedTuple):
    element: np.dtype[Any]
    dimensions: int

    def describes(self, value: Any) -> bool:
        return (
            isinstance(value, np.ndarray) and (value.dtype, value.ndim) == self and value.flags.c_contiguous
        )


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
            field = np.dtype(vars(cls).get(name) or SCALARS.get(annotation) or annotation.dtype)
            size += -size % (_ALIGNMENT if field.itemsize >= _ALIGNMENT else 8)
            if annotation in SCALARS:
                setattr(cls, name, _scalar_field(annotation, size))
            names.append(name)
            formats.append(field)
            offsets.append(size)
            size += field.itemsize
        size += -size % (_ALIGNMENT if size >= _ALIGNMENT else 8)
        cls.dtype = np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})

    def __init__(self, memory: Any = None) -> None:
        memory = aligned_zeros(self.dtype, 1) if memory is None else memory
        self.data = memory.view(np.uint8).data  # a kernel finds the struct through this name
        for name, annotation in inspect.get_annotations(type(self)).items():
            if annotation not in SCALARS:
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


def array_type(element: Any, dimensions: int = 1) -> ArrayType:
    """Return the type of a contiguous array argument, for use in `Annotated`."""
    return ArrayType(element.dtype if issubclass(element, Record) else np.dtype(element), dimensions)
