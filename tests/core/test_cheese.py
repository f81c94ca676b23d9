from itertools import pairwise

import pytest

from tetris_ai import TetrisAI
from tetris_core.errors import InputError
from tetris_core.game.state import GameState
from tetris_core.game.well import Well
from tetris_core.rules import make_rules
from tetris_core.rules.garbage import Refill
from tetris_model import BoardData


def race(rows=100, seed=1):
    return BoardData(make_rules("modern", mode="cheese", cheese_rows=rows), seed)


def holes_of(model):
    """Of the garbage on the board, in the order that it rose."""
    return [row.index(".") for row in model.to_text().split()[-model.state.garbage_rows :]]


def test_a_race_refills_by_the_rule_and_ends_with_its_last_row():
    model = race(rows=20)
    holes = holes_of(model)
    locks = []
    model.on_lock.append(locks.append)
    ai = TetrisAI(model, "dt10", depth=1, compiled=False)
    assert (len(holes), model.snapshot().garbage_rows, model.snapshot().garbage_left) == (9, 9, 20)
    while not model.ending:
        before = model.snapshot()
        best = ai.decide().candidates[0]
        model.place(best)
        imagined = before.play(best.step).after
        wanted = 4 if locks[-1].rows else 9
        assert model.state.garbage_left == imagined.garbage_left == before.garbage_left - locks[-1].dug
        assert model.state.garbage_rows == min(max(wanted, imagined.garbage_rows), imagined.garbage_left)
        holes += locks[-1].garbage
    assert (model.ending, len(holes), sum(lock.dug for lock in locks)) == ("finished", 20, 20)
    assert all(upper != lower for upper, lower in pairwise(holes))


def test_every_other_column_can_follow_a_hole():
    pairs = {pair for seed in range(150) for pair in pairwise(holes_of(race(seed=seed)))}
    assert pairs == {(upper, lower) for upper in range(10) for lower in range(10) if upper != lower}


def test_a_short_race_starts_with_all_its_rows():
    state = race(rows=3).state
    assert (state.garbage_rows, state.garbage_to_come, state.rules.garbage_goal) == (3, 0, 3)
    with pytest.raises(InputError, match="cheese_rows"):
        race(rows=0)


def test_a_game_can_be_given_its_holes_and_its_refill():
    state = GameState.new(race().rules, 0, Well.from_rows(".#########"))
    model = BoardData.from_state(
        state.copy(garbage_rows=1, garbage_to_come=50, given_holes=(7, 7, 2, 5), given_refill=Refill(4, 2))
    )
    model.drop_down()
    assert (holes_of(model), model.state.given_holes, model.state.garbage_left) == ([0, 7, 7, 2], (5,), 51)


def test_a_sprint_can_have_another_length():
    model = BoardData.from_text("####..####", "O", make_rules("modern", mode="sprint", sprint_lines=1))
    model.drop_down()
    assert (model.ending, make_rules("modern", sprint_lines=1).game_mode.lines) == ("finished", 0)
