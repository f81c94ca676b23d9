"""Key repeat and the animator, with time as an argument."""

import pytest

from tetris_ai import TetrisAI
from tetris_core.game.movement import Key
from tetris_model import BoardData
from tetris_play.controllers.ai import MoveAnimator
from tetris_play.controllers.human import Handling, HumanController


def holding(key, **handling):
    model, keys = BoardData.from_text("", "OOO"), HumanController(Handling(**handling))
    keys.attach(model)
    keys.press(key)
    return model, keys


def test_a_held_key_repeats_after_das_and_then_every_arr():
    (model, keys), columns = holding(Key.LEFT), []
    for ms in (166, 1, 32, 1):
        keys.advance(ms)
        columns.append(model.active.x)
    assert columns == [3, 2, 2, 1]


def test_arr_0_goes_to_the_wall_and_the_later_key_wins():
    model, keys = holding(Key.LEFT, arr_ms=0)
    keys.press(Key.RIGHT)
    keys.advance(167)
    assert model.active.x == 8
    keys.release(Key.RIGHT)
    keys.advance(167)
    assert model.active.x == 0


@pytest.mark.parametrize(("factor", "rows"), [(20, 5), (0, 19)])
def test_soft_drop_earns_a_point_a_row(factor, rows):
    model, keys = holding(Key.SOFT_DROP, soft_drop=factor)
    keys.advance(200)
    assert (19 - model.active.y, model.score, model.pieces) == (rows, rows, 0)


def test_a_key_just_after_a_hard_drop_moves_the_next_piece_and_a_held_space_drops_one():
    model, keys = holding(Key.HARD_DROP)
    keys.press(Key.LEFT)
    keys.release(Key.LEFT)
    keys.press(Key.HARD_DROP)
    keys.advance(900)
    assert (model.to_text(), model.active.x) == ("....OO....\n....OO....", 3)


def test_a_hard_drop_just_after_an_automatic_lock_spares_the_next_piece():
    (model, keys), counts = holding(Key.SOFT_DROP, soft_drop=0), []
    keys.release_all()
    for ms in (500, 200):
        keys.advance(ms)
        keys.press(Key.HARD_DROP)
        keys.release(Key.HARD_DROP)
        counts.append(model.pieces)
    assert counts == [1, 2]


@pytest.mark.parametrize("level", [1, 8, 13, 17, 19, 30, 120])
@pytest.mark.parametrize("duration", [30, 333, 2000])
def test_at_any_gravity_what_locks_is_what_was_planned(level, duration):
    model, locks = BoardData("modern", seed=level), []
    model.lines = 10 * (level - 1)
    model.on_lock.append(locks.append)
    ai = TetrisAI(model, "attacker", 2)
    for piece in range(20):
        model.advance(16)
        best = ai.decide().best
        step = best.step
        animator = MoveAnimator(model, step, best.keys, duration)
        while model.pieces == piece:
            animator.advance(16)
        assert locks[-1].placement.locks_like(step.placement)
        assert (locks[-1].held) == step.hold
    assert not model.ending
