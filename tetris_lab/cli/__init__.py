"""The `tetris-lab` command. Commands import what they need when they run, so that --help is quick."""

import atexit
import gc
import os
import sys

import typer

from tetris_core.errors import PluginHangError, TetrisError, warnings_to
from tetris_core.system.streams import print_in_utf8
from tetris_core.translation import tr
from tetris_lab.cli import arena, games, learning, measuring, perfect, positions, reviewing
from tetris_lab.cli.stdout import checked_stdout

app = typer.Typer(
    help="Benchmark, tune and study Tetris players, without a window.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in (
    positions.analyze,
    perfect.pc,
    measuring.bench,
    measuring.compare,
    measuring.sweep,
    arena.arena,
    learning.tune,
    learning.train,
    games.play,
    reviewing.review,
    games.convert_file,
    games.tbp,
    positions.perft,
):
    app.command(_command.__name__.removesuffix("_file"))(_command)


def _print_warning(warning: str) -> None:
    print(tr("warning: {warning}", warning=warning), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    # Its idle threads spin, and take a core from the games.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # or Python searches all of numba's objects for garbage as it exits
    print_in_utf8()
    try:
        with checked_stdout(), warnings_to(_print_warning):
            # On Windows, Typer would take a pattern of pieces such as *p4 for a pattern of file names.
            app(arguments, prog_name="tetris-lab", windows_expand_args=False)
    except TetrisError as error:
        print(tr("error: {error}", error=error), file=sys.stderr, flush=True)
        if isinstance(error, PluginHangError):
            os._exit(2)  # an orderly exit would free the code that the lost thread is running
        sys.exit(2)


def bot_main() -> None:
    """`tetris-ai-bot`, for front ends that can give a bot no arguments. Any that are given go to `tbp`."""
    main(["tbp", "--strategy", "versus", *sys.argv[1:]])
