"""Finds edits to the Python that the kernels mirror, so that the edited code plays. It does not load numba.

mirrored.json holds a fingerprint of the search and of each feature: a hash of its syntax tree, and of those
of the helpers and constants that it uses. The files are read and never run, so a broken one harms nothing.
"""

import ast
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from tetris_core.search import SearchSettings, plain_search_lacks
from tetris_core.strategy.features import FEATURES
from tetris_core.strategy.value import Strategy
from tetris_kernels.availability import kernels_installed
from tetris_kernels.feature_table import SLOTS

RECORD = Path(__file__).with_name("mirrored.json")
SEARCH = "search"  # its key among the features' names

_BOARD = "tetris_core.game.board"
_SEARCH_MODULES = ("tetris_ai", "tetris_core.plain.problem", "tetris_core.plain.backend", _BOARD)
_FEATURE_MODULES = ("tetris_core.strategy.features", "tetris_core.strategy.spin_setups", _BOARD)
_PARSING_TRIES = 4
_INERT_FIELDS = ("annotation", "returns", "kind", "ctx")


def twin_plays(settings: SearchSettings, stock: bool = False) -> bool:
    """Whether the kernels play. They give way to edited code, unless it cannot play or `stock` is wanted."""
    if not kernels_installed() or uncompiled_features(settings.strategy):
        return False
    return stock or not edits_for(settings.strategy) or bool(plain_search_lacks(settings))


def uncompiled_features(strategy: Strategy) -> list[str]:
    """Those that were added to the catalogue in plain Python, and have no twin in the kernels."""
    if strategy.forecasts:  # its search measures its terms itself
        return []
    return [name for name in strategy.weights if name not in SLOTS and name not in strategy.own_features]


def edits_for(strategy: Strategy) -> dict[str, str]:
    """The edited parts that this strategy would run, each with its fingerprint."""
    if strategy.code:  # it has a search of its own, and is given each feature as it now is
        return {}
    used = {SEARCH, *strategy.weights, *(["holes"] if strategy.drift else [])}
    return {name: fingerprint for name, fingerprint in edits().items() if name in used}


@cache
def edits() -> Mapping[str, str]:
    """Every edited part, with its fingerprint. While the files' text is as recorded, nothing is parsed."""
    record = json.loads(RECORD.read_bytes())
    if record["text"] == _text_hash():
        return {}
    return {name: now for name, now in _fingerprints().items() if now != record["code"].get(name)}


def write_record() -> None:
    """Declare that the kernels mirror the code as it is now."""
    text = json.dumps({"text": _text_hash(), "code": _fingerprints()}, indent=2)
    RECORD.write_text(f"{text}\n", encoding="utf-8", newline="\n")


def _hash(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def _source(module: str) -> bytes:
    spec = find_spec(module)
    assert spec and spec.origin
    return Path(spec.origin).read_bytes()


def _text_hash() -> str:
    return _hash([_source(module).splitlines() for module in (*_SEARCH_MODULES, *_FEATURE_MODULES)])


def _fingerprints() -> dict[str, str]:
    try:
        search = _Definitions(_SEARCH_MODULES).fingerprint("_plain_search")
    except (SyntaxError, ValueError):  # the plain search is then imported, which shows the mistake
        search = "broken"
    features = _Definitions(_FEATURE_MODULES)
    names = sorted(name for name in SLOTS if name in FEATURES and FEATURES[name].is_plain)
    return {SEARCH: search} | {name: features.fingerprint(name) for name in names}


def _statements_of(source: str | bytes) -> list[ast.stmt]:
    """Parse a module. CPython 3.11 raises a SystemError if another thread parses anything meanwhile."""
    for _ in range(_PARSING_TRIES - 1):
        with suppress(SystemError):
            return ast.parse(source).body
    return ast.parse(source).body


class _Definitions:
    """The top-level statements of some modules, by the names that they bind or change."""

    def __init__(self, modules: Iterable[str]) -> None:
        self._statements: dict[str, list[ast.stmt]] = defaultdict(list)
        for module in modules:
            for statement in _statements_of(_source(module)):
                for name, part in _bindings(statement):
                    self._statements[name].append(part)

    def fingerprint(self, root: str) -> str:
        """Of a name's statements, and of all that they use, however indirectly."""
        trees: dict[str, list[object]] = {}
        waiting = [root]
        while waiting:
            name = waiting.pop()
            if name in self._statements and name not in trees:
                trees[name] = [_tree(statement, waiting) for statement in self._statements[name]]
        return _hash(sorted(trees.items()))


def _bindings(statement: ast.stmt) -> Iterator[tuple[str, ast.stmt]]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            yield name, statement
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            for alias in aliases:  # one by one, so that importing another name is no edit
                single = ast.ImportFrom(getattr(statement, "module", None), [alias], 0)
                yield alias.asname or alias.name, single
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"))):
            pass
        case _:
            for node in ast.walk(statement):
                match node:
                    case (
                        ast.Name(id=name, ctx=ast.Store())
                        | ast.FunctionDef(name=name)
                        | ast.alias(asname=str(name))
                        | ast.alias(name=name)
                        | ast.Attribute(value=ast.Name(id=name), ctx=ast.Store())
                        | ast.Subscript(value=ast.Name(id=name), ctx=ast.Store())
                        | ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name))))
                    ):
                        yield name, statement


def _tree(node: object, names: list[str]) -> object:
    """A syntax tree as nested lists, without docstrings and annotations. `names` gains those that it uses.

    Empty fields are left out too, because newer Pythons add some.
    """
    match node:
        case list():
            return [_tree(each, names) for each in node if not _is_docstring(each)]
        case ast.Name(id=name):
            names.append(name)
            return ["Name", name]
        case ast.AST():
            fields = {
                field: _tree(value, names)
                for field, value in ast.iter_fields(node)
                if field not in _INERT_FIELDS and value not in (None, [])
            }
            return [type(node).__name__, *sorted(fields.items())]
    return node


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
