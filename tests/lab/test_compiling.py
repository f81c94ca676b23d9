"""The commands where the kernels are not compiled yet, or cannot be."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import LAB, ROOT, SAMPLES

from tetris_kernels.cache import unit_keys
from tetris_kernels.host.warm_up import PLAYING_MODULES

BOARD = ROOT / "examples" / "board.txt"
REPLAY = SAMPLES / "format-1" / "game.replay"
ANALYZE = ("analyze", BOARD, "--queue", "TI")
WITHOUT_NUMBA = "import sys; sys.modules['numba'] = None; from tetris_lab.cli import main; main()"
EACH_WITHOUT_NUMBA = """
import sys
sys.modules["numba"] = None
from tetris_lab.cli import main
for command in sys.argv[1:]:
    try:
        main(command.splitlines())
    except SystemExit as end:
        print("status", end.code, file=sys.stderr)
"""
TELLING = """
import atexit, sys
from tetris_lab.cli import main
atexit.register(lambda: print("tetris_kernels.jit" in sys.modules, file=sys.stderr))
main()
"""


def run(code, *arguments, **variables):
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": str(ROOT)} | variables,
        input="",
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("flags", [(), ("--rules", "modern", "--strategy", "attacker", "--depth", 1)])
def test_a_small_analysis_needs_no_compile_and_gives_the_same_result(flags, lab, tmp_path):
    compiled = lab.json(*ANALYZE, *flags)
    cold = run(TELLING, *ANALYZE, *flags, "--json", TETRIS_AI_CACHE=str(tmp_path / "empty"))
    assert cold.stderr == "False\n"
    assert json.loads(cold.stdout) == compiled


def test_analyze_loads_the_kernels_that_are_ready_unless_it_is_told_to_be_plain():
    assert run(TELLING, *ANALYZE).stderr == "True\n"
    assert run(TELLING, *ANALYZE, "--plain").stderr == "False\n"


def test_a_command_that_must_compile_tells_the_window_and_keeps_stdout_clean(tmp_path):
    kept = {key for key in unit_keys(PLAYING_MODULES) if ".play_series-" not in key}
    warm = Path(os.environ["TETRIS_AI_CACHE"])
    for entry in warm.glob("*/*"):
        if entry.name in kept:
            copy = tmp_path / entry.relative_to(warm)
            copy.parent.mkdir(exist_ok=True)
            shutil.copy(entry, copy)
    command = [*LAB, "bench", "--height", "4", "--games", "2", "--max-pieces", "9", "--json", "--events"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        command, cwd=ROOT, env=os.environ | {"TETRIS_AI_CACHE": str(tmp_path)}, **pipes
    ) as job:
        events = [json.loads(line) for line in job.stderr]
        assert json.load(job.stdout)["games"] == 2
    assert events[0]["note"].startswith("Compiling the kernels")
    assert events[1]["text"].startswith("Compiling the kernels: ")


def test_a_plain_analysis_says_what_it_cannot_do(lab):
    assert "not 3" in lab.error(*ANALYZE, "--plain", "--depth", 3)


@pytest.mark.parametrize(
    "command",
    [
        ANALYZE,
        ("convert", REPLAY),
        ("play", "--max-pieces", 10, "--depth", 1),
        ("review", REPLAY, "--depth", 1),
    ],
    ids=lambda command: command[0],
)
def test_what_the_plain_search_can_do_works_without_numba(command, lab):
    result = run(WITHOUT_NUMBA, *command)
    assert result.returncode == 0, result.stderr
    assert result.stdout == lab.text(*command)


def test_the_rest_says_that_it_needs_numba(lab):
    commands = [
        ("bench",),
        ("compare", "dt10", "lee"),
        ("sweep", "holes", "--from", -2, "--to", -1),
        ("tune",),
        ("train",),
        ("perft", "TI"),
        ("tbp",),
        (*ANALYZE, "--depth", 3),
        ("play", "--strategy", "neural"),
        ("review", REPLAY, "--goal", "survive"),
    ]
    result = run(EACH_WITHOUT_NUMBA, *("\n".join(map(str, command)) for command in commands))
    assert result.returncode == 0
    assert result.stdout == ""
    *endings, _ = result.stderr.split("status 2\n")
    assert len(endings) == len(commands), result.stderr
    for command, said in zip(commands, endings, strict=True):
        assert said.startswith("error: this needs the compiled kernels"), command


def test_the_coach_and_replays_load_no_compiler():
    code = "import sys, tetris_lab.coach.judging, tetris_lab.replay; print('llvmlite' in sys.modules)"
    assert run(code).stdout == "False\n"
