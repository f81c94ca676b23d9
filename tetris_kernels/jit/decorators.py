"""Decorators that compile a function for the types in its annotations, when it is first needed.

`inline` becomes part of its callers, `routine` is called by other compiled code, and `kernel` by Python
as well. numba would copy a callee into each caller and optimise it again at every level, which triples
the first compile. So routines and kernels are units: compiled and cached one by one, and called by pointer.

An exception passes up through all three. With TETRIS_AI_CHECKED=1, indices and arguments are checked too.
"""

import functools
import inspect
import numbers
from collections.abc import Callable, Mapping
from typing import Any, Concatenate, ParamSpec, TypeVar, cast, get_origin

from tetris_kernels.cache import CHECKED
from tetris_kernels.jit.units import Unit

Function = TypeVar("Function", bound=Callable[..., Any])
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Declared:
    """A function for compiled code. numba hears of it only when it compiles a caller."""

    def __init__(self, function: Callable[..., Any], declare: Callable[[Any], Any]) -> None:
        """`declare` is given the module `compiling.functions`, and returns the function's numba type."""
        functools.update_wrapper(self, function)
        self._declare = declare

    @functools.cached_property
    def _numba_type_(self) -> Any:
        from tetris_kernels.jit.compiling import functions

        return self._declare(functions)

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError("Python can call only a kernel")


class _Routine(Declared):
    def __init__(self, unit: Unit) -> None:
        super().__init__(unit.function, lambda functions: functions.declare_unit(unit.function, unit.name))
        self._unit = unit


class _Kernel(_Routine):
    def __call__(self, *arguments: Any) -> Any:
        if CHECKED:
            _check_arguments(self._unit.function, arguments)
        return self._unit.call(arguments)


def _fits(argument: Any, annotation: Any) -> bool:
    if get_origin(annotation):
        return annotation.__metadata__[0].describes(argument)
    return isinstance(argument, numbers.Integral if annotation is int else annotation)


def _check_arguments(function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    declared = inspect.get_annotations(function)
    del declared["return"]
    for (name, annotation), argument in zip(declared.items(), arguments, strict=True):
        if not _fits(argument, annotation):
            raise TypeError(f"{function.__name__} cannot take this {type(argument).__name__} as {name}")


def kernel(function: Function) -> Function:
    """Runs without the GIL. Python must pass the declared types: only the checked mode looks at them."""
    return cast(Function, _Kernel(Unit(function, is_kernel=True)))


def routine(function: Function) -> Function:
    return cast(Function, _Routine(Unit(function, is_kernel=False)))


def inline(function: Function) -> Function:
    return cast(Function, Declared(function, lambda functions: functions.declare_inline(function)))


def switch(cases: Mapping[int, Callable[..., Any]], returns: Any) -> Callable[[int, tuple[Any, ...]], Any]:
    """Return a function for kernels, of a number and a tuple of values, that calls the case with that number.

    A case is passed those of the values whose types it declares, and its result is converted to `returns`.
    A TypeVar stands for the type of the first value.
    A number without a case raises a LookupError.
    """
    return Declared(switch, lambda functions: functions.declare_switch(cases, returns))


def instruction(emit: Callable[Concatenate[Any, Arguments], Result]) -> Callable[Arguments, Result]:
    """Make a kernel function of one that writes LLVM code with the builder that it is given first."""
    return cast(Any, Declared(emit, lambda functions: functions.declare_instruction(emit)))
