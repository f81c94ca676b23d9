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
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from tetris_core.resources import SOURCE_ROOT

CACHE_VARIABLE = "TETRIS_AI_CACHE"
_TABLES = ("pieces", "rules", "scoring", "randomizer", "features", "strategy")
_SOURCES = (
    *(f"tetris_core/{name}.py" for name in _TABLES),
    "tetris_core/kernels/*.py",
    "tetris_ai.py",
    "tetris_lab/kernels/*.py",
    "tetris_lab/outcomes.py",
)
_UNUSED_SECONDS = 30 * 24 * 3600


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
