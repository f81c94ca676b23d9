"""Plays tasks on this machine's threads or on a Dask cluster. The results are the same either way."""

import os
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import numpy as np

from tetris_core.errors import InputError, whole_number
from tetris_core.game.outcomes import COLUMN, Outcomes, blank_outcomes
from tetris_core.processes import all_cores
from tetris_kernels.jit.decorators import prepare
from tetris_lab.measure.spec import BenchSpec, Task
from tetris_lab.measure.task_player import TaskPlayer

MAX_JOBS = 1024
_REPORT_SECONDS = 0.1
_CONNECT_SECONDS = 5


class Progress(NamedTuple):
    games: int
    of_games: int
    pieces: int  # those of games in progress too, where they can be seen
    outcomes: Sequence[Outcomes]  # of the tasks that have ended, in the order that they did


Report = Callable[[Progress], None]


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
        self, matches: Sequence[BenchSpec], games: int, report: Report | None = None, first: int = 0
    ) -> list[Outcomes]:
        """Games `first` onward of every match."""
        size = max(1, min(games, 500, len(matches) * games // (self.jobs * 64)))
        starts = range(first, first + games, size)
        tasks = [
            Task(match, start, min(size, first + games - start)) for match in matches for start in starts
        ]
        parts = self.run(tasks, report)
        return [np.concatenate(parts[at : at + len(starts)]) for at in range(0, len(parts), len(starts))]

    def run(self, tasks: Sequence[Task], report: Report | None = None) -> list[Outcomes]:
        ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
        pieces_before, total = self._live_pieces(), sum(task.games for task in tasks)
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
                    games, pieces = games + len(parts[-1]), pieces + int(parts[-1][:, COLUMN.pieces].sum())
                except queue.Empty:
                    pass
                if report:
                    report(Progress(games, total, max(pieces, self._live_pieces() - pieces_before), parts))
        except KeyboardInterrupt:
            self.interrupted = True
            self._stop(futures)
        played = [blank_outcomes(0) if future.cancelled() else future.result() for future in futures]
        return played + [blank_outcomes(0)] * (len(tasks) - len(played))

    def _submit(self, task: Task) -> Any:
        return self._pool.submit(self._play_here, task)

    def _play_here(self, task: Task) -> Outcomes:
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

    worker, player = get_worker(), TaskPlayer()
    key = worker.get_current_task()
    with closing(player), ThreadPoolExecutor(1) as thread:
        playing = thread.submit(player.play_task, task)
        while True:
            try:
                return playing.result(timeout=0.5)
            except TimeoutError:
                if getattr(worker.state.tasks.get(key), "state", "cancelled") == "cancelled":
                    player.cancel()


class Cluster(Workers):
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError('--scheduler needs Dask: pip install "tetris-ai[cluster]"') from None
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        try:
            self._client.wait_for_workers(1, timeout=2 * _CONNECT_SECONDS)
        except TimeoutError:
            self._client.close()
            raise InputError(
                f"the scheduler at {address} has no workers; start one: dask worker {address}"
            ) from None
        super().__init__(sum(self._client.nthreads().values()))
        self._client.run(prepare, on_error="ignore")

    def close(self) -> None:
        self._client.close()

    def _submit(self, task: Task) -> Any:
        # As a closure, so that Dask does not take the task apart in search of its own collections.
        return self._client.submit(lambda: _play_remotely(task), key=f"games-{os.urandom(12).hex()}")

    def _stop(self, futures: Sequence[Any]) -> None:
        self._client.cancel([future for future in futures if not future.done()])


@contextmanager
def open_workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Workers]:
    """Workers with their kernels ready. `jobs` is every core unless given."""
    jobs = all_cores() if jobs is None else whole_number("jobs", jobs, 1, MAX_JOBS)
    workers = Cluster(scheduler) if scheduler else Workers(jobs)
    try:
        if not scheduler:
            prepare()
        yield workers
    finally:
        workers.close()
