"""What runs on a Dask worker: the check that it has the client's files and rules, and the work itself."""

import hashlib
import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache
from typing import Any

from tetris_core.resources import SOURCE_ROOT, resource
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece
from tetris_core.rules.randomizers import ALL_PIECES, RANDOMIZERS, Randomizer
from tetris_core.rules.rule_sets import RULE_SETS
from tetris_kernels.specialization import kernels_for
from tetris_lab.measure.task_player import TaskPlayer

_PACKAGES = ("tetris_core", "tetris_kernels", "tetris_play", "tetris_lab")


def file_hashes() -> dict[str, str]:
    """A hash of each file that can change a game: the code, and the bundled strategies and networks."""
    code = [SOURCE_ROOT / "tetris_ai.py", SOURCE_ROOT / "tetris_model.py"]
    code += [path for package in _PACKAGES for path in (SOURCE_ROOT / package).rglob("*.py")]
    code.append(SOURCE_ROOT / "tetris_kernels" / "host" / "mirrored.json")
    files = {path.relative_to(SOURCE_ROOT).as_posix(): path for path in code}
    for pattern in ("*.toml", "*.npz"):
        files |= {f"strategies/{path.name}": path for path in resource("strategies").glob(pattern)}
    # A checkout on Windows has other line endings.
    return {
        name: hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:12]
        for name, path in files.items()
        if not path.name.startswith(".")
    }


_hashes_at_start = cache(file_hashes)  # a worker keeps running the modules that it first loaded


def _tables_of(randomizer: Randomizer) -> tuple[int, dict[Any, int], dict[int, Any]]:
    """Return the first bag, the next bags and the weights. Unlike its functions, these can be pickled."""
    bags = range(1, ALL_PIECES + 1)
    next_bags = {(bag, piece): randomizer.next_bag(bag, piece) for bag in bags for piece in Piece}
    return randomizer.first_bag, next_bags, {bag: randomizer.weights(bag) for bag in bags}


def client_setup(rules: Rules) -> bytes:
    """Return what a worker must share with this run. Its random part has each run check the files afresh."""
    values = (rules.name, RULE_SETS[rules.name], rules.source, _tables_of(rules.randomizer))
    return pickle.dumps((os.urandom(12), file_hashes(), pickle.dumps(values)))


@cache
def adopt_setup(setup: bytes) -> str:
    """Define the client's rules, if they are new here. Return the first thing that differs, or ""."""
    _, theirs, values = pickle.loads(setup)
    if files := (theirs.items() ^ _hashes_at_start().items()) | (theirs.items() ^ file_hashes().items()):
        return str(min(name for name, _ in files))
    name, rule_set, source, tables = pickle.loads(values)
    first_bag, next_bags, weights = tables
    randomizer = Randomizer(first_bag, lambda bag, piece: next_bags[bag, piece], weights.get)
    # A name never gets new values, since caches are keyed by it.
    if repr(RULE_SETS.setdefault(name, rule_set)) != repr(rule_set):
        return f"RULE_SETS[{name!r}]"
    return (
        "" if _tables_of(RANDOMIZERS.setdefault(source, randomizer)) == tables else f"RANDOMIZERS[{source!r}]"
    )


def load_kernels(rules: Rules) -> None:
    from tetris_kernels.jit.decorators import prepare

    kernels_for(rules, "host.kernel_game")
    prepare()


def play(work: Any) -> Any:
    """Do the work, and give it up once nobody waits for it."""
    from distributed import Status, get_worker

    worker = get_worker()
    player = TaskPlayer()
    key = worker.get_current_task()
    with closing(player), ThreadPoolExecutor(1) as thread:
        playing = thread.submit(work.run, player)
        while True:
            try:
                return playing.result(timeout=0.5)
            except TimeoutError:
                withdrawn = getattr(worker.state.tasks.get(key), "state", "cancelled") == "cancelled"
                has_no_scheduler = worker.status in (Status.closing, Status.closed)
                if withdrawn or has_no_scheduler:
                    player.cancel()
