"""What several test files need."""

import codecs
import random
import shutil
import sys
import time
from dataclasses import replace
from pathlib import Path

import psutil

from tetris_ai import TetrisAI
from tetris_core.game.movement import Key
from tetris_lab.replay import record
from tetris_play.agents.factory import make_local_agent

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = ROOT / "tests" / "samples"
LAB = [sys.executable, "-m", "tetris_lab"]
# Only a failing test waits this long. Nothing may count on being done sooner.
PATIENCE_SECONDS = 120
PATIENCE_MS = 1000 * PATIENCE_SECONDS
TSD = "##........\n#...######\n##.#######"
SPIN_BOARDS = [
    "##........\n#...######\n##.#######",
    "#...######\n##.#######",
    "##........\n#.........\n#.########\n#..#######\n#.########",
    "........##\n.........#\n########.#\n#######..#\n########.#",
]
MY_HOLES = """
def _covered(board, y, x):
    return board[:y, x].any()

def my_holes(board):
    count = 0
    for y in range(board.shape[0]):
        for x in range(10):
            count += board[y, x] == 0 and _covered(board, y, x)
    return count
"""

# The first line of a plug-in that hangs. It takes effect in whichever process runs the file.
NO_PATIENCE = "from tetris_kernels.host import plugin_host; plugin_host.HANG_SECONDS = 0.2\n"

SAVED_WAYS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "full width": lambda text: text.translate({code: code + 0xFEE0 for code in b"#,=0123456789"}).encode(),
    "gbk": lambda text: f"# 我的第一局，周二\n{text}".encode("gbk"),
    "end-of-file mark": lambda text: f"{text}\x1a".encode(),
    "fenced": lambda text: f"```text\n{text}```\n".encode(),
    "lower case": lambda text: text.lower().encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "  \n\n")).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "title": lambda text: f"My best one\n{text}".encode(),
}


def play(model, pieces, strategy="dt10", depth=1):
    ai = TetrisAI(model, strategy, depth)
    for _ in range(pieces):
        if best := ai.choose().best:
            model.place(*best)
    return model


def seeking_quickly(replay, monkeypatch):
    """With a keyframe every few moves. Seeking to every move would otherwise play each dozens of times."""
    monkeypatch.setattr(record, "KEYFRAME_EVERY", 10)
    return replace(replay, _keyframes=[])


def mash(model, rng: random.Random):
    model.press(rng.choice(list(Key)))
    model.advance(rng.choice([0, 16, 300]))


def copy_of_the_source(folder):
    for path in (*ROOT.glob("tetris_*"), ROOT / "resources"):
        (shutil.copytree if path.is_dir() else shutil.copy2)(path, folder / path.name)
    return folder


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


def is_running(pid):
    """A zombie whose parent has gone does not count."""
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class InlineClient:
    """A real agent in this thread. It answers at once, unless it is `stalled`."""

    def __init__(self):
        self.stalled = False
        self.asked = 0
        self._agent = None

    def ask(self, config, request, on_answer):
        self.asked += 1
        self._agent = make_local_agent(config, previous=self._agent)
        self._question = (request, on_answer)
        if not self.stalled:
            self.answer()

    def answer(self):
        request, on_answer = self._question
        for answer in self._agent.think(request):
            on_answer(answer)

    def cancel(self):
        pass
