"""The real program, on a real X server."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from helpers import PATIENCE_SECONDS, ROOT, is_running, wait_until

GAME = [sys.executable, str(ROOT / "tetris_game.py")]
FAULTY_SLOT = """
import tetris_game
from PyQt5.QtCore import QTimer
from tetris_ui.app import application
qt, window = application.make_application(), tetris_game.TetrisGame()
QTimer.singleShot(0, lambda: 1 / 0)
QTimer.singleShot(100, window.close)
raise SystemExit(application.run(qt, window, print))
"""


@pytest.fixture
def screen():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24"], stdout=subprocess.PIPE, text=True
    ) as server:
        yield os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}", "QT_QPA_PLATFORM": "xcb"}
        server.terminate()


def xdotool(screen, command):
    return subprocess.run(
        ["xdotool", *command.split()], env=screen, capture_output=True, text=True, timeout=PATIENCE_SECONDS
    ).stdout


def focus(screen):
    window = xdotool(screen, "search --sync --onlyvisible --name ^Tetris.AI$").split()[0]
    xdotool(screen, f"windowfocus --sync {window}")
    return window


def test_keys_and_the_ai_button_under_x(screen, user_folder):
    with subprocess.Popen(
        [*GAME, "--seed", "1", "--debug"], env=screen, stderr=subprocess.PIPE, text=True
    ) as game:
        try:
            window = focus(screen)
            xdotool(screen, f"key Left Left Left Left space mousemove --window {window} 840 100 click 1")
            decisions = (line for line in game.stderr if "candidates=" in line)
            assert all(next(decisions) for _ in range(4))
            xdotool(screen, "key ctrl+q")
            assert game.wait(PATIENCE_SECONDS) == 0
        finally:
            game.kill()
    saved = json.loads((user_folder / "saved-game.json").read_text())
    first_row = next(line for line in saved["replay"].splitlines() if line.startswith("1,"))
    assert (saved["category"], first_row.split(",")[2]) == ("ai", "0")


def descendants(pid):
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):  # a thread can end meanwhile
            for child in map(int, listing.read_text().split()):
                found += [child, *descendants(child)]
    return found


@pytest.mark.parametrize(("ending", "status"), [(15, 0), (9, -9)], ids=["closed", "killed"])
def test_ending_during_the_first_compile_leaves_no_process(ending, status, screen, tmp_path):
    with subprocess.Popen([*GAME, "--ai"], env=screen | {"TETRIS_AI_CACHE": str(tmp_path)}) as game:
        try:
            focus(screen)
            if not Path(f"/proc/{game.pid}/task/{game.pid}/children").exists():
                pytest.skip("this kernel does not list child processes")
            wait_until(lambda: len(descendants(game.pid)) >= 3)  # the plain search, warm_up and a compiler
            started = descendants(game.pid)
            game.send_signal(ending)
            assert game.wait(PATIENCE_SECONDS) == status
            wait_until(lambda: not any(map(is_running, started)))
        finally:
            game.kill()


def test_an_error_in_a_slot_does_not_abort_the_program():
    result = subprocess.run(
        [sys.executable, "-c", FAULTY_SLOT],
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    assert (result.returncode, "ZeroDivisionError" in result.stdout) == (0, True)


def test_a_display_that_refuses_is_an_error_not_an_abort(tmp_path):
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    # An X authority file with one cookie, which the game is not given.
    fields = (b"", b"", b"MIT-MAGIC-COOKIE-1", bytes(range(16)))
    cookie = tmp_path / "cookie"
    cookie.write_bytes(b"\xff\xff" + b"".join(len(field).to_bytes(2) + field for field in fields))
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-auth", cookie], stdout=subprocess.PIPE, text=True
    ) as server:
        display = f":{server.stdout.readline().strip()}"
        screen = os.environ | {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb", "XAUTHORITY": os.devnull}
        try:
            result = subprocess.run(
                GAME, env=screen, capture_output=True, text=True, timeout=PATIENCE_SECONDS
            )
        finally:
            server.terminate()
    assert result.returncode == 2
    assert f"error: cannot open a window (could not connect to display {display})" in result.stderr


def test_a_bad_flag_is_refused_before_any_window():
    result = subprocess.run(
        [*GAME, "--height", "3"], capture_output=True, text=True, timeout=PATIENCE_SECONDS
    )
    assert (result.returncode, result.stderr) == (
        2,
        "error: height must be a whole number from 4 to 24, not 3\n",
    )
