"""Turns a Python function into LLVM code, by as few of numba's passes as the kernels need."""

from collections.abc import Callable
from typing import Any

from numba.core import codegen, compiler, registry, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager

from tetris_kernels.cache import CHECKED
from tetris_kernels.jit.compiling.numba_types import signature_of

_OPTIONS = {
    "nopython": True,
    "_nrt": False,  # without numba's runtime nothing can be allocated, and no reference is counted
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
    "boundscheck": CHECKED,
}
# The rest of numba's serve closures, `with`, array expressions and literal arguments, which no kernel has.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.DeadBranchPrune,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.IRLegalization,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A function's code with all that it inlines. It is left as it is, to be optimised within each unit."""

    def add_ir_module(self, module: Any) -> None:
        """Take back numba's promise that no signed sum overflows: hashes and random numbers must wrap."""
        for function in module.functions:
            for block in function.blocks:
                for step in block.instructions:
                    if "nsw" in step.flags:
                        step.flags = [flag for flag in step.flags if flag != "nsw"]
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        context = self.state.targetctx  # a copy, for this function alone
        context.get_executable = lambda *_: object()  # numba needs only a key to find the code by
        self.state.library = _Library(context.codegen(), "kernel")
        passes = PassManager("kernel")
        for each in _PASSES:
            passes.add_pass(each)
        passes.finalize()
        return [passes]


class Lowered(registry.CPUDispatcher):  # type: ignore[misc]
    """A function as LLVM code, for its declared types alone: numba would compile again for each literal."""

    def __init__(self, function: Callable[..., Any], inlined: bool) -> None:
        options = _OPTIONS | {"forceinline": inlined}
        super().__init__(function, targetoptions=options, pipeline_class=_Pipeline)

    def compile(self, signature: Any = None) -> Any:
        return super().compile(signature_of(self.py_func, signature))

    def add_overload(self, compiled: Any) -> None:
        self.overloads[compiled.signature.args] = compiled  # with no way in from Python
