"""Loads a file of users' own features. Only `load_plugin` ever runs a file."""

from importlib.util import decode_source

from tetris_core.errors import InputError
from tetris_core.strategy.own_features import Plugin, loaded, run_file
from tetris_core.system.files import StrPath, read_bytes
from tetris_core.translation import tr


def load_plugin(path: StrPath) -> list[str]:
    """Run a Python file. Its public functions of one argument become features, whose names are returned."""
    return register(find_plugins(str(path)))


def find_plugins(path: str) -> list[Plugin]:
    """Run a Python file, which is decoded as Python would decode it, and return its features."""
    try:
        code = decode_source(read_bytes(path))
    except (SyntaxError, UnicodeDecodeError) as error:
        raise InputError(
            tr("cannot read {path}: {cause}; save it as UTF-8", path=path, cause=error)
        ) from None
    plugins = [Plugin(name, path, code) for name in run_file(path, code)]
    if not plugins and "RULE_SETS" not in code:  # a file may define a rule set instead
        raise InputError(
            tr("{path} defines no feature; write one like: def tallest(board): return ...", path=path)
        )
    return plugins


def register(plugins: list[Plugin]) -> list[str]:
    loaded.update({plugin.name.lower(): plugin for plugin in plugins})
    return [plugin.name.lower() for plugin in plugins]
