"""The longest hold of the GUI thread by input at its limit: python benchmarks/holds.py [NAME ...]

A hold is the time between two ticks of a fast timer. Its CPU time is the GUI thread's own; its gap also
counts waiting for another thread's GIL, and for other programs.
"""

import gc
import io
import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from random import Random

import numpy as np
from openers import played_picture
from PyQt5.QtCore import QMimeData, QTimer
from PyQt5.QtWidgets import QApplication
from timing import report, run
from window import wait

from tetris_core.game.movement import Placement
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import MAX_QUEUE, Piece
from tetris_core.strategy.network import MAX_BYTES, Network, bundled_network
from tetris_core.strategy.value import Strategy
from tetris_core.system.files import MEGABYTE
from tetris_drills.drill import Status
from tetris_game import TetrisGame
from tetris_lab.formats.convert import BoardSetup, as_pages
from tetris_lab.formats.fumen import MAX_PAGES, encode_fumen
from tetris_lab.openers.building import placements_by_bits
from tetris_lab.replay import Recorder
from tetris_lab.replay.record import MAX_MOVES
from tetris_ui.app import application


@contextmanager
def opened():
    gc.collect()
    window = TetrisGame("modern", 1)
    window.show()
    window.game.session.set_paused(True)
    while not window.context.kernel_loader.ready:
        wait(0.2)
    yield window
    window.close()


def measure(name, window, action, busy=lambda: False):
    ticks = []
    timer = QTimer()
    timer.timeout.connect(lambda: ticks.append((time.thread_time(), time.perf_counter())))
    timer.start(5)
    wait(0.05)
    QTimer.singleShot(0, action)
    wait(0.05)
    while window.context.reader.busy or busy():
        wait(0.05)
    seconds = ticks[-1][1] - ticks[0][1]
    wait(2.5)  # for what follows: analysis, and saving
    timer.stop()
    cpu, gap = 1000 * np.diff(ticks, axis=0).max(axis=0)
    notice = window.context.notice
    report(
        name, f"{cpu:4.0f} ms of CPU, gap {gap:4.0f} ms; {seconds:.1f} s in all. {notice.message.text()[:60]}"
    )
    notice.dismiss()


def pasting(text, paste):
    QApplication.clipboard().setText(text)
    return paste


def dropping(text, window):
    data = QMimeData()
    data.setText(text)
    return lambda: window.file_opener.open_dropped(data)


def saved(name, text=""):
    path = Path(os.environ["TETRIS_AI_HOME"], name)
    path.write_text(text)
    return path


def game_of_squares(moves):
    """The quickest long game to make: five O pieces clear two lines."""
    model = BoardSetup(queue=(Piece.O,) * 10).game(make_rules("modern", mode="practice"), seed=0)
    recorder = Recorder(model, limit=MAX_MOVES)
    for move in range(moves):
        model.state.queue = (Piece.O,) * 10
        model.place(Placement(Piece.O, 0, 2 * (move % 5), 0), verify=False)
    return recorder.replay()


def fumens():
    fumen = encode_fumen(as_pages(game_of_squares(MAX_PAGES)))
    with opened() as window:
        position = window.views.position()
        measure("fumen of 20,000 pages, pasted in Position", window, pasting(fumen, position.paste))
        measure("  its next page", window, lambda: position.pages.stepper.step(1))
        measure("  dropped", window, dropping(fumen, window))
        measure("  pasted in Train", window, pasting(fumen, window.views.train().page.paste))


def replays():
    for moves in (6_000, 100_000, MAX_MOVES):
        replay_of(moves)


def replay_of(moves):
    rows = (f"{move + 1},O,{2 * (move % 5)},0,{2 * (move % 5 == 4)}\n" for move in range(moves))
    text = "# rules: modern\nframe,piece,x,rot,lines_cleared\n" + "".join(rows)
    path = saved("long.replay", text)
    with opened() as window:
        view = window.views.review()
        name = f"replay of {moves:,} moves, opened"
        measure(name, window, lambda: window.file_opener.open(path), lambda: view.coach.judging)
        measure("  to its end", window, lambda: view.viewer.step(moves))
        measure("  pasted in Position", window, pasting(text, window.views.position().paste))


def boards():
    with opened() as window:
        measure(
            "short board file, opened first",
            window,
            lambda: window.file_opener.open(saved("a.txt", "####..####")),
        )
        position = window.views.position()
        text = "a remark\n" * (MEGABYTE // 10) + "####..####\n"
        measure("board text of 1 MB, pasted", window, pasting(text, position.paste))
        position.show_position(BoardSetup(), position.position.rules)
        queue = ("IOTSZJL" * 600)[:MAX_QUEUE]
        measure("queue of 4,096 pieces", window, lambda: position.queue.typed.emit(queue, False))
        solutions = position.clears.solutions
        position.queue.typed.emit("IOTSZJLIOTS", False)
        measure(
            "all the perfect clears of 11 pieces",
            window,
            lambda: position.tabs.setCurrentWidget(position.clears),
            lambda: not solutions.chosen,
        )
        pattern = position.clears.pattern
        pattern.pattern.setText("*p7,*p4")
        measure("pattern of 4,233,600 queues, its start", window, pattern.solve)


def largest_network():
    """Layers have fixed sizes, so only an array that nothing uses can bring a file to the limit."""
    file = io.BytesIO()
    arrays = dict(np.load(io.BytesIO(bundled_network().data)))
    spare = MAX_BYTES - sum(array.nbytes for array in arrays.values()) - MEGABYTE // 10
    np.savez(file, padding=np.random.default_rng(0).random(spare // 8), **arrays)
    return Network(file.getvalue())


def strategies():
    with opened() as window:
        junk = saved("junk.toml", "[weights]\n" + "".join(f"f{n} = 1\n" for n in range(80_000)))
        measure("strategy of 1 MB", window, lambda: window.file_opener.open(junk))
        path = saved("large.toml")
        Strategy("large", {"risk": -1}, network=largest_network()).save(path)
        megabytes = path.with_suffix(".npz").stat().st_size / MEGABYTE
        measure(
            f"strategy with a network of {megabytes:.0f} MB", window, lambda: window.file_opener.open(path)
        )


def openers():
    random = Random(0)
    fumen = next(filter(None, (played_picture(random, 42, 1) for _ in range(100))))
    with opened() as window:
        measure("Train, opened", window, window.views.train)
        train = window.views.train()
        page = train.page
        measure("opener of 42 pieces, pasted", window, pasting(fumen, page.paste), lambda: page.task.busy)
        drill_of(window, "  drilled")
    with opened() as window:
        measure(
            "  stored, as Train opens", window, window.views.train, lambda: not window.views.train().drill
        )
        page = window.views.train().page
        page.opener_choice.setCurrentIndex(page.opener_choice.findData("perfect-clear"))
        drill_of(window, "perfect-clear opener, drilled")


def drill_of(window, name, moves=60):
    """Plays a move at each tick: mostly the planned one, and else any that has a place in the opener."""
    train = window.views.train()
    random = Random(0)
    played = []

    def play():
        drill = train.drill
        if train.page.task.busy:
            return
        played.append(drill.verdict)
        if drill.verdict.status == Status.WRONG:
            train.undo()
        elif drill.verdict.status == Status.DONE:
            train.next_exercise()
        else:
            places = placements_by_bits(drill.model.active.piece, drill.model.stack, drill.rules).values()
            others = [at for at in places if drill.build.target_under(at)] or list(places)
            if drill.next_move.placement and random.random() < 0.7:
                drill.model.place(drill.next_move.placement, drill.next_move.hold)
            else:
                drill.model.place(random.choice(others))

    player = QTimer()
    player.timeout.connect(lambda: play() if len(played) < moves else player.stop())
    measure(name, window, lambda: player.start(30), player.isActive)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["TETRIS_AI_HOME"]:
        qt = application.make_application()
        run(openers, fumens, boards, strategies, replays)
