"""Plays tasks on this machine's threads or on a Dask cluster. The results are the same either way."""

import logging
import math
import os
import pickle
import queue
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Protocol, TypeVar

import numpy as np

from tetris_core.errors import InputError, TetrisError, whole_number
from tetris_core.game.outcomes import COLUMN, Outcomes, blank_outcomes
from tetris_core.resources import IN_APP
from tetris_core.rules import Rules, make_rules
from tetris_core.system.processes import all_cores
from tetris_core.translation import tr
from tetris_lab.measure.cluster_worker import client_setup, load_kernels, play
from tetris_lab.measure.game_log import GameLog
from tetris_lab.measure.listener import GamesPlayed
from tetris_lab.measure.player_process import needs_process
from tetris_lab.measure.spec import BenchSpec, Task
from tetris_lab.measure.task_player import TaskPlayer
from tetris_play.agents.config import AgentConfig

MAX_JOBS = 1024
_MOST_GAMES_A_TASK = 500
_TASKS_A_JOB = 64  # so that the jobs end at about the same time
_REPORT_SECONDS = 0.1
_CONNECT_SECONDS = 5
_ROLL_CALL_SECONDS = 0.5


Report = Callable[[GamesPlayed], None]
Result = TypeVar("Result", covariant=True)


class ClusterLostError(TetrisError):
    """The scheduler or the workers have gone, or a worker cannot be trusted to play alike."""


class Work(Protocol[Result]):
    """What one thread does at a time. It is pickled for a cluster."""

    def run(self, player: TaskPlayer, /) -> Result: ...


class Workers:
    """Threads. After Ctrl-C, `interrupted` is set and the results hold what had been played."""

    def __init__(self, jobs: int) -> None:
        self.jobs = jobs
        self.interrupted = False
        self.loss: ClusterLostError | None = None  # what interrupted them, if it was not Ctrl-C
        self._pool = ThreadPoolExecutor(jobs)
        self._stopping = False
        self._players: list[TaskPlayer] = []
        self._local = threading.local()

    def close(self) -> None:
        self._stop(())
        self._pool.shutdown(cancel_futures=True)
        for player in self._players:
            player.close()
            for process in player.processes.values():
                process.close()

    def warm_up(self, spec: BenchSpec, games: int) -> None:
        """Start the processes that the player needs, if any, so that its speed is that of its games alone."""
        if needs_process(spec.player):
            self.run([Task(spec, 0, 0)] * min(self.jobs, games))

    def play(
        self, specs: Sequence[BenchSpec], games: int, report: Report = lambda _: None, first: int = 0
    ) -> list[Outcomes]:
        """Play games `first` onward of every spec."""
        size = max(1, min(games, _MOST_GAMES_A_TASK, len(specs) * games // (self.jobs * _TASKS_A_JOB)))
        starts = range(first, first + games, size)
        tasks = [Task(spec, start, min(size, first + games - start)) for spec in specs for start in starts]
        parts = self.run(tasks, report)
        return [np.concatenate(parts[at : at + len(starts)]) for at in range(0, len(parts), len(starts))]

    def play_logged(self, spec: BenchSpec, games: int, report: Report) -> GameLog:
        """Play a spec's games in waves, so that only one wave at a time is held unpacked."""
        log = GameLog(spec.rules)
        wave = self.jobs * _TASKS_A_JOB * _MOST_GAMES_A_TASK
        last_wave: list[Outcomes] = []

        def report_all(now: GamesPlayed) -> None:
            recent = [*last_wave, *now.outcomes]
            report(GamesPlayed(len(log) + now.games, games, log.total.pieces + now.pieces, recent))

        with ThreadPoolExecutor(1) as packer:  # Ctrl-C cannot reach it, so no wave is half logged
            try:
                for first in range(0, games, wave):
                    last_wave = self.play([spec], min(wave, games - first), report_all, first)
                    packer.submit(log.add, *last_wave).result()
                    if self.interrupted:
                        break
            except KeyboardInterrupt:
                self.interrupted = True
        return log

    def run(self, tasks: Sequence[Task], report: Report = lambda _: None) -> list[Outcomes]:
        pieces_before = self.live_pieces
        total = sum(task.games for task in tasks)
        parts: list[Outcomes] = []
        counts: Counter[str] = Counter()

        def ended(part: Outcomes) -> None:
            parts.append(part)
            counts.update(games=len(part), pieces=int(part[:, COLUMN.pieces].sum()))

        def tell() -> None:
            pieces = max(counts["pieces"], self.live_pieces - pieces_before)
            report(GamesPlayed(counts["games"], total, pieces, parts))

        played = self.gather(tasks, ended, tell)
        return [blank_outcomes(0) if part is None else part for part in played]

    def gather(
        self, work: Sequence[Work[Result]], ended: Callable[[Result], None], report: Callable[[], None]
    ) -> list[Result | None]:
        """The results in order, with None for work that never began. `ended` hears of each as it comes."""
        done: queue.SimpleQueue[Any] = queue.SimpleQueue()
        futures: list[Any] = []
        results: dict[int, Result | None] = {}  # by the future's id
        try:
            for each in work:
                futures.append(self._submit(each))
                futures[-1].add_done_callback(done.put)
            while len(results) < len(futures):
                with suppress(queue.Empty):
                    future = done.get(timeout=_REPORT_SECONDS)
                    result = self._result(future)
                    results[id(future)] = result
                    ended(result)
                self._check_workers()
                report()
        except KeyboardInterrupt:
            self.interrupted = True
            self._stop(futures)
            with suppress(ClusterLostError):
                for future in futures:
                    if id(future) not in results and not future.cancelled():
                        results[id(future)] = self._result(future)
        except ClusterLostError as loss:
            self.interrupted = True
            self.loss = loss
        return [results.get(id(future)) for future in futures] + [None] * (len(work) - len(futures))

    @property
    def live_pieces(self) -> int:
        """All that this machine's threads have placed, in games in progress too."""
        return sum(player.pieces for player in self._players)

    def _submit(self, work: Work[Any]) -> Any:
        return self._pool.submit(self._play_here, work)

    def _result(self, future: Any) -> Any:
        return future.result()

    def _check_workers(self) -> None:
        """Threads cannot be lost."""

    def _play_here(self, work: Work[Result]) -> Result | None:
        if not hasattr(self._local, "player"):
            self._local.player = TaskPlayer()
            self._players.append(self._local.player)
        player: TaskPlayer = self._local.player
        return None if self._stopping else work.run(player)

    def _stop(self, futures: Sequence[Any]) -> None:
        self._stopping = True
        for future in futures:
            future.cancel()
        for player in self._players:
            player.cancel()


def _remote_call(setup: bytes, task: Callable[[], Any]) -> Callable[[], tuple[str, str | None, Any]]:
    """Return what a worker is sent: a closure of bytes, which Dask can unpickle without this package.

    It answers with its address, what differs there ("" for nothing, None without the package) and the result.
    """
    from distributed.protocol.pickle import dumps

    pickled_task = dumps(task)

    def call() -> tuple[str, str | None, Any]:
        from distributed import get_worker

        address = get_worker().address
        try:
            from tetris_lab.measure.cluster_worker import adopt_setup

            difference = adopt_setup(setup)
            return address, difference, None if difference else pickle.loads(pickled_task)()
        except ImportError:
            return address, None, None

    return call


class Cluster(Workers):
    def __init__(self, address: str, rules: Rules) -> None:
        try:
            from distributed import Client
        except ImportError:
            if IN_APP:
                raise InputError(tr("--scheduler needs Dask, which only the Python version has")) from None
            raise InputError(tr('--scheduler needs Dask: pip install "tetris-ai[cluster]"')) from None
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # we say it in one line
        self._address = address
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
        self._setup = client_setup(rules)
        self._asked_at = time.monotonic()  # whether the scheduler has workers
        self._gives_up_at = math.inf
        try:
            with self._connected():
                super().__init__(max(1, sum(self._client.nthreads().values())))
                answers = self._client.run(
                    _remote_call(self._setup, partial(load_kernels, rules)), on_error="ignore"
                )
            for answer in answers.values():
                self._accepted(*answer)
        except ClusterLostError:
            self.close()
            raise

    def close(self) -> None:
        with suppress(OSError):
            self._client.close()

    def _submit(self, work: Work[Any]) -> Any:
        call = _remote_call(self._setup, partial(play, self._setup, work))
        with self._connected():
            return self._client.submit(call, key=f"games-{os.urandom(12).hex()}")

    def _result(self, future: Any) -> Any:
        from distributed import KilledWorker

        if future.status == "error":  # the work's own fault, which is raised as it is
            with suppress(KilledWorker):
                future.result()
            raise ClusterLostError(
                tr("each worker at {address} that was given one task has died", address=self._address)
            )
        while True:  # a result that is lost with its worker has to be played again, perhaps by nobody
            with self._connected(), suppress(TimeoutError):
                return self._accepted(*future.result(timeout=_ROLL_CALL_SECONDS))
            self._check_workers()

    def _accepted(self, worker: str, differing_file: str | None, result: Any) -> Any:
        """The result, unless the worker's files are not this machine's."""
        if differing_file is None:
            raise ClusterLostError(
                tr(
                    "the worker at {address} lacks this version of Tetris AI; install it there",
                    address=worker,
                )
            )
        if differing_file:
            raise ClusterLostError(
                tr(
                    "the worker at {address} has another {file}; give it this machine's, and restart it",
                    address=worker,
                    file=differing_file,
                )
            )
        return result

    def _stop(self, futures: Sequence[Any]) -> None:
        with suppress(ClusterLostError), self._connected():
            self._client.cancel([future for future in futures if not future.done()])

    def _check_connection(self) -> None:
        if self._client.status != "running":
            raise self._lost()

    def _check_workers(self) -> None:
        """Raise if the cluster is lost. A worker that has died is given some time to be started again."""
        self._check_connection()
        now = time.monotonic()
        if now < self._asked_at + _ROLL_CALL_SECONDS:
            return
        self._asked_at = now
        with self._connected():
            has_workers = bool(self._client.nthreads())
        self._gives_up_at = math.inf if has_workers else min(self._gives_up_at, now + 2 * _CONNECT_SECONDS)
        if now > self._gives_up_at:
            raise ClusterLostError(
                tr("the scheduler at {address} has lost all its workers", address=self._address)
            )

    @contextmanager
    def _connected(self) -> Iterator[None]:
        self._check_connection()
        try:
            yield
        except (OSError, CancelledError):
            raise self._lost() from None
        except Exception:  # Dask raises a bare one when it cannot send
            self._check_connection()
            raise

    def _lost(self) -> ClusterLostError:
        return ClusterLostError(tr("the Dask scheduler at {address} was lost", address=self._address))


def check_jobs(jobs: int | None) -> int:
    return all_cores() if jobs is None else whole_number("jobs", jobs, 1, MAX_JOBS)


@contextmanager
def open_workers(
    jobs: int | None = None,
    scheduler: str | None = None,
    rules: str | Rules = "research",
    players: Sequence[AgentConfig] = (),
) -> Iterator[Workers]:
    """Workers with their kernels for the rules ready. `jobs` is every core unless given.

    No kernels are loaded here if all the `players` have processes of their own.
    """
    workers = Cluster(scheduler, make_rules(rules)) if scheduler else Workers(check_jobs(jobs))
    try:
        if not (scheduler or (players and all(map(needs_process, players)))):
            load_kernels(make_rules(rules), players)
        yield workers
    except KeyboardInterrupt:  # which is how a job ends that has no partial result
        if workers.loss:
            raise workers.loss from None
        raise
    finally:
        workers.close()
