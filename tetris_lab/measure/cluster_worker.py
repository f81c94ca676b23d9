"""What runs on a Dask worker: the check that it has the client's files, and the work itself."""

import hashlib
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache
from typing import Any

from tetris_core.resources import SOURCE_ROOT, resource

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


@cache
def differing_file(run: str, wanted: bytes) -> str:
    """The first file that is not the client's, or "". The files are read afresh for each `run`."""
    theirs: dict[str, str] = pickle.loads(wanted)
    differences = (theirs.items() ^ _hashes_at_start().items()) | (theirs.items() ^ file_hashes().items())
    return min((name for name, _ in differences), default="")


def load_kernels() -> None:
    import tetris_lab.measure.task_player  # noqa: F401
    from tetris_kernels.jit.decorators import prepare

    prepare()


def play(pickled_work: bytes) -> Any:
    """Do the work, and give it up once nobody waits for it."""
    from distributed import Status, get_worker

    from tetris_lab.measure.task_player import TaskPlayer

    worker = get_worker()
    player = TaskPlayer()
    key = worker.get_current_task()
    with closing(player), ThreadPoolExecutor(1) as thread:
        playing = thread.submit(pickle.loads(pickled_work).run, player)
        while True:
            try:
                return playing.result(timeout=0.5)
            except TimeoutError:
                withdrawn = getattr(worker.state.tasks.get(key), "state", "cancelled") == "cancelled"
                has_no_scheduler = worker.status in (Status.closing, Status.closed)
                if withdrawn or has_no_scheduler:
                    player.cancel()
