"""Where compiled kernels are kept. This module does not load numba.

numba notices an edit only in a function's own file. Here the folder is named after every source that
the compiled code can depend on, so an edit anywhere starts a new cache.
"""

import atexit
import hashlib
import os
import platform
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from tetris_core.errors import InputError
from tetris_core.resources import SOURCE_ROOT
from tetris_core.text.files import write_atomically

CACHE_VARIABLE = "TETRIS_AI_CACHE"
_SOURCES = (
    "tetris_core/game/*.py",
    "tetris_core/rules.py",
    "tetris_core/strategy/*.py",
    "tetris_kernels/**/*.py",
    "tetris_lab/kernels/*.py",
)
_UNUSED_SECONDS = 30 * 24 * 3600
_CHECKSUM_BYTES = 32
_INDEX = "needed-to-play"


def _fingerprint() -> str:
    target = [os.environ.get(name) for name in ("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES")]
    numba = find_spec("numba")
    installed = numba and numba.origin and Path(numba.origin).with_name("_version.py").read_bytes()
    digest = hashlib.sha256(repr((sys.version, platform.machine(), SOURCE_ROOT, installed, target)).encode())
    for pattern in _SOURCES:
        for path in sorted(SOURCE_ROOT.glob(pattern)):
            # numba also drops its entries when a file's time changes.
            digest.update(path.read_bytes() + str(path.stat().st_mtime_ns).encode())
    return digest.hexdigest()[:16]


@cache
def cache_folder() -> Path:
    """A writable folder. If the user has none, a temporary one that child processes inherit."""
    root = Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("tetris-ai", appauthor=False))
    folder = root / f"kernels-{_fingerprint()}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        os.utime(folder)
        for other in root.glob("kernels-" + "[0-9a-f]" * 16):
            if time.time() - other.stat().st_mtime > _UNUSED_SECONDS:
                shutil.rmtree(other, ignore_errors=True)
    except OSError:
        root = Path(tempfile.mkdtemp(prefix="tetris-ai-"))
        atexit.register(shutil.rmtree, root, ignore_errors=True)
        os.environ[CACHE_VARIABLE] = str(root)
        folder = root / folder.name
        folder.mkdir()
    return folder


def read_entry(name: str) -> bytes | None:
    """None if the entry is missing or damaged: a damaged kernel is compiled again, never run."""
    stored = b""
    with suppress(OSError):
        stored = (cache_folder() / name).read_bytes()
    checksum, data = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return data if hashlib.sha256(data).digest() == checksum else None


def write_entry(name: str, data: bytes) -> None:
    with suppress(InputError):  # a full disk costs the next start some time, and no more
        write_atomically(cache_folder() / name, hashlib.sha256(data).digest() + data)


def mark_warm(entries: Iterable[str]) -> None:
    write_entry(_INDEX, "\n".join(entries).encode())


def is_warm() -> bool:
    """Whether all that the window needs can be loaded without compiling."""
    index = read_entry(_INDEX)
    return index is not None and all(map(read_entry, index.decode().split()))
