"""Child processes and their streams. Most of these faults show only on Windows, where .ci/wine runs them."""

import json
import os
import shlex
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from helpers import LAB, MY_HOLES, PATIENCE_MS, PATIENCE_SECONDS, ROOT, is_running, wait_until
from PyQt5.QtCore import QObject, QTimer
from PyQt5.QtWidgets import QApplication

from tetris_core.system.piped_process import Child
from tetris_core.system.processes import child_environment
from tetris_model import BoardData
from tetris_play.agents.config import split_command
from tetris_play.tbp.host import BotError, HostedBot
from tetris_ui.app.flags import read_flags
from tetris_ui.screens.lab.job import LabJob

WORDS = "方块≈×→"
only_windows = pytest.mark.skipif(sys.platform != "win32", reason="it is about Windows")
LEAVES_AN_ORPHAN = """
import subprocess, sys
print(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]).pid, flush=True)
"""


@pytest.fixture
def code_page(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")


@pytest.fixture
def job(qapp):
    owner = QObject()
    with closing(LabJob(owner)) as job:
        yield job


def test_a_command_prints_utf8_into_a_pipe_whatever_the_code_page(code_page):
    result = subprocess.run([*LAB, "convert", WORDS], cwd=ROOT, capture_output=True)
    assert result.returncode == 2
    assert WORDS in result.stderr.decode()


def test_a_job_with_a_plugin_runs_is_heard_in_any_script_and_can_be_cancelled(
    job, code_page, qtbot, tmp_path
):
    """numba loads OpenBLAS for a plug-in, while the job listens for the window's cancel."""
    plugin = tmp_path / f"{WORDS}.py"
    plugin.write_text(MY_HOLES)
    strategy = tmp_path / "strategy.toml"
    strategy.write_text(f'name = "{WORDS}"\n[weights]\nmy_holes = -1', encoding="utf-8")
    flags = ["--plugin", str(plugin), "--strategy", str(strategy), "--depth", "1", "--jobs", "1"]
    with qtbot.waitSignal(
        job.reported, timeout=PATIENCE_MS, check_params_cb=lambda event: event.get("survival")
    ):
        job.start(["bench", *flags, "--games", "100000"])
    with qtbot.waitSignal(job.ended, timeout=PATIENCE_MS) as ended:
        job.findChild(QTimer).timeout.disconnect()  # on a busy machine it would be killed for being slow
        job.cancel()
    result, error = ended.args
    assert result["strategy"] == WORDS
    assert result["interrupted"]
    assert error == ""


def test_a_bots_last_words_survive_the_code_page(code_page):
    bot = HostedBot((sys.executable, "-c", f"raise SystemExit({WORDS!a})"))
    with closing(bot), pytest.raises(BotError, match=f"status 1: {WORDS}$"):
        bot.decide(BoardData("modern").snapshot(), 0, lambda: False)


def test_what_a_program_started_is_ended_even_after_the_program_has_gone():
    with closing(
        Child([sys.executable, "-c", LEAVES_AN_ORPHAN], lambda output: int(output.readline()))
    ) as child:
        child.process.wait()
        orphan = child.receive(PATIENCE_SECONDS)
        assert is_running(orphan)
    wait_until(lambda: not is_running(orphan))


@only_windows
def test_what_a_program_started_ends_when_we_are_killed():
    code = f"""
import sys
from tetris_core.system.piped_process import Child
child = Child([sys.executable, "-c", {LEAVES_AN_ORPHAN!r}], lambda output: int(output.readline()))
child.process.wait()
print(child.receive({PATIENCE_SECONDS}), flush=True)
input()
"""
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT, **pipes) as host:
        orphan = int(host.stdout.readline())
        assert is_running(orphan)
        host.kill()
    wait_until(lambda: not is_running(orphan))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (r"C:\bots\new.exe -t 2", (r"C:\bots\new.exe", "-t", "2")),
        (
            r'"C:\Program Files\bot.exe" --book="D:\my books\"',
            (r"C:\Program Files\bot.exe", "--book=D:\\my books\\"),
        ),
        (r'''"C:\Users\O'Brien\bot.exe"''', (r"C:\Users\O'Brien\bot.exe",)),
        (r"\\server\share\bot.exe", (r"\\server\share\bot.exe",)),
    ],
)
def test_a_bots_command_keeps_its_backslashes_and_is_shown_as_it_can_be_typed(text, words):
    assert split_command(text) == words
    assert split_command(shlex.join(words)) == words


def test_a_program_gets_its_arguments_as_they_were_split():
    arguments = ["two words", "D:\\my books\\", 'a "quote"', WORDS]
    command = [sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))", *arguments]
    with closing(Child(command, lambda output: json.loads(output.readline()))) as child:
        assert child.receive(PATIENCE_SECONDS) == arguments


@pytest.mark.skipif(sys.platform == "win32", reason="nothing lowers its priority there")
def test_yielding_twice_is_no_more_than_yielding_once():
    code = "import os; from tetris_core.system.processes import *; "
    code += "yield_mildly(); yield_mildly(); print(os.nice(0))"
    niceness = subprocess.check_output([sys.executable, "-c", code], env=child_environment())
    assert int(niceness) == max(5, os.nice(0))


@pytest.mark.parametrize(
    ("arguments", "status", "shown"),
    [("--help", 0, "--sprint-lines"), ("--<b>", 2, "--&lt;b&gt;"), ("--height 3", 2, "from 4 to 24")],
)
def test_without_a_console_help_and_errors_are_shown_in_a_box(arguments, status, shown, qapp, monkeypatch):
    texts = []

    def read_and_close():
        box = QApplication.activeModalWidget()
        texts.append(box.text())
        box.accept()

    QTimer.singleShot(0, read_and_close)
    with monkeypatch.context() as patch, pytest.raises(SystemExit) as exit:
        patch.setattr(sys, "stdout", None)
        patch.setattr(sys, "stderr", None)
        read_flags(arguments.split())
    assert exit.value.code == status
    assert shown in texts[0]


@only_windows
def test_without_a_console_a_plugin_may_still_print(tmp_path):
    (tmp_path / "p.py").write_text(f"def mine(board):\n    print({WORDS!a}, flush=True)\n    return 7")
    (tmp_path / "s.toml").write_text("mine = 1")
    code = """
import pathlib, sys
from tetris_core.plugins import load_plugin
from tetris_model import BoardData
from tetris_play.agents.requests import MoveRequest
from tetris_play.agents.config import make_player
from tetris_play.agents.factory import make_agent
load_plugin(pathlib.Path("p.py").resolve())
agent = make_agent(make_player("s.toml", 1, compiled=False))
(decision,) = agent.think(MoveRequest(BoardData().snapshot()))
pathlib.Path("seen").write_text(f"{sys.stdout} {decision.best.features['mine']:g}")
"""
    pythonw = Path(sys.executable).with_name("pythonw.exe")
    subprocess.run(
        [pythonw, "-c", code],
        cwd=tmp_path,
        env=child_environment(),
        creationflags=subprocess.DETACHED_PROCESS,
    )
    assert (tmp_path / "seen").read_text() == "None 7"
