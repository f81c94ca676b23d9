"""Compiles a unit to an object file, which needs nothing of numba to run."""

import gc
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils, compiler_lock, registry, types
from numba.np.arrayobj import populate_array

from tetris_kernels.jit.compiling.lowering import Lowered
from tetris_kernels.jit.symbols import BODY, ENTRY
from tetris_kernels.jit.vector_code import I32, I64, call_function

_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # numba makes so many that Python's 700 would slow it by a tenth
_CONTIGUOUS = 0x38  # PyBUF_C_CONTIGUOUS: a buffer with its shape and strides, or an error
_POINTER = ir.IntType(8).as_pointer()


class _PyBuffer(cgutils.Structure):  # type: ignore[misc]
    """CPython's Py_buffer."""

    _fields = (
        ("data", types.voidptr),
        ("owner", types.voidptr),
        ("bytes", types.intp),
        ("itemsize", types.intp),
        ("readonly", types.intc),
        ("dimensions", types.intc),
        ("format", types.voidptr),
        ("shape", types.CPointer(types.intp)),
        ("strides", types.CPointer(types.intp)),
        ("suboffsets", types.voidptr),
        ("internal", types.voidptr),
    )


def _give_up_if(builder: Any, failed: Any) -> None:
    """Return to Python, which has an exception waiting."""
    with builder.if_then(failed, likely=False):
        builder.ret(_POINTER(None))


def _unbox(context: Any, builder: Any, python: Any, kind: Any, argument: Any) -> Any:
    """Return a Python argument as a kernel takes it. The caller keeps its memory alive."""
    if not isinstance(kind, types.Record | types.Array):
        number = python.to_native_value(kind, argument)
        _give_up_if(builder, number.is_error)
        return number.value
    if isinstance(kind, types.Record):
        argument = python.object_getattr_string(argument, "data")
        _give_up_if(builder, cgutils.is_null(builder, argument))
        python.decref(argument)
    buffer = _PyBuffer(context, builder)
    view = builder.bitcast(buffer._getpointer(), _POINTER)
    _give_up_if(
        builder,
        cgutils.is_not_null(
            builder, call_function(builder, "PyObject_GetBuffer", I32, argument, view, I32(_CONTIGUOUS))
        ),
    )
    if isinstance(kind, types.Record):
        value = builder.bitcast(buffer.data, context.get_value_type(kind))
    else:
        array = context.make_array(kind)(context, builder)
        data = builder.bitcast(buffer.data, array.data.type)
        shape, strides = (
            [builder.load(builder.gep(numbers, [I64(axis)])) for axis in range(kind.ndim)]
            for numbers in (buffer.shape, buffer.strides)
        )
        populate_array(array, data, shape, strides, buffer.itemsize, meminfo=None)
        value = array._getvalue()
    call_function(builder, "PyBuffer_Release", ir.VoidType(), view)
    return value


def _entry(compiled: Any, name: str) -> Any:
    """Return a module with a kernel's way in from Python, which takes a tuple of the arguments.

    It lets go of the GIL, and returns the result, or else the pickle of an exception as bytes.
    """
    context = compiled.target_context
    signature = compiled.signature
    module = context.create_module(name)
    function = ir.Function(module, ir.FunctionType(_POINTER, [_POINTER]), name)
    builder = ir.IRBuilder(function.append_basic_block())
    python = context.get_python_api(builder)
    values = []
    for place, kind in enumerate(signature.args):
        argument = python.tuple_getitem(function.args[0], place)
        _give_up_if(builder, cgutils.is_null(builder, argument))
        values.append(_unbox(context, builder, python, kind, argument))
    thread = python.save_thread()
    status, result = context.call_conv.call_function(
        builder,
        context.declare_function(module, compiled.fndesc),
        signature.return_type,
        signature.args,
        values,
        attrs=("noinline",),
    )
    python.restore_thread(thread)
    with builder.if_then(status.is_error, likely=False):
        exception = builder.load(status.excinfoptr)
        size = builder.sext(builder.extract_value(exception, 1), I64)
        builder.ret(python.bytes_from_string_and_size(builder.extract_value(exception, 0), size))
    builder.ret(python.from_native_value(signature.return_type, result))
    return module


def _optimize(module: Any, generator: Any) -> None:
    passes = generator._pass_builder()
    passes.getModulePassManager().run(module, passes)


@compiler_lock.global_compiler_lock  # type: ignore[untyped-decorator]
def compile_unit(function: Callable[..., Any], name: str, is_kernel: bool) -> bytes:
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        lowered = Lowered(function, inlined=False)
        lowered.compile()
    finally:
        gc.set_threshold(*thresholds)
    (compiled,) = lowered.overloads.values()
    compiled.library.finalize()  # this links in all that it inlines
    module = compiled.library._final_module
    if is_kernel:
        module.link_in(binding.parse_assembly(str(_entry(compiled, name + ENTRY))))
    module.get_function(compiled.fndesc.llvm_func_name).name = name + BODY
    # Other processes give the same names to other things, so nothing else may be seen from outside.
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and each.name not in (name + BODY, name + ENTRY):
            each.linkage = "internal"
    generator = registry.cpu_target.target_context.codegen()
    _optimize(module, generator)
    return bytes(generator._tm.emit_object(module))
