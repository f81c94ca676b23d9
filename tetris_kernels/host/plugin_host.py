"""Makes a C function of a user's feature, compiled if numba can, and watches over its calls."""

import ctypes
import logging
import math
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from functools import lru_cache
from typing import Any, NoReturn, TypeVar

import numpy as np

from tetris_core.errors import PluginHangError
from tetris_core.strategy.own_features import HANG_SECONDS, Plugin, checked_value, too_large
from tetris_core.translation import tr
from tetris_kernels.evaluate.score import Evaluator
from tetris_kernels.movegen.constants import WIDTH

Result = TypeVar("Result")

log = logging.getLogger("tetris_ai")
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_void_p, ctypes.c_int64)
_compiling = threading.Lock()


class PluginCode:
    """A user's feature as a C function. It returns NaN where the feature fails."""

    def __init__(self, plugin: Plugin) -> None:
        from tetris_kernels.jit.compiling.plugins import compile_plugin

        self.plugin = plugin
        self.note = ""
        self._error: BaseException | None = None
        function = plugin.function  # a file that cannot be loaded raises here
        try:
            self._code = compile_plugin(function, WIDTH)
            self.address: int = self._code.address
        except Exception:  # numba refuses what it does not know in many ways
            self._code = _CALLBACK(self._call_from_kernel)
            self.address = ctypes.cast(self._code, ctypes.c_void_p).value or 0
            self.note = tr(
                "numba cannot compile the feature {name}, so it runs as Python: slower.", name=plugin.name
            )
            log.warning(self.note)

    def raise_failure(self, board: Any) -> NoReturn:
        """Raise the reason why the kernel refused the feature's value for this board."""
        if not self.note:  # compiled code keeps no message, so ask the Python function
            checked_value(self.plugin, board)
        error, self._error = self._error, None
        raise error or too_large(self.plugin)

    def _call_from_kernel(self, address: int, height: int) -> float:
        cells = bytearray(ctypes.string_at(address, height * WIDTH))
        try:
            return checked_value(self.plugin, np.ndarray((height, WIDTH), np.int8, cells))
        except BaseException as error:  # it cannot pass through the kernel
            self._error = error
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
        codes[plugins.failed].raise_failure(((plugins.columns[:WIDTH] >> rows) & 1).astype(np.int8))
    return outcome.result()
