"""Three decorators that compile a function for the types in its annotations.

`inline` becomes part of its callers, `routine` is called by other compiled code, and `kernel` by Python
as well. numba would copy a callee into each caller and optimise it again at every level, which triples
the first compile. So routines and kernels are compiled and cached one by one, and called by pointer.
"""

import ctypes
import functools
import hashlib
import inspect
import pickle
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from llvmlite import binding, ir
from numba.core import cgutils, compiler, compiler_lock, registry, serialize, types
from numba.core.typing.templates import infer_global, make_concrete_template
from numba.extending import lower_builtin

from tetris_core.errors import InputError
from tetris_core.kernel_cache import cache_folder
from tetris_core.kernels.memory import numba_type
from tetris_core.textfiles import write_atomically

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime nothing can be allocated, and no reference is counted.
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_CHECKSUM_BYTES = 32


def _signature(function: Callable[..., Any]) -> Any:
    declared = inspect.get_annotations(function)
    return numba_type(declared.pop("return"))(*map(numba_type, declared.values()))


class _Dispatcher(registry.CPUDispatcher):  # type: ignore[misc]
    """Compiles only the declared signature: numba would compile again for each literal argument."""

    def compile(self, signature: Any = None) -> Any:
        return super().compile(_signature(self.py_func))


class _Unit:
    """One separately compiled function, and the cell that holds its address."""

    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        self.function, self.options = function, options
        self.name = f"{function.__module__}.{function.__qualname__}"
        self.address = ctypes.c_void_p()
        self.compiled: Any = None
        binding.add_symbol(self.name, ctypes.addressof(self.address))

    def load(self) -> None:
        """From the cache if its checksum holds: a damaged file is compiled again, never run."""
        context = registry.cpu_target.target_context
        cpu = hashlib.sha256(repr(context.codegen().magic_tuple()).encode()).hexdigest()[:8]
        path, stored = cache_folder() / f"{self.name}-{cpu}", b""
        with suppress(OSError):
            stored = path.read_bytes()
        checksum, data = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if hashlib.sha256(data).digest() == checksum:
            with compiler_lock.global_compiler_lock:
                compiled = compiler.CompileResult._rebuild(context, *pickle.loads(data))
        else:
            dispatcher = _Dispatcher(self.function, targetoptions=_OPTIONS | self.options)
            dispatcher.compile()
            (compiled,) = dispatcher.overloads.values()
            self._dispatcher = dispatcher  # it owns the code
            data = serialize.dumps(compiled._reduce())
            with suppress(InputError):  # a full disk costs the next start some time, and no more
                write_atomically(path, hashlib.sha256(data).digest() + data)
        self.address.value = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
        self.compiled = compiled

    def lower_call(self, context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = context.call_conv.get_function_type(signature.return_type, signature.args)
        cell = builder.module.globals.get(self.name) or ir.GlobalVariable(
            builder.module, kind.as_pointer(), self.name
        )
        result, error = (cgutils.alloca_once(builder, pointer.pointee) for pointer in kind.args[:2])
        arguments = context.get_arg_packer(signature.args).as_arguments(builder, values)
        builder.call(builder.load(cell), [result, error, *arguments])
        return context.get_returned_value(builder, signature.return_type, builder.load(result))


_units: list[_Unit] = []
_loading = threading.RLock()


def prepare(progress: Callable[[int, int], None] = lambda done, total: None) -> None:
    """Load or compile everything imported so far. The first call of a kernel does so too."""
    with _loading:
        for done, unit in enumerate(_units):
            if unit.compiled is None:
                unit.load()
                progress(done + 1, len(_units))


def _link(unit: _Unit, stand_in: Callable[..., Any]) -> Any:
    """Make compiled code that names `stand_in` call the unit."""
    signature = _signature(unit.function)
    infer_global(stand_in, types.Function(make_concrete_template(unit.name, stand_in, [signature])))
    lower_builtin(stand_in, *[types.Any] * len(signature.args))(unit.lower_call)
    _units.append(unit)
    return stand_in


def kernel(function: Function) -> Function:
    """Runs without the GIL. Python must pass the declared types: nothing checks them."""
    unit = _Unit(function, nogil=True)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        if _units[-1].compiled is None:
            prepare()
        return unit.compiled.entry_point(*arguments)

    return cast(Function, _link(unit, call))


def routine(function: Function) -> Function:
    return cast(Function, _link(_Unit(function, no_cpython_wrapper=True), function))


def inline(function: Function) -> Function:
    options = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, _Dispatcher(function, targetoptions=options))
