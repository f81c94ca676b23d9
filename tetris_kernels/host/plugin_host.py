"""Makes a C function of a user's feature, compiled if numba can, and watches over its calls."""

import ctypes
import inspect
import logging
import math
import threading
import time
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from functools import lru_cache
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from tetris_core.errors import PluginError, PluginHangError
from tetris_core.strategy.own_features import HANG_SECONDS, Plugin, describe_failure
from tetris_core.translation import tr
from tetris_kernels.availability import needing_numba
from tetris_kernels.evaluate.score import Evaluator
from tetris_kernels.movegen.constants import WIDTH

with needing_numba():
    import numba
    from numba.extending import register_jitable

Result = TypeVar("Result")

log = logging.getLogger("tetris_ai")
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_void_p, ctypes.c_int64)
_compiling = threading.Lock()


class PluginCode:
    def __init__(self, plugin: Plugin) -> None:
        self.plugin = plugin
        self.note = ""
        self._function = plugin.function
        self._trouble = ""
        try:
            self._code = self._compile()
            self.address: int = self._code.address
        except Exception:  # numba refuses what it does not know in many ways
            self._code = _CALLBACK(self._call_from_kernel)
            self.address = ctypes.cast(self._code, ctypes.c_void_p).value or 0
            self.note = tr(
                "numba cannot compile the feature {name}, so it runs as Python: slower.", name=plugin.name
            )
            log.warning(self.note)

    def failure(self, board: Any) -> PluginError:
        """Why the kernel refused the value for this board. Compiled code keeps no message, so ask again."""
        if not self.note:
            self._call(board)
        trouble = self._trouble or tr(
            "the feature {name} gave a value too large for its weight; scale it down", name=self.plugin.name
        )
        self._trouble = ""
        return PluginError(trouble)

    def _compile(self) -> Any:
        namespace = self._function.__globals__
        for helper in list(namespace.values()):
            if inspect.isfunction(helper) and helper.__globals__ is namespace:
                register_jitable(boundscheck=True)(helper)
        compiled = numba.njit(self._function, boundscheck=True, forceinline=True)

        def from_kernel(cells: Any, height: int) -> Any:
            try:
                return compiled(numba.carray(cells, (height, WIDTH)))
            except Exception:
                return math.nan

        with warnings.catch_warnings(action="ignore"):
            return numba.cfunc("float64(CPointer(int8), int64)")(from_kernel)

    def _call_from_kernel(self, cells: int, height: int) -> float:
        return self._call(
            np.ndarray((height, WIDTH), np.int8, bytearray(ctypes.string_at(cells, height * WIDTH)))
        )

    def _call(self, board: Any) -> float:
        try:
            value = self._function(board)
            if isinstance(value, Real | np.bool_) and math.isfinite(value):
                return float(value)
            shown = "NaN" if isinstance(value, Real) and math.isnan(value) else repr(value)[:60]
            self._trouble = tr(
                "the feature {name} returned {value}; it must return one finite number",
                name=self.plugin.name,
                value=shown,
            )
        except BaseException as error:
            self._trouble = tr(
                "the feature {name} raised {error}",
                name=self.plugin.name,
                error=describe_failure(error, self.plugin.path),
            )
        return math.nan


_cached_code = lru_cache(maxsize=64)(PluginCode)


def code_of(plugin: Plugin) -> PluginCode:
    with _compiling:
        return _cached_code(plugin)


def watched(evaluator: Evaluator, codes: Mapping[int, PluginCode], work: Callable[[], Result]) -> Result:
    """Do kernel work in a thread that can be left behind. `codes` are the search's plug-ins, by slot."""
    plugins = evaluator.plugins
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    calls = -1
    since = 0.0
    try:
        while not wait([outcome], 0.1).done:
            slot = plugins.running
            if not slot or plugins.calls != calls:
                calls = plugins.calls
                since = time.monotonic()
            elif time.monotonic() - since > HANG_SECONDS:
                # This ends a loop in plain Python.
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
                )
                name = codes[slot].plugin.name
                raise PluginHangError(
                    tr(
                        "the feature {name} hangs: it gave no answer in {seconds:g} seconds",
                        name=name,
                        seconds=HANG_SECONDS,
                    )
                )
    except BaseException:
        evaluator.budget.abandoned = True
        raise
    if evaluator.budget.plugin_failed:
        evaluator.budget.plugin_failed = False
        rows = np.arange(evaluator.batch.height)[::-1, None]
        raise codes[plugins.failed].failure(((plugins.columns[:WIDTH] >> rows) & 1).astype(np.int8))
    return outcome.result()
