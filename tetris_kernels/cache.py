"""Where compiled kernels are kept. This module does not load numba.

The folder is named after the compiler, its settings and the CPU. An entry is named after its function, and
the text of all that the function can depend on. No name holds a path or a time, so copies of the
project share what they have in common.
"""

import atexit
import hashlib
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from tetris_core.errors import InputError
from tetris_core.system.files import MEGABYTE, write_atomically
from tetris_kernels.sources import Sources

Names = frozenset[str]  # of modules and of functions

CACHE_VARIABLE = "TETRIS_AI_CACHE"
CHECKED = os.environ.get("TETRIS_AI_CHECKED", "0") not in ("", "0")

_UNUSED_SECONDS = 30 * 24 * 3600
MAX_BYTES = 256 * MEGABYTE  # room for dozens of specialisations
_CHECKSUM_BYTES = 32
_COMPILER_VARIABLES = ("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX", "NUMBA_OPT")


def _version_file(package: str) -> bytes:
    spec = find_spec(package)
    return Path(spec.origin).with_name("_version.py").read_bytes() if spec and spec.origin else b""


def _host_cpu() -> tuple[str, str, str]:
    """Return the system, the name of this CPU, and its features where LLVM can list them."""
    from llvmlite import binding

    features = ""
    with suppress(RuntimeError):
        features = binding.get_host_cpu_features().flatten()
    return binding.get_process_triple(), binding.get_host_cpu_name(), features


def _compiler_fingerprint() -> str:
    settings = [os.environ.get(name) for name in _COMPILER_VARIABLES]
    versions = (sys.version, _version_file("numba"), _version_file("llvmlite"))
    return hashlib.sha256(repr((versions, _host_cpu(), settings, CHECKED)).encode()).hexdigest()[:16]


@cache
def _remove_unused(folder: Path) -> None:
    """Remove what has long been unused, and the least recently used entries beyond MAX_BYTES."""
    other_compilers = set(folder.parent.glob("kernels-" + "[0-9a-f]" * 16)) - {folder}
    with suppress(OSError):  # another process may be tidying too
        stats = {path: path.stat() for path in (*other_compilers, *folder.iterdir())}
        size = 0
        for path in sorted(stats, key=lambda path: -stats[path].st_mtime):
            size += stats[path].st_size
            if size > MAX_BYTES or time.time() - stats[path].st_mtime > _UNUSED_SECONDS:
                remove = shutil.rmtree if path.is_dir() else os.remove
                remove(path)


@cache
def cache_folder() -> Path:
    """A writable folder. If the user has none, a temporary one that child processes inherit."""
    root = Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("tetris-ai", appauthor=False))
    folder = root / f"kernels-{_compiler_fingerprint()}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        os.utime(folder)
    except OSError:
        root = Path(tempfile.mkdtemp(prefix="tetris-ai-"))
        atexit.register(shutil.rmtree, root, ignore_errors=True)
        os.environ[CACHE_VARIABLE] = str(root)
        folder = root / folder.name
        folder.mkdir()
    return folder


def read_entry(name: str) -> bytes | None:
    """Return an entry, or None if it is missing or damaged. A damaged kernel is compiled again."""
    stored = b""
    with suppress(OSError):
        stored = (cache_folder() / name).read_bytes()
        os.utime(cache_folder() / name)  # it is in use
    data = stored[_CHECKSUM_BYTES:]
    return data if hashlib.sha256(data).digest() == stored[:_CHECKSUM_BYTES] else None


def write_entry(name: str, data: bytes) -> None:
    _remove_unused(cache_folder())  # once in a process, and never in a warm start
    with suppress(InputError):  # a full disk costs the next start some time, and no more
        write_atomically(cache_folder() / name, hashlib.sha256(data).digest() + data)


def unit_key(module: str, function: str, sources: Sources) -> str | None:
    """Return a function's key in the cache, or None if it is from outside the project."""
    fingerprint = sources.fingerprint(module.partition("@")[0])  # a specialised copy has the same source
    return fingerprint and f"{module}.{function}-{fingerprint}"


def unit_keys(modules: Iterable[str], name_of: Callable[[str], str] = str) -> list[str]:
    """Return the keys of all that importing the modules would declare, by the files as they are now.

    `name_of` gives the name of each module's specialised copy.
    """
    sources = Sources()
    return [
        key
        for module, source in sources.closure(modules).items()
        for function in source.units
        if (key := unit_key(name_of(module), function, sources))
    ]


def missing(keys: Iterable[str]) -> list[str]:
    return [key for key in keys if read_entry(key) is None]


def names_in(unit: str) -> Names:
    """Return the names that a unit's name or key is made of."""
    return frozenset(re.split(r"[.@-]", unit))
