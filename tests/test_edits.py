"""Edited code plays, and is named so. Each test edits a copy of the source."""

import json
import os
import subprocess
import sys

import pytest
from helpers import PATIENCE_SECONDS, ROOT, copy_of_the_source

from tetris_kernels.host import edits

AI = "tetris_ai.py"
FEATURES = "tetris_core/strategy/features.py"
WORST_MOVE = (AI, "    return best_plans\n", "    return [min(best_plans, key=lambda plan: plan.score)]\n")
NO_HOLES = (FEATURES, "return sum(column.count(EMPTY) for column in board.columns)", "return 0")
SMALL = ("--height", "6", "--depth", "1")
IN_THE_WINDOW = """
import json
from PyQt5.QtCore import QTimer
from tetris_game import TetrisGame
from tetris_ui.app import application

qt = application.make_application()
window = TetrisGame("classic", 1)
window.show()
window.ai_toggle.click()

def look():
    if decision := window.play.card.decision:
        print(json.dumps([len(decision.candidates), window.play.card.search_note.text()]))
        timer.stop()
        window.close()
        qt.quit()

timer = QTimer(timeout=look)
timer.start(10)
qt.exec()
"""


def edit(folder, file, before, after):
    text = (ROOT / file).read_text(encoding="utf-8")
    assert before in text
    (folder / file).parent.mkdir(parents=True, exist_ok=True)
    (folder / file).write_text(text.replace(before, after), encoding="utf-8")


def edited_copy(folder, change):
    copy_of_the_source(folder)
    edit(folder, *change)
    return folder


@pytest.fixture(scope="module")
def worst(tmp_path_factory):
    return edited_copy(tmp_path_factory.mktemp("worst"), WORST_MOVE)


def python(folder, *arguments):
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder)},
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )


def lab_in(folder, *arguments):
    done = python(folder, "-m", "tetris_lab", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_record_of_what_the_kernels_mirror_is_fresh():
    assert not list(edits.edits()), (
        "This Python code differs from what the kernels mirror, so it plays in their place. "
        "If you are trying out an idea, that is as it should be: do nothing, and expect other tests to fail "
        "where they pin the stock moves. If the kernels match it, run: python scripts/record_mirrored.py"
    )


@pytest.mark.parametrize(
    ("change", "edited"),
    [
        ((AI, "    best_plans = []\n", "    # mine\n    best_plans = [\n\n]\n"), []),
        ((AI, "Judge a plan.", "评估."), []),
        ((AI, "\n", "\r\n"), []),
        ((AI, "import Plan, Problem", "import Problem, another, Plan"), []),
        ((AI, "def _logged(", "def unused(): pass\nif __name__ == '__main__': search = 1\ndef _logged("), []),
        ((FEATURES, "Lines cleared.", "Rows."), []),
        (WORST_MOVE, ["search"]),
        ((AI, "value * weight", "value * abs(weight)"), ["search"]),
        ((AI, "def _logged(", "from mine import evaluate\ndef _logged("), ["search"]),
        ((AI, "def _logged(", "DEATH = 'end'\ndef _logged("), ["search"]),
        ((AI, "def _logged(", "Problem.death = print\ndef _logged("), ["search"]),
        ((AI, "def search(", "def search(:"), ["search"]),
        (("tetris_core/plain/problem.py", "unplaced + 2", "unplaced + 3"), ["search"]),
        (NO_HOLES, ["holes", "lingering_holes"]),
        ((FEATURES, "@move_feature\ndef lines", "@board_feature\ndef lines"), ["lines"]),
        (
            (FEATURES, "line.count(FILLED + EMPTY) + ", ""),
            ["column_transitions", "inner_column_transitions", "inner_row_transitions", "row_transitions"],
        ),
        (("tetris_core/strategy/spin_setups.py", "board.gaps(y) == 1", "board.gaps(y) == 2"), ["t_slots"]),
    ],
)
def test_what_counts_as_an_edit(change, edited, tmp_path, monkeypatch):
    edit(tmp_path, *change)
    module = change[0].removesuffix(".py").replace("/", ".")
    original = edits._source
    changed = (tmp_path / change[0]).read_bytes()
    monkeypatch.setattr(edits, "_source", lambda name: changed if name == module else original(name))
    assert list(edits.edits.__wrapped__()) == edited


def test_compare_finds_the_stock_search_better_than_the_worst_move(worst, lab):
    flags = (*SMALL, "--games", "20", "--max-pieces", "100")
    result = lab_in(worst, "compare", "dellacherie", "stock:dellacherie", *flags)
    edited, stock = result["results"]
    assert edited["strategy"] == "dellacherie (edited code)"
    assert edited["mean_lines"] < 1
    assert stock["strategy"] == "dellacherie (stock code)"
    assert stock["lines"] == lab.json("bench", *flags)["lines"]
    assert result["differences"][0]["finding"] == "second_better"


def test_the_arena_names_who_played_which_code(worst):
    report = lab_in(worst, "arena", "level:1", "neural@1", "--games", "1")
    assert [(each["name"], each["wins"]) for each in report["players"]] == [
        ("level:1 (edited code)", 0),
        ("neural@1 (stock code)", 1),
    ]


def test_a_replay_and_its_review_name_the_edited_code(worst):
    assert lab_in(worst, "play", *SMALL)["lines"] == 0
    assert "AI: dellacherie (edited code) at depth 1" in (worst / "game.replay").read_text(encoding="utf-8")
    assert "dellacherie (edited code) at depth 2" in lab_in(worst, "review", "game.replay").values()


def test_tetris_ai_plays_the_edit_and_refuses_what_the_edit_cannot_play(worst):
    start = "from tetris_ai import *; from tetris_model import BoardData"
    ask = "print(len(TetrisAI(BoardData()).decide().candidates)); TetrisAI(BoardData(), depth=3)"
    done = python(worst, "-c", f"{start}; {ask}")
    assert done.stdout == "1\n"
    assert "InputError: the code is edited" in done.stderr


def test_the_window_plays_the_edit_and_says_so(worst):
    candidates, note = json.loads(python(worst, "-c", IN_THE_WINDOW).stdout)
    assert candidates == 1
    assert note.startswith("Your edited code is playing (search).")


def test_an_edited_feature_concerns_only_the_strategies_that_weigh_it(tmp_path):
    edited_copy(tmp_path, NO_HOLES)
    (tmp_path / "board.txt").write_text("#########.\n.#########")
    (tmp_path / "low.toml").write_text("landing_height = -1")
    analyze = ("analyze", "board.txt", "--queue", "O", "--depth", "1")
    result = lab_in(tmp_path, *analyze)
    assert result["strategy"] == "dellacherie (edited code)"
    assert {each["features"]["holes"] for each in result["candidates"]} == {0}
    assert lab_in(tmp_path, *analyze, "--strategy", "low.toml")["strategy"] == "low"
