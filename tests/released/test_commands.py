"""The flags and JSON keys of each release. commands.json lists them, with a run that shows the keys."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, SAMPLES

COMMANDS = json.loads(Path(__file__).with_name("commands.json").read_text())


def key_paths(value, prefix=""):
    if isinstance(value, list):
        return {path for item in value for path in key_paths(item, prefix)}
    if isinstance(value, dict):
        paths = {prefix + key for key in value}
        return paths.union(*(key_paths(item, f"{prefix}{key}.") for key, item in value.items()))
    return set()


def flags_in(help_text):
    return set(help_text.replace(",", " ").replace("]", " ").split())


@pytest.mark.parametrize("name", COMMANDS["tetris-lab"])
def test_a_lab_command(name, lab):
    command = COMMANDS["tetris-lab"][name]
    assert set(command["flags"].split()) <= flags_in(lab.text(name, "--help"))
    if "run" in command:
        arguments = [word.format(samples=SAMPLES) for word in command["run"].split()]
        assert set(command["keys"].split()) <= key_paths(lab.json(name, *arguments))


def test_the_games_flags():
    printed = subprocess.check_output([sys.executable, ROOT / "tetris_game.py", "--help"], text=True)
    assert set(COMMANDS["tetris-ai"].split()) <= flags_in(printed)
