from dataclasses import replace

import pytest

from tetris_core.errors import InputError
from tetris_core.rules.garbage import GarbageRules
from tetris_core.rules.rule_sets import RULE_SETS
from tetris_model import BoardData

TETRIS_READY = "#########.\n" * 4 + "########.#"


def versus(board="", queue="OOOO"):
    model, locks = BoardData.from_text(board, queue, "modern", 1, mode="versus"), []
    model.on_lock.append(locks.append)
    return model, locks


def test_garbage_waits_for_a_piece_and_rises_eight_rows_at_a_time():
    model, locks = versus()
    model.receive_garbage(6, 0)
    model.receive_garbage(4, 9)
    assert (model.to_text(), model.incoming, model.snapshot().incoming) == ("", 10, 10)
    model.drop_down()
    assert model.to_text().split()[2:] == [".#########"] * 6 + ["#########."] * 2
    model.drop_down()
    assert ([lock.garbage for lock in locks], model.incoming) == ([(0,) * 6 + (9, 9), (9, 9)], 0)


@pytest.mark.parametrize(("attacks", "cancelled", "left"), [([1, 2], 3, []), ([3, 3], 4, [(1, 1)])])
def test_an_attack_cancels_the_oldest_first_and_sends_the_rest(attacks, cancelled, left):
    model, locks = versus(TETRIS_READY, "IO")
    for hole, rows in enumerate(attacks):
        model.receive_garbage(rows, hole)
    model.rotate_current(1)
    model.move_current(9)
    model.drop_down()
    assert (locks[0].cancelled, locks[0].sent, locks[0].garbage) == (cancelled, 4 - cancelled, ())
    assert [attack.holes for attack in model.state.pending] == left


def test_under_a_clock_it_waits_500_ms():
    model, locks = versus()
    model.advance(100)
    model.receive_garbage(1, 3)
    for ms in (499, 1):
        model.advance(ms)
        model.drop_down()
    assert [lock.garbage for lock in locks] == [(), (3,)]


def test_each_attack_has_one_hole_from_the_seed():
    model, twin = versus()[0], versus()[0]
    for game in (model, twin) * 20:
        game.receive_garbage(5)
    assert model.state.pending == twin.state.pending
    assert {len(set(attack.holes)) for attack in model.state.pending} == {1}
    assert len({attack.holes for attack in model.state.pending}) > 5


def test_other_games_garbage_is_data(monkeypatch):
    other = GarbageRules(most_rows=20, hole_change_percent=30, rises_in_combos=True)
    monkeypatch.setitem(RULE_SETS, "modern", replace(RULE_SETS["modern"], garbage=other))
    model, locks = versus("####..####")
    model.receive_garbage(12)
    assert model.drop_down() == 1
    assert len(locks[0].garbage) == 12
    assert len(set(locks[0].garbage)) > 1


@pytest.mark.parametrize(("rows", "hole", "named"), [(-1, 0, "rows"), (1.5, 0, "rows"), (1, 10, "hole")])
def test_nonsense_is_refused_by_name(rows, hole, named):
    with pytest.raises(InputError, match=named):
        versus()[0].receive_garbage(rows, hole)
