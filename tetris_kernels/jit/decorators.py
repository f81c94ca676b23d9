"""Three decorators that compile a function for the types in its annotations.

`inline` becomes part of its callers, `routine` is called by other compiled code, and `kernel` by Python
as well. numba would copy a callee into each caller and optimise it again at every level, which triples
the first compile. So routines and kernels are compiled and cached one by one, and called by pointer.

An exception passes up through all three. With TETRIS_AI_CHECKED=1, indices and arguments are checked too.
"""

import ctypes
import functools
import gc
import hashlib
import inspect
import math
import numbers
import pickle
import threading
import warnings
from collections.abc import Callable
from typing import Any, TypeVar, cast

from llvmlite import binding, ir
from numba import carray, cfunc, njit, typeof
from numba.core import codegen, compiler, compiler_lock, registry, serialize, types, typing
from numba.core.typing.templates import infer_global, make_concrete_template
from numba.extending import lower_builtin, register_jitable

from tetris_kernels import cache
from tetris_kernels.jit.structs import Record, Same, numba_type
from tetris_kernels.sources import Sources

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime nothing can be allocated, and no reference is counted.
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_OPTIONS["boundscheck"] = cache.CHECKED
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # numba makes so many that Python's 700 would slow it by a tenth


def signature_of(function: Callable[..., Any], given: Any = None) -> Any:
    """A TypeVar in the annotations stands for the type of the first `given` argument.

    A result that is `Same` is left as None, for numba to work out.
    """

    def resolve(annotation: Any, place: int = 0) -> Any:
        if annotation is Same:
            return given[place]
        if isinstance(annotation, TypeVar):
            return types.int64 if isinstance(given[0], types.Integer) else given[0]
        return numba_type(annotation)

    declared = inspect.get_annotations(getattr(function, "py_func", function))
    result = declared.pop("return")
    arguments = [resolve(annotation, place) for place, annotation in enumerate(declared.values())]
    return typing.signature(None if result is Same else resolve(result), *arguments)


class _Dispatcher(registry.CPUDispatcher):  # type: ignore[misc]
    """Compiles only the declared signature: numba would compile again for each literal argument."""

    def compile(self, signature: Any = None) -> Any:
        return super().compile(signature_of(self.py_func, signature))


class _InlineCode(codegen.JITCodeLibrary):  # type: ignore[misc]
    """An inline function never runs alone. So it is left as it is, to be optimised within each unit."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _InlineCompiler(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        context = self.state.targetctx  # a copy, for this function alone
        context.get_executable = lambda *_: object()  # numba needs only a key to find the code by
        self.state.library = _InlineCode(context.codegen(), "inline")


class _InlineDispatcher(_Dispatcher):
    def add_overload(self, compiled: Any) -> None:
        self.overloads[compiled.signature.args] = compiled  # with no way in from Python


_sources = Sources()  # read as the modules are imported, so a later edit cannot lend old code its key


@functools.cache
def _cpu() -> str:
    target = registry.cpu_target.target_context.codegen().magic_tuple()
    cpu = hashlib.sha256(repr(target).encode()).hexdigest()[:8]
    cache.note_cpu(cpu)
    return cpu


class _Unit:
    """One separately compiled function, and the cell that holds its address."""

    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        self.function = function
        self.options = options
        self.name = f"{function.__module__}.{function.__qualname__}"
        self.key = cache.unit_key(function.__module__, function.__name__, _sources)
        self.address = ctypes.c_void_p()
        self.compiled: Any = None
        binding.add_symbol(self.name, ctypes.addressof(self.address))

    def stored(self) -> bytes | None:
        return cache.read_entry(cache.entry_name(self.key, _cpu())) if self.key else None

    def load(self) -> None:
        context = registry.cpu_target.target_context
        if data := self.stored():
            with compiler_lock.global_compiler_lock:
                compiled = compiler.CompileResult._rebuild(context, *pickle.loads(data))
        else:
            dispatcher = _Dispatcher(self.function, targetoptions=_OPTIONS | self.options)
            dispatcher.compile()
            (compiled,) = dispatcher.overloads.values()
            self._dispatcher = dispatcher  # it owns the code
            if self.key:
                cache.write_entry(cache.entry_name(self.key, _cpu()), serialize.dumps(compiled._reduce()))
        self.address.value = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
        self.compiled = compiled

    def lower_call(self, context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = context.call_conv.get_function_type(signature.return_type, signature.args)
        cell = builder.module.globals.get(self.name) or ir.GlobalVariable(
            builder.module, kind.as_pointer(), self.name
        )
        convention = context.call_conv
        status, result = convention.call_function(
            builder, builder.load(cell), signature.return_type, signature.args, values
        )
        with builder.if_then(status.is_error, likely=False):
            convention.return_status_propagate(builder, status)
        return result


_units: list[_Unit] = []
_loading = threading.RLock()


def prepare() -> None:
    """Load or compile everything imported so far, as a kernel's first call does."""
    with _loading:
        for unit in _units:
            if unit.compiled is None:
                unit.load()


def fill_cache(backwards: bool) -> None:
    """Compile what the cache lacks. Another process may be doing the same from the other end."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for unit in reversed(_units) if backwards else _units:
        if not unit.stored():
            unit.load()


def _link(unit: _Unit, stand_in: Callable[..., Any]) -> Any:
    """Make compiled code that names `stand_in` call the unit."""
    signature = signature_of(unit.function)
    infer_global(stand_in, types.Function(make_concrete_template(unit.name, stand_in, [signature])))
    lower_builtin(stand_in, *[types.Any] * len(signature.args))(unit.lower_call)
    _units.append(unit)
    return stand_in


def _check_arguments(function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    declared = inspect.get_annotations(function)
    del declared["return"]
    for (name, annotation), argument in zip(declared.items(), arguments, strict=True):
        if annotation is int:
            fits = isinstance(argument, numbers.Integral)
        elif isinstance(argument, Record):
            fits = type(argument) is annotation
        else:
            fits = typeof(argument) == numba_type(annotation)
        if not fits:
            raise TypeError(f"{function.__name__} cannot take this {type(argument).__name__} as {name}")


def kernel(function: Function) -> Function:
    """Runs without the GIL. Python must pass the declared types: only the checked mode looks at them."""
    unit = _Unit(function, nogil=True)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        if _units[-1].compiled is None:
            prepare()
        if cache.CHECKED:
            _check_arguments(function, arguments)
        return unit.compiled.entry_point(*arguments)

    return cast(Function, _link(unit, call))


def routine(function: Function) -> Function:
    return cast(Function, _link(_Unit(function, no_cpython_wrapper=True), function))


def inline(function: Function) -> Function:
    options = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, _InlineDispatcher(function, targetoptions=options, pipeline_class=_InlineCompiler))


def compile_plugin(function: Callable[..., Any], width: int) -> Any:
    """Compile a user's feature, with the helpers in its file, as a C function of the cells and the height."""
    namespace = function.__globals__
    for helper in list(namespace.values()):
        if inspect.isfunction(helper) and helper.__globals__ is namespace:
            register_jitable(boundscheck=True)(helper)
    compiled = njit(function, boundscheck=True, forceinline=True)

    def from_kernel(cells: Any, height: int) -> Any:
        try:
            return compiled(carray(cells, (height, width)))
        except Exception:
            return math.nan

    with warnings.catch_warnings(action="ignore"):
        return cfunc("float64(CPointer(int8), int64)")(from_kernel)
