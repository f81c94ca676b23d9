"""`run` and `run.bat`, in a copy that holds nothing else. Installing is left to a person's first start."""

import os
import shutil
import subprocess
import sys
import tomllib
import venv
from itertools import chain

import pytest
from helpers import LAB, ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

posix = pytest.mark.skipif(sys.platform == "win32", reason="it is a POSIX shell script")
windows = pytest.mark.skipif(sys.platform != "win32", reason="it is a batch file")


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "my games (new)"
    (folder / "scripts").mkdir(parents=True)
    for name in ("run", "run.bat", "pyproject.toml", "constraints.txt", "scripts/install.py"):
        shutil.copy(ROOT / name, folder / name)
    return folder


@pytest.fixture
def bare_debian(folder):
    """Runs `run` where no font is installed, and returns what it asked apt-get for."""
    programs = {
        "python": "case $* in *PyQt5*) exit 1; esac",
        "uname": '[ $# = 0 ] && echo Linux || echo "${MACHINE:-x86_64}"',
        "id": "echo 0",
        "fc-list": "",
        "ldd": 'case $1 in *Multimedia*) echo "libpulse-mainloop-glib.so.0 => not found"; esac',
        "apt-get": 'echo "$@" >>asked; exit "${APT_STATUS:-100}"',
        "find": "echo DejaVuSans.ttf",
    }
    stand_ins = folder / ".venv" / "bin"
    stand_ins.mkdir(parents=True)
    (folder / ".venv" / "pyvenv.cfg").write_text("include-system-site-packages = false\n")
    for name, script in programs.items():
        (stand_ins / name).write_text(f"#!/bin/sh\n{script}\n")
        (stand_ins / name).chmod(0o755)

    def run(*arguments, **variables):
        (folder / "asked").write_text("")
        environment = {"PATH": f"{stand_ins}:{os.defpath}"} | variables
        subprocess.run(["sh", "run", *arguments], cwd=folder, env=environment, check=True)
        return (folder / "asked").read_text()

    return run


@posix
@pytest.mark.parametrize(
    ("arguments", "variables", "wanted"),
    [
        ("", {"LANG": "en_US.UTF-8"}, False),
        ("", {"LANG": "zh_CN.UTF-8"}, True),
        ("lab bench", {"LANGUAGE": "zh_CN:en"}, True),
        ("--language zh_CN", {}, True),
        ("--language en", {}, False),
        ("test -q", {}, True),
    ],
)
def test_a_chinese_font_is_tried_for_those_who_need_one(arguments, variables, wanted, bare_debian):
    assert ("fonts-wqy-microhei" in bare_debian(*arguments.split(), **variables)) == wanted


@posix
def test_a_chinese_font_is_tried_once_the_settings_ask_for_chinese(bare_debian, folder):
    (folder / "settings.json").write_text('{"language": "zh_CN"}')
    assert "fonts-wqy-microhei" in bare_debian(TETRIS_AI_HOME=str(folder))


@posix
def test_the_library_for_sound_is_tried_once_and_the_game_starts_without_it(bare_debian):
    assert "libpulse-mainloop-glib0" in bare_debian()
    assert bare_debian() == ""


@posix
def test_on_arm_only_the_window_asks_for_the_systems_pyqt(bare_debian, folder):
    assert bare_debian("lab", MACHINE="aarch64") == ""
    assert "python3-pyqt5" in bare_debian(MACHINE="aarch64", APT_STATUS="0")
    assert (folder / ".venv" / "pyvenv.cfg").read_text() == "include-system-site-packages = true\n"


@posix
def test_run_gamepad_installs_the_extra_and_opens_the_game_with_the_other_flags(bare_debian, folder):
    (folder / ".venv" / "bin" / "python").write_text('#!/bin/sh\necho "$@" >>asked\n')
    asked = bare_debian("gamepad", "--ai")
    assert "install.py [gamepad]\n" in asked
    assert asked.endswith("tetris_game.py --ai\n")


def test_every_requirement_has_a_tested_version_that_it_admits():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = dict(line.split("==", 1) for line in lines if not line.startswith("#"))
    for wanted in map(
        Requirement, chain(project["dependencies"], *project["optional-dependencies"].values())
    ):
        assert pins[canonicalize_name(wanted.name)] in wanted.specifier


@posix
def test_pip_runs_again_only_when_a_pinned_package_has_changed(folder):
    venv.create(folder / ".venv")
    (packages,) = folder.glob(".venv/lib/*/site-packages")
    (packages / "pip.py").write_text("import sys; print(*sys.argv[1:])")
    (packages / "PyQt5-5.15.11.dist-info").mkdir()

    def asked_of_pip():
        command = [folder / ".venv/bin/python", folder / "scripts/install.py", ""]
        return subprocess.run(command, capture_output=True, text=True, check=True).stderr

    assert "--constraint constraints.txt" in asked_of_pip()
    (packages / "the_users_own-1.0.dist-info").mkdir()
    assert asked_of_pip() == ""
    (packages / "PyQt5-5.15.11.dist-info").rename(packages / "pyqt5-5.15.13.dist-info")
    assert "--constraint constraints.txt" in asked_of_pip()


@windows
def test_a_pattern_of_pieces_is_not_taken_for_a_file(tmp_path):
    (tmp_path / "film.mp4").touch()
    result = subprocess.run([*LAB, "bench", "--games", "*p4"], cwd=tmp_path, capture_output=True, text=True)
    assert "*p4" in result.stderr


@windows
@pytest.mark.parametrize("python", [None, "@exit /b 9009", "@exit /b 1"], ids=["missing", "stub", "old"])
def test_without_a_usable_python_run_bat_says_what_to_do(python, folder):
    if python:
        (folder / "python.bat").write_text(python)
    environment = os.environ | {"PATH": str(folder), "PYTHON": ""}
    result = subprocess.run([folder / "run.bat", "lab"], env=environment, capture_output=True, text=True)
    assert (result.returncode, "3.11 or newer" in result.stderr) == (1, True)
    assert not (folder / ".venv").exists()
