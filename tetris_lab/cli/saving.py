"""A command's output files: checked before the work, and saved after it so that nothing is lost."""

import os
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from tetris_core.errors import InputError
from tetris_core.strategy.reading import bundled_strategies
from tetris_core.strategy.value import Strategy, network_path
from tetris_core.system.files import (
    check_writable,
    is_file,
    make_folder,
    move,
    read_bytes,
    unused_names,
    write_atomically,
)
from tetris_core.translation import tr
from tetris_lab.cli.options import Flags
from tetris_lab.measure.charts import settle_language
from tetris_play.agents.config import BOT_PREFIX, split_command

STDOUT = Path("-")
CHART_FORMATS = (".png", ".svg", ".pdf")


def check_outputs(flags: Flags, *more: Path | None, players: Sequence[str] = ()) -> None:
    """Refuse outputs that cannot be written, or would lose a file. Call it once the inputs have been read.

    `more` and `players` are the outputs and the players that the command's own arguments name.
    """
    if flags.plot:
        _check_plot(flags.plot)
    if flags.csv == STDOUT and flags.json:
        raise InputError(tr("--json and --csv - both want stdout; give --csv a file"))
    paths = [path for path in (*more, flags.csv, flags.plot) if path and path != STDOUT]
    for number, path in enumerate(paths):
        check_writable(path)
        if path.exists() and not path.is_file():  # a pipe or a device holds nothing to lose
            continue
        if _is_redirected(0, path) or any(_same_file(path, each) for each in _inputs(flags, players)):
            raise InputError(
                tr("{path} is an input, and would be written over; name another output", path=path)
            )
        if _is_redirected(1, path) or any(_clash(path, other) for other in paths[:number]):
            raise InputError(tr("two outputs would be written to {path}; give each its own file", path=path))


def _check_plot(plot: Path) -> None:
    if plot.suffix.lower() not in CHART_FORMATS:
        names = tr(" or ").join(CHART_FORMATS)
        raise InputError(tr("cannot draw into {plot}: end its name with {names}", plot=plot, names=names))
    if not find_spec("matplotlib"):
        raise InputError(tr('--plot needs matplotlib: pip install "tetris-ai[charts]"'))
    if warning := settle_language():
        _say(warning)


def refuse_stdout(**outputs: Path | None) -> None:
    for flag, path in outputs.items():
        if path == STDOUT:
            raise InputError(tr("--{flag} needs a name: it cannot go to stdout (-)", flag=flag))


def output_folder(flag: str, folder: Path) -> Path:
    refuse_stdout(**{flag: folder})
    return make_folder(folder)


def _inputs(flags: Flags, players: Sequence[str]) -> Iterator[Path]:
    """The files that have been read, and those that a flag names but that are opened in another way."""
    yield from flags.files.read
    for player in filter(None, (flags.strategy, flags.bot and BOT_PREFIX + flags.bot, *players)):
        if player.startswith(BOT_PREFIX):
            yield from map(Path, filter(is_file, split_command(player.removeprefix(BOT_PREFIX))))
        elif bundled := bundled_strategies().get(player.partition("@")[0]):
            yield bundled


def _same_file(first: Path, second: Path) -> bool:
    """Whether they are one file, by any path or link."""
    with suppress(OSError):
        return first.samefile(second)
    return False


def _clash(first: Path, second: Path) -> bool:
    """Whether two outputs, which may not exist yet, are one file. Windows and macOS ignore case."""
    return _same_file(first, second) or str(first.resolve()).casefold() == str(second.resolve()).casefold()


def _is_redirected(descriptor: int, path: Path) -> bool:
    """Whether the shell has joined this file to stdin or stdout. /dev/stdout is meant to be."""
    with suppress(OSError):
        joined = os.fstat(descriptor)
        named = stat.S_ISREG(joined.st_mode) and not path.is_relative_to("/dev")
        return named and os.path.samestat(joined, path.stat())
    return False


def save(flags: Flags, path: Path, content: str | bytes, keep_earlier: bool = False) -> Path | None:
    """Write a file. Return where it went, which is elsewhere if `path` fails, or None if nowhere."""

    def write(target: Path) -> None:
        if keep_earlier and target.is_file():
            (kept,) = unused_names(target)
            _keep(target, kept)
        write_atomically(target, content)

    return save_somewhere(flags, path, write, content if isinstance(content, str) else "")


def save_strategy(flags: Flags, path: Path, strategy: Strategy, keep_earlier: bool) -> Path | None:
    """As `save`, with its network beside it."""

    def write(target: Path) -> None:
        # A network with no strategy beside it is not what the user has asked to replace.
        if keep_earlier or (strategy.network and not target.exists()):
            _keep_strategy(target, with_network=bool(strategy.network))
        strategy.save(target)

    return save_somewhere(flags, path, write, "" if strategy.network else strategy.to_toml())


def _keep_strategy(path: Path, with_network: bool) -> None:
    network = network_path(path)
    kept, kept_network = unused_names(path, network)
    if with_network and network.is_file():
        if path.is_file():  # a copy that names the network's new file, before anything is moved
            text = read_bytes(path).replace(network.name.encode(), kept_network.name.encode())
            write_atomically(kept, text)
            _say_kept(path, kept)
        _keep(network, kept_network)
    elif path.is_file():
        _keep(path, kept)


def _keep(path: Path, kept: Path) -> None:
    move(path, kept)
    _say_kept(path, kept)


def _say_kept(path: Path, kept: Path) -> None:
    _say(tr("The earlier {path} is kept as {kept}.", path=path, kept=kept))


def save_somewhere(flags: Flags, path: Path, write: Callable[[Path], None], text: str = "") -> Path | None:
    """Write at `path`, or else beside it, or else in a temporary folder. Failing all that, print `text`."""
    try:
        write(path)
        return path
    except InputError as error:
        flags.files.misplaced = True
        _say(tr("error: {error}", error=error))
    for other_place in (_beside, _in_temporary_folder):
        with suppress(InputError, OSError):
            if other := other_place(path):
                write(other)
                _say(tr("It is saved as {path} instead.", path=other))
                return other
    if text:
        _say(tr("It cannot be saved anywhere, so here it is:"))
        _say("\n".join(text.splitlines()))
    return None


def _beside(path: Path) -> Path | None:
    is_device = path.exists() and not (path.is_file() or path.is_dir())
    return None if is_device else unused_names(path, network_path(path))[0]


def _in_temporary_folder(path: Path) -> Path:
    return Path(tempfile.mkdtemp(prefix="tetris-lab-")) / path.name


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
