"""Compiles a user's feature, with the whole of numba."""

import inspect
import math
import warnings
from collections.abc import Callable
from typing import Any

from numba import carray, cfunc, njit
from numba.extending import register_jitable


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
