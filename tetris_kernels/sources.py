"""What compiled code is made from, found by reading import statements. This module does not load numba.

A kernel freezes the constants, tables and inline functions that its module can see. So it depends on
every file of ours that the module imports, directly or not, and on no other.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from tetris_core.resources import SOURCE_ROOT

_OUR_PREFIX = "tetris_"
_IMPORT = re.compile(r"\n *(?:from +((?:tetris_|\.)[\w.]*) +)?import +(\([^)]*|.*)")
_UNIT = re.compile(r"\n@(?:kernel|routine)\b.*\ndef (\w+)")


class Source(NamedTuple):
    digest: bytes
    imports: tuple[str, ...]
    units: tuple[str, ...]  # the functions that are compiled and cached one by one


@cache
def _path(module: str) -> str | None:
    stem = f"{SOURCE_ROOT}/{module.replace('.', '/')}"
    return next(filter(os.path.isfile, (f"{stem}.py", f"{stem}/__init__.py")), None)


def _imports(text: str) -> Iterator[str]:
    for package, names in _IMPORT.findall(text):
        if package.startswith("."):
            raise ImportError("a relative import would hide a dependency from the kernels' cache")
        for name in re.findall(r"[\w.]+", names):
            submodule = f"{package}.{name}" if package else name
            yield submodule if name.islower() and _path(submodule) else package


@lru_cache(maxsize=512)
def _scan(data: bytes) -> Source:
    """Find the imports and the units by patterns, since parsing would take a tenth of a second in all."""
    text = "\n" + data.decode()
    imports = {module for module in _imports(text) if module.startswith(_OUR_PREFIX)}
    return Source(hashlib.sha256(data).digest(), tuple(sorted(imports)), tuple(_UNIT.findall(text)))


class Sources:
    """Our modules, each as it was when it was first asked for."""

    def __init__(self) -> None:
        self._read: dict[str, Source | None] = {}
        self.fingerprint = cache(self._fingerprint)

    def closure(self, modules: Iterable[str]) -> dict[str, Source]:
        """The modules, and all of ours that they import."""
        found: dict[str, Source] = {}
        pending = list(modules)
        while pending:
            module = pending.pop()
            if module not in found and (source := self._source(module)):
                found[module] = source
                pending += source.imports
        return found

    def _fingerprint(self, module: str) -> str | None:
        """Return a hash of the text of the module's closure, or None for a module that is not ours."""
        closure = self.closure([module])
        digests = b"".join(closure[name].digest for name in sorted(closure))
        return hashlib.sha256(digests).hexdigest()[:16] if closure else None

    def _source(self, module: str) -> Source | None:
        if module not in self._read:
            path = _path(module) if module.startswith(_OUR_PREFIX) else None
            self._read[module] = _scan(Path(path).read_bytes()) if path else None
        return self._read[module]
