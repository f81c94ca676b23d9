"""How soon the AI plays, and how smooth the window is meanwhile: python benchmarks/first_start.py

The window starts twice, each time in a new process: with an empty cache, and then with the one that it left.
The AI button is clicked at once. A gap is the time between two ticks of a 16 ms timer.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import pairwise

import numpy as np
from PyQt5.QtCore import Qt, QTimer
from timing import report

from tetris_game import TetrisGame
from tetris_ui.app import application

TICK_MS = 16
CLICK_AFTER_MS = 100
READY_SECONDS = 3


def measure(cache):
    qt = application.make_application()
    window = TetrisGame("modern", 1)
    loader = window.context.kernel_loader
    ticks = []
    moments = {}

    def click():
        moments["click"] = time.perf_counter()
        window.ai_toggle.click()

    def tick():
        now = time.perf_counter()
        ticks.append((now, loader.phase.name.lower()))
        if window.model.pieces:
            moments.setdefault("first piece locked", now)
        if loader.ready and now > moments.setdefault("kernels ready", now) + READY_SECONDS:
            window.close()
            qt.quit()

    timer = QTimer(timerType=Qt.PreciseTimer, timeout=tick)
    window.show()
    timer.start(TICK_MS)
    QTimer.singleShot(CLICK_AFTER_MS, click)
    qt.exec_()

    clicked = moments.pop("click")
    for name, moment in moments.items():
        report(f"{cache} cache: {name}", f"{moment - clicked:.2f} s after the click")
    gaps = defaultdict(list)
    for (before, _), (after, phase) in pairwise(ticks):
        gaps[phase].append(1000 * (after - before))
    gaps.pop("unwanted", None)
    for phase, each in gaps.items():
        median, high, worst = np.percentile(each, (50, 99, 100))
        figure = f"median {median:.0f} ms, 99% {high:.0f} ms, worst {worst:.0f} ms, of {len(each)}"
        report(f"{cache} cache: tick gaps, kernels {phase}", figure)


def main():
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"TETRIS_AI_CACHE": cache, "TETRIS_AI_HOME": home}
        for name in ("empty", "warm"):
            subprocess.check_call([sys.executable, __file__, name], env=environment)


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(sys.argv[1])
    else:
        main()
