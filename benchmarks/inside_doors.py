"""The doors of doors.py that are no commands. It gives this file a function's name, a size and a replay.

A function is timed as a whole process, unless it prints the cost of a part. So each imports what it needs.
"""

import json
import os
import sys
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

HOME = Path(os.environ["TETRIS_AI_HOME"])
GAMES_A_TABLE = 500  # as many as the history keeps


@contextmanager
def timed():
    """Time a part alone. What it yields takes more figures."""
    figures = {}
    wall = time.perf_counter()
    cpu = time.process_time()
    yield figures
    print(json.dumps(figures | {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}))


def python_import(size, replay):
    import tetris_ai  # noqa: F401
    import tetris_model  # noqa: F401


def python_decide(moves, replay):
    from tetris_ai import TetrisAI
    from tetris_model import BoardData

    model = BoardData("research", seed=1)
    ai = TetrisAI(model, "dt20")
    for _ in range(moves):
        model.place(ai.decide().best)


def _environment():
    import gymnasium

    env = gymnasium.make("tetris_lab.gym:TetrisLab-v0", render_mode="rgb_array")
    observation, _ = env.reset(seed=0)
    return env, observation


def gym_step(steps, replay):
    env, observation = _environment()
    with timed():
        for _ in range(steps):
            observation, _, ended, _, _ = env.step(observation["action_mask"].argmax())
            if ended:
                observation, _ = env.reset()


def gym_frame(frames, replay):
    env, observation = _environment()
    env.step(observation["action_mask"].argmax())
    with timed():
        for _ in range(frames):
            env.render()


def _store_history(games):
    def result(number):
        rules = f"modern, height {24 - number // GAMES_A_TABLE}"
        table = {"mode": "marathon", "rules": rules, "category": "played"}
        totals = {"score": number, "lines": 40, "pieces": 102, "time_ms": 60_000, "finesse": [102, 341, 12]}
        return table | totals | {"game": f"{number:08x}", "date": "2026-01-01", "finished": False}

    (HOME / "history.json").write_text(json.dumps({"format": 1, "games": list(map(result, range(games)))}))


def window(games, replay):
    """The whole start, up to the first paint."""
    _store_history(games)
    import tetris_game
    from tetris_ui.board.widget import BoardWidget

    paint = BoardWidget.paintEvent
    BoardWidget.paintEvent = lambda *arguments: (paint(*arguments), os._exit(0))
    tetris_game.main([])


def _wait_until(is_done, clock=time.thread_time):
    """Run the window, and return the longest time between two ticks."""
    from PyQt5.QtCore import QEventLoop, QTimer

    loop = QEventLoop()
    ticks = [clock()]
    timer = QTimer()
    timer.timeout.connect(lambda: (ticks.append(clock()), is_done() and loop.quit()))
    timer.start(5)
    loop.exec_()
    return max(after - before for before, after in pairwise(ticks))


@contextmanager
def _open_window(with_kernels=True):
    from tetris_game import TetrisGame
    from tetris_ui.app import application

    qt = application.make_application()
    window = TetrisGame("modern", 1)
    window.show()
    _wait_until(lambda: window.context.kernel_loader.ready or not with_kernels)
    yield window
    window.close()
    qt.quit()


def _time_view(window, action, is_done=lambda: True):
    """Time an action, the work that it starts, and the painting of the result."""
    with timed() as figures:
        started = time.thread_time()
        action()
        window.repaint()
        figures["hold"] = max(time.thread_time() - started, _wait_until(is_done))


def window_ai(size, replay):
    """From a click on the AI button, as the window opens, to the first piece."""
    with _open_window(with_kernels=False) as window:
        _time_view(window, window.ai_toggle.click, lambda: window.model.pieces)


def window_kernels(size, replay):
    """Until the kernels play. Its hold is by the wall clock, since the loader's thread may have the GIL."""
    with _open_window(with_kernels=False) as window, timed() as figures:
        window.ai_toggle.click()
        figures["hold"] = _wait_until(lambda: window.context.kernel_loader.ready, time.perf_counter)


def view_play(games, replay):
    """A game's last piece, which stores its result."""
    _store_history(games)
    with _open_window() as window:
        window.game.restart()
        window.game.session.set_paused(False)
        model = window.model
        while True:
            ahead = model.copy()
            ahead.drop_down()
            if ahead.ending:
                break
            model.drop_down()
        _time_view(window, model.drop_down)
    assert len(json.loads((HOME / "history.json").read_bytes())["games"]) == games + 1


def view_search(plans, replay):
    from tetris_play.agents.config import make_player

    with _open_window() as window:
        window.context.change_settings(player=make_player("dt20", 6, plans))
        _time_view(window, window.views.search, lambda: window.views.search().explorer.root)


def view_versus(games, replay):
    _store_history(games)
    with _open_window() as window:
        _time_view(window, window.views.versus)


def view_train(games, replay):
    _store_history(games)
    with _open_window() as window:
        _time_view(window, lambda: window.views.train().show_page("progress"))


def view_review(moves, replay):
    with _open_window() as window:
        views = window.views
        _time_view(window, lambda: window.file_opener.open(replay), lambda: views.review().coach.review)


def view_position(pages, replay):
    from tetris_lab.formats.convert import as_pages
    from tetris_lab.formats.fumen import encode_fumen
    from tetris_lab.replay import load_replay

    path = HOME / "pages.txt"
    path.write_text(encode_fumen(as_pages(load_replay(replay))))
    with _open_window() as window:
        _time_view(window, lambda: window.file_opener.open(path), lambda: not window.context.reader.busy)


def view_lab(runs, replay):
    (sample,) = Path(__file__).parent.parent.glob("tests/samples/format-1/runs/*.json")
    (HOME / "runs").mkdir()
    for number in range(runs):
        (HOME / "runs" / f"2027-01-01 10.00.00.{number:06} compare a, b.json").symlink_to(sample.resolve())
    with _open_window() as window:
        _time_view(window, window.views.lab)


if __name__ == "__main__":
    name, size, replay = sys.argv[1:]
    globals()[name](int(size), Path(replay))
