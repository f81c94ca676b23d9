"""The real program, on a real display. Qt's offscreen platform skips code that can crash."""

import ctypes
import json
import os
import shutil
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import PyQt5
import pytest
from helpers import PATIENCE_SECONDS, ROOT, is_running, wait_until

from tetris_ui.app.log_file import MAX_LOG_BYTES, log_path
from tetris_ui.app.views import TITLES

GAME_FILE = ROOT / "tetris_game.py"
GAME = [sys.executable, str(GAME_FILE)]
JOURNEYS = [sys.executable, str(ROOT / "tests" / "ui" / "journeys.py")]
needs_x = pytest.mark.skipif(sys.platform != "linux", reason="it uses X11's tools")


@pytest.fixture
def screen():
    """The environment of a program that has a display."""
    if sys.platform == "win32":
        yield os.environ | {"QT_QPA_PLATFORM": "windows"}
        return
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24"], stdout=subprocess.PIPE, text=True
    ) as server:
        yield os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}", "QT_QPA_PLATFORM": "xcb"}
        server.terminate()


def run(command, environment=None, folder=None):
    return subprocess.run(
        command, env=environment, cwd=folder, capture_output=True, encoding="utf-8", timeout=PATIENCE_SECONDS
    )


def travel(journey, screen, *flags, game_file=None):
    """What one of journeys.py's journeys saw, by kind."""
    result = run([*JOURNEYS, journey, game_file or GAME_FILE, *flags], screen, log_path().parents[1])
    assert result.returncode == 0, result.stderr + logged()
    seen = defaultdict(list)
    for kind, name in map(json.loads, result.stdout.splitlines()):
        seen[kind].append(name)
    return seen


def logged():
    return log_path().read_text(encoding="utf-8")


def test_every_menu_tooltip_list_and_dialog_opens(screen):
    seen = travel("open_everything", screen)
    assert "ERROR" not in logged()
    assert set(seen["tab"]) >= set(TITLES)
    assert set(seen["menu"]) >= {"&Game", "&Help"}
    assert set(seen["dialog"]) >= {"New game", "Settings", "Save the replay"}
    assert set(seen["list"]) >= {"Strategy", "Language"}
    assert len(seen["tooltip"]) > 50


def test_it_plays_in_chinese_from_a_folder_with_a_chinese_name(screen, tmp_path, monkeypatch):
    root = tmp_path / "王小明"
    for package in (*ROOT.glob("tetris_*/"), ROOT / "resources"):
        if package.is_dir():
            shutil.copytree(package, root / package.name)
    for module in ROOT.glob("tetris_*.py"):
        shutil.copy(module, root)
    shutil.copytree(Path(PyQt5.__file__).parent, root / "PyQt5", copy_function=link_or_copy)
    monkeypatch.setenv("TETRIS_AI_HOME", str(root / "设置"))
    screen |= {"PYTHONPATH": str(root), "TETRIS_AI_HOME": str(root / "设置")}
    seen = travel("play", screen, "--seed", "1", "--language", "zh_CN", game_file=root / "tetris_game.py")
    assert_it_played_in_chinese(seen, root / "设置")


def assert_it_played_in_chinese(seen, user_folder):
    assert "ERROR" not in logged()
    assert seen["reads SVG"] == [True]
    assert seen["has an icon"] == [True]
    assert seen["Qt's Cancel"] == ["取消" if seen["has a Chinese font"] == [True] else "Cancel"]
    assert_the_keys_and_then_the_ai_played(user_folder)


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:  # they are on different disks
        shutil.copy(source, target)


def assert_the_keys_and_then_the_ai_played(user_folder):
    saved = json.loads((user_folder / "saved-game.json").read_text(encoding="utf-8"))
    first_row = next(line for line in saved["replay"].splitlines() if line.startswith("1,"))
    assert saved["category"] == "ai"
    assert first_row.split(",")[2] == "0"  # at the left wall


def xdotool(screen, command):
    return subprocess.run(
        ["xdotool", *command.split()], env=screen, capture_output=True, text=True, timeout=PATIENCE_SECONDS
    ).stdout


def focus(screen):
    window = xdotool(screen, "search --sync --onlyvisible --name ^Tetris.AI$").split()[0]
    xdotool(screen, f"windowfocus --sync {window}")
    return window


@needs_x
def test_real_keys_and_a_real_click_on_the_ai_button(screen, user_folder):
    command = [*JOURNEYS, "point_at_the_ai_button", GAME_FILE, "--seed", "1", "--debug"]
    with subprocess.Popen(
        command, env=screen, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as game:
        try:
            button = game.stdout.readline()
            window = focus(screen)
            xdotool(screen, "key --delay 100 Left Left Left Left space")  # Windows times keys to 16 ms
            xdotool(screen, f"mousemove --window {window} {button} click 1")
            decisions = (line for line in game.stderr if "candidates=" in line)
            assert all(next(decisions) for _ in range(4))
            xdotool(screen, "key ctrl+q")
            assert game.wait(PATIENCE_SECONDS) == 0
        finally:
            game.kill()
    assert_the_keys_and_then_the_ai_played(user_folder)


def descendants(pid):
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):  # a thread can end meanwhile
            for child in map(int, listing.read_text().split()):
                found += [child, *descendants(child)]
    return found


@needs_x
@pytest.mark.parametrize(("ending", "status"), [(15, 0), (9, -9)], ids=["closed", "killed"])
def test_ending_during_the_first_compile_leaves_no_process(ending, status, screen, tmp_path):
    with subprocess.Popen([*GAME, "--ai"], env=screen | {"TETRIS_AI_CACHE": str(tmp_path)}) as game:
        try:
            focus(screen)
            if not Path(f"/proc/{game.pid}/task/{game.pid}/children").exists():
                pytest.skip("this kernel does not list child processes")
            wait_until(lambda: len(descendants(game.pid)) >= 2)  # the plain search and a compiler
            started = descendants(game.pid)
            game.send_signal(ending)
            assert game.wait(PATIENCE_SECONDS) == status
            wait_until(lambda: not any(map(is_running, started)))
        finally:
            game.kill()


def test_an_error_in_a_slot_does_not_abort_the_program():
    (notice,) = travel("fail", None)["notice"]
    assert "ZeroDivisionError" in notice


def test_a_native_crash_leaves_a_trace_in_a_log_that_has_rotated(user_folder):
    user_folder.mkdir()
    log_path().write_text("x" * MAX_LOG_BYTES)
    assert run([*JOURNEYS, "crash", GAME_FILE], folder=user_folder).returncode != 0
    assert log_path().with_suffix(".log.1").stat().st_size == MAX_LOG_BYTES
    assert "Fatal Python error: Aborted" in logged()
    assert "tetris_game.py" in logged()


@pytest.fixture
def broken_qt(tmp_path):
    """Makes the environment of a program whose PyQt5 raises this error."""

    def environment(error):
        (tmp_path / "PyQt5.py").write_text(f"raise {error}")
        return os.environ | {"PYTHONPATH": str(tmp_path)}

    return environment


@pytest.mark.parametrize(
    ("error", "said"),
    [
        ("ModuleNotFoundError('no PyQt5', name='PyQt5')", "error: the window needs"),
        ("ImportError('DLL load failed')", "cannot be loaded (DLL load failed)"),
        ("RuntimeError('wrong sip')", "error: the game cannot start (RuntimeError: wrong sip)"),
    ],
)
def test_a_failed_start_names_its_cause(error, said, broken_qt):
    result = run(GAME, broken_qt(error))
    assert result.returncode == 1
    assert said in result.stderr


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows starts programs without stderr")
def test_without_a_console_a_failed_start_is_shown_in_a_box(broken_qt):
    windows = ctypes.windll.user32
    command = [Path(sys.executable).with_name("pythonw.exe"), GAME_FILE]
    environment = broken_qt("ImportError('DLL load failed')")
    text = ctypes.create_unicode_buffer(1000)
    with subprocess.Popen(command, env=environment, creationflags=subprocess.DETACHED_PROCESS) as game:
        try:
            wait_until(
                lambda: windows.GetDlgItemTextW(windows.FindWindowW(None, "Tetris AI"), 0xFFFF, text, 1000)
            )
        finally:
            game.kill()
    assert "DLL load failed" in text.value


@needs_x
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
            result = run(GAME, screen)
        finally:
            server.terminate()
    assert result.returncode == 2
    assert f"error: cannot open a window (could not connect to display {display})" in result.stderr


def test_a_bad_flag_is_refused_before_any_window():
    result = run([*GAME, "--height", "3"])
    assert result.returncode == 2
    assert result.stderr == "error: height must be a whole number from 4 to 24, not 3\n"
