"""Plays tasks on this machine's threads or on a Dask cluster. The results are the same either way."""

import os
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from tetris_core.errors import InputError, whole_number
from tetris_core.game.outcomes import COLUMN, Outcomes, blank_outcomes
from tetris_core.processes import all_cores
from tetris_core.translation import tr
from tetris_lab.measure.listener import GamesPlayed
from tetris_lab.measure.spec import BenchSpec, Task

if TYPE_CHECKING:  # it loads numba, and a command checks its flags before it waits for that
    from tetris_lab.measure.task_player import TaskPlayer

MAX_JOBS = 1024
_REPORT_SECONDS = 0.1
_CONNECT_SECONDS = 5


Report = Callable[[GamesPlayed], None]


class Workers:
    """Threads. After Ctrl-C, `interrupted` is set and the results hold what had been played."""

    def __init__(self, jobs: int) -> None:
        self.jobs = jobs
        self.interrupted = False
        self._pool = ThreadPoolExecutor(jobs)
        self._stopping = False
        self._players: list[TaskPlayer] = []
        self._local = threading.local()

    def close(self) -> None:
        self._stop(())
        self._pool.shutdown(cancel_futures=True)
        for player in self._players:
            player.close()

    def play(
        self, specs: Sequence[BenchSpec], games: int, report: Report | None = None, first: int = 0
    ) -> list[Outcomes]:
        """Games `first` onward of every spec."""
        size = max(1, min(games, 500, len(specs) * games // (self.jobs * 64)))
        starts = range(first, first + games, size)
        tasks = [Task(spec, start, min(size, first + games - start)) for spec in specs for start in starts]
        parts = self.run(tasks, report)
        return [np.concatenate(parts[at : at + len(starts)]) for at in range(0, len(parts), len(starts))]

    def run(self, tasks: Sequence[Task], report: Report | None = None) -> list[Outcomes]:
        ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
        pieces_before = self._live_pieces()
        total = sum(task.games for task in tasks)
        futures: list[Any] = []
        parts: list[Outcomes] = []
        games = pieces = 0
        try:
            for task in tasks:
                futures.append(self._submit(task))
                futures[-1].add_done_callback(ended.put)
            while len(parts) < len(tasks):
                try:
                    parts.append(ended.get(timeout=_REPORT_SECONDS).result())
                    games += len(parts[-1])
                    pieces += int(parts[-1][:, COLUMN.pieces].sum())
                except queue.Empty:
                    pass
                if report:
                    report(GamesPlayed(games, total, max(pieces, self._live_pieces() - pieces_before), parts))
        except KeyboardInterrupt:
            self.interrupted = True
            self._stop(futures)
        played = [blank_outcomes(0) if future.cancelled() else future.result() for future in futures]
        return played + [blank_outcomes(0)] * (len(tasks) - len(played))

    def _submit(self, task: Task) -> Any:
        return self._pool.submit(self._play_here, task)

    def _play_here(self, task: Task) -> Outcomes:
        from tetris_lab.measure.task_player import TaskPlayer

        if not hasattr(self._local, "player"):
            self._local.player = TaskPlayer()
            self._players.append(self._local.player)
        player: TaskPlayer = self._local.player
        return blank_outcomes(0) if self._stopping else player.play_task(task)

    def _live_pieces(self) -> int:
        return sum(player.pieces for player in self._players)

    def _stop(self, futures: Sequence[Any]) -> None:
        self._stopping = True
        for future in futures:
            future.cancel()
        for player in self._players:
            player.cancel()


def _play_remotely(task: Task) -> Outcomes:
    """Runs on a Dask worker, and gives the game up once nobody waits for it."""
    from distributed import get_worker

    from tetris_lab.measure.task_player import TaskPlayer

    worker = get_worker()
    player = TaskPlayer()
    key = worker.get_current_task()
    with closing(player), ThreadPoolExecutor(1) as thread:
        playing = thread.submit(player.play_task, task)
        while True:
            try:
                return playing.result(timeout=0.5)
            except TimeoutError:
                if getattr(worker.state.tasks.get(key), "state", "cancelled") == "cancelled":
                    player.cancel()


def _load_kernels() -> None:
    import tetris_lab.measure.task_player  # noqa: F401
    from tetris_kernels.jit.decorators import prepare

    prepare()


class Cluster(Workers):
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(tr('--scheduler needs Dask: pip install "tetris-ai[cluster]"')) from None
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(
                tr("cannot reach a Dask scheduler at {address}: {error}", address=address, error=error)
            ) from None
        try:
            self._client.wait_for_workers(1, timeout=2 * _CONNECT_SECONDS)
        except TimeoutError:
            self._client.close()
            raise InputError(
                tr(
                    "the scheduler at {address} has no workers; start one: dask worker {address}",
                    address=address,
                )
            ) from None
        super().__init__(sum(self._client.nthreads().values()))
        self._client.run(_load_kernels, on_error="ignore")

    def close(self) -> None:
        self._client.close()

    def _submit(self, task: Task) -> Any:
        # As a closure, so that Dask does not take the task apart in search of its own collections.
        return self._client.submit(lambda: _play_remotely(task), key=f"games-{os.urandom(12).hex()}")

    def _stop(self, futures: Sequence[Any]) -> None:
        self._client.cancel([future for future in futures if not future.done()])


def check_jobs(jobs: int | None) -> int:
    return all_cores() if jobs is None else whole_number("jobs", jobs, 1, MAX_JOBS)


@contextmanager
def open_workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Workers]:
    """Workers with their kernels ready. `jobs` is every core unless given."""
    workers = Cluster(scheduler) if scheduler else Workers(check_jobs(jobs))
    try:
        if not scheduler:
            _load_kernels()
        yield workers
    finally:
        workers.close()
