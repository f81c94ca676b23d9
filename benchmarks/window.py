"""How the window keeps time, on the display at hand: python benchmarks/window.py [NAME ...]"""

import os
import resource
import tempfile
import time

import numpy as np
from PyQt5.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PyQt5.QtGui import QKeyEvent
from PyQt5.QtWidgets import QApplication
from timing import report, run

from tetris_game import TetrisGame
from tetris_play.agents.config import make_player
from tetris_play.contestants import LEVELS, YOU, at_level
from tetris_play.controllers.ai import TURBO
from tetris_play.match import COUNTDOWN_MS
from tetris_ui.app import application


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec_()


def playing(strategy, speed):
    window = TetrisGame("modern", 1)
    window.show()
    window.context.change_settings(player=make_player(strategy))
    window.context.change_settings(speed=speed)
    window.ai_toggle.setChecked(True)
    while window.model.pieces < 2:
        wait(0.2)
    return window


def ticks():
    for strategy, speed, beside in (
        ("dellacherie", 3, ""),
        ("striker", 3, ""),
        ("dellacherie", TURBO, ""),
        ("neural", TURBO, ""),
        ("dellacherie", 3, "tune"),
    ):
        window, times = playing(strategy, speed), []
        if beside:
            lab = window.views.lab()
            lab.form.choose(beside)
            lab.run.click()
        window.game.clock.timer.timeout.connect(lambda times=times: times.append(time.perf_counter()))
        pieces = window.model.pieces
        wait(15)
        gaps, pace = 1000 * np.diff(times), (window.model.pieces - pieces) / 15
        name = f"{strategy}, {pace:,.0f} pieces a second"
        if beside:
            name += f", beside {beside}"
        report(name, f"99% of gaps under {np.percentile(gaps, 99):.1f} ms, worst {gaps.max():.1f} ms")
        window.close()


def tick_cpu(window, seconds=10):
    """The GUI thread's own CPU time from one tick to the next, which other programs hardly change."""
    while not window.context.kernel_loader.ready:
        wait(0.2)
    wait(1)
    times = []
    window.game.clock.timer.timeout.connect(lambda: times.append(time.thread_time()))
    wait(seconds)
    costs = np.sort(1000 * np.diff(times))
    worst = costs[-max(1, len(costs) // 100) :]
    return f"{costs.mean():.2f} ms of CPU a tick, {worst.mean():.1f} ms in the worst 1%"


def cpu():
    for strategy in ("dellacherie", "attacker", "striker"):
        for shown in ("Play", "all candidates", "Search"):
            window = playing(strategy, 3)
            window.context.change_settings(show_all=shown == "all candidates")
            if shown == "Search":
                window.play.card.why.open_search.click()
                assert not window.play.isVisible()
            report(f"{strategy}, showing {shown}", tick_cpu(window))
            window.close()


class PaintWatch(QObject):
    """The time from a key's being posted until the board has been painted with its effect."""

    def __init__(self, board):
        super().__init__()
        self.latencies = []
        self._board = board
        self._posted_at = None
        self._x = None
        board.installEventFilter(self)

    def post_key(self):
        active = self._board.scene.active
        key = Qt.Key_Left if active.x > 3 else Qt.Key_Right
        self._x = active.x
        self._posted_at = time.perf_counter()
        for kind in (QEvent.KeyPress, QEvent.KeyRelease):
            QApplication.postEvent(self._board, QKeyEvent(kind, key, Qt.NoModifier))

    def eventFilter(self, board, event):
        if event.type() != QEvent.Paint or not self._posted_at or board.scene.active.x == self._x:
            return False
        board.paintEvent(event)
        self.latencies.append(1000 * (time.perf_counter() - self._posted_at))
        self._posted_at = None
        return True


def response(board, clock, seconds=12):
    """Short enough for the first piece still to be falling, so that no garbage rises."""
    board.setFocus()
    watch = PaintWatch(board)
    times = []
    clock.timer.timeout.connect(lambda: times.append(time.perf_counter()))
    presser = QTimer()
    presser.timeout.connect(watch.post_key)
    presser.start(37)  # out of step with the ticks
    wait(seconds)
    presser.stop()
    median, slow = np.percentile(watch.latencies, (50, 99))
    gaps = np.percentile(1000 * np.diff(times), 99)
    return f"key to paint {median:.1f} ms, 99% under {slow:.1f} ms; 99% of tick gaps under {gaps:.1f} ms"


def keys():
    for opponent in (None, 1, len(LEVELS)):
        window = TetrisGame("modern", 1, mode="versus" if opponent else None)
        window.show()
        while not window.context.kernel_loader.ready:
            wait(0.2)
        if opponent:
            view = window.views.versus()
            view.lobby.choose((YOU, at_level(opponent)))
            view.start()
            view.match.advance(COUNTDOWN_MS)
            report(f"keys against level {opponent}", response(view.panels[0].board, view.versus.clock))
            view.versus.leave()
        else:
            window.game.restart()
            report("keys in solo play", response(window.play.board, window.game.clock))
        window.close()


def paused():
    window = playing("dellacherie", 3)
    window.game.session.set_paused(True)
    wait(2)
    started = time.process_time()
    wait(5)
    report("paused", f"{(time.process_time() - started) / 5:.2%} of a core")
    window.close()


def soak():
    window = playing("dellacherie", TURBO)
    for minute in range(5, 31, 5):
        wait(300)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        report(f"turbo after {minute} minutes, {window.model.pieces:,} pieces", f"{peak} MB")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["TETRIS_AI_HOME"]:
        qt = application.make_application()
        run(ticks, keys, cpu, paused, soak)
