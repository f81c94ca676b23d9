import os
import shutil
import subprocess
import sys

from helpers import ROOT

from tetris_kernels.jit import cache

DECIDE = "from tetris_ai import *; from tetris_model import *; print(TetrisAI(BoardData(seed=1)).next_move())"


def run(code, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, env=environment, capture_output=True, text=True, check=True
    ).stdout


def test_a_damaged_entry_is_compiled_again(tmp_path):
    folder = shutil.copytree(cache.cache_folder(), tmp_path / cache.cache_folder().name)
    (entry,) = folder.glob("*.choose_move-*")
    entry.write_bytes(entry.read_bytes()[:-100] + bytes(100))
    is_warm = "from tetris_kernels.jit.cache import is_warm; print(is_warm())"
    assert run(is_warm, TETRIS_AI_CACHE=tmp_path) == "False\n"
    assert run(DECIDE, TETRIS_AI_CACHE=tmp_path) == run(DECIDE)
    assert run(is_warm, TETRIS_AI_CACHE=tmp_path) == "True\n"


def test_without_a_writable_folder_a_temporary_one_serves_and_is_removed(tmp_path):
    (tmp_path / "file").touch()
    code = "from tetris_kernels.jit.cache import *; write_entry('a', b'1')"
    code += "; print(read_entry('a'), cache_folder())"
    data, folder = run(code, TETRIS_AI_CACHE=tmp_path / "file" / "cache", TMPDIR=tmp_path).split()
    assert (data, folder.startswith(str(tmp_path))) == ("b'1'", True)
    assert list(tmp_path.iterdir()) == [tmp_path / "file"]
