"""The manual's examples run. A command marked "# slow" only has its flags checked."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT

from tetris_core.strategy.features import FEATURES
from tetris_core.strategy.reading import parse_strategy
from tetris_lab.cli import make_app
from tetris_lab.replay import parse_replay
from tetris_ui.app.flags import read_flags

PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").glob("*.md"))]
MOST_WORDS = 22_000  # of all the pages, as `wc -w` counts them
# The other pages' commands are long measurements.
RUN_IN_FULL = ("lab", "coach", "extending", "perfect-clears", "positions", "your-own-player")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_of_a_page(page, lab, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    exec("\n".join(blocks(page, "python")), {})
    for language, read in (("toml", parse_strategy), ("text", parse_replay)):
        assert all(map(read, blocks(page, language)))
    for line in "".join(blocks(page, "sh")).replace("./run lab", "tetris-lab").splitlines():
        program, *arguments = shlex.split(line, comments=True) or [""]
        if program == "tetris-ai":
            read_flags([argument for argument in arguments if argument != "--debug"])
        elif program == "tetris-lab" and page.stem in RUN_IN_FULL and "# slow" not in line:
            printed = lab.text(*arguments)
            assert "lee-buried" not in line or "lee-buried is better than lee" in printed
        elif program == "tetris-lab":
            make_app(arguments).commands[arguments[0]].make_context("", arguments[1:])


def prose(page):
    return re.sub("(?s)```.*?```|`.*?`", "", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", re.sub("(?s)```.*?```", "", page.read_text(encoding="utf-8")))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_the_links_of_a_page(page):
    for link, anchor in re.findall(r"""(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)""", prose(page)):
        target = page.parent / link if link else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), f"{link}#{anchor}"


def test_the_manual_stays_short():
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in PAGES) <= MOST_WORDS


def test_the_tutorials_function_is_the_example_file():
    assert blocks(ROOT / "docs" / "extending.md", "python")[0] == (
        ROOT / "examples" / "my_features.py"
    ).read_text(encoding="utf-8")


def test_each_step_of_the_players_tutorial_plays_better_than_the_last(lab, tmp_path):
    steps = blocks(ROOT / "docs" / "your-own-player.md", "python")
    assert steps == blocks(ROOT / "docs" / "your-own-player.zh-CN.md", "python")
    starter = (ROOT / "resources" / "players" / "starter.py").read_text(encoding="utf-8")
    assert all(line in starter for line in steps[0].splitlines())
    names = [f"step{number}.py" for number in (1, 2, 3)]
    for number, name in enumerate(names, 1):
        (tmp_path / name).write_text("\n".join(steps[:number]))
    printed = lab.text("compare", *names, "--height", 5, "--games", 20, "--max-pieces", 200)
    assert "step2 is better than step1" in printed
    assert "step3 is better than step2" in printed


def test_the_guide_defines_every_feature():
    guide = (ROOT / "docs" / "parameter-guide.md").read_text(encoding="utf-8")
    assert [name for name in FEATURES if f"`{name}`" not in guide] == []


def test_the_gymnasium_example_learns():
    printed = subprocess.check_output([sys.executable, ROOT / "examples" / "learn_with_gym.py"], text=True)
    lines = [float(figure) for figure in re.findall(r"([\d.]+) lines", printed)]
    assert lines[-1] > 100 > 10 * lines[0]
