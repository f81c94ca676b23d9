"""The exercises of docs/how-it-works.md, done on a copy of the source."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from helpers import ROOT

PAGE = (ROOT / "docs" / "how-it-works.md").read_text(encoding="utf-8")
SCRIPT = re.search(r"(?s)```python\n(.*?)```", PAGE)[1]
EXERCISES = re.findall(r"(?s)\*\*\d\. .*?It prints `.*?`", PAGE)
CHECK_THE_SUM = """
assert len(decision.candidates) + decision.skipped == 17
for each in decision.candidates:
    assert abs(sum(term.value * term.weight for term in each.terms) - each.score) < 1e-6
"""


def side(diff, dropped):
    return "".join(line[1:] + "\n" for line in diff.splitlines() if not line.startswith(dropped))


@pytest.mark.parametrize("number", range(3))
def test_an_exercise_prints_what_the_page_says(number, tmp_path):
    for folder in ("tetris_core", "resources"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "tetris_ai.py", tmp_path)
    (tmp_path / "script.py").write_text(SCRIPT + CHECK_THE_SUM, encoding="utf-8")
    files = [tmp_path / name for name in ("tetris_ai.py", "tetris_core/strategy/features.py", "script.py")]
    for diff in re.findall(r"(?s)```diff\n(.*?)```", EXERCISES[number]):
        before, after = side(diff, "+"), side(diff, "-")
        (edited,) = [file for file in files if before in file.read_text(encoding="utf-8")]
        edited.write_text(edited.read_text(encoding="utf-8").replace(before, after), encoding="utf-8")
    printed = subprocess.check_output(
        [sys.executable, tmp_path / "script.py"], env=os.environ | {"PYTHONPATH": str(ROOT)}, text=True
    )
    assert EXERCISES[number].endswith(f"It prints `{printed.strip()}`")


def test_the_unchanged_script_prints_its_comment(capsys):
    exec(SCRIPT, {})
    assert SCRIPT.endswith(f"# {capsys.readouterr().out}")
