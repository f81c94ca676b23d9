"""A real Dask cluster, on this machine's loopback address."""

import json
import os
import shutil
import signal
import site
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from distributed import LocalCluster
from helpers import MY_HOLES, ROOT, copy_of_the_source, wait_until

from tetris_core.rules import make_rules
from tetris_lab.measure import workers
from tetris_lab.measure.spec import BenchSpec
from tetris_lab.measure.workers import open_workers
from tetris_play.agents.config import make_player


@pytest.fixture(scope="module")
def cluster():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        **settings,
    ) as running:
        yield running


@pytest.mark.parametrize(
    ("command", "key"),
    [
        ("bench --strategy mine.toml --plugin p.py", "lines"),
        ("compare neural lee", "differences"),
        ("compare lee mine.py --max-pieces 50", "differences"),
        ("sweep holes --from -2 --to -1", "best_weight"),
        ("tune --generations 2 --population 4 --final-games 4", "weights"),
    ],
)
def test_results_are_those_of_this_machine(command, key, cluster, lab, tmp_path):
    (tmp_path / "p.py").write_text(MY_HOLES)
    (tmp_path / "mine.toml").write_text("my_holes = -3\nlanding_height = -1")
    shutil.copy(ROOT / "examples" / "players" / "greedy.py", tmp_path / "mine.py")
    flags = [*command.split(), "--height", 6, "--depth", 1, "--games", 8]
    assert lab.json(*flags, "--scheduler", cluster.scheduler_address)[key] == lab.json(*flags)[key]


def test_an_arena_on_a_node_budget_plays_the_same_games(cluster, lab):
    flags = "arena attacker@3 tutorial@1 --node-budget 3000 --games 4 --max-pieces 80".split()
    remote = lab.json(*flags, "--scheduler", cluster.scheduler_address)
    assert remote["per_game"] == lab.json(*flags)["per_game"]


def test_they_are_the_same_after_a_worker_is_killed(cluster):
    spec = BenchSpec(make_rules("research", height=8), make_player("dt10", 1), 1, 0)
    with cluster.get_client() as client:
        victims = list(client.run(os.getpid).values())[:1]

    def kill_one(progress):
        if victims and progress.games:
            os.kill(victims.pop(), signal.SIGKILL)

    with open_workers(scheduler=cluster.scheduler_address) as remote, open_workers(1) as local:
        assert (remote.play([spec], 128, kill_one)[0] == local.play([spec], 128)[0]).all()  # a task each
    assert not victims


def test_an_unreachable_scheduler_is_refused(lab, monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:  # bound but not listening, so that the port is nobody else's
        ours.bind(("127.0.0.1", 0))
        assert "cannot reach" in lab.error("bench", "--scheduler", f"tcp://127.0.0.1:{ours.getsockname()[1]}")


def test_losing_the_scheduler_gives_the_partial_result_and_stops_the_worker(lab):
    """The first strategy's games end at once, and the second's never do."""
    Path("poor.toml").write_text("holes = 1")
    settings = {"host": "127.0.0.1", "protocol": "tcp", "processes": False, "dashboard_address": None}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, scheduler_kwargs=scheduler, **settings) as cluster:
        (worker,) = cluster.workers.values()
        finished = threading.Event()

        def cut_off():
            while not (worker.state.executed_count >= 2 and worker.active_threads) and not finished.wait(
                0.02
            ):
                pass
            cluster.sync(drop_connections)

        async def drop_connections():  # without a word, as when its process is killed
            for comm in list(cluster.scheduler._comms):
                comm.abort()

        cutter = threading.Thread(target=cut_off)
        cutter.start()
        flags = "compare poor.toml@1 dt10 --games 2 --max-pieces 0 --json --scheduler".split()
        try:
            status, out, err = lab.run(*flags, cluster.scheduler_address)
        finally:
            finished.set()
            cutter.join()
        assert status == 2
        assert [each["games"] for each in json.loads(out)["results"]] == [2]
        assert "was lost" in err
        assert "Traceback" not in err
        wait_until(lambda: not worker.active_threads)


@contextmanager
def worker_of(cluster, folder, *flags):
    """A worker in a process of its own, which finds the package only in that folder."""
    command = [sys.executable, *flags, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
    options = ["--host", "127.0.0.1", "--no-dashboard", "--no-nanny", "--nthreads", "1"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(folder), *site.getsitepackages()])}
    before = len(cluster.scheduler.workers)
    with subprocess.Popen(
        [*command, *options], cwd=folder, env=environment, stderr=subprocess.DEVNULL
    ) as worker:
        try:
            wait_until(lambda: len(cluster.scheduler.workers) > before)
            yield worker
        finally:
            worker.kill()


@pytest.fixture
def bare_cluster():
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=scheduler
    ) as bare:
        yield bare


def test_a_worker_without_the_package_is_refused(bare_cluster, lab, tmp_path):
    with worker_of(bare_cluster, tmp_path, "-S"):  # or an editable install would be found
        assert "lacks this version" in lab.error("bench", "--scheduler", bare_cluster.scheduler_address)


def test_a_worker_with_another_network_is_refused_early_or_late(bare_cluster, lab, tmp_path):
    strategies = copy_of_the_source(tmp_path) / "resources" / "strategies"
    shutil.copy(strategies / "neural.npz", strategies / "neural-record.npz")
    spec = BenchSpec(make_rules("research", height=6), make_player("neural", 1), 1, 50)
    with ExitStack() as stack:
        sound = stack.enter_context(worker_of(bare_cluster, ROOT))
        remote = stack.enter_context(open_workers(scheduler=bare_cluster.scheduler_address))
        stack.enter_context(worker_of(bare_cluster, tmp_path))
        sound.kill()
        assert len(remote.play([spec], 4)[0]) == 0
        assert "another strategies/neural-record.npz" in str(remote.loss)
        assert "neural-record.npz" in lab.error("bench", "--scheduler", bare_cluster.scheduler_address)


def test_losing_the_last_worker_keeps_the_games_that_had_ended(bare_cluster, monkeypatch):
    rules = make_rules("research")
    specs = [BenchSpec(rules, make_player(strategy, 1), 1, 0) for strategy in ({"holes": 1}, "dt20")]
    with (
        worker_of(bare_cluster, ROOT) as worker,
        open_workers(scheduler=bare_cluster.scheduler_address) as remote,
    ):
        monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.1)
        short, endless = remote.play(specs, 1, lambda progress: progress.games and worker.kill())
    assert len(short) == 1
    assert len(endless) == 0
    assert "lost all its workers" in str(remote.loss)
