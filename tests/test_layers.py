"""import-linter checks the packages. This checks the three top-level modules, and what loads when."""

import subprocess
import sys

import pytest
from helpers import ROOT


@pytest.mark.parametrize(
    ("modules", "forbidden"),
    [
        ("tetris_model", {"tetris_ai", "tetris_lab", "tetris_ui", "numba", "PyQt5"}),
        ("tetris_ai", {"tetris_lab", "tetris_ui", "PyQt5"}),
        ("tetris_lab.cli", {"numba", "numpy", "PyQt5"}),
        ("tetris_play.agents.factory, tetris_lab.gym", {"PyQt5"}),
        (
            "tetris_game, "
            + ", ".join(f"tetris_ui.screens.{name}.view" for name in ("review", "position", "lab")),
            {"numba", "tetris_ai"},
        ),
    ],
)
def test_what_an_import_loads(modules, forbidden):
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert not forbidden & set(loaded.stdout.split())
