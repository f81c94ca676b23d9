"""What runs on a Dask worker: the check that it has the client's files and rules, and the work itself."""

import hashlib
import os
import pickle
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import cache
from typing import Any

from tetris_core.resources import SOURCE_ROOT, resource
from tetris_core.rules import Rules
from tetris_kernels.specialization import kernels_for
from tetris_lab.measure.shared_rules import adopt_rules, pack_rules
from tetris_lab.measure.task_player import Processes, TaskPlayer
from tetris_play.agents.config import AgentConfig, idle_units_of

_PACKAGES = ("tetris_core", "tetris_kernels", "tetris_play", "tetris_lab")
_IDLE_SECONDS = 10
_idle: defaultdict[bytes, dict[threading.Timer, Processes]] = defaultdict(dict)  # by the run's setup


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


def client_setup(rules: Rules) -> bytes:
    """Return what a worker must share with this run. Its random part has each run check the files afresh."""
    return pickle.dumps((os.urandom(12), file_hashes(), pack_rules(rules)))


@cache
def adopt_setup(setup: bytes) -> str:
    """Define the client's rules, if they are new here. Return the first thing that differs, or ""."""
    _, theirs, values = pickle.loads(setup)
    if files := (theirs.items() ^ _hashes_at_start().items()) | (theirs.items() ^ file_hashes().items()):
        return str(min(name for name, _ in files))
    return adopt_rules(values)


def load_kernels(rules: Rules, players: Sequence[AgentConfig] = ()) -> None:
    from tetris_kernels.jit.units import prepare

    prepare(idle_units_of(players, rules), beside=kernels_for(rules, "host.kernel_game").__name__)


@contextmanager
def _processes_of_run(setup: bytes) -> Iterator[Processes]:
    """Players' processes are slow to start, so they wait a while for the run's next task."""
    idle = _idle[setup]
    try:
        timer, processes = idle.popitem()
        timer.cancel()
    except KeyError:
        processes = {}

    def end() -> None:
        for process in idle.pop(timer, {}).values():
            process.close()

    try:
        yield processes
    finally:
        if processes:
            timer = threading.Timer(_IDLE_SECONDS, end)
            timer.daemon = True
            idle[timer] = processes
            timer.start()


def play(setup: bytes, work: Any) -> Any:
    """Do the work, and give it up once nobody waits for it."""
    from distributed import Status, get_worker

    worker = get_worker()
    key = worker.get_current_task()
    with (
        _processes_of_run(setup) as processes,
        closing(TaskPlayer(processes)) as player,
        ThreadPoolExecutor(1) as thread,
    ):
        playing = thread.submit(work.run, player)
        while True:
            try:
                return playing.result(timeout=0.5)
            except TimeoutError:
                withdrawn = getattr(worker.state.tasks.get(key), "state", "cancelled") == "cancelled"
                has_no_scheduler = worker.status in (Status.closing, Status.closed)
                if withdrawn or has_no_scheduler:
                    player.cancel()
