"""The start of all three programs of the app. The name of the program's file says which one it is.

Each is also the app's Python: `tetris-lab python FILE` runs a script, and `python -m MODULE` a child.
"""

import multiprocessing
import os
import runpy
import sys
from importlib import import_module
from pathlib import Path

COMMANDS = {
    "tetris-ai": ("tetris_game", "main"),
    "tetris-lab": ("tetris_lab.cli", "main"),
    "tetris-ai-bot": ("tetris_lab.cli", "bot_main"),
}


def prepare_environment() -> None:
    """Let other programs, such as a bot or a file manager, find `tetris-lab` but none of our libraries."""
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so our own children set up their libraries anew
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])


def run_python(arguments: list[str]) -> None:
    match arguments:
        case ["-m", module, *_]:
            sys.argv = arguments[1:]
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case [script, *_] if Path(script).is_file():
            sys.argv = arguments
            sys.path.insert(0, str(Path(script).resolve().parent))
            runpy.run_path(script, run_name="__main__")
        case [script, *_]:
            sys.exit(f"error: there is no file {script}")
        case _:
            sys.exit("usage: tetris-lab python FILE [ARGUMENTS]")


def main() -> None:
    multiprocessing.freeze_support()  # for users' own code
    prepare_environment()
    if sys.argv[1:2] == ["python"]:
        run_python(sys.argv[2:])
    else:
        # A copy under another name, such as "Tetris.exe", is the game.
        module, function = COMMANDS.get(Path(sys.executable).stem.lower(), COMMANDS["tetris-ai"])
        getattr(import_module(module), function)()


if __name__ == "__main__":
    try:
        main()
    except Exception as error:  # PyInstaller would add a line of its own, or a dialog that waits for a click
        sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(1)
