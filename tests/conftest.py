import gc
import json
import os
import random
import signal
import sys
from pathlib import Path

import platformdirs
import pytest
from helpers import PATIENCE_SECONDS
from hypothesis import HealthCheck, settings

from tetris_core.rules import make_rules
from tetris_core.rules.randomizers import RANDOMIZERS
from tetris_core.rules.rule_sets import RULE_SETS
from tetris_core.strategy.own_features import loaded, run_file
from tetris_core.strategy.user_code import run_source
from tetris_core.translation import ENGLISH, use_language
from tetris_kernels.host.warm_up import PERFECT_CLEAR_MODULES, PLAYING_MODULES, compile_kernels
from tetris_kernels.specialization import specialization_for
from tetris_lab.cli import main

os.environ["QT_QPA_PLATFORM"] = os.environ.get("TETRIS_AI_TEST_DISPLAY", "offscreen")
os.environ.setdefault("TETRIS_AI_CACHE", platformdirs.user_cache_dir("tetris-ai", appauthor=False))
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, in every child process
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each child would compile our modules again
sys.dont_write_bytecode = False
use_language(ENGLISH)  # whatever the machine's is, here and in child processes
# A shell's background job starts with Ctrl-C ignored, and would pass that on to the programs under test.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=150,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = ROOT.parent / "shared" / "reference"
LAB_KERNEL_MODULES = [
    f"tetris_kernels.{folder}.{path.stem}"
    for folder in ("games", "learning")
    for path in (ROOT / "tetris_kernels" / folder).glob("[!_]*.py")
]
# Each costs a compile, so a test that needs the kernels of other rules should take one of these.
OTHER_KERNELS = [
    make_rules("tetrio"),
    make_rules("nes"),
    make_rules("modern", width=6),
    make_rules("modern", width=13),
]
# Wall time after which the product gives up on another process. A test of such a limit sets its own.
TIME_LIMITS = (
    "tetris_play.agents.sandbox.SILENCE_SECONDS",
    "tetris_play.agents.sandbox._START_SECONDS",
    "tetris_play.agents.sandbox._USERS_FILE_SECONDS",
    "tetris_play.tbp.host.INFO_SECONDS",
    "tetris_play.tbp.host.READY_SECONDS",
    "tetris_play.tbp.host.MOVE_SECONDS",
    "tetris_lab.measure.workers._CONNECT_SECONDS",
    "tetris_kernels.host.plugin_host.HANG_SECONDS",
)


def pytest_sessionstart(session):
    """Before parallel workers start, since each would compile the same kernels."""
    if session.config.getoption("numprocesses", None):
        compile_kernels(modules=(*PLAYING_MODULES, *PERFECT_CLEAR_MODULES, *LAB_KERNEL_MODULES))
        for rules in OTHER_KERNELS:
            compile_kernels(specialization=specialization_for(rules))


def pytest_collection_finish():
    """Looking for garbage among the modules' objects, again and again, would take a twentieth of the time."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture
def reference():
    """Reads a file of outside reference data, and skips the test only where the whole folder is absent."""

    def read(name):
        if not REFERENCE.is_dir():
            pytest.skip("no reference data")
        text = (REFERENCE / f"{name}.jsonl").read_text(encoding="utf-8")
        return [json.loads(line) for line in text.splitlines()]

    return read


@pytest.fixture(autouse=True)
def user_folder(tmp_path, monkeypatch):
    """No test reads or writes the real user's settings and scores."""
    monkeypatch.setenv("TETRIS_AI_HOME", str(tmp_path / "user"))
    return tmp_path / "user"


@pytest.fixture(autouse=True)
def repeatable_seeds(monkeypatch):
    """A game without a seed draws one, so a test could otherwise pass or fail by luck."""
    monkeypatch.setattr("secrets.randbelow", random.Random(0).randrange)


@pytest.fixture(scope="session", autouse=True)
def compiled_kernels():
    """Once, so that no test waits for the compiler against a timeout."""
    compile_kernels()


@pytest.fixture(autouse=True)
def patient_product(monkeypatch):
    """A busy machine must not make a healthy child process look as if it hangs."""
    for limit in TIME_LIMITS:
        monkeypatch.setattr(limit, PATIENCE_SECONDS)


class Lab:
    """Runs tetris-lab in this process, in a folder of its own."""

    def __init__(self, capsys):
        self._capsys = capsys

    def run(self, *arguments):
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        return exit.value.code, *self._capsys.readouterr()

    def text(self, *arguments):
        status, out, self.stderr = self.run(*arguments)
        assert status == 0, self.stderr
        return out

    def json(self, *arguments):
        return json.loads(self.text(*arguments, "--json"))

    def error(self, *arguments):
        status, out, err = self.run(*arguments)
        assert (status, out) == (2, "")
        return err


@pytest.fixture
def lab(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Lab(capsys)


@pytest.fixture(autouse=True)
def no_plugins_left_over():
    """What a test's files add is forgotten afterwards, and such a file runs again in the next test."""
    before = [(table, dict(table)) for table in (RULE_SETS, RANDOMIZERS)]
    yield
    loaded.clear()
    run_file.cache_clear()
    run_source.cache_clear()
    for table, content in before:
        table.clear()
        table.update(content)
