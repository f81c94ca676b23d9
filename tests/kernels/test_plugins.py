import logging
import math
import subprocess

import pytest
from helpers import LAB, MY_HOLES, NO_PATIENCE, PATIENCE_SECONDS

from tetris_ai import TetrisAI
from tetris_core.errors import InputError, PluginError
from tetris_core.plugins import load_plugin
from tetris_core.strategy.reading import load_strategy
from tetris_kernels.host import plugin_host
from tetris_model import BoardData


def position():
    return BoardData.from_text("#..##.##.#\n#.#####.##", "SO", "research", height=8)


def ranking(weights):
    return [(c.placement, c.score) for c in TetrisAI(position(), weights).decide().candidates]


def test_a_compiled_feature_works_like_the_built_in_one(tmp_path, caplog):
    (tmp_path / "mine.py").write_text(MY_HOLES)
    assert load_plugin(tmp_path / "mine.py") == ["my_holes"]
    assert ranking({"my_holes": -2, "bumpiness": -1}) == ranking({"holes": -2, "bumpiness": -1})
    assert not caplog.messages


def test_one_that_cannot_be_compiled_runs_as_it_is_with_a_note(caplog):
    def holes_by_text(board):
        return sum("".join(map(str, column.tolist())).lstrip("0").count("0") for column in board.T)

    with caplog.at_level(logging.WARNING):
        assert ranking({holes_by_text: -2}) == ranking({"holes": -2})
    assert "holes_by_text" in caplog.text
    assert "slower" in caplog.text
    assert "holes_by_text" in TetrisAI(position(), {holes_by_text: 1}).decide().best.contributions


def raises(board):
    return board[99, 0]


def nan(board):
    return math.nan


def forgets(board):
    board.tolist()


def huge(board):
    return 1e30


def spins(board):
    while board.tolist():
        pass


@pytest.mark.parametrize(
    ("feature", "message"),
    [
        (raises, "raised IndexError"),
        (nan, "returned NaN"),
        (forgets, "returned None"),
        (huge, "gave a value too large"),
        (spins, "hangs"),
    ],
)
def test_one_that_fails_is_named_and_the_ai_goes_on(feature, message, monkeypatch):
    if feature is spins:
        monkeypatch.setattr(plugin_host, "HANG_SECONDS", 0.2)
    ai = TetrisAI(position(), {feature: 1.0})
    with pytest.raises(PluginError, match=f"the feature {feature.__name__} {message}"):
        ai.decide()
    ai.strategy = load_strategy("dt10")
    assert ai.decide().best == TetrisAI(position(), "dt10").decide().best


def test_a_strategy_names_the_missing_feature_and_runs_no_code(tmp_path):
    (tmp_path / "my_holes.py").write_text("raise SystemExit('this ran')")
    (tmp_path / "s.toml").write_text("[weights]\nmy_holes = -1")
    with pytest.raises(InputError, match=r"line 2: unknown feature 'my_holes'.*--plugin"):
        load_strategy(tmp_path / "s.toml")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def f(board:", "SyntaxError"),
        ("x = 1", "defines no feature"),
        ("def holes(board): return 1", "built-in"),
        ("\n1 / 0", "line 2"),
    ],
)
def test_a_broken_file_is_refused(code, message, lab, tmp_path):
    (tmp_path / "p.py").write_text(code)
    assert message in lab.error("bench", "--plugin", "p.py")


def test_bench_sweep_and_tune_take_one(lab, tmp_path):
    (tmp_path / "p.py").write_text(MY_HOLES)
    flags = ("--plugin", "p.py", "--height", 6, "--depth", 1, "--games", 4, "--max-pieces", 100)
    own, built_in = (
        lab.json("sweep", name, "--from", -2, "--to", -1, "--strategy", "bcts", *flags)
        for name in ("my_holes", "bumpiness")
    )
    assert [point["weight"] for point in own["points"]] == [-2, -1]
    assert own["points"][0]["lines"] != built_in["points"][0]["lines"]
    lab.json("tune", "--features", "my_holes,landing_height", "--generations", 2, "--final-games", 4, *flags)
    assert lab.json("bench", "--strategy", "tuned.toml", *flags)["pieces"] > 0


def test_a_compiled_loop_that_never_ends_stops_the_command_with_its_name(tmp_path):
    (tmp_path / "p.py").write_text(
        NO_PATIENCE + "def stuck(board):\n    while board[0, 0] < 2:\n        pass\n    return 0"
    )
    (tmp_path / "s.toml").write_text("stuck = 1")
    command = [*LAB, "bench", "--plugin", "p.py", "--strategy", "s.toml", "--jobs", "1"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    assert result.returncode == 2
    assert "the feature stuck hangs" in result.stderr
