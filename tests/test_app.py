"""The app that scripts/build_app.py builds, in a folder with a Chinese name, with no Python on the path.

TETRIS_AI_APP names the app's folder or its archive. On Linux, a Windows app runs under Wine.
The tests that are imported here run again, against the app.
"""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import PATIENCE_SECONDS, ROOT
from kernels.test_plugins import test_bench_sweep_and_tune_take_one  # noqa: F401
from lab.test_gif import test_a_stretch_has_its_overlay_and_lasts_as_long_as_its_speed_says  # noqa: F401
from lab.test_other_rules import QUICK, plain_game
from lab.test_own_players import (  # noqa: F401
    test_a_player_that_ends_its_process_is_reported,
    test_an_error_names_the_line_the_piece_and_a_seed_that_repeats_it,
    test_two_players_of_one_name_each_import_the_file_beside_them,
)
from lab.test_screenshot import drawn
from released.test_commands import test_a_lab_command  # noqa: F401
from ui import test_real_display as display
from ui.test_real_display import (  # noqa: F401
    test_every_menu_tooltip_list_and_dialog_opens,
    test_real_keys_and_a_real_click_on_the_ai_button,
)

from tetris_core.rules import make_rules
from tetris_core.rules.rule_sets import RULE_SETS

BUILT = os.environ.get("TETRIS_AI_APP")
pytestmark = pytest.mark.skipif(not BUILT, reason="TETRIS_AI_APP names no app")
COMPILING_SECONDS = 10 * PATIENCE_SECONDS  # a command's first run compiles its kernels
IMPORTING_PLAYER = """
import concurrent.futures.process, decimal, lzma, sqlite3, ssl, statistics, unittest.mock, xml.dom.minidom
import numpy.fft, numpy.ma, numpy.polynomial, numpy.testing

def choose(position):
    print("我想好了")
    return {move: -numpy.linalg.norm(move.board.sum(axis=0)) for move in position.moves()}
"""


class App:
    def __init__(self, folder):
        self.folder = folder
        self.suffix = ".exe" if (folder / "tetris-ai.exe").exists() else ""
        self.wine = [shutil.which("wine")] if self.suffix and sys.platform != "win32" else []
        (self.game_file,) = {path.resolve() for path in folder.rglob("tetris_game.py")}
        self.lab = self.command(folder / "tetris-lab")
        self.game = self.command((folder / f"tetris-lab{self.suffix}").resolve().with_name("tetris-ai"))

    def command(self, program):
        return [*self.wine, f"{program}{self.suffix}"]

    def run_lab(self, *arguments):
        done = subprocess.run(
            [*self.lab, *map(str, arguments)],
            input="",
            capture_output=True,
            encoding="utf-8",
            timeout=COMPILING_SECONDS,
        )
        return done.returncode, done.stdout, done.stderr


@pytest.fixture(scope="session")
def compiled_kernels():
    """The app compiles its own."""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    home = tmp_path_factory.mktemp("app") / "王小明 的游戏"
    if Path(BUILT).is_dir():
        shutil.copytree(BUILT, home / "app", symlinks=True, copy_function=display.link_or_copy)
    else:
        shutil.unpack_archive(BUILT, home)
    (folder,) = home.iterdir()
    return App(folder)


@pytest.fixture(autouse=True)
def no_python(app, tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("PYTHON", "QT_", "VIRTUAL_ENV"))]:
        monkeypatch.delenv(name)
    if not app.wine:  # which has a path of its own
        (tools := tmp_path / "tools").mkdir()
        if xdotool := shutil.which("xdotool"):
            (tools / "xdotool").symlink_to(xdotool)
        monkeypatch.setenv("PATH", str(tools))


@pytest.fixture
def lab(lab, app):
    lab.run = app.run_lab
    return lab


@pytest.fixture
def screen(app, no_python, monkeypatch):
    """The display that the tests were started on. The journeys run inside the app's own game."""
    if sys.platform == "linux" and "DISPLAY" not in os.environ:
        pytest.skip("needs a display, as xvfb-run gives")
    monkeypatch.setattr(display, "GAME_FILE", app.game_file)
    monkeypatch.setattr(display, "PATIENCE_SECONDS", COMPILING_SECONDS)  # Wine needs minutes for the menus
    monkeypatch.setattr(display, "JOURNEYS", [*app.game, "python", ROOT / "tests" / "ui" / "journeys.py"])
    return dict(os.environ)


@pytest.mark.parametrize("name", list(RULE_SETS))
def test_the_kernels_play_each_rule_set_as_the_plain_search_does(name, lab):
    played = lab.json("play", "--rules", name, "--strategy", "dellacherie", "--seed", 0, *QUICK)
    assert played["score"] == plain_game(make_rules(name), 0).score


def test_the_examples_rule_set_and_feature_are_compiled(lab, app):
    rules, features = app.folder / "examples" / "my_rules.py", app.folder / "examples" / "my_features.py"
    runpy.run_path(rules)
    played = lab.json("play", "--plugin", rules, "--rules", "arcade", *QUICK)
    assert played["score"] == plain_game(make_rules("arcade"), 0).score
    strategy = features.with_name("lee-buried.toml")
    assert lab.json("play", "--plugin", features, "--strategy", strategy, *QUICK)["lines"] > 0
    assert "slower" not in lab.stderr


def test_a_feature_that_cannot_be_compiled_runs_as_python(lab):
    Path("plain.py").write_text("def filled(board):\n    return str(board.tolist()).count('1')")
    Path("plain.toml").write_text("filled = -1\nholes = -4\nlanding_height = -1")
    assert lab.json("play", "--plugin", "plain.py", "--strategy", "plain.toml", *QUICK)["lines"] > 0
    assert "slower" in lab.stderr


def test_a_player_imports_numpy_and_the_standard_library_and_prints_chinese(lab):
    Path("我的.py").write_text(IMPORTING_PLAYER, encoding="utf-8")
    assert lab.json("bench", "--strategy", "我的.py", "--games", 1, "--max-pieces", 5)["pieces"] == 5
    assert "我想好了" in lab.stderr


def test_a_script_has_gymnasium_and_the_library_for_gamepads(lab):
    Path("mine.py").write_text(
        "import gymnasium, sdl2, sys\n"
        "gymnasium.make('tetris_lab.gym:TetrisLab-v0').reset(seed=1)\n"
        "print(sys.argv[1], sdl2.SDL_Init(sdl2.SDL_INIT_GAMECONTROLLER))"
    )
    assert lab.text("python", "mine.py", "方块") == "方块 0\n"


def test_the_protocol_bot_is_found_by_its_name_and_plays(lab):
    assert lab.json("bench", "--bot", "tetris-ai-bot", "--games", 1, "--max-pieces", 5)["pieces"] == 5


@pytest.mark.parametrize(("name", "mark"), [("图.png", b"PNG"), ("图.svg", b"<svg"), ("图.pdf", b"%PDF")])
def test_a_chart_is_drawn_in_chinese(name, mark, lab, monkeypatch):
    monkeypatch.setenv("TETRIS_AI_LANGUAGE", "zh_CN")
    assert re.search("[一-鿿]", lab.text("bench", "--height", 6, "--games", 4, *QUICK, "--plot", name))
    assert mark in Path(name).read_bytes()
    assert "Glyph" not in lab.stderr


def test_a_screenshot_and_a_file_in_a_chinese_code_page_are_read(lab):
    drawn("JJJ.LLLLOO", "SSZZ.TTTOO").save("截图.jpg", quality=95)
    Path("board.txt").write_text("# 我的第一局，周二\n###.######\n####.#####\n", encoding="gbk")
    for name in ("截图.jpg", "board.txt"):
        assert lab.json("analyze", name, "--queue", "I", "--plain")["candidates"]


def test_no_message_asks_for_pip(lab):
    assert "only the Python version" in lab.error("bench", "--scheduler", "localhost:1")


def test_it_has_the_licences_of_what_it_holds(app):
    folders = [path for path in (app.folder / "licenses").iterdir() if path.is_dir()]
    assert {"Python", "PyQt5", "numpy", "llvmlite"} <= {path.name.partition("-")[0] for path in folders}
    assert [path.name for path in folders if not any(path.iterdir())] == []


@display.needs_x
def test_a_double_click_opens_the_game_and_real_keys_play(app, screen, user_folder):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen(app.game, env=screen, **pipes) as game:
        try:
            display.focus(screen)
            display.xdotool(screen, "key Left Left Left Left space ctrl+q")
            assert game.wait(PATIENCE_SECONDS) == 0
        finally:
            game.kill()
    assert "\\n1," in (user_folder / "saved-game.json").read_text(encoding="utf-8")
    assert "ERROR" not in display.logged()


def test_the_window_plays_in_chinese(screen, user_folder):
    seen = display.travel("play", screen, "--seed", "1", "--language", "zh_CN")
    display.assert_it_played_in_chinese(seen, user_folder)


def test_the_kernels_play_in_the_window_with_sound(screen):
    seen = display.travel("watch", screen, "--ai", "--strategy", "neural")
    assert seen["player"] == ["neural at depth 2"]
    assert seen["compiled"] == [True]
    assert seen["sounds"] != [0] or "there is no output device" in display.logged()


def test_a_players_file_plays_in_the_window(app, screen):
    seen = display.travel("watch", screen, "--ai", "--strategy", app.folder / "examples/players/greedy.py")
    assert seen["player"] == ["greedy"]


def test_a_lab_job_runs_from_the_window(screen):
    assert display.travel("run_a_lab_job", screen)["has a result"] == [True]
