"""What compiled code is made from, found by reading import statements. This module does not load numba.

A kernel freezes the constants, tables and inline functions that its module can see. So it depends on
every file of ours that the module imports, directly or not, and on no other.
"""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tetris_core.resources import SOURCE_ROOT

_OUR_PREFIX = "tetris_"
_COMPILED_APART = ("kernel", "routine")
_PARSING_TRIES = 4


class Source(NamedTuple):
    digest: bytes
    imports: tuple[str, ...]
    units: tuple[str, ...]  # the functions that are compiled and cached one by one


def _path(module: str) -> Path | None:
    stem = SOURCE_ROOT.joinpath(*module.split("."))
    return next((path for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.is_file()), None)


def _imports(statements: Iterable[ast.AST]) -> Iterator[str]:
    for node in statements:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            if node.level:
                raise ImportError("a relative import would hide a dependency from the kernels' cache")
            if node.module and node.module.startswith(_OUR_PREFIX):
                for alias in node.names:
                    submodule = f"{node.module}.{alias.name}"
                    yield submodule if alias.name.islower() and _path(submodule) else node.module
        elif not isinstance(node, ast.expr):
            yield from _imports(ast.iter_child_nodes(node))


def statements_of(source: str | bytes) -> list[ast.stmt]:
    """Parse a module. CPython 3.11 raises a SystemError if another thread parses anything meanwhile."""
    for _ in range(_PARSING_TRIES - 1):
        with suppress(SystemError):
            return ast.parse(source).body
    return ast.parse(source).body


@lru_cache(maxsize=512)
def _parse(text: bytes) -> Source:
    statements = statements_of(text)
    units = tuple(
        node.name
        for node in statements
        if isinstance(node, ast.FunctionDef)
        and any(isinstance(each, ast.Name) and each.id in _COMPILED_APART for each in node.decorator_list)
    )
    imports = {module for module in _imports(statements) if module.startswith(_OUR_PREFIX)}
    return Source(hashlib.sha256(text).digest(), tuple(sorted(imports)), units)


class Sources:
    """Our modules, each as it was when it was first asked for."""

    def __init__(self) -> None:
        self._read: dict[str, Source | None] = {}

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

    def fingerprint(self, module: str) -> str | None:
        """Return a hash of the text of the module's closure, or None for a module that is not ours."""
        closure = self.closure([module])
        digests = b"".join(closure[name].digest for name in sorted(closure))
        return hashlib.sha256(digests).hexdigest()[:16] if closure else None

    def _source(self, module: str) -> Source | None:
        if module not in self._read:
            path = _path(module) if module.startswith(_OUR_PREFIX) else None
            self._read[module] = _parse(path.read_bytes()) if path else None
        return self._read[module]
