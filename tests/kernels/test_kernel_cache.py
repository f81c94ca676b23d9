import os
import shutil
import subprocess
import sys
import time

import pytest
from helpers import ROOT, is_running, wait_until

from tetris_kernels import cache
from tetris_kernels.host.warm_up import PLAYING_MODULES

LACKING = f"from tetris_kernels.cache import *; print(*missing(unit_keys({PLAYING_MODULES})))"
TINY = """
from tetris_kernels.jit.decorators import kernel
from tetris_tiny_constant import ANSWER

@kernel
def answer() -> int:
    return ANSWER

@kernel
def twice() -> int:
    return 2 * answer()
"""
COMPILE_TINY = "from tetris_kernels.host.warm_up import *; compile_kernels(print, ['tetris_tiny'])"


def run(code, folder=ROOT, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    command = [sys.executable, "-B", "-c", code]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def project(tmp_path):
    """A copy of the sources, elsewhere and with new times, and a small kernel that is quick to compile."""
    copy = tmp_path / "copy"
    for name in ("tetris_core", "tetris_kernels", "resources"):
        shutil.copytree(
            ROOT / name, copy / name, copy_function=shutil.copy, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("tetris_ai.py", "tetris_model.py"):
        shutil.copy(ROOT / name, copy)
    (copy / "tetris_tiny.py").write_text(TINY)
    (copy / "tetris_tiny_constant.py").write_text("ANSWER = 1")
    return copy


def lacking_after_editing(project, *paths):
    for path in paths:
        with (project / path).open("a") as file:
            file.write("\nEDITED = True\n")
    return {key.partition("-")[0].rpartition(".")[2] for key in run(LACKING, project).split()}


def test_a_copy_a_touch_and_a_students_edits_compile_nothing(project):
    os.utime(project / "tetris_kernels/jit/simd.py", (1, 1))
    assert lacking_after_editing(project, "tetris_ai.py", "tetris_core/strategy/features.py") == set()


def test_an_edit_compiles_only_what_it_can_affect(project):
    lacking = lacking_after_editing(project, "tetris_kernels/search/choose.py")
    assert {"_search_two_pieces", "choose_move"} <= lacking
    assert not {"_append_tall", "score_batch", "look_ahead"} & lacking
    assert {"_append_tall", "score_batch"} <= lacking_after_editing(project, "tetris_core/game/movement.py")


def test_an_edited_constant_and_a_damaged_entry_are_compiled_again(project, tmp_path):
    def in_project(code):
        return run(code, project, TETRIS_AI_CACHE=tmp_path / "cache", PYTHONDONTWRITEBYTECODE=1)

    progress = in_project(COMPILE_TINY).splitlines()
    assert progress[0] == "0 2"
    assert progress[-1] == "2 2"
    (entry,) = tmp_path.glob("cache/*/*.answer-*")
    entry.write_bytes(entry.read_bytes()[:-100] + bytes(100))
    is_warm = "from tetris_kernels.host.warm_up import *; print(is_warm(['tetris_tiny']))"
    twice = "import tetris_tiny; print(tetris_tiny.twice())"
    assert in_project(f"{is_warm}; {twice}; {is_warm}").split() == ["False", "2", "True"]
    (project / "tetris_tiny_constant.py").write_text("ANSWER = 2")
    assert in_project(f"{is_warm}; {twice}").split() == ["False", "4"]


def test_the_compilers_end_with_their_parent(project, tmp_path):
    stuck = "import os, time\nopen(f'{os.getpid()}.pid', 'w').close()\ntime.sleep(300)"
    (project / "tetris_tiny_constant.py").write_text(stuck)
    with subprocess.Popen(
        [sys.executable, "-c", COMPILE_TINY], cwd=project, stdout=subprocess.DEVNULL
    ) as parent:
        try:
            wait_until(lambda: list(project.glob("*.pid")))
        finally:
            parent.kill()
    wait_until(lambda: not any(is_running(int(path.stem)) for path in project.glob("*.pid")))


def test_warming_up_loads_neither_numba_nor_the_game():
    code = "from tetris_kernels.host.warm_up import *; from tetris_kernels.feature_table import *; import sys"
    code += "; compile_kernels(print); print(is_warm(), {'numba', 'tetris_play'} & {*sys.modules})"
    assert run(code) == "True set()\n"


def test_without_numba_each_module_imports_or_says_why_not():
    code = """
import importlib, pkgutil, sys, tetris_kernels
from tetris_kernels.availability import KernelsMissingError
sys.modules.update(numba=None, llvmlite=None)
for module in pkgutil.walk_packages(tetris_kernels.__path__, "tetris_kernels.", onerror=print):
    try:
        importlib.import_module(module.name)
    except KernelsMissingError:
        print(module.name)
"""
    refused = run(code).split()
    assert "tetris_kernels.host.compiled_search" in refused
    assert "tetris_kernels.host.warm_up" not in refused


def test_entries_that_have_long_been_unused_are_removed(tmp_path):
    code = "from tetris_kernels.cache import *; write_entry('old', b'1'); write_entry('new', b'1')"
    run(code, TETRIS_AI_CACHE=tmp_path)
    folder = tmp_path / cache.cache_folder().name
    long_ago = time.time() - 40 * 24 * 3600
    os.utime(folder / "old", (long_ago, long_ago))
    run("from tetris_kernels.cache import *; write_entry('new', b'2')", TETRIS_AI_CACHE=tmp_path)
    assert [path.name for path in folder.iterdir()] == ["new"]


def test_a_full_cache_loses_its_least_recently_used_entries(tmp_path):
    folder = tmp_path / cache.cache_folder().name
    folder.mkdir()
    for hours_ago, name in enumerate(("newest", "middle", "oldest")):
        (folder / name).write_bytes(bytes(400))
        os.utime(folder / name, (time.time() - 3600 * hours_ago,) * 2)
    code = "from tetris_kernels import cache; cache.MAX_BYTES = 1000; cache.write_entry('added', b'')"
    run(code, TETRIS_AI_CACHE=tmp_path)
    assert {path.name for path in folder.iterdir()} == {"added", "newest", "middle"}


def test_without_a_writable_folder_a_temporary_one_serves_children_too_and_is_removed(project, tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "temporary").mkdir()
    code = f"{COMPILE_TINY}; print(is_warm(['tetris_tiny']))"
    said = run(code, project, TETRIS_AI_CACHE=tmp_path / "file" / "cache", TMPDIR=tmp_path / "temporary")
    assert said.endswith("True\n")
    assert not list((tmp_path / "temporary").iterdir())


def test_cached_kernels_play_without_importing_numba():
    code = "import sys; from tetris_ai import TetrisAI; from tetris_model import BoardData"
    code += "; TetrisAI(BoardData(), 'neural', compiled=True).decide(); print('numba' in sys.modules)"
    assert run(code) == "False\n"


def test_a_unit_that_fails_to_compile_in_mid_call_raises_its_own_error(project, tmp_path):
    (project / "tetris_tiny_constant.py").write_text("ANSWER = 'no number'")
    code = (
        "import tetris_tiny\ntry: tetris_tiny.twice()\nexcept Exception as error: print(type(error).__name__)"
    )
    assert run(code, project, TETRIS_AI_CACHE=tmp_path / "cache") == "TypingError\n"
