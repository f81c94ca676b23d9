"""The `tetris-lab` command."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from tetris_core.errors import InputError, PluginHangError, TetrisError, warnings_to
from tetris_core.system.decoding import print_in_utf8
from tetris_core.translation import tr
from tetris_lab.cli.parser import INTERRUPTED, make_command
from tetris_lab.cli.stdout import checked_stdout

_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # imports make many objects, and little garbage
COMMANDS = {  # the module that has each one's function, and its line in --help
    "analyze": ("positions", "Rank every placement in a position, and explain the best."),
    "pc": ("perfect", "Find the perfect clears of a queue or a pattern, or a pattern's covers and setups."),
    "bench": ("measuring", "Play many games with one player, and report how it did."),
    "compare": ("measuring", "Give players the same seeds, and say whether they really differ."),
    "sweep": ("measuring", "Vary one weight over a range, and show what it does to the lines cleared."),
    "arena": ("arena", "Match players against each other, and rate them."),
    "tune": ("learning", "Search for better weights, and save the winner as a strategy."),
    "train": ("learning", "Learn a neural evaluator from nothing, by self-play on one core."),
    "play": ("playing", "Let the AI play one game, and record it."),
    "review": ("reviewing", "Grade every move of a game, and say what went wrong."),
    "convert": ("converting", "Turn a board, a fumen or a replay into another of them, JSON or a GIF."),
    "tbp": ("playing", "Be a bot: speak the Tetris Bot Protocol on stdin and stdout."),
    "perft": ("positions", "Count the ways to lock a queue of pieces: a test of the move generator."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # Click would sort them


def make_app(arguments: Sequence[str]) -> click.Group:
    """Import only the command that the arguments name, so that each starts quickly, and so does --help."""
    app = _Commands(
        help="Benchmark, tune and study Tetris players, without a window.",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    asked = next((word for word in arguments if word in COMMANDS), None)
    for name, (module, summary) in COMMANDS.items():
        function = getattr(import_module(f"{__name__}.{module}"), name) if name == asked else lambda: None
        app.add_command(make_command(name, summary, function))
    return app


def _print_warning(warning: str) -> None:
    print(tr("warning: {warning}", warning=warning), file=sys.stderr)


def _run(arguments: list[str]) -> None:
    app = make_app(arguments)
    try:
        # On Windows, Click would take a pattern of pieces such as *p4 for a pattern of file names.
        sys.exit(app(arguments, "tetris-lab", standalone_mode=False, windows_expand_args=False) or 0)
    except click.UsageError as error:  # to be told as our own errors are
        command = error.ctx.command_path if error.ctx else "tetris-lab"
        raise InputError(f"{error.format_message()}\nSee {command} --help.") from None


def main(arguments: list[str] | None = None) -> None:
    # Its idle threads spin, and take a core from the games.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or Python searches every object for garbage as it exits
    print_in_utf8()
    try:
        with checked_stdout(), warnings_to(_print_warning):
            _run(arguments or sys.argv[1:] or ["--help"])
    except (KeyboardInterrupt, click.Abort):
        sys.exit(INTERRUPTED)
    except TetrisError as error:
        print(tr("error: {error}", error=error), file=sys.stderr, flush=True)
        if isinstance(error, PluginHangError):
            os._exit(2)  # an orderly exit would free the code that the lost thread is running
        sys.exit(2)


def bot_main() -> None:
    """`tetris-ai-bot`, for front ends that can give a bot no arguments. Any that are given go to `tbp`."""
    main(["tbp", "--strategy", "versus", *sys.argv[1:]])
