"""Links machine code from the cache into this process, which needs LLVM but not numba.

Each unit has a cell for its address, and its callers jump through that. A caller that finds the cell
empty calls back into Python, which loads the unit, or compiles it. So a job pays only for what it runs.
"""

import ctypes
import functools
import pickle
import threading
from collections.abc import Callable
from typing import Any

from llvmlite import binding

from tetris_kernels import cache
from tetris_kernels.cache import Names, names_in
from tetris_kernels.jit.symbols import BODY, ENTRY, LOAD, NotLoadedError
from tetris_kernels.sources import Sources

_ENTRY_TYPE = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object)
_sources = Sources()
_units: dict[int, "Unit"] = {}  # by the address of the cell
_loading = threading.RLock()
_failure = threading.local()  # no exception can pass from a callback into machine code, so it waits here


class Unit:
    """One separately compiled function, and the cell that holds its address."""

    def __init__(self, function: Callable[..., Any], is_kernel: bool) -> None:
        self.function = function
        self.is_kernel = is_kernel
        self.name = f"{function.__module__}.{function.__qualname__}"
        self.names = names_in(self.name)
        self.specialization = function.__module__.partition("@")[2]
        # The sources are read as the module is imported, so a later edit cannot lend old code its key.
        self.key = cache.unit_key(function.__module__, function.__name__, _sources)
        self._cell = ctypes.c_void_p()
        self._entry: Callable[[tuple[Any, ...]], Any] | None = None
        _units[ctypes.addressof(self._cell)] = self
        binding.add_symbol(self.name, ctypes.addressof(self._cell))

    def machine_code(self) -> bytes:
        """Return the unit as an object file: from the cache, or else compiled now and kept there."""
        if code := self.key and cache.read_entry(self.key):
            return code
        from tetris_kernels.jit.compiling.objects import compile_unit

        compiled = compile_unit(self.function, self.name, self.is_kernel)
        if self.key:
            cache.write_entry(self.key, compiled)
        return compiled

    def load(self) -> None:
        with _loading:
            if self._cell:
                return
            engine = _engine()
            engine.add_object_file(binding.ObjectFileRef.from_data(self.machine_code()))
            engine.finalize_object()
            if self.is_kernel:
                self._entry = _ENTRY_TYPE(engine.get_function_address(self.name + ENTRY))
            self._cell.value = engine.get_function_address(self.name + BODY)

    def call(self, arguments: tuple[Any, ...]) -> Any:
        if not self._entry:
            self.load()
        assert self._entry, "Python can call only a kernel"
        result = self._entry(arguments)
        if type(result) is bytes:  # numba pickles an exception as it compiles the `raise`
            kind, details, _place = pickle.loads(result)
            raise vars(_failure).pop("error") if kind is NotLoadedError else kind(*details or ())
        return result


def _load_for_caller(cell: int) -> None:
    try:
        _units[cell].load()
    except BaseException as error:
        _failure.error = error


_LOAD_CALLBACK = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(_load_for_caller)


@functools.cache
def _engine() -> Any:
    """Return LLVM's linker. It only loads finished code, so its target needs no particular CPU."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    binding.add_symbol(LOAD, ctypes.cast(_LOAD_CALLBACK, ctypes.c_void_p).value)
    machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(jit=True)
    return binding.create_mcjit_compiler(binding.parse_assembly(""), machine)


def prepare(idle: Names = frozenset(), beside: str = "") -> None:
    """Load or compile the units imported so far, but for the idle ones, so that no later call has to wait.

    With the name of a module `beside`, those of other specialisations than its own are left out too.
    """
    wanted = ("", beside.partition("@")[2])
    for unit in list(_units.values()):
        if idle.isdisjoint(unit.names) and (not beside or unit.specialization in wanted):
            unit.load()


def fill_cache(idle: Names, backwards: bool) -> None:
    """Compile what the cache lacks. Another process may be doing the same from the other end."""
    for unit in reversed(_units.values()) if backwards else _units.values():
        if idle.isdisjoint(unit.names):
            unit.machine_code()
