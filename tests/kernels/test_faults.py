"""Faults are planted in kernels, and must reach Python. Some show only with TETRIS_AI_CHECKED=1.

PYTEST_DONT_REWRITE, since numba cannot compile the asserts that pytest would write.
"""

from dataclasses import replace
from types import SimpleNamespace
from typing import Annotated, Any

import numpy as np
import pytest

from tetris_ai import TetrisAI
from tetris_core.errors import TetrisError
from tetris_core.rules import make_rules
from tetris_core.strategy.features import FEATURES
from tetris_core.strategy.own_features import MAX_PLUGINS
from tetris_core.strategy.reading import load_strategy
from tetris_kernels.cache import CHECKED
from tetris_kernels.evaluate.dispatch import find_code
from tetris_kernels.feature_table import BY_SLOT, PLUGIN_SLOTS, SLOTS, CompiledFeature
from tetris_kernels.host.workspace import SearchSetup, Workspace
from tetris_kernels.jit.decorators import inline, kernel, routine
from tetris_kernels.jit.simd import load, store, store_bytes, word_sum, words
from tetris_kernels.jit.structs import array_type
from tetris_kernels.movegen.position import MoveList, Position
from tetris_kernels.search.choose import choose_move
from tetris_model import BoardData

checked_only = pytest.mark.skipif(not CHECKED, reason="needs TETRIS_AI_CHECKED=1, as .ci/other-builds sets")

Bytes = Annotated[Any, array_type(np.int8)]


@pytest.fixture(scope="module")
def planted():
    @routine
    def innermost(number: int) -> int:
        assert number != 1, "planted"
        if number == 2:
            raise ValueError("raised")
        return number

    @inline
    def middle(number: int) -> int:
        return innermost(number) + 1

    @routine
    def outer(number: int) -> int:
        return middle(number) + 1

    @kernel
    def fail(number: int) -> int:
        return outer(number) + 1

    @kernel
    def touch(position: Position, cells: Bytes, way: int, index: int) -> None:
        if way == 0:
            position.columns[index] = 1
        elif way == 1:
            position.hold = word_sum(load(position.columns, index))
        elif way == 2:
            store(position.columns, index, words(1))
        else:
            store_bytes(cells, index, words(1))

    return SimpleNamespace(fail=fail, touch=touch)


def test_an_error_passes_up_through_routines(planted):
    with pytest.raises(AssertionError, match="planted"):
        planted.fail(1)
    with pytest.raises(ValueError, match="raised"):
        planted.fail(2)
    assert planted.fail(3) == 6


@checked_only
@pytest.mark.parametrize(
    ("way", "good", "bad"), [(0, 15, 16), (1, 0, 1), (1, 0, -1), (2, 0, 1), (2, 0, -1), (3, 4, 5), (3, 0, -1)]
)
def test_an_index_out_of_bounds_is_caught(planted, way, good, bad):
    cells = np.zeros(20, np.int8)
    planted.touch(Position(), cells, way, good)
    with pytest.raises(IndexError):
        planted.touch(Position(), cells, way, bad)


@checked_only
@pytest.mark.parametrize(
    "arguments",
    [
        (MoveList(), np.zeros(20, np.int8), 0, 0),
        (Position(), np.zeros(20, np.int16), 0, 0),
        (Position(), np.zeros(40, np.int8)[::2], 0, 0),
        (Position(), np.zeros(20, np.int8), 0.5, 0),
    ],
)
def test_a_wrong_argument_is_caught(planted, arguments):
    with pytest.raises(TypeError, match="touch cannot take"):
        planted.touch(*arguments)


def test_a_failure_deep_in_the_real_search_is_not_a_lost_game():
    workspace = Workspace()
    workspace.configure(SearchSetup(make_rules("classic"), load_strategy({"t_slots": 1}), 2))
    workspace.load(BoardData("classic", seed=1).snapshot(), 0, False)
    workspace.search.evaluator.slots[0] = PLUGIN_SLOTS[0]
    with pytest.raises(AssertionError, match="no plug-in"):
        workspace.run(choose_move, 0, 0)


def test_a_row_of_the_feature_table_needs_its_code():
    with pytest.raises(ImportError, match="lists mine"):
        find_code(CompiledFeature("mine"))


def test_the_table_agrees_with_the_catalogue():
    assert set(SLOTS) <= set(FEATURES)
    kinds = [FEATURES[feature.name].of_move for feature in BY_SLOT]
    assert kinds == [feature.of_move for feature in BY_SLOT] == sorted(kinds, reverse=True)
    assert PLUGIN_SLOTS.start == len(BY_SLOT)
    assert len(PLUGIN_SLOTS) == MAX_PLUGINS


def test_a_feature_without_a_twin_is_sent_to_the_plain_search(monkeypatch):
    monkeypatch.setitem(FEATURES, "mine", replace(FEATURES["lines"], name="mine"))
    with pytest.raises(TetrisError, match=r"mine has no compiled twin.*plain search"):
        TetrisAI(BoardData(), {"mine": 1}, compiled=True).decide()
