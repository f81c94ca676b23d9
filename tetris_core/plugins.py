"""Loads a file of users' own features."""

from tetris_core.errors import InputError
from tetris_core.strategy.own_features import Plugin, loaded, run_file
from tetris_core.strategy.user_code import read_source
from tetris_core.system.files import StrPath
from tetris_core.translation import tr


def load_plugin(path: StrPath) -> list[str]:
    """Run a Python file. Its public functions of one argument become features, whose names are returned."""
    return register(find_plugins(str(path)))


def find_plugins(path: str) -> list[Plugin]:
    """Run a Python file, and return its features."""
    code = read_source(path)
    plugins = [Plugin(name, path, code) for name in run_file(path, code)]
    if not plugins and "RULE_SETS" not in code:  # a file may define a rule set instead
        raise InputError(
            tr("{path} defines no feature; write one like: def tallest(board): return ...", path=path)
        )
    return plugins


def register(plugins: list[Plugin]) -> list[str]:
    loaded.update({plugin.name.lower(): plugin for plugin in plugins})
    return [plugin.name.lower() for plugin in plugins]
