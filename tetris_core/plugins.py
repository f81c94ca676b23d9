"""Loads a file of users' own features. Only `load_plugin` ever runs a file."""

from tetris_core.errors import InputError
from tetris_core.strategy.own_features import Plugin, loaded, run_file
from tetris_core.text.files import StrPath, read_text
from tetris_core.translation import tr


def load_plugin(path: StrPath) -> list[str]:
    """Run a Python file. Its public functions of one argument become features, whose names are returned."""
    return register(find_plugins(str(path), read_text(path)))


def find_plugins(path: str, code: str) -> list[Plugin]:
    plugins = [Plugin(name, path, code) for name in run_file(path, code)]
    if not plugins:
        raise InputError(
            tr("{path} defines no feature; write one like: def tallest(board): return ...", path=path)
        )
    return plugins


def register(plugins: list[Plugin]) -> list[str]:
    loaded.update({plugin.name.lower(): plugin for plugin in plugins})
    return [plugin.name.lower() for plugin in plugins]
