"""The cases run in a new process, which unloads every unit after each."""

import subprocess
import sys

from helpers import ROOT

CASES = """
from tetris_ai import TetrisAI
from tetris_core.rules import make_rules
from tetris_kernels.idle_units import idle_units
from tetris_kernels.jit import units
from tetris_model import BoardData

for rules, strategy in {cases}:
    model = BoardData(rules, seed=1)
    ai = TetrisAI(model, strategy, compiled=True)
    for _ in range(12):
        model.place(ai.decide().best)
    idle = idle_units(model.rules, ai.strategy, ai.depth)
    for unit in units._units.values():
        if unit._cell and not idle.isdisjoint(unit.names):
            print(rules, strategy, unit.name)
        unit._cell.value = None
        unit._entry = None
"""


def test_no_search_calls_a_unit_that_was_thought_idle():
    cases = [
        ("research", "dt20"),
        ("research", "neural"),
        ("classic", "versus"),
        ("modern", "attacker"),
        ("modern", "digger"),
        ("modern", "versus"),
        ("tetrio", "league"),
        ("nes", "nes"),
        ("nes", "dt20"),
    ]
    command = [sys.executable, "-c", CASES.format(cases=cases)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.stderr == ""
    assert done.stdout == ""
