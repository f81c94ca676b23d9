import os
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest
from helpers import is_running, wait_until

from tetris_core.errors import SearchCancelledError
from tetris_core.rules import make_rules
from tetris_core.system.processes import child_environment
from tetris_model import BoardData
from tetris_play.tbp import host
from tetris_play.tbp.host import HostedBot

# It reports, as its nodes, the microseconds of CPU that it has had since it was told of the position.
BOT = """
import json, os, sys, threading, time
habit = sys.argv[1]
open("pid", "w").write(str(os.getpid()))
say = lambda **message: print(json.dumps(message), flush=True)
sys.setswitchinterval(0.0005)
def ponder():
    while True:
        pass
say(type="info")
shy = 5 if habit == "shy" else 0
for line in sys.stdin:
    message = json.loads(line)
    print(message["type"], file=open("heard", "a"), flush=True)
    if message["type"] == "rules":
        if habit == "ponders":
            threading.Thread(target=ponder, daemon=True).start()
        say(type="ready")
    if message["type"] in ("start", "play"):
        began = time.process_time()
    if message["type"] == "suggest":
        moves = [dict(location=dict(type="O", orientation="north", x=0, y=y)) for y in range(9)]
        nodes = 1e6 * (time.process_time() - began)
        say(type="suggestion", moves=[] if shy > 0 else moves, move_info=dict(nodes=nodes))
        shy -= 1
"""
LAUNCHER = "import subprocess, sys; subprocess.run([sys.executable, *sys.argv[1:]])"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bot.py").write_text(BOT)
    return tmp_path


def hosted(habit):
    """Behind a launcher, so that the work is done by a grandchild."""
    return closing(HostedBot((sys.executable, "-c", LAUNCHER, "bot.py", habit)))


def o_pieces():
    return BoardData.from_text("", "O" * 20, make_rules("modern", source="uniform"), seed=1, mode="versus")


def ask(bot, model, seconds=0.0):
    return bot.decide(model.snapshot(), seconds, lambda: False)


def test_a_bot_has_its_cpu_time_before_it_is_asked_and_none_between_its_turns(folder, monkeypatch):
    monkeypatch.setattr(host, "_WALL_MARGIN", 60)
    with hosted("ponders") as bot:
        decision = ask(bot, o_pieces(), 0.2)
        assert decision.nodes > 100_000
        assert bot.cpu_seconds >= 0.2
        process = psutil.Process(int((folder / "pid").read_text()))
        wait_until(lambda: process.status() == psutil.STATUS_STOPPED)
        assert ask(bot, o_pieces(), 0.05).best
    wait_until(lambda: not is_running(process.pid))


def test_a_bot_that_idles_until_asked_is_not_waited_for():
    with hosted("idles") as bot:
        deadline = time.monotonic() + 59
        assert bot.decide(o_pieces().snapshot(), 60, lambda: time.monotonic() > deadline).best


def test_thinking_can_be_cancelled_and_the_bot_plays_on():
    with hosted("ponders") as bot:
        ask(bot, o_pieces())
        with pytest.raises(SearchCancelledError):
            bot.decide(o_pieces().snapshot(), 60, lambda: True)
        assert ask(bot, o_pieces()).best


def test_an_empty_answer_is_asked_again(folder):
    with hosted("shy") as bot:
        assert ask(bot, o_pieces()).best
    assert (folder / "heard").read_text().count("suggest") == 6


def test_a_bot_is_started_afresh_only_after_garbage_rises(folder):
    model = o_pieces()
    with hosted("idles") as bot:
        for rows in (0, 2, 0):
            model.receive_garbage(rows, 9)
            model.place(ask(bot, model).best)
        heard = (folder / "heard").read_text().split()
    assert heard == "rules start suggest play new_piece suggest stop start suggest".split()


def test_a_suspended_bot_ends_when_its_host_is_killed(folder):
    script = """
import psutil, sys
from tetris_model import BoardData
from tetris_play.tbp.host import HostedBot
bot = HostedBot((sys.executable, "bot.py", "ponders"))
bot.decide(BoardData.from_text("", "OOOOOO", "modern").snapshot(), 0, lambda: False)
process = psutil.Process(int(open("pid").read()))
# Linux counts it as suspended only once each of its threads has stopped.
parts = [psutil.Process(thread.id) for thread in process.threads()] if psutil.LINUX else [process]
while psutil.POSIX and any(part.status() != psutil.STATUS_STOPPED for part in parts):
    pass
print("suspended", flush=True)
psutil.Process().kill()
"""
    host = subprocess.run(
        [sys.executable, "-c", script],
        env=child_environment(),
        start_new_session=True,
        stdout=subprocess.PIPE,
    )
    assert host.stdout.strip() == b"suspended"
    wait_until(lambda: not is_running(int((folder / "pid").read_text())))


def test_a_thinking_time_needs_a_bot(lab):
    assert "add --bot" in lab.error("bench", "--think-ms", 5)
    assert "think-ms" in lab.error("play", "--bot", os.devnull, "--think-ms", -1)
